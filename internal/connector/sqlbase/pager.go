package sqlbase

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// ordering is the order of (cursor, key…).
type ordering struct {
	cursor Cursor
	fields fields
	terms  []string // what is sorted by
	bounds []string // what each term is compared with
}

func (s *Snapshot) ordering(p *selection, column int) *ordering {
	f := p.fields[column]
	cursor := s.engine.Cursor(f.Column, &f.Codec)
	o := &ordering{cursor: cursor, fields: fields{f}, terms: []string{cursor.Order.Of(f.quoted)}, bounds: []string{cursor.Bound.Of(placeholder)}}
	for _, f := range p.key {
		o.fields = append(o.fields, f)
		o.terms = append(o.terms, f.Order.Of(f.quoted))
		o.bounds = append(o.bounds, f.Operand.Of(placeholder))
	}
	return o
}

// Pager implements connector.Snapshot.
func (s *Snapshot) Pager() connector.Pager { return s }

// Newest implements connector.Pager.
func (s *Snapshot) Newest(ctx context.Context, view *connector.View, cursor int) (newest []row.Value, err error) {
	err = s.read(ctx, view, func(p *selection) error {
		o := s.ordering(p, cursor)
		if err := s.checkOrder(ctx, p, o); err != nil {
			return err
		}
		query := concat(plain("SELECT "+o.fields.selected("")+" FROM "+p.from), p.inScope(),
			plain(" ORDER BY "+strings.Join(o.terms, " DESC, ")+" DESC"))
		return s.query(ctx, s.dialect.limit(query, 1), func(stored []driver.Value) error {
			newest = o.fields.values(stored)
			return nil
		})
	})
	return newest, err
}

// checkOrder refuses a table in which some row has no sure place, and so could fall between two pages.
func (s *Snapshot) checkOrder(ctx context.Context, p *selection, o *ordering) error {
	for i, f := range o.fields {
		if !f.Nullable && o.terms[i] == f.quoted {
			continue // MySQL would also take a zero date in such a column for NULL
		}
		unordered := p.inScope(plain(o.terms[i] + " IS NULL"))
		found, err := s.session.Text(ctx, s.dialect.Limit("SELECT 1 FROM "+p.from+unordered.sql, 1), unordered.args...)
		if err != nil {
			return err
		}
		if found != "" {
			return fmt.Errorf("column %s is NULL in some rows, or holds what cannot be ordered, so pages would miss them", f.Name)
		}
	}
	odd, err := s.oddKeys(ctx, p)
	if err != nil {
		return err
	}
	for _, spellings := range odd.byUID {
		for _, key := range spellings {
			if bound, err := p.key.parameters(p.key.values(key)); err != nil || !slices.EqualFunc(bound, key, sameStored) {
				return fmt.Errorf("the key (%s) is spelt in more than one way, so pages would miss rows", strings.Join(p.key.names(), ", "))
			}
		}
	}
	return nil
}

// Page implements connector.Pager.
func (s *Snapshot) Page(ctx context.Context, view *connector.View, page connector.Page, yield func(connector.Row) error) error {
	return s.read(ctx, view, func(p *selection) error {
		o := s.ordering(p, page.Cursor)
		after, err := o.fields[:len(page.After)].parameters(page.After)
		if err != nil {
			return err
		}
		until, err := o.fields[:len(page.Until)].parameters(page.Until)
		if err != nil {
			return err
		}
		from, args := o.beyond(">", ">", after)
		if page.Overlap > 0 && len(after) > 0 {
			from = o.terms[0] + " >= " + o.bounds[0]
			args = after[:1]
			if o.cursor.Earlier != nil {
				from = o.terms[0] + " >= " + o.cursor.Earlier(page.Overlap).Of(placeholder)
			}
		}
		to, toArgs := o.beyond("<", "<=", until)
		order := plain(" ORDER BY " + strings.Join(o.terms, ", "))
		q, err := s.rowQuery(ctx, p)
		if err != nil {
			return err
		}
		query := concat(q.head, p.inScope(clause{from, args}, clause{to, toArgs}), order)
		return s.query(ctx, s.dialect.limit(query, page.Limit), func(stored []driver.Value) error { return yield(q.row(stored)) })
	})
}

// beyond compares (cursor, key…) with a bound, using last for the last column. It spells the comparison out, because
// MySQL uses no index for a comparison of rows.
func (o *ordering) beyond(operator, last string, bound []driver.Value) (condition string, args []driver.Value) {
	for i, v := range bound {
		term := o.terms[i]
		value := o.bounds[i]
		if i == len(bound)-1 {
			return condition + term + " " + last + " " + value + strings.Repeat(")", i), append(args, v)
		}
		condition += fmt.Sprintf("%[1]s %[2]s= %[3]s AND (%[1]s %[2]s %[3]s OR ", term, operator, value)
		args = append(args, v, v)
	}
	return "", nil
}

// MissingIndex implements connector.Pager. An index that begins with the cursor will do: at worst, ties are sorted.
func (s *Snapshot) MissingIndex(ctx context.Context, view *connector.View, cursor int) (statement string, err error) {
	err = s.read(ctx, view, func(p *selection) error {
		o := s.ordering(p, cursor)
		first := IndexPart{Column: o.fields[0].Name, Form: o.cursor.Order}
		if !slices.ContainsFunc(p.table.Indexes, func(index Index) bool { return index.Parts[0] == first }) {
			parts := o.terms[:1]
			for _, f := range p.key {
				if f != o.fields[0] {
					parts = append(parts, f.quoted)
				}
			}
			statement = fmt.Sprintf("CREATE INDEX %s ON %s (%s)", s.dialect.Quote(p.table.Name+"_"+first.Column), p.quoted, strings.Join(parts, ", "))
		}
		return nil
	})
	return statement, err
}
