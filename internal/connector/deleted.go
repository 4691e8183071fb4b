package connector

import (
	"context"
	"slices"

	"sverka/internal/row"
	"sverka/internal/rules"
)

// A target may mark its deleted rows and keep them. No engine knows of that: it is given View.Marked, in which the mark
// is one more column. HideDeleted does so for reading, and package apply for writing.

// SetMark says which column marks the table's deleted rows. The view must be complete.
func (v *View) SetMark(mark ViewColumn) {
	marked := *v
	marked.Columns = append(slices.Clip(v.Columns), mark)
	v.Marked = &marked
}

// Mark returns the rule of the view's last column, if that is a mark.
func (v *View) Mark() *rules.Column {
	if len(v.Columns) == 0 || !v.Columns[len(v.Columns)-1].Rule.IsMark() {
		return nil
	}
	return v.Columns[len(v.Columns)-1].Rule
}

// IsDeleted reports whether the view ends in a mark, and a row has it set.
func (v *View) IsDeleted(values []row.Value) bool {
	mark := v.Mark()
	return mark != nil && row.FieldIsTrue(mark.Field(values[len(values)-1]))
}

// compared returns the columns but for a mark, which is part of no hash.
func (v *View) compared() []ViewColumn {
	if v.Mark() != nil {
		return v.Columns[:len(v.Columns)-1]
	}
	return v.Columns
}

// HideDeleted returns a snapshot in which the rows that are marked as deleted are absent.
func HideDeleted(snapshot Snapshot) Snapshot { return liveRows{Snapshot: snapshot} }

type liveRows struct{ Snapshot }

// withMark follows what the caller may have changed in its copy of a view, such as the filter.
func withMark(view *View) *View {
	if view.Marked == nil {
		return view
	}
	marked := *view
	marked.Columns = view.Marked.Columns
	marked.Marked = nil
	return &marked
}

// skipDeleted takes rows with the view's mark, and yields the live ones without it.
func skipDeleted(view *View, yield func(Row) error) func(Row) error {
	if view.Marked == nil {
		return yield
	}
	return func(r Row) error {
		if view.Marked.IsDeleted(r.Values) {
			return nil
		}
		r.Values = r.Values[:len(view.Columns)]
		return yield(r)
	}
}

func (s liveRows) Scan(ctx context.Context, view *View, filter Filter, sinks []func(*row.Builder) error) error {
	if view.Marked == nil {
		return s.Snapshot.Scan(ctx, view, filter, sinks)
	}
	mark := view.Marked.Mark()
	live := make([]func(*row.Builder) error, len(sinks))
	for i, sink := range sinks {
		live[i] = func(b *row.Builder) error {
			if mark.IsSet(b.Field(len(view.Columns))) {
				return nil
			}
			b.Truncate(len(view.Columns))
			return sink(b)
		}
	}
	return s.Snapshot.Scan(ctx, withMark(view), filter, live)
}

func (s liveRows) Stream(ctx context.Context, view *View, filter Filter, yield func(Row) error) error {
	return s.Snapshot.Stream(ctx, withMark(view), filter, skipDeleted(view, yield))
}

func (s liveRows) Fetch(ctx context.Context, view *View, keys [][]row.Value, yield func(Row) error) error {
	return s.Snapshot.Fetch(ctx, withMark(view), keys, skipDeleted(view, yield))
}

func (s liveRows) Dangling(ctx context.Context, view *View, ref int, yield func(Row) error) error {
	return s.Snapshot.Dangling(ctx, withMark(view), ref, skipDeleted(view, yield))
}
