package discrepancy

import (
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// Comparison is a finding about one partition.
type Comparison struct {
	Partition Partition
	Finding   *compare.Finding
}

// Context is what a change of the set must know of the link.
type Context struct {
	Now time.Time
	// Overdue is when the oldest audit that may still be under way began.
	Overdue time.Time
	// PartitionName must know the partition of each unresolved discrepancy in the set.
	PartitionName func(id int32) string
}

// Merge takes in comparisons of different partitions. Moves are worked out afterwards, so their order does not count.
//
// The set must have each unresolved discrepancy that a finding checked, the earlier discrepancies of each fault's object,
// and both halves of each moved object among these.
func (s *Set) Merge(comparisons []Comparison, link Context) {
	var opened []*Discrepancy
	var related []Object
	for _, c := range comparisons {
		related = append(related, s.Moved(c.Partition.ID)...)
		opened = append(opened, s.merge(c.Partition, c.Finding, link.Now)...)
	}
	for _, d := range opened {
		if isOfCopies(d.Kind()) && len(s.byObject[d.Object]) > 1 {
			s.inheritAcceptance(d, link)
			related = append(related, d.Object)
		}
	}
	for _, object := range related {
		s.relate(object, link)
	}
}

// merge opens or renews each fault of the finding, then resolves what the finding checked and did not find.
// It returns the discrepancies that were opened or reopened.
func (s *Set) merge(p Partition, finding *compare.Finding, now time.Time) (opened []*Discrepancy) {
	rules := ruleDigests(finding.Basis)
	earlier := s.byPartition[p.ID]
	lastEarlierID := s.lastID
	found := make(map[*Discrepancy]bool, min(len(earlier), len(finding.Faults)))
	for i := range finding.Faults {
		fault := &finding.Faults[i]
		d := s.findOrOpen(p, fault, now)
		if d.Record.TimesSeen == 0 || d.Resolved() {
			opened = append(opened, d)
		}
		d.found(fault, finding.Run, now)
		d.Record.Filter = finding.Basis.Filter
		d.Record.Rules = rules
		if fault.Kind == protocol.KindExtra {
			d.setFact(ledger.EmptySource, finding.EmptySource)
		}
		if d.ID <= lastEarlierID {
			found[d] = true
		}
	}
	for _, d := range earlier {
		if !found[d] && !d.Resolved() {
			d.judgeAbsence(finding, now)
		}
	}
	s.markPartial(p, finding, now)
	return opened
}

func (s *Set) findOrOpen(p Partition, fault *compare.Fault, now time.Time) *Discrepancy {
	if d := s.find(p, fault); d != nil {
		return d
	}
	s.lastID++
	return s.Add(&Discrepancy{
		ID:          s.lastID,
		PartitionID: p.ID,
		Object:      p.Object(fault.UID),
		CreatedAt:   now,
		ChangedAt:   now,
		Record:      Record{Ref: fault.Ref},
		New:         true,
	})
}

// judgeAbsence says what it means that the finding does not have the discrepancy's fault.
func (d *Discrepancy) judgeAbsence(finding *compare.Finding, now time.Time) {
	checked := d.checkedFields(finding)
	if d.mayBeLeftOut(finding.Basis) {
		objects := d.objectsChecked(finding)
		if objects == nil || objects.RecheckPending || d.Run == finding.Run {
			return // its recheck is still to come, or an earlier step found the fault
		}
		if objects.Recheck == nil || d.wasLeftOut(finding.Basis, objects.Recheck.Items) {
			d.setFact(ledger.Unread, true)
			return
		}
		// The object was read, so what the earlier steps did not find is not there.
		if d.Kind() == protocol.KindDuplicate {
			checked = objects.Recheck.Duplicates
		} else if d.Kind() == protocol.KindRefBroken {
			checked = compare.FieldRefs
		}
	}
	if checked == 0 {
		return
	}
	d.setFact(ledger.Unread, false)
	d.notFound(checked, protocol.Event{At: now, Event: "resolved", RunID: finding.Run, Cause: d.newRules(finding.Basis)})
	if d.Resolved() && d.Kind() == protocol.KindPartitionMismatch && d.Run == finding.Run {
		d.setFact(ledger.Replaced, true)
	}
}

// objectsChecked returns what the finding checked of the range that the discrepancy's object is in, or nil.
func (d *Discrepancy) objectsChecked(finding *compare.Finding) *compare.ObjectsChecked {
	if finding.Objects == nil || !finding.Objects.Range.Has(d.Object.UID) {
		return nil
	}
	return finding.Objects
}

// checkedFields lists the fields that the finding checked for the discrepancy. Only a fault in one of them may be resolved.
func (d *Discrepancy) checkedFields(finding *compare.Finding) compare.Fields {
	objects := d.objectsChecked(finding)
	switch kind := d.Kind(); {
	case kind == protocol.KindPartitionMismatch:
		return finding.Explained
	case kind == protocol.KindReportError:
		return finding.Readable
	case kind == protocol.KindRefBroken && finding.Refs:
		return compare.FieldRefs
	case kind == protocol.KindRefBroken || objects == nil:
		return 0
	case kind == protocol.KindDuplicate:
		return objects.Duplicates
	}
	return objects.Copies(d.Object.UID)
}

// Forget resolves the set's discrepancies of the partitions, and parts their moved objects. The set must have the other halves.
func (s *Set) Forget(partitionIDs []int32, link Context) {
	var moved []Object
	for _, id := range partitionIDs {
		moved = append(moved, s.Moved(id)...)
		for _, d := range s.byPartition[id] {
			if !d.Resolved() {
				d.resolve(protocol.Event{At: link.Now, Event: "forgotten"})
			}
		}
	}
	for _, object := range moved {
		s.relate(object, link)
	}
}
