package reconcile

import (
	"slices"
	"strconv"
	"strings"

	"sverka/internal/broker/ledger"
	"sverka/internal/protocol"
)

// register is the discrepancies that one call has loaded or opened. It needs no database.
type register struct {
	lastID      int64
	all         []*discrepancy
	byObject    map[object][]*discrepancy
	byPartition map[int32][]*discrepancy
}

func newRegister(lastID int64) *register {
	return &register{lastID: lastID, byObject: map[object][]*discrepancy{}, byPartition: map[int32][]*discrepancy{}}
}

// wholeUID stands for the partition itself. No object's uid holds a NUL.
func wholeUID(partitionID int32) string { return "\x00" + strconv.Itoa(int(partitionID)) }

func (p *partition) object(uid string) object {
	if uid == "" {
		uid = wholeUID(p.id)
	}
	return object{p.entityID, uid}
}

// add gives d, or the copy of it that the register has already.
func (r *register) add(d *discrepancy) *discrepancy {
	relatives := r.byObject[d.object]
	for _, known := range relatives {
		if known.id == d.id {
			return known
		}
	}
	r.all = append(r.all, d)
	r.byObject[d.object] = append(relatives, d)
	r.byPartition[d.partitionID] = append(r.byPartition[d.partitionID], d)
	return d
}

func (r *register) find(p *partition, f *fault) *discrepancy {
	for _, d := range r.byObject[p.object(f.uid)] {
		if d.partitionID == p.id && d.is(f) {
			return d
		}
	}
	return nil
}

// moved gives the objects of a partition that have a counterpart in another.
func (r *register) moved(p *partition) (objects []object) {
	for _, d := range r.byPartition[p.id] {
		if d.standing.Has(ledger.Moved) {
			objects = append(objects, d.object)
		}
	}
	return objects
}

// record merges the findings of one wave. Objects are related only afterwards, so the order of the findings does not count.
func (r *register) record(findings []finding, partitions map[int32]*partition, c clock) {
	var opened []*discrepancy
	var related []object
	for _, f := range findings {
		related = append(related, r.moved(f.partition)...)
		opened = append(opened, r.merge(f, c)...)
	}
	for _, d := range opened {
		if len(r.byObject[d.object]) > 1 {
			r.inherit(d, c)
			related = append(related, d.object)
		}
	}
	for _, o := range related {
		r.relate(o, partitions, c)
	}
}

// merge opens or renews each fault of the finding, then resolves what the finding could have seen and did not.
// It gives the discrepancies that were opened or reopened.
func (r *register) merge(f finding, c clock) (opened []*discrepancy) {
	p := f.partition
	seen := make(map[*discrepancy]bool, len(f.faults))
	for i := range f.faults {
		fault := &f.faults[i]
		d := r.find(p, fault)
		if d == nil {
			r.lastID++
			d = r.add(&discrepancy{id: r.lastID, partitionID: p.id, object: p.object(fault.uid), createdAt: c.now, changedAt: c.now, isNew: true})
		}
		if d.TimesSeen == 0 || d.resolved() {
			opened = append(opened, d)
		}
		d.see(fault, f.run, c.now)
		if fault.kind == protocol.KindExtra {
			d.set(ledger.EmptySource, p.EmptySource)
		}
		seen[d] = true
	}
	for _, d := range r.byPartition[p.id] {
		if !seen[d] && !d.resolved() {
			d.miss(f.sight(d), f.run, c.now)
		}
	}
	r.guard(p, f.objects != nil)
	return opened
}

func (f finding) sight(d *discrepancy) fields {
	switch kind := d.kind(); {
	case isWhole(kind), kind == protocol.KindRefBroken:
		return f.whole
	case f.objects == nil:
		return 0
	case kind == protocol.KindDuplicate:
		return f.whole // which a recheck leaves empty: it shows one copy of a uid, however many there are
	}
	return f.objects(d.uid)
}

// guard marks the extras that must not be deleted without an operator. Similar uids can be judged only when
// all of the partition's unresolved discrepancies are in the register.
func (r *register) guard(p *partition, complete bool) {
	var extras []*discrepancy
	for _, d := range r.byPartition[p.id] {
		if !d.resolved() && d.kind() == protocol.KindExtra {
			extras = append(extras, d)
			d.set(ledger.EmptySource, p.EmptySource || d.standing.Has(ledger.EmptySource))
		}
	}
	if !complete || len(extras) == 0 {
		return
	}
	missing := map[string]bool{}
	for _, d := range r.byPartition[p.id] {
		if !d.resolved() && d.kind() == protocol.KindMissing {
			missing[fold(d.uid)] = true
		}
	}
	for _, d := range extras {
		d.set(ledger.SimilarUID, missing[fold(d.uid)])
	}
}

// fold goes through capitals first, which joins letters that have two small forms.
func fold(uid string) string { return strings.ToLower(strings.ToUpper(strings.TrimSpace(uid))) }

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
