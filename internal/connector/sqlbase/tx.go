package sqlbase

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

const rollbackTimeout = 10 * time.Second

// errRolledBack is what becomes of a fault that took the whole transaction with it, as RAISE(ROLLBACK) does.
var errRolledBack = errors.New("the target rolled the whole batch back")

// tx is an apply.Tx.
type tx struct {
	*reader
	writer   *Writer
	engineTx Transaction
	writing  map[*connector.View]*writeTable

	depth     int // of savepoints
	committed bool
}

// writeTable is a view that is being written.
type writeTable struct {
	*selection
	rules Rules
	exact bool // every column is

	// restores is as in connector.WriteOptions.
	restores bool

	// address is the columns by which a statement singles a row out: the view's key, where it has one.
	address fields

	// addresses holds, by apply.Row.At, the stored address of each row whose portable text does not spell it.
	addresses map[string][]driver.Value

	// parentSpellings holds the stored keys that the rows of the latest step refer to.
	parentSpellings map[parentSpelling]driver.Value
}

func (t *tx) Try(ctx context.Context, fn func() error) error {
	return t.attempt(ctx, func() error {
		if err := fn(); err != nil {
			return err
		}
		return t.engineTx.Check()
	})
}

// attempt runs fn under a savepoint, and undoes all that it did if it fails.
func (t *tx) attempt(ctx context.Context, fn func() error) error {
	t.depth++
	defer func() { t.depth-- }()
	savepoint := t.dialect.Savepoint("sverka_" + strconv.Itoa(t.depth)) // MySQL forgets an earlier savepoint of the same name
	if err := t.session.Run(ctx, savepoint.Set...); err != nil {
		return err
	}
	err := t.blame(fn())
	if err != nil {
		if undo := t.session.Run(ctx, savepoint.RollBack...); undo != nil {
			if apply.AsFault(err) != nil { // it must not stay a Fault, after which writing would go on with no transaction
				return fmt.Errorf("%w: %s", errRolledBack, err.Error())
			}
			return err
		}
	}
	if release := t.session.Run(ctx, savepoint.Release...); release != nil {
		return release
	}
	return err
}

func (t *tx) blame(err error) error {
	if errors.Is(err, errGone) {
		return &apply.Fault{Kind: apply.Denied, Message: err.Error()}
	}
	return t.writer.engine.Blame(err)
}

func (t *tx) Prepare(ctx context.Context, view *connector.View) (apply.Rules, error) {
	p, err := t.selection(ctx, view)
	if err != nil {
		return apply.Rules{}, t.blame(err)
	}
	w := &writeTable{selection: p, restores: t.writer.options.Restores, addresses: map[string][]driver.Value{}}
	w.address, err = t.address(ctx, p)
	if err != nil {
		return apply.Rules{}, t.blame(err)
	}
	w.rules, err = t.engineTx.Prepare(ctx, p.table)
	if err != nil {
		return apply.Rules{}, t.blame(err)
	}
	w.exact = !slices.ContainsFunc(p.fields, func(f *field) bool { return !f.Exact }) &&
		!slices.ContainsFunc(p.constants, func(c constant) bool { return !c.field.Exact })
	w.rules.KeyIsUnique = len(p.key) > 0 && p.table.uniqueBy(view.CompletedKey()) && !p.hasSpellings()
	for _, c := range p.table.Columns {
		if !c.Generated && p.fields.index(c.Name) < 0 && !view.Adds(c.Name) {
			w.rules.Unpaired = append(w.rules.Unpaired, c.Name)
		}
	}
	t.writing[view] = w
	return w.rules.Rules, nil
}

func (t *tx) address(ctx context.Context, p *selection) (fields, error) {
	if len(p.key) > 0 {
		return p.key, nil
	}
	if p.table.RowID != "" {
		return fields{{Column: &Column{}, quoted: p.table.RowID}}, nil
	}
	names := p.table.Key()
	if names == nil {
		for _, c := range p.table.Columns {
			if !c.Generated {
				names = append(names, c.Name)
			}
		}
	}
	return t.ownFields(ctx, p.table, names)
}

// Exact leaves out a row with a NULL in its key, of which a unique index allows many.
func (t *tx) Exact(view *connector.View, values []row.Value) bool {
	return t.writing[view].exact && !slices.ContainsFunc(view.Key, func(i int) bool { return values[i].Null })
}

// Coerce returns the rows as they are, since Write has refused every value that a column's type would change.
func (t *tx) Coerce(_ context.Context, _ *connector.View, rows [][]row.Value) ([][]row.Value, error) {
	return rows, nil
}

// Recall finds nothing, since these engines do not tell which transaction wrote a row.
func (*tx) Recall(context.Context, *connector.View) ([]apply.Row, error) { return nil, nil }

func (t *tx) Commit(ctx context.Context) error {
	err := t.engineTx.Finish(ctx)
	if err == nil {
		err = t.session.Run(ctx, "COMMIT")
	}
	t.committed = err == nil
	return t.blame(err)
}

func (t *tx) Rollback(ctx context.Context) {
	if t.committed {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackTimeout)
	defer cancel()
	if t.session.Run(ctx, "ROLLBACK") != nil {
		t.writer.disconnect()
	}
}
