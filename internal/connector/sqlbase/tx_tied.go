package sqlbase

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// directPasses bounds the search for an order before references are taken through NULL, which needs no search.
const directPasses = 4

// writeTied writes rows that form cycles, with foreign keys on throughout. It looks for an order that the engine takes.
// Failing that, it sets the references among the tables to NULL, writes the rows, and then sets the references.
func (t *tx) writeTied(ctx context.Context, steps []apply.Step) error {
	var moves []apply.Step // of one row each
	for _, step := range steps {
		for i := range max(len(step.Old), len(step.New)) {
			move := step
			move.Old = only(step.Old, i)
			move.New = only(step.New, i)
			moves = append(moves, move)
		}
	}
	err := t.Try(ctx, func() error {
		return t.engineTx.Deferred(ctx, func() error { return t.inAnyOrder(ctx, moves, directPasses) })
	})
	if !mayPassLater(err) {
		return err
	}
	return t.engineTx.Deferred(ctx, func() error {
		for _, stage := range t.throughNull(moves) {
			if err := t.inAnyOrder(ctx, stage, len(stage)); err != nil {
				return err
			}
		}
		return nil
	})
}

func only[T any](all []T, i int) []T {
	if all == nil {
		return nil
	}
	return all[i : i+1]
}

// mayPassLater reports whether a refusal depends on other rows.
func mayPassLater(err error) bool {
	fault := apply.AsFault(err)
	return fault != nil && (fault.Kind == apply.ForeignKey || fault.Kind == apply.Duplicate)
}

// inAnyOrder goes to and fro over the moves that are left, for as long as that gets any written.
func (t *tx) inAnyOrder(ctx context.Context, moves []apply.Step, passes int) error {
	for pass := 1; len(moves) > 0; pass++ {
		var left []apply.Step
		var refusal error
		for _, move := range moves {
			err := t.attempt(ctx, func() error { return t.move(ctx, &move) })
			if err != nil && !mayPassLater(err) {
				return err
			}
			if err != nil {
				left = append(left, move)
				refusal = err
			}
		}
		if len(left) == len(moves) || len(left) > 0 && pass == passes {
			return refusal
		}
		slices.Reverse(left)
		moves = left
	}
	return nil
}

// move writes one row. Both engines cascade at once, even with foreign keys deferred, so a delete waits its turn
// while a cascade would reach any other row.
func (t *tx) move(ctx context.Context, move *apply.Step) error {
	w := t.writing[move.View]
	for _, ref := range w.rules.Referrers {
		if move.Op != apply.Delete || !ref.OnDelete {
			continue
		}
		if ref.Child == w.table.Name && len(w.key) > 0 {
			ref.View = w.view
		}
		referred := false
		err := t.Referrers(ctx, w.view, &ref, move.Old, func(_ int, child []row.Value) {
			referred = referred || child == nil || w.view.UID(child) != w.view.UID(move.Old[0].Values)
		})
		if err != nil {
			return err
		}
		if referred {
			return &apply.Fault{Kind: apply.ForeignKey, Message: fmt.Sprintf("deleting from %s would cascade to %s", w.table.Name, ref.Child)}
		}
	}
	return t.write(ctx, move)
}

// throughNull splits moves into three stages: stored references become NULL, the rows are written without theirs,
// and the new references are set.
func (t *tx) throughNull(moves []apply.Step) [3][]apply.Step {
	tables := map[string]bool{}
	for _, move := range moves {
		tables[move.View.Table.Name] = true
	}
	var detach, write, attach []apply.Step
	for _, move := range moves {
		loose := t.writing[move.View].looseColumns(tables)
		if move.Op == apply.Update {
			loose = slices.DeleteFunc(loose, func(i int) bool { return !slices.Contains(move.Columns, i) })
		}
		if len(loose) == 0 {
			write = append(write, move)
			continue
		}
		set := func(old []apply.Row, values []row.Value) apply.Step {
			return apply.Step{View: move.View, Op: apply.Update, Columns: loose, Old: old, New: [][]row.Value{values}}
		}
		if move.Op != apply.Insert {
			detach = append(detach, set(move.Old, withNulls(move.Old[0].Values, loose)))
		}
		if move.Op != apply.Delete {
			values := move.New[0]
			old := move.Old
			if move.Op == apply.Insert {
				old = []apply.Row{t.writing[move.View].inserted(values)}
			}
			attach = append(attach, set(old, values))
			move.New = [][]row.Value{withNulls(values, loose)}
		}
		write = append(write, move)
	}
	return [...][]apply.Step{detach, write, attach}
}

// looseColumns are the columns that refer to one of the tables, may be NULL, and are no part of a row's address.
func (w *writeTable) looseColumns(tables map[string]bool) []int {
	var loose []int
	for i, f := range w.fields {
		refers := slices.ContainsFunc(w.table.ForeignKeys, func(fk ForeignKey) bool {
			return tables[fk.Parent] && slices.Contains(fk.Columns, f.Name)
		})
		if refers && f.Nullable && !f.Generated && len(w.key) > 0 && !slices.Contains(w.key, f) {
			loose = append(loose, i)
		}
	}
	return loose
}

// inserted is the row that inserting some values makes.
func (w *writeTable) inserted(values []row.Value) apply.Row {
	stored, err := w.fields.parameters(values)
	if err != nil {
		return apply.Row{Values: values} // the insert will fail first, and say why
	}
	return w.row(values, stored)
}

func withNulls(values []row.Value, columns []int) []row.Value {
	values = slices.Clone(values)
	for _, i := range columns {
		values[i] = row.Value{Null: true}
	}
	return values
}
