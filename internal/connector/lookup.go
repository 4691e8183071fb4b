package connector

import (
	"context"
	"slices"
	"sync"

	"sverka/internal/row"
)

// fetchSize bounds the keys of one Fetch.
const fetchSize = 10_000

var builders = sync.Pool{New: func() any { return new(row.Builder) }}

// Build resets b and fills it with a row's canonical form.
func (v *View) Build(b *row.Builder, values []row.Value) {
	b.Reset()
	for i := range v.Columns {
		b.Value(v.Columns[i].As, values[i])
	}
}

// Hash is a row's exact hash. In a view with no key, where the hash names the row, it is that of the normal form.
func (v *View) Hash(values []row.Value) row.Hash {
	b := builders.Get().(*row.Builder)
	defer builders.Put(b)
	if len(v.Key) == 0 {
		v.BuildNormal(b, values)
		return b.Hash()
	}
	b.Reset()
	for i := range v.compared() {
		as := v.Columns[i].As
		if v.Columns[i].HashedAsText {
			as = row.Type{Kind: row.Text}
		}
		b.Value(as, values[i])
	}
	return b.Hash()
}

// UID names a row of a view that has a key. The rows of a multiset are named by row.CopyUID.
func (v *View) UID(values []row.Value) string {
	return v.uid(func(part int) row.Value { return values[v.Key[part]] })
}

// KeyUID names the row with this key, which has a value for each of v.Key.
func (v *View) KeyUID(key []row.Value) string {
	return v.uid(func(part int) row.Value { return key[part] })
}

func (v *View) uid(value func(part int) row.Value) string {
	b := builders.Get().(*row.Builder)
	defer builders.Put(b)
	b.Reset()
	for part, column := range v.Key {
		v.Columns[column].AddNormal(b, value(part))
	}
	return row.UID(b.Bytes())
}

// ParseUID returns the key that a uid names, in the portable text of this side's own types. It returns false where
// the database could not be sure to find the row by that: for a digest, a multiset, or a key that has many spellings here.
func (v *View) ParseUID(uid string) ([]row.Value, bool) {
	key, ok := row.ParseUID(uid, len(v.Key))
	if !ok || v.KeyHasRules() {
		return nil, false
	}
	for part, column := range v.Key {
		c := &v.Columns[column]
		switch {
		case c.Type.Equal(c.As):
		case c.oneSpelling():
			key[part] = row.Canonical(c.Type, key[part])
		default:
			return nil, false
		}
	}
	return key, true
}

// oneSpelling reports whether the column's own type reads canonical text of As, and has one value that means it.
// Text compared as a UUID has not: it may be in either case.
func (c *ViewColumn) oneSpelling() bool {
	switch c.Type.Kind {
	case row.Date, row.Timestamp:
		return c.As.Kind == row.Timestamp || c.As.Kind == row.Instant
	case row.Float32, row.Float64:
		return c.As.Kind == row.Number
	default:
		return false
	}
}

// Lookup gives exactly the view's own rows with these uids, in no order: those in its scope and, where the key is
// unique, those that fail its filter, marked as Outside. It never gives another's row.
func Lookup(ctx context.Context, s Snapshot, v *View, uids []string, yield func(uid string, r Row) error) error {
	if !v.OwnsRowsOutside() {
		return lookupInScope(ctx, s, v, uids, yield)
	}
	found := make(map[string]bool, len(uids))
	err := lookupInScope(ctx, s, v, uids, func(uid string, r Row) error {
		found[uid] = true
		return yield(uid, r)
	})
	if err != nil {
		return err
	}
	unfiltered := *v
	unfiltered.Where = ""
	rest := slices.DeleteFunc(slices.Clone(uids), func(uid string) bool { return found[uid] })
	return lookupInScope(ctx, s, &unfiltered, rest, func(uid string, r Row) error {
		if !v.HasWholeKey(r.Values) {
			return nil
		}
		r.Outside = true
		return yield(uid, r)
	})
}

// lookupInScope fetches the rows by key where that is sure to find them, and else reads the table once.
func lookupInScope(ctx context.Context, s Snapshot, v *View, uids []string, yield func(uid string, r Row) error) error {
	if len(uids) == 0 {
		return nil
	}
	if len(v.Key) == 0 {
		return lookupCopies(ctx, s, v, uids, yield)
	}

	// Each uid is wanted from one chunk alone: a collation may bring its row back with another chunk too.
	chunkOf := make(map[string]int, len(uids))
	keys := make([][]row.Value, 0, len(uids))
	fetchable := true
	for _, uid := range uids {
		if _, seen := chunkOf[uid]; !seen {
			chunkOf[uid] = len(keys) / fetchSize
			key, ok := v.ParseUID(uid)
			keys = append(keys, key)
			fetchable = fetchable && ok
		}
	}
	current := 0
	pick := func(r Row) error {
		uid := v.UID(r.Values)
		if chunk, wanted := chunkOf[uid]; wanted && (!fetchable || chunk == current) {
			return yield(uid, r)
		}
		return nil
	}
	if !fetchable {
		return s.Stream(ctx, v, nil, pick)
	}
	for chunk := range slices.Chunk(keys, fetchSize) {
		if err := s.Fetch(ctx, v, chunk, pick); err != nil {
			return err
		}
		current++
	}
	return nil
}

func lookupCopies(ctx context.Context, s Snapshot, v *View, uids []string, yield func(uid string, r Row) error) error {
	wanted := make(map[string]bool, len(uids))
	copies := make(map[row.Hash]int, len(uids))
	for _, uid := range uids {
		if hash, _, ok := row.ParseCopyUID(uid); ok {
			wanted[uid] = true
			copies[hash] = 0
		}
	}
	return s.Stream(ctx, v, nil, func(r Row) error {
		hash := v.Hash(r.Values)
		seen, ok := copies[hash]
		if !ok {
			return nil
		}
		copies[hash] = seen + 1
		if uid := row.CopyUID(hash, seen+1); wanted[uid] {
			return yield(uid, r)
		}
		return nil
	})
}
