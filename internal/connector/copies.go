package connector

import (
	"context"
	"slices"

	"sverka/internal/row"
)

// FindCopies reads a view that has no key once. It returns, for the hash in each of the uids, all rows that have it.
func FindCopies(ctx context.Context, s Snapshot, v *View, uids []string) (map[row.Hash][][]row.Value, error) {
	found := make(map[row.Hash][][]row.Value, len(uids))
	for _, uid := range uids {
		hash, _, _ := row.ParseCopyUID(uid)
		found[hash] = nil
	}
	err := s.Stream(ctx, v.WithoutRefs(), nil, func(r Row) error {
		hash := v.Hash(r.Values)
		copies, wanted := found[hash]
		if len(copies) > 0 && slices.Equal(copies[0], r.Values) {
			r.Values = copies[0] // there may be very many
		}
		if wanted {
			found[hash] = append(copies, r.Values)
		}
		return nil
	})
	return found, err
}

// WithoutRefs returns a view that spares a read the joins for the rows' parents.
func (v *View) WithoutRefs() *View {
	bare := *v
	bare.Refs = nil
	return &bare
}
