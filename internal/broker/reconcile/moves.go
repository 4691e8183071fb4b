package reconcile

import (
	"slices"

	"sverka/internal/broker/ledger"
	"sverka/internal/protocol"
)

// inherit keeps an operator's acceptance from turning into an automatic repair or delete merely because
// the object's fault has become another: of another kind, or in another partition.
func (r *register) inherit(d *discrepancy, c clock) {
	if !isMismatch(d.kind()) && d.kind() != protocol.KindExtra {
		return
	}
	for _, old := range r.byObject[d.object] {
		// The partitions of one audit are compared in any order, so the old fault may be resolved already.
		recent := old.changedAt.Equal(c.now) || old.partitionID != d.partitionID && !old.changedAt.Before(c.overdue)
		if old != d && old.wasAccepted() && isOfCopies(old.kind()) && (!old.resolved() || recent) {
			d.set(ledger.Lapsed, true)
		}
	}
}

// isOfCopies says that the kind tells how the two sides' copies of an object relate.
func isOfCopies(kind protocol.Kind) bool {
	return kind == protocol.KindMissing || kind == protocol.KindExtra || isMismatch(kind)
}

// relate joins an object's missing and extra into one moved object, or parts them when one has gone.
// All of the object's unresolved discrepancies must be in the register.
func (r *register) relate(o object, partitions map[int32]*partition, c clock) {
	var missing, extra *discrepancy
	var members []*discrepancy
	for _, d := range r.byObject[o] {
		switch {
		case d.resolved():
		case d.kind() == protocol.KindMissing:
			missing, members = oldest(missing, d), append(members, d)
		case d.kind() == protocol.KindExtra:
			extra, members = oldest(extra, d), append(members, d)
		}
	}
	moved := missing != nil && extra != nil
	for _, d := range members {
		partner := ""
		if moved && d.kind() == protocol.KindMissing {
			partner = partitions[extra.partitionID].name
		} else if moved {
			partner = partitions[missing.partitionID].name
		}
		if d.kind() == protocol.KindMissing {
			d.showTarget(extra, c)
		}
		if partner != d.Partner {
			d.Partner, d.dirty = partner, true
			d.lapse(c.now)
		}
		d.set(ledger.Moved, moved)
	}
	// They are one conflict: a decision stands on all of them or on none.
	if moved && slices.ContainsFunc(members, func(d *discrepancy) bool { return d.Decision == nil }) {
		lapsed := slices.ContainsFunc(members, (*discrepancy).wasAccepted)
		for _, d := range members {
			d.lapse(c.now)
			d.set(ledger.Lapsed, lapsed)
		}
	}
}

// showTarget gives a missing the target's copy from its extra, or takes it away if there is none.
func (d *discrepancy) showTarget(extra *discrepancy, c clock) {
	var target snapshot
	if extra != nil {
		target = extra.Target
	}
	if d.Target != target {
		d.Target, d.changedAt, d.dirty = target, c.now, true
	}
}

func oldest(a, b *discrepancy) *discrepancy {
	if a == nil || b.id < a.id {
		return b
	}
	return a
}
