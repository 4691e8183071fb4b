package compare

import "sverka/internal/protocol"

// Fault is a difference as one comparison found it.
type Fault struct {
	Kind    protocol.Kind
	UID     string // empty for a fault of the whole partition
	Side    protocol.Side
	Ref     protocol.ObjectKey
	Copies  Pair[Item]
	Message string

	Differing Fields // where it shows now
	Checked   Fields // where it was looked for and does not show
}

// FaultKey tells one fault of a partition from the others.
type FaultKey struct {
	Kind protocol.Kind
	UID  string
	Side protocol.Side
	Ref  protocol.ObjectKey
}

// Key returns the fault's key.
func (f *Fault) Key() FaultKey { return FaultKey{Kind: f.Kind, UID: f.UID, Side: f.Side, Ref: f.Ref} }

// UnlikeSchemes is the fault of bodies that could not be compared.
func UnlikeSchemes() Fault {
	return Fault{
		Kind:      protocol.KindReportError,
		Message:   protocol.Messagef("the two sides' body_hash values are of different schemes, so the bodies were not compared"),
		Differing: FieldBody,
		Checked:   FieldReadable,
	}
}

// Unreadable is the fault of a side that could not read the partition.
func Unreadable(side protocol.Side, message string) Fault {
	fault := Fault{Kind: protocol.KindReportError, Side: side, Message: message, Differing: FieldReadable}
	fault.Copies.Source.Version = message // so that accepting one failure does not accept the next
	return fault
}

// Surplus returns by how much faults of two copies make the source's count exceed the target's.
func Surplus(faults []Fault) int64 {
	var n int64
	for i := range faults {
		if faults[i].Copies.Source.InScope() {
			n++
		}
		if faults[i].Copies.Target.InScope() {
			n--
		}
	}
	return n
}

// Basis is what a round compares: the objects that the sides' filters admit, under the source's rules.
type Basis struct {
	Filter         string // stands for both sides' filters; empty if neither has one
	SourceFiltered bool
	Rules          []string // nil if the source did not say
	KeyRules       []string // those of Rules that change which objects there are
	Keyless        bool
}

// Finding is what one step of a round learned: the faults that it found, and what it checked.
// A stored fault that it does not list is absent from the checked fields, and from no others.
type Finding struct {
	Run    string
	Basis  Basis
	Faults []Fault

	// Explained is the fields checked for a partition_mismatch: found equal, or accounted for object by object.
	Explained Fields
	// Readable is the fields checked for a report_error.
	Readable Fields
	// Refs says that Faults has every broken reference of the partition.
	Refs bool
	// Objects is nil if the step looked at no object.
	Objects *ObjectsChecked

	// EmptySource says that the source reported nothing, listed nothing, or had lost all its objects by the recheck.
	EmptySource bool
	// Partial says that the round now waits for a side, with only some of the partition's slices compared.
	Partial bool
	// Complete says that this step ended a round that went through all of the partition's objects.
	Complete bool
}

// ObjectsChecked is what a step checked of the objects in one range of uids.
type ObjectsChecked struct {
	Range Range
	// Copies returns the fields checked for a missing, an extra or a mismatch of the object.
	Copies func(uid string) Fields
	// Duplicates is the fields checked for a duplicate.
	Duplicates Fields

	// RecheckPending says that the round will come back to the range.
	RecheckPending bool
	// Recheck is nil unless this step is that recheck.
	Recheck *Recheck
}

// Recheck is where a recheck found the objects that it asked for.
type Recheck struct {
	Items Pair[List] // of the first pass
	// Duplicates is what the step before it checked for a duplicate.
	Duplicates Fields
}
