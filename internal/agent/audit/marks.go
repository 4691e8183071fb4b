package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Some targets only mark a row for deletion, in a column that is compared like any other (connector.Table.DeletionMark).
// A marked row that the source has is still compared. One that the source lacks is no difference, and nor are its lines.
// Neither side knows that alone, so the source's recheck tells the target's which rows are gone.

// findOwners gives each question about a line what this side knows of the line's owner.
func (s *sideScan) findOwners(ctx context.Context, snapshot connector.Snapshot, table *tableScan, asked *questions) error {
	if table.pair.Owner == nil {
		return nil
	}
	isSource := s.side.Name == protocol.Source
	byOwner := map[string][]*question{}
	for _, q := range asked.list {
		owner, isLine := table.pair.OwnerOf(q.uid)
		if isLine && q.found() != isSource { // only an extra can be gone
			byOwner[owner] = append(byOwner[owner], q)
		}
	}
	if len(byOwner) == 0 {
		return nil
	}
	view := *table.pair.Owner.View(s.side.Name)
	view.Marked = nil // so that a marked owner is found
	present := map[string]bool{}
	marked := map[string]bool{}
	err := connector.Lookup(ctx, snapshot, &view, slices.Sorted(maps.Keys(byOwner)), func(uid string, r connector.Row) error {
		present[uid] = true
		marked[uid] = r.Marked
		return nil
	})
	if err != nil {
		return fmt.Errorf("look up rows of %s on the %s: %w", table.pair.Owner.Entity, s.side.Name, err)
	}
	for owner, lines := range byOwner {
		for _, q := range lines {
			if isSource {
				q.isGone = !present[owner]
			} else {
				q.isMarked = marked[owner]
			}
		}
	}
	return nil
}

// packGone returns a byte for each of the source's questions, which is 1 for a row that is gone.
// It returns nil if the target marks no such rows.
func packGone(table *pairing.Table, ofTask []*question) []byte {
	if table.Target.Table.DeletionMark == "" && table.Owner == nil {
		return nil
	}
	packed := make([]byte, len(ofTask))
	for i, q := range ofTask {
		if !q.found() && (table.Owner == nil || q.isGone) {
			packed[i] = 1
		}
	}
	return packed
}

func takeGone(ofTask []*question, packed []byte) {
	for i, q := range ofTask {
		q.isGone = len(packed) == len(ofTask) && packed[i] == 1
	}
}
