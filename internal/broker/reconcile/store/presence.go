package store

import (
	"context"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// presenceLimit bounds how much of the target's lists one call tells the ledger, and so how long it holds the link.
// That knowledge is a cache: what is left out is asked about when a closure needs it.
const presenceLimit = 100_000

// Presence is what the call has learned of which objects the target has, on its way to the ledger.
type Presence struct {
	tx      *Tx
	present []protocol.ObjectKey
	absent  []protocol.ObjectKey
	listed  int
}

// AddList takes items of a plain list of the target.
func (s *Presence) AddList(p *Partition, items []protocol.Item) {
	items = items[:min(len(items), presenceLimit-s.listed)]
	s.listed += len(items)
	for i := range items {
		s.present = append(s.present, protocol.ObjectKey{Entity: p.Entity, UID: items[i].UID})
	}
}

// AddFaults takes what the faults show the target to lack.
func (s *Presence) AddFaults(p *Partition, faults []compare.Fault) {
	for i := range faults {
		fault := &faults[i]
		switch {
		case fault.Kind == protocol.KindMissing:
			s.absent = append(s.absent, protocol.ObjectKey{Entity: p.Entity, UID: protocol.Text(fault.UID)})
		case fault.Kind == protocol.KindRefBroken && fault.Side == protocol.Target:
			s.absent = append(s.absent, fault.Ref)
		}
	}
}

func (s *Presence) flush(ctx context.Context) error {
	err := ledger.SayPresence(ctx, s.tx.DB, s.tx.Link.ID, s.present, s.absent)
	s.present = nil
	s.absent = nil
	return err
}
