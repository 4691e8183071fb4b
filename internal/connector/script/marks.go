package script

import (
	"context"
	"slices"
	"time"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// writtenView returns the view through which a table is written.
func writtenView(view *connector.View) *connector.View {
	if view.Marked != nil {
		return view.Marked
	}
	return view
}

// useMarks turns the changes to a table that marks its deleted rows into changes to View.Marked, as a writer does:
// a delete sets the mark, and an insert over a marked row clears it.
func (s *Script) useMarks(ctx context.Context, view *connector.View, changes []*spelt) error {
	stored, err := s.readMarked(ctx, view.Marked, changes)
	if err != nil {
		return err
	}
	mark := view.Marked.Mark()
	last := len(view.Columns)
	now := time.Now()
	for _, c := range changes {
		id := c.UID
		if hash, _, isCopy := row.ParseCopyUID(id); isCopy && len(view.Key) == 0 {
			id = row.CopyUID(hash, 1)
		}
		at := slices.IndexFunc(stored[id], func(values []row.Value) bool {
			if c.Old == nil {
				return len(view.Key) > 0 && view.Marked.IsDeleted(values)
			}
			return !view.Marked.IsDeleted(values) && slices.Equal(values[:last], c.Old)
		})
		c.View = view.Marked
		if at < 0 && c.Old != nil {
			return c.refuse("it changed on the target while the script was being made")
		}
		if at < 0 {
			c.New = append(slices.Clip(c.New), mark.Cleared(row.Value{Null: true}))
			continue
		}
		old := stored[id][at]
		stored[id] = slices.Delete(stored[id], at, at+1)
		switch {
		case c.New == nil:
			c.New = append(slices.Clone(old[:last]), mark.Set(old[last], now))
			c.Outside = true // the filter may well leave marked rows out
		case c.Old == nil:
			c.New = append(view.Overwritten(old, c.New), mark.Cleared(old[last]))
		default:
			c.New = append(slices.Clip(c.New), old[last])
		}
		c.Old = old
	}
	return nil
}

// readMarked returns the changes' rows with their marks, deleted or not, by connector.View.FirstUID.
func (s *Script) readMarked(ctx context.Context, marked *connector.View, changes []*spelt) (map[string][][]row.Value, error) {
	snapshot, err := s.db.Snapshot(ctx, marked.Table)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	uids := make([]string, len(changes))
	for i, c := range changes {
		uids[i] = c.UID
	}
	stored := map[string][][]row.Value{}
	if len(marked.Key) > 0 {
		return stored, connector.Lookup(ctx, snapshot, marked.WithoutRefs(), uids, func(uid string, r connector.Row) error {
			stored[uid] = append(stored[uid], r.Values)
			return nil
		})
	}
	copies, err := connector.FindCopies(ctx, snapshot, marked, uids)
	for hash, rows := range copies {
		stored[row.CopyUID(hash, 1)] = rows
	}
	return stored, err
}
