package round

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/protocol"
)

// runHistory is a partition's latest named runs, oldest first. Each entry is 8 bytes of a hash of the run_id,
// then 4 for the digest of each side's report of it. A digest of 0 is no report.
type runHistory []byte

const (
	runEntryBytes  = 16
	rememberedRuns = 100
)

// digestAt returns where the digest of a side's report of the run lies, or -1 if the run is unknown.
func (h runHistory) digestAt(run string, side protocol.Side) int {
	key := xxhash.Sum64String(run)
	for at := 0; at < len(h); at += runEntryBytes {
		if binary.BigEndian.Uint64(h[at:]) != key {
			continue
		}
		if side == protocol.Source {
			return at + 8
		}
		return at + 12
	}
	return -1
}

// recall returns the digest of the side's report of the run, and whether the run has begun.
func (h runHistory) recall(run string, side protocol.Side) (digest uint32, begun bool) {
	at := h.digestAt(run, side)
	if at < 0 {
		return 0, false
	}
	return binary.BigEndian.Uint32(h[at:]), true
}

// with returns the history with the digest of a side's report. A report without a run is never remembered.
func (h runHistory) with(run string, side protocol.Side, digest uint32) runHistory {
	if run == "" {
		return h
	}
	next := slices.Clone(h)
	if next.digestAt(run, side) < 0 {
		next = next[max(0, len(next)-(rememberedRuns-1)*runEntryBytes):]
		next = binary.BigEndian.AppendUint64(next, xxhash.Sum64String(run))
		next = append(next, make([]byte, 8)...)
	}
	binary.BigEndian.PutUint32(next[next.digestAt(run, side):], digest)
	return next
}
