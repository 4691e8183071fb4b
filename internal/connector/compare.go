package connector

import "sverka/internal/row"

// ComparisonHash is the hash by which a scan compares a built row with the other side's. It is kept apart from the
// exact hash, which Change.IfMatch checks, so that a comparison may overlook what a write must not.
func (v *View) ComparisonHash(b *row.Builder) row.Hash { return b.Hash() }

// FirstUID names a row; in a view with no key, its first copy.
func (v *View) FirstUID(values []row.Value) string {
	if len(v.Key) == 0 {
		return row.CopyUID(v.Hash(values), 1)
	}
	return v.UID(values)
}
