package discrepancy

import (
	"slices"
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/protocol"
)

// inheritAcceptance keeps an operator's acceptance from turning into an automatic repair or delete merely because
// the object's fault has become another: of another kind, or in another partition.
func (s *Set) inheritAcceptance(d *Discrepancy, link Context) {
	if !isMismatch(d.Kind()) && d.Kind() != protocol.KindExtra {
		return
	}
	for _, old := range s.byObject[d.Object] {
		// The partitions of one audit are compared in any order, so the old fault may be resolved already.
		inThisCall := old.ChangedAt.Equal(link.Now)
		inThisAudit := old.PartitionID != d.PartitionID && !old.ChangedAt.Before(link.Overdue)
		if old != d && old.wasAccepted() && isOfCopies(old.Kind()) && (!old.Resolved() || inThisCall || inThisAudit) {
			d.setFact(ledger.Lapsed, true)
		}
	}
}

// relate joins an object's missing and extra into one moved object, or parts them when one has gone.
// The set must have all of the object's unresolved discrepancies.
func (s *Set) relate(object Object, link Context) {
	var missing, extra *Discrepancy
	var members []*Discrepancy
	for _, d := range s.byObject[object] {
		switch {
		case d.isUnresolved(protocol.KindMissing):
			missing = older(missing, d)
			members = append(members, d)
		case d.isUnresolved(protocol.KindExtra):
			extra = older(extra, d)
			members = append(members, d)
		}
	}
	moved := missing != nil && extra != nil
	for _, d := range members {
		counterpart := missing
		if d.Kind() == protocol.KindMissing {
			counterpart = extra
			d.showTarget(extra, link.Now)
		}
		partner := ""
		if moved {
			partner = link.PartitionName(counterpart.PartitionID)
		}
		if partner != d.Record.Partner {
			d.Record.Partner = partner
			d.Dirty = true
			d.lapse(link.Now)
		}
		d.setFact(ledger.Moved, moved)
	}
	if moved {
		decideAllOrNone(members, link.Now)
	}
}

// decideAllOrNone lapses the decisions on a moved object unless each of its members has one: they are one conflict.
func decideAllOrNone(members []*Discrepancy, now time.Time) {
	if !slices.ContainsFunc(members, func(d *Discrepancy) bool { return d.Record.Decision == nil }) {
		return
	}
	wasAccepted := slices.ContainsFunc(members, (*Discrepancy).wasAccepted)
	for _, d := range members {
		d.lapse(now)
		d.setFact(ledger.Lapsed, wasAccepted)
	}
}

// showTarget gives a missing the target's copy from its extra, or takes it away if there is none.
func (d *Discrepancy) showTarget(extra *Discrepancy, now time.Time) {
	var target Copy
	if extra != nil {
		target = extra.Record.Target
	}
	if d.Record.Target != target {
		d.Record.Target = target
		d.ChangedAt = now
		d.Dirty = true
	}
}

func older(a, b *Discrepancy) *Discrepancy {
	if a == nil || b.ID < a.ID {
		return b
	}
	return a
}
