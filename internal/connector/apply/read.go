package apply

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sverka/internal/row"
)

// read locks the stored rows that the items are about, and returns them by identity. It leaves out another's rows.
func (b *batch) read(ctx context.Context, t *table, items []*item) (map[string][]Row, error) {
	stored, err := b.readWhere(ctx, t, t.view.Where, items)
	if err != nil || !t.view.OwnsRowsOutside() {
		return stored, err
	}
	rest := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.failure != nil || len(stored[it.identity]) > 0 })
	outside, err := b.readWhere(ctx, t, "", rest)
	for _, it := range rest {
		for _, r := range outside[it.identity] {
			if t.view.HasWholeKey(r.Values) {
				r.Outside = true
				stored[it.identity] = append(stored[it.identity], r)
			}
		}
	}
	return stored, err
}

func (b *batch) readWhere(ctx context.Context, t *table, where string, items []*item) (map[string][]Row, error) {
	var keyed, keyless []*item
	keys := make(map[*item][]row.Value, len(items))
	for _, it := range items {
		if key, ok := it.key(); ok {
			keyed = append(keyed, it)
			keys[it] = key
		} else {
			keyless = append(keyless, it)
		}
	}

	stored := make(map[string][]Row, len(items))
	err := b.queryItems(ctx, keyed, "", func(run []*item) error {
		rows, err := b.tx.Lock(ctx, t.view, where, each(run, func(it *item) []row.Value { return keys[it] }), b.held.add)
		maps.Copy(stored, t.byIdentity(rows))
		return cmp.Or(b.held.check(), err)
	})
	if err != nil {
		return nil, err
	}
	return stored, b.queryItems(ctx, keyless, "", func(run []*item) error {
		rows, err := b.search(ctx, t, where, run)
		maps.Copy(stored, t.byIdentity(rows))
		return cmp.Or(b.held.check(), err)
	})
}

// key returns a key by which the database is sure to find the item's row. Equality finds no NULL.
func (it *item) key() ([]row.Value, bool) {
	view := it.table.view
	values := it.known()
	key, ok := view.ParseUID(it.identity)
	if !ok && values != nil && len(view.Key) > 0 {
		key = gather(values, view.Key)
		ok = it.table.keyComparesAsStored()
	}
	return key, ok && !slices.ContainsFunc(key, func(v row.Value) bool { return v.Null })
}

// known returns the row's values, which a delete lacks until its row has been read.
func (it *item) known() []row.Value {
	if it.values != nil {
		return it.values
	}
	return it.old.Values
}

func (b *batch) search(ctx context.Context, t *table, where string, items []*item) ([]Row, error) {
	wanted := make(map[string]bool, len(items))
	for _, it := range items {
		wanted[it.identity] = true
	}
	like := each(items, (*item).known)
	if len(t.view.Key) > 0 || t.view.HasRules() || slices.ContainsFunc(like, func(values []row.Value) bool { return values == nil }) {
		like = nil
	}
	counted := make(map[string]bool, len(items)) // copies of one row are read together, however small the batch
	return b.tx.Search(ctx, t.view, where, like, func(values []row.Value) bool {
		id := identity(t.view, values)
		if !wanted[id] || counted[id] {
			return wanted[id]
		}
		counted[id] = b.held.add(values)
		return counted[id]
	})
}

func (t *table) byIdentity(rows []Row) map[string][]Row {
	found := make(map[string][]Row, len(rows))
	for _, r := range rows {
		id := identity(t.view, r.Values)
		found[id] = append(found[id], r)
	}
	return found
}
