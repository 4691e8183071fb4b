package reconcile

import (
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

// with sets each broken reference apart from its object, which may have thousands.
func (o object) with(ref protocol.ObjectKey) object {
	if ref.UID != "" {
		o.uid += "\x00" + ref.Entity + "\x00" + string(ref.UID)
	}
	return o
}

// add gives d, or the copy of it that the register has already.
func (r *register) add(d *discrepancy) *discrepancy {
	key := d.with(d.Ref)
	relatives := r.byObject[key]
	for _, known := range relatives {
		if known.id == d.id {
			return known
		}
	}
	r.all = append(r.all, d)
	r.byObject[key] = append(relatives, d)
	r.byPartition[d.partitionID] = append(r.byPartition[d.partitionID], d)
	return d
}

func (r *register) find(p *partition, f *fault) *discrepancy {
	for _, d := range r.byObject[p.object(f.uid).with(f.ref)] {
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
		if isOfCopies(d.kind()) && len(r.byObject[d.object]) > 1 {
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
	rules := f.basis.ruleDigests()
	seen := make(map[*discrepancy]bool, len(f.faults))
	for i := range f.faults {
		fault := &f.faults[i]
		d := r.find(p, fault)
		if d == nil {
			r.lastID++
			d = r.add(&discrepancy{
				id: r.lastID, partitionID: p.id, object: p.object(fault.uid), record: record{Ref: fault.ref},
				createdAt: c.now, changedAt: c.now, isNew: true,
			})
		}
		if d.TimesSeen == 0 || d.resolved() {
			opened = append(opened, d)
		}
		d.see(fault, f.run, c.now)
		d.Filter = f.basis.filter
		d.Rules = rules
		if fault.kind == protocol.KindExtra {
			d.set(ledger.EmptySource, p.EmptySource)
		}
		seen[d] = true
	}
	for _, d := range r.byPartition[p.id] {
		if !seen[d] && !d.resolved() {
			f.miss(d, c)
		}
	}
	r.guard(p, f.objects != nil)
	return opened
}

// miss records that the finding does not have a stored fault.
func (f finding) miss(d *discrepancy, c clock) {
	sight := f.sight(d)
	if f.basis.mayLeaveOut(d) {
		if !isCompared(f.partition.phase) || d.run == f.run {
			return // the recheck is still to come, or an earlier stage saw the fault
		}
		if f.rechecked == nil || f.basis.leftOut(d, f.rechecked.Source.find(d.uid), f.rechecked.Target.find(d.uid)) {
			d.set(ledger.Unread, true)
			return
		}
		// The object was read, so what the earlier stages did not find is not there.
		if d.kind() == protocol.KindDuplicate {
			sight = f.partition.Duplicates
		} else if d.kind() == protocol.KindRefBroken {
			sight = fieldRefs
		}
	}
	if sight != 0 {
		d.set(ledger.Unread, false)
	}
	d.miss(sight, protocol.Event{At: c.now, Event: "resolved", RunID: f.run, Cause: f.basis.newRules(d)})
}

func (f finding) sight(d *discrepancy) fields {
	switch kind := d.kind(); {
	case kind == protocol.KindPartitionMismatch:
		return f.explained
	case kind == protocol.KindDuplicate:
		return f.duplicates
	case !isOfCopies(kind):
		return f.whole
	case f.objects == nil:
		return 0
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
