package schedule

import (
	"hash/maphash"

	"sverka/internal/protocol"
)

var hashSeed = maphash.MakeSeed()

// Tried remembers which discrepancies a session has offered to repair, each with the decision that it had then,
// so that a repair which fails does not start the next session at once.
type Tried map[uint64]struct{}

// Add remembers a page of discrepancies.
func (t Tried) Add(page []protocol.Discrepancy) {
	for i := range page {
		t[triedKey(&page[i])] = struct{}{}
	}
}

func (t Tried) has(d *protocol.Discrepancy) bool {
	_, tried := t[triedKey(d)]
	return tried
}

func triedKey(d *protocol.Discrepancy) uint64 {
	var decidedAt int64
	if d.Decision != nil {
		decidedAt = d.Decision.At.UnixMicro()
	}
	return maphash.String(hashSeed, d.ID) + uint64(decidedAt)
}
