package sqlbase

import (
	"context"
	"slices"

	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// needsLaxSession reports whether a value is to be put back that only a lax session stores.
func (w *writeTable) needsLaxSession(column int, v row.Value) bool {
	return w.restores && w.fields[column].EmptyIfLax && v == row.Value{}
}

func (w *writeTable) hasLaxValues(step *apply.Step) bool {
	return w.restores && slices.ContainsFunc(step.New, func(values []row.Value) bool {
		return slices.ContainsFunc(step.Columns, func(i int) bool { return w.needsLaxSession(i, values[i]) })
	})
}

// laxly runs write while the session bends values to fit. None is bent unnoticed: a table that needs this has a column
// that is not Exact, so all its rows are read back.
func (t *tx) laxly(ctx context.Context, write func() error) error {
	if err := t.session.Run(ctx, t.dialect.BeginLax); err != nil {
		return err
	}
	failure := write()
	if err := t.session.Run(ctx, t.dialect.EndLax); err != nil {
		return err // no fault of a row, so the batch ends here
	}
	return failure
}
