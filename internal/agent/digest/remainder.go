package digest

import (
	"context"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// unreadSample stands for the sample row of a table of which no row was read. It names no row, so whoever looks for it
// goes on as if the sample were gone.
const unreadSample = "#unread"

// Remainder is what is left to read of a table whose other rows the two databases have hashed alike, or the target
// is to be filled with. Those count in its fingerprint, and lie in no bucket. The table is one partition.
type Remainder struct {
	Chunks *connector.Chunks
	Passed Fingerprint
}

func (r *Remainder) scan(ctx context.Context, snapshot connector.Snapshot, view *connector.View, sinks []func(*row.Builder) error) error {
	if !slices.ContainsFunc(r.Chunks.Chosen, func(eight byte) bool { return eight != 0 }) {
		return nil
	}
	return snapshot.ChunkHasher().Scan(ctx, view, r.Chunks, sinks)
}

// addPassed completes the fingerprint of the rows that were read.
func (r *Remainder) addPassed(read *Fingerprint) {
	passed := r.Passed
	passed.SampleUID = read.SampleUID
	if read.Count == 0 {
		passed.SampleUID = unreadSample
	}
	read.add(passed)
}
