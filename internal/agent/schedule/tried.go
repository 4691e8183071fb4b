package schedule

import (
	"context"
	"hash/maphash"
	"slices"

	"sverka/internal/client"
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

// AddUndecided remembers all that the link's policies would repair now, so that it waits for the next audit. What an
// operator has approved is left out, and does not wait.
func (t Tried) AddUndecided(ctx context.Context, link *client.Link) error {
	for page, err := range link.Discrepancies(ctx, protocol.DiscrepancyQuery{}) {
		if err != nil {
			return err
		}
		t.Add(slices.DeleteFunc(page, func(d protocol.Discrepancy) bool { return d.Decision != nil || !mayBeRepaired(&d) }))
	}
	return nil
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
