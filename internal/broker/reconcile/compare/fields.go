// Package compare says how two sides' data differ, from their fingerprints, bucket digests, lists and rechecks.
// It is functions over plain values: it has no state, no clock and no database.
package compare

import "sverka/internal/protocol"

// Fields is a set of things that a comparison can check. A discrepancy remembers the fields in which it showed,
// and is resolved only when later comparisons have checked them all and found nothing.
type Fields uint8

// These values are stored.
const (
	FieldCount Fields = 1 << iota
	FieldUID
	FieldVersion
	FieldBody
	FieldLists // what no hash can show: a uid that both sides repeat
	FieldRefs
	FieldReadable // both sides could read the partition
)

// Has says whether any of some is in the set.
func (f Fields) Has(some Fields) bool { return f&some != 0 }

// Names spells the fields as a report does.
func (f Fields) Names() []string {
	names := []string{}
	for i, name := range [...]string{"count", "uid_hash", "version_hash", "body_hash"} {
		if f.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// Result is the fields that could be compared, by how they came out.
type Result struct {
	Equal     Fields
	Differing Fields
	// UnlikeSchemes says that the body hashes were made in different ways, and so were not compared.
	UnlikeSchemes bool
}

// Compared returns the fields that both sides had.
func (r Result) Compared() Fields { return r.Equal | r.Differing }

func (r *Result) add(field Fields, equal bool) {
	if equal {
		r.Equal |= field
	} else {
		r.Differing |= field
	}
}

// Pair holds one thing for each side.
type Pair[T any] struct {
	Source T `json:"source,omitzero"`
	Target T `json:"target,omitzero"`
}

// Sides is both sides, the source first.
var Sides = [2]protocol.Side{protocol.Source, protocol.Target}

// Get returns the side's thing.
func (p Pair[T]) Get(side protocol.Side) T {
	if side == protocol.Source {
		return p.Source
	}
	return p.Target
}

// Set replaces the side's thing.
func (p *Pair[T]) Set(side protocol.Side, value T) {
	if side == protocol.Source {
		p.Source = value
	} else {
		p.Target = value
	}
}
