package apply

import (
	"slices"
	"time"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// In a table that marks its deleted rows, a batch is judged as if those were absent. useMarks then turns a delete into
// an update that sets the mark, and an insert over a marked row into one that clears it.

// withMarks returns the views and changes with View.Marked in place of each view that has one.
func withMarks(views []*connector.View, changes []connector.Change) ([]*connector.View, []connector.Change) {
	if !slices.ContainsFunc(views, func(v *connector.View) bool { return v.Marked != nil }) {
		return views, changes
	}
	views = slices.Clone(views)
	for i, view := range views {
		if view.Marked != nil {
			views[i] = view.Marked
		}
	}
	changes = slices.Clone(changes)
	for i := range changes {
		c := &changes[i]
		if c.View.Marked == nil {
			continue
		}
		c.View = c.View.Marked
		if c.Mode != connector.Delete {
			c.Values = append(slices.Clip(c.Values), c.View.Mark().Cleared(row.Value{Null: true}))
		}
	}
	return views, changes
}

// withoutMarks has the outcomes name the views that the caller knows.
func withoutMarks(views []*connector.View, outcomes []connector.Outcome) []connector.Outcome {
	for _, outcome := range outcomes {
		for i, needed := range outcome.Needs {
			if at := slices.IndexFunc(views, func(v *connector.View) bool { return v.Marked == needed.View }); at >= 0 {
				outcome.Needs[i].View = views[at]
			}
		}
	}
	return outcomes
}

// dropDeleted takes the marked rows out of what was read.
func (t *table) dropDeleted(stored map[string][]Row) {
	if t.view.Mark() == nil {
		return
	}
	for id, rows := range stored {
		stored[id] = slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return t.view.IsDeleted(r.Values) })
	}
}

func (b *batch) useMarks(t *table) {
	mark := t.view.Mark()
	if mark == nil {
		return
	}
	last := len(t.view.Columns) - 1
	now := time.Now()
	for _, it := range pick(t.items, func(*item) bool { return true }) {
		stored := t.stored[it.identity]
		switch {
		case it.op == Delete:
			it.marksDeleted = true
			it.wanted = append(slices.Clone(it.old.Values[:last]), mark.Set(it.old.Values[last], now))
		case it.op == Insert && len(t.view.Key) > 0 && len(stored) > 0: // all are marked, or it would be no insert
			it.old = stored[0]
			it.wanted = append(slices.Clone(it.wanted[:last]), mark.Cleared(it.old.Values[last]))
		default:
			continue
		}
		it.findChanges()
		b.judgeUpdate(it)
	}
}

// removes reports whether the item's row is to be absent afterwards.
func (it *item) removes() bool { return it.op == Delete || it.marksDeleted }
