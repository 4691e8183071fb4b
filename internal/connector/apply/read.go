package apply

import (
	"context"
	"maps"
	"slices"

	"sverka/internal/row"
)

// read locks the stored rows that the items are about, and answers them by identity.
func (b *batch) read(ctx context.Context, t *table, items []*item) (map[string][]Row, error) {
	var keyed, keyless []*item
	keys := make(map[*item][]row.Value, len(items))
	for _, it := range items {
		if key, ok := it.key(); ok {
			keyed, keys[it] = append(keyed, it), key
		} else {
			keyless = append(keyless, it)
		}
	}

	stored := make(map[string][]Row, len(items))
	err := b.ask(ctx, keyed, "", func(run []*item) error {
		rows, err := b.tx.Lock(ctx, t.view, each(run, func(it *item) []row.Value { return keys[it] }))
		maps.Copy(stored, t.byIdentity(rows))
		return err
	})
	if err != nil {
		return nil, err
	}
	return stored, b.ask(ctx, keyless, "", func(run []*item) error {
		rows, err := b.search(ctx, t, run)
		maps.Copy(stored, t.byIdentity(rows))
		return err
	})
}

// key answers a key by which the database is sure to find the item's row. Equality finds no NULL.
func (it *item) key() ([]row.Value, bool) {
	view, values := it.table.view, it.known()
	key, ok := view.ParseUID(it.identity)
	if !ok && values != nil && len(view.Key) > 0 {
		key, ok = gather(values, view.Key), it.table.keyComparesAsStored()
	}
	return key, ok && !slices.ContainsFunc(key, func(v row.Value) bool { return v.Null })
}

// known answers the row's values, which a delete lacks until its row has been read.
func (it *item) known() []row.Value {
	if it.values != nil {
		return it.values
	}
	return it.old.Values
}

func (b *batch) search(ctx context.Context, t *table, items []*item) ([]Row, error) {
	wanted := make(map[string]bool, len(items))
	for _, it := range items {
		wanted[it.identity] = true
	}
	like := each(items, (*item).known)
	if len(t.view.Key) > 0 || slices.ContainsFunc(like, func(values []row.Value) bool { return values == nil }) {
		like = nil
	}
	return b.tx.Search(ctx, t.view, like, func(values []row.Value) bool { return wanted[identity(t.view, values)] })
}

func (t *table) byIdentity(rows []Row) map[string][]Row {
	found := make(map[string][]Row, len(rows))
	for _, r := range rows {
		id := identity(t.view, r.Values)
		found[id] = append(found[id], r)
	}
	return found
}
