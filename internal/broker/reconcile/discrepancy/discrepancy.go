// Package discrepancy is the life of a fault on record: how findings open, renew and resolve it, how it joins a moved object,
// what guards it from being deleted, and how decisions stand and lapse. It works on values in memory, and is told the time.
package discrepancy

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// historyKept bounds the events of a fault that comes and goes for years. The link's log keeps every decision.
const historyKept = 100

// Discrepancy is one fault, however often it is seen.
type Discrepancy struct {
	ID          int64
	PartitionID int32
	Object      Object
	Standing    ledger.Standing
	Label       string
	Columns     protocol.ColumnSet // in which the copies differ
	Run         string             // the latest that saw it
	CreatedAt   time.Time
	ChangedAt   time.Time // when it last opened, was resolved, or showed other copies
	Record      Record

	// Stored and StoredColumns are as it was loaded, unless it is New.
	Stored        ledger.Standing
	StoredColumns protocol.ColumnSet

	New   bool
	Dirty bool // it must be saved
}

// Object is what a discrepancy is about.
type Object struct {
	EntityID int32
	UID      string
}

// WholePartition stands for a partition itself. No object's uid holds a NUL.
func WholePartition(entityID, partitionID int32) Object {
	return Object{EntityID: entityID, UID: "\x00" + strconv.Itoa(int(partitionID))}
}

// Record is the part of a discrepancy that no query looks into. It is stored as JSON, with short names because it is written in bulk.
type Record struct {
	Fields    compare.Fields     `json:"f,omitzero"` // where the fault showed, and has not been checked since
	TimesSeen int64              `json:"n"`
	Source    Copy               `json:"s,omitzero"`
	Target    Copy               `json:"t,omitzero"`
	Side      protocol.Side      `json:"side,omitempty"`
	Ref       protocol.ObjectKey `json:"ref,omitzero"`
	Message   string             `json:"message,omitempty"`
	Partner   string             `json:"partner,omitempty"` // the other partition of a moved object
	Decision  *protocol.Decision `json:"decision,omitempty"`
	FirstRun  string             `json:"first_run,omitempty"` // unless it is still the latest
	History   []protocol.Event   `json:"history,omitempty"`   // after the opening

	// The basis of the latest comparison that saw the fault. Rules is nil if they are not known.
	Filter string   `json:"filter,omitempty"`
	Rules  []uint32 `json:"rules,omitzero"`
}

// Copy is what is known of one side's copy of the object.
type Copy struct {
	Version string `json:"v,omitempty"`
	Hash    string `json:"h,omitempty"`
}

// contradicts says that the item shows another copy. A field that either lacks shows nothing.
func (c Copy) contradicts(item compare.Item) bool {
	otherVersion := c.Version != "" && item.Version != "" && c.Version != item.Version
	otherHash := c.Hash != "" && item.Hash != "" && !protocol.SameHash(c.Hash, item.Hash)
	return otherVersion || otherHash
}

// with returns what is known once the item has been seen.
func (c Copy) with(item compare.Item) Copy {
	if c.contradicts(item) {
		return Copy{Version: item.Version, Hash: item.Hash}
	}
	return Copy{Version: cmp.Or(item.Version, c.Version), Hash: cmp.Or(item.Hash, c.Hash)}
}

// IsOfPartition says that the kind is a fault of a whole partition, and of no object.
func IsOfPartition(kind protocol.Kind) bool {
	return kind == protocol.KindPartitionMismatch || kind == protocol.KindReportError
}

func isMismatch(kind protocol.Kind) bool {
	return kind == protocol.KindVersionMismatch || kind == protocol.KindBodyMismatch
}

// isOfCopies says that the kind tells how the two sides' copies of an object relate.
func isOfCopies(kind protocol.Kind) bool {
	return kind == protocol.KindMissing || kind == protocol.KindExtra || isMismatch(kind)
}

// Kind returns the discrepancy's kind.
func (d *Discrepancy) Kind() protocol.Kind { return d.Standing.Kind() }

// Resolved says that the fault is gone.
func (d *Discrepancy) Resolved() bool { return d.Standing.Has(ledger.Resolved) }

// Group returns the group that the discrepancy is in now.
func (d *Discrepancy) Group() Group { return Group{EntityID: d.Object.EntityID, Standing: d.Standing} }

// StoredGroup returns the group that it was loaded in.
func (d *Discrepancy) StoredGroup() Group {
	return Group{EntityID: d.Object.EntityID, Standing: d.Stored}
}

func (d *Discrepancy) isUnresolved(kind protocol.Kind) bool { return !d.Resolved() && d.Kind() == kind }

// isSame says whether a fault of d's object and partition is d's own. Two copies that differ are one fault,
// whether it is their versions or their bodies that show it.
func (d *Discrepancy) isSame(fault *compare.Fault) bool {
	if d.Kind() != fault.Kind {
		return isMismatch(d.Kind()) && isMismatch(fault.Kind)
	}
	return IsOfPartition(fault.Kind) || d.Record.Side == fault.Side
}

func (d *Discrepancy) log(event protocol.Event) {
	dropped := max(0, len(d.Record.History)-historyKept+1)
	d.Record.History = append(d.Record.History[dropped:], event)
	d.Dirty = true
}

// SetStanding replaces the standing.
func (d *Discrepancy) SetStanding(standing ledger.Standing) {
	if standing != d.Standing {
		d.Standing = standing
		d.Dirty = true
	}
}

func (d *Discrepancy) setFact(fact ledger.Standing, holds bool) {
	d.SetStanding(d.Standing.With(fact, holds))
}

// found records that a comparison found the fault.
func (d *Discrepancy) found(fault *compare.Fault, run string, now time.Time) {
	record := &d.Record
	if d.Resolved() {
		d.Standing = 0
		d.ChangedAt = now
		*record = Record{TimesSeen: record.TimesSeen, FirstRun: record.FirstRun, History: record.History}
		d.log(protocol.Event{At: now, Event: "reopened", RunID: run})
	}
	if run != d.Run {
		record.FirstRun = cmp.Or(record.FirstRun, d.Run)
		record.TimesSeen++
		d.Run = run
	}
	if record.Source.contradicts(fault.Copies.Source) || record.Target.contradicts(fault.Copies.Target) {
		d.ChangedAt = now
		d.log(protocol.Event{At: now, Event: "changed", RunID: run})
		d.lapse(now)
	}
	record.Source = record.Source.with(fault.Copies.Source)
	record.Target = record.Target.with(fault.Copies.Target)
	record.Fields = record.Fields&^fault.Checked | fault.Differing
	record.Side = fault.Side
	record.Ref = fault.Ref
	record.Message = fault.Message
	d.Standing = d.Standing.As(fault.Kind).With(ledger.OnSource, fault.Side == protocol.Source).With(ledger.Unread, false)
	if fault.Kind != protocol.KindExtra { // a moved object's columns are counted once, on its missing
		d.Columns = fault.Copies.Target.Columns
	}
	d.Label = cmp.Or(fault.Copies.Source.Label, fault.Copies.Target.Label, d.Label)
	d.Dirty = true
}

// notFound records that a comparison checked some fields and did not find the fault. If no others are left, the event resolves it.
func (d *Discrepancy) notFound(checked compare.Fields, resolved protocol.Event) {
	unchecked := d.Record.Fields &^ checked
	if unchecked == 0 {
		d.resolve(resolved)
		return
	}
	if unchecked == d.Record.Fields {
		return
	}
	d.Record.Fields = unchecked
	d.Dirty = true
	if isMismatch(d.Kind()) && unchecked == compare.FieldBody {
		d.Standing = d.Standing.As(protocol.KindBodyMismatch)
	} else if isMismatch(d.Kind()) {
		d.Standing = d.Standing.As(protocol.KindVersionMismatch)
	}
}

// resolve keeps of the standing only what a later fault of the object, or retention, needs to know.
func (d *Discrepancy) resolve(event protocol.Event) {
	decided := slices.ContainsFunc(d.Record.History, func(e protocol.Event) bool { return e.By != "" })
	d.Standing = ledger.Resolved.As(d.Kind()).With(ledger.Lapsed, d.wasAccepted()).With(ledger.Decided, decided)
	d.ChangedAt = event.At
	d.log(event)
}
