package sqlbase

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"strings"
	"sync"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// maxFilter bounds the alternatives of a filter that are put into SQL; for more, the whole table is read.
const maxFilter = 200

// Snapshot is a connector.Snapshot and a connector.Pager. Neither engine can share a snapshot between connections,
// so concurrent scans take turns.
type Snapshot struct {
	mutex sync.Mutex
	*reader
	hooks SnapshotHooks
}

// SnapshotHooks let an engine guard and extend a snapshot by its own means. Each may be nil.
type SnapshotHooks struct {
	// Check fails if the snapshot may not see a table whole. It is called before and after each read.
	Check func(table string) error

	// Explain may add to the error of a read.
	Explain func(error) error

	// Closed is called once the session has ended.
	Closed func()

	// ChunkSQL lets the server hash rows.
	ChunkSQL ChunkSQL
}

func (h SnapshotHooks) check(table string) error {
	if h.Check == nil {
		return nil
	}
	return h.Check(table)
}

// NewSnapshot takes over a session whose read-only transaction has begun.
func NewSnapshot(engine Engine, session *Session, hooks SnapshotHooks) *Snapshot {
	return &Snapshot{reader: newReader(engine, session, oddKeyCache{}), hooks: hooks}
}

// Close ends the snapshot.
func (s *Snapshot) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.session.Close()
	if s.hooks.Closed != nil {
		s.hooks.Closed()
	}
}

// Position implements connector.Snapshot.
func (s *Snapshot) Position(ctx context.Context) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.engine.Position(ctx, s.session)
}

// read runs fn with the session to itself, and names the table in its error.
func (s *Snapshot) read(ctx context.Context, view *connector.View, fn func(*selection) error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := s.readChecked(ctx, view, fn)
	if err == nil {
		return nil
	}
	if s.hooks.Explain != nil {
		err = s.hooks.Explain(err)
	}
	return fmt.Errorf("read %s: %w", view.Table.Name, err)
}

func (s *Snapshot) readChecked(ctx context.Context, view *connector.View, fn func(*selection) error) error {
	if err := s.hooks.check(view.Table.Name); err != nil {
		return err
	}
	p, err := s.selection(ctx, view)
	if err != nil {
		return err
	}
	err = fn(p)
	return cmp.Or(s.hooks.check(view.Table.Name), err) // a failed check explains a failed read
}

// Scan implements connector.Snapshot. It uses the first sink alone.
func (s *Snapshot) Scan(ctx context.Context, view *connector.View, filter connector.Filter, sinks []func(*row.Builder) error) error {
	return s.read(ctx, view, func(p *selection) error {
		return s.scan(ctx, p, p.narrow(filter), sinks[0])
	})
}

// scan gives the canonical form of the view's rows that meet a further condition.
func (s *Snapshot) scan(ctx context.Context, p *selection, condition clause, sink func(*row.Builder) error) error {
	var b row.Builder
	query := concat(plain("SELECT "+p.fields.selected("")+" FROM "+p.from), p.inScope(condition))
	if p.view.ScanLimit > 0 {
		query = s.dialect.limit(query, p.view.ScanLimit)
	}
	return s.query(ctx, query, func(stored []driver.Value) error {
		b.Reset()
		for i, f := range p.fields {
			f.add(&b, stored[i])
		}
		return sink(&b)
	})
}

// Stream implements connector.Snapshot.
func (s *Snapshot) Stream(ctx context.Context, view *connector.View, filter connector.Filter, yield func(connector.Row) error) error {
	return s.read(ctx, view, func(p *selection) error {
		return s.rows(ctx, p, p.inScope(p.narrow(filter)), yield)
	})
}

// Fetch implements connector.Snapshot. Neither engine has a stamp to give.
func (s *Snapshot) Fetch(ctx context.Context, view *connector.View, keys [][]row.Value, yield func(connector.Row) error) error {
	return s.read(ctx, view, func(p *selection) error {
		q, err := s.rowQuery(ctx, p)
		if err != nil {
			return err
		}
		l := lookup{head: q.head, by: p.key, condition: p.meets(view.Where)}
		return s.byKey(ctx, p, l, keys, func(stored []driver.Value) error { return yield(q.row(stored)) })
	})
}

// Dangling implements connector.Snapshot.
func (s *Snapshot) Dangling(ctx context.Context, view *connector.View, ref int, yield func(connector.Row) error) error {
	return s.read(ctx, view, func(p *selection) error {
		parent, err := s.parent(ctx, p, &view.Refs[ref])
		if err != nil {
			return err
		}
		set := pick(p.fields, view.Refs[ref].Columns).join(" AND ", func(f *field) string { return f.quoted + " IS NOT NULL" })
		return s.rows(ctx, p, p.inScope(plain(set), concat(plain("NOT EXISTS (SELECT 1"), parent.from, plain(")"))), yield)
	})
}

// rows gives the rows that some clauses after FROM choose.
func (s *Snapshot) rows(ctx context.Context, p *selection, clauses clause, yield func(connector.Row) error) error {
	q, err := s.rowQuery(ctx, p)
	if err != nil {
		return err
	}
	return s.query(ctx, concat(q.head, clauses), func(stored []driver.Value) error { return yield(q.row(stored)) })
}

// narrow turns a filter into a condition. It leaves out each bound that the database might judge too strictly.
func (p *selection) narrow(filter connector.Filter) clause {
	if len(filter) > maxFilter {
		return clause{}
	}
	var args []driver.Value
	alternatives := make([]string, len(filter))
	for i, bounds := range filter {
		var terms []string
		term := func(f *field, operator string, v row.Value) {
			if arg, ok := f.probe(v); ok && !v.Null && !f.Spellings && !f.Incomparable {
				comparison := f.quoted + operator + f.Operand.Of(placeholder)
				if f.Stray != "" {
					comparison = "(" + comparison + " OR " + f.Stray.Of(f.quoted) + ")"
				}
				terms = append(terms, comparison)
				args = append(args, arg)
			}
		}
		for _, bound := range bounds {
			switch f := p.fields[bound.Column]; {
			case bound.Equal != nil:
				term(f, " = ", *bound.Equal)
			case f.Type.Kind == row.Number && bound.Least != "":
				term(f, " >= ", row.Value{Text: bound.Least})
				term(f, " <= ", row.Value{Text: bound.Most})
			case f.Type.Kind.IsMoment():
				term(f, " >= ", row.Value{Text: bound.From})
				term(f, " < ", row.Value{Text: bound.To})
			}
		}
		if len(terms) == 0 {
			return clause{}
		}
		alternatives[i] = strings.Join(terms, " AND ")
	}
	return clause{strings.Join(alternatives, " OR "), args}
}
