package discrepancy

import (
	"maps"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// Set is some of a link's discrepancies, in memory. Each method says which ones the caller must have added first.
type Set struct {
	lastID      int64
	all         []*Discrepancy
	byObject    map[Object][]*Discrepancy
	byPartition map[int32][]*Discrepancy
}

// NewSet returns an empty set, whose new discrepancies get the ids after lastID.
func NewSet(lastID int64) *Set {
	return &Set{lastID: lastID, byObject: map[Object][]*Discrepancy{}, byPartition: map[int32][]*Discrepancy{}}
}

// LastID returns the greatest id that has been given.
func (s *Set) LastID() int64 { return s.lastID }

// All returns the discrepancies in the order in which they were added.
func (s *Set) All() []*Discrepancy { return s.all }

// Grow makes room for so many more, if the set is still small beside them.
func (s *Set) Grow(n int) {
	if n > 2*len(s.byObject) {
		grown := make(map[Object][]*Discrepancy, len(s.byObject)+n)
		maps.Copy(grown, s.byObject)
		s.byObject = grown
	}
}

// withRef sets each broken reference apart from its object, which may have thousands.
func (o Object) withRef(ref protocol.ObjectKey) Object {
	if ref.UID != "" {
		o.UID += "\x00" + ref.Entity + "\x00" + string(ref.UID)
	}
	return o
}

// Add returns d, or the copy of it that the set has already.
func (s *Set) Add(d *Discrepancy) *Discrepancy {
	object := d.Object.withRef(d.Record.Ref)
	others := s.byObject[object]
	for _, known := range others {
		if known.ID == d.ID {
			return known
		}
	}
	s.all = append(s.all, d)
	s.byObject[object] = append(others, d)
	s.byPartition[d.PartitionID] = append(s.byPartition[d.PartitionID], d)
	return d
}

// Partition names a partition.
type Partition struct {
	ID       int32
	EntityID int32
}

// Object returns the partition's object with the uid, or the partition itself for no uid.
func (p Partition) Object(uid string) Object {
	if uid == "" {
		return WholePartition(p.EntityID, p.ID)
	}
	return Object{EntityID: p.EntityID, UID: uid}
}

// find returns the discrepancy of a fault, or nil.
func (s *Set) find(p Partition, fault *compare.Fault) *Discrepancy {
	for _, d := range s.byObject[p.Object(fault.UID).withRef(fault.Ref)] {
		if d.PartitionID == p.ID && d.isSame(fault) {
			return d
		}
	}
	return nil
}

// HasUnresolved says that the set has the fault as an unresolved discrepancy.
func (s *Set) HasUnresolved(p Partition, fault *compare.Fault) bool {
	d := s.find(p, fault)
	return d != nil && !d.Resolved()
}

// Moved returns the objects of a partition that have a counterpart in another.
func (s *Set) Moved(partitionID int32) []Object {
	var objects []Object
	for _, d := range s.byPartition[partitionID] {
		if d.Standing.Has(ledger.Moved) {
			objects = append(objects, d.Object)
		}
	}
	return objects
}
