package reconcile

import (
	"cmp"
	"slices"
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/protocol"
)

// historyKept bounds the events of a fault that comes and goes for years. The link's log keeps every decision.
const historyKept = 100

type discrepancy struct {
	id          int64
	partitionID int32
	object
	standing  ledger.Standing
	label     string
	run       string
	createdAt time.Time
	changedAt time.Time // when it last opened, was resolved, or showed other copies
	record

	counted ledger.Standing // how the totals count it now, unless it is new
	isNew   bool
	dirty   bool
}

// object is what a discrepancy is about. A fault of a whole partition has the uid that wholeUID gives.
type object struct {
	entityID int32
	uid      string
}

func (o object) key() int64 { return ledger.DiscrepancyKey(o.entityID, o.uid) }

// record is the part of a discrepancy that no query looks into. Its names are short because it is written in bulk.
type record struct {
	Fields    fields             `json:"f,omitzero"`
	TimesSeen int64              `json:"n"`
	Source    snapshot           `json:"s,omitzero"`
	Target    snapshot           `json:"t,omitzero"`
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

// snapshot is what is known of one side's copy.
type snapshot struct {
	Version string `json:"v,omitempty"`
	Hash    string `json:"h,omitempty"`
}

// update takes in an item, and says whether it shows another copy. A field that the item lacks shows nothing.
func (s *snapshot) update(it item) (changed bool) {
	changed = s.Version != "" && it.version != "" && s.Version != it.version ||
		s.Hash != "" && it.hash != "" && !protocol.SameHash(s.Hash, it.hash)
	if changed {
		*s = snapshot{}
	}
	*s = snapshot{cmp.Or(it.version, s.Version), cmp.Or(it.hash, s.Hash)}
	return changed
}

func isWhole(kind protocol.Kind) bool {
	return kind == protocol.KindPartitionMismatch || kind == protocol.KindReportError
}

func isMismatch(kind protocol.Kind) bool {
	return kind == protocol.KindVersionMismatch || kind == protocol.KindBodyMismatch
}

func (d *discrepancy) kind() protocol.Kind { return d.standing.Kind() }

func (d *discrepancy) resolved() bool { return d.standing.Has(ledger.Resolved) }

// is says whether a fault of d's object and partition is d's own. Two copies that differ are one fault,
// whether it is their versions or their bodies that show it.
func (d *discrepancy) is(f *fault) bool {
	if kind := d.kind(); kind != f.kind {
		return isMismatch(kind) && isMismatch(f.kind)
	}
	return isWhole(f.kind) || d.Side == f.side
}

func (d *discrepancy) log(event protocol.Event) {
	d.History = append(d.History[max(0, len(d.History)-historyKept+1):], event)
	d.dirty = true
}

// see records that a comparison found the fault.
func (d *discrepancy) see(f *fault, run string, now time.Time) {
	if d.resolved() {
		d.standing, d.changedAt = 0, now
		d.record = record{TimesSeen: d.TimesSeen, FirstRun: d.FirstRun, History: d.History}
		d.log(protocol.Event{At: now, Event: "reopened", RunID: run})
	}
	if run != d.run {
		d.FirstRun, d.run = cmp.Or(d.FirstRun, d.run), run
		d.TimesSeen++
	}
	sourceChanged, targetChanged := d.Source.update(f.copies.Source), d.Target.update(f.copies.Target)
	if sourceChanged || targetChanged {
		d.changedAt = now
		d.log(protocol.Event{At: now, Event: "changed", RunID: run})
		d.lapse(now)
	}
	d.standing = d.standing.As(f.kind).With(ledger.OnSource, f.side == protocol.Source).With(ledger.Unread, false)
	d.label = cmp.Or(f.copies.Source.label, f.copies.Target.label, d.label)
	d.Fields, d.Side, d.Ref, d.Message, d.dirty = d.Fields&^f.cleared|f.shown, f.side, f.ref, f.message, true
}

// miss records that a comparison looked at some fields and did not find the fault.
func (d *discrepancy) miss(sight fields, resolved protocol.Event) {
	switch unseen := d.Fields &^ sight; {
	case unseen == 0:
		d.resolve(resolved)
	case unseen != d.Fields:
		d.Fields, d.dirty = unseen, true
		if isMismatch(d.kind()) && unseen == fieldBody {
			d.standing = d.standing.As(protocol.KindBodyMismatch)
		} else if isMismatch(d.kind()) {
			d.standing = d.standing.As(protocol.KindVersionMismatch)
		}
	}
}

// resolve keeps of the standing only what a later fault of the object, or retention, needs to know.
func (d *discrepancy) resolve(event protocol.Event) {
	decided := slices.ContainsFunc(d.History, func(e protocol.Event) bool { return e.By != "" })
	d.standing = ledger.Resolved.As(d.kind()).With(ledger.Lapsed, d.wasAccepted()).With(ledger.Decided, decided)
	d.changedAt = event.At
	d.log(event)
}

func (d *discrepancy) wasAccepted() bool { return d.standing.Has(ledger.Accepted | ledger.Lapsed) }

// lapse ends a decision that was about something else than what stands now.
func (d *discrepancy) lapse(now time.Time) {
	if d.Decision != nil {
		d.standing = d.standing.With(ledger.Lapsed, d.wasAccepted()).With(ledger.Approved|ledger.Accepted, false)
		d.Decision = nil
		d.log(protocol.Event{At: now, Event: "lapsed"})
	}
}

func (d *discrepancy) set(facts ledger.Standing, hold bool) {
	if next := d.standing.With(facts, hold); next != d.standing {
		d.standing, d.dirty = next, true
	}
}

// afterDecision is a standing once an operator has spoken.
func afterDecision(s ledger.Standing, value protocol.DecisionValue) ledger.Standing {
	return s.With(ledger.Approved, value == protocol.Approve).With(ledger.Accepted, value == protocol.Accept).With(ledger.Lapsed, false)
}

func (d *discrepancy) decide(value protocol.DecisionValue, by, comment string, now time.Time) {
	d.standing, d.Decision = afterDecision(d.standing, value), nil
	if value != protocol.Reset {
		d.Decision = &protocol.Decision{Value: value, By: by, At: now, Comment: optional(comment)}
	}
	d.log(protocol.Event{At: now, Event: string(value), By: by, Comment: comment})
}

func (d *discrepancy) history() []protocol.Event {
	opened := protocol.Event{At: d.createdAt, Event: "opened", RunID: cmp.Or(d.FirstRun, d.run)}
	return append([]protocol.Event{opened}, d.History...)
}

func (d *discrepancy) view(linkID int64, p *partition, ruling ledger.Ruling) protocol.Discrepancy {
	kind := d.kind()
	view := protocol.Discrepancy{
		ID: address{linkID, d.partitionID, d.id}.format(discrepancyPrefix), RunID: d.run, PartitionID: p.name, Entity: p.entity,
		Kind: kind, Status: ruling.Status, Action: ruling.Action, CreatedAt: d.createdAt, TimesSeen: d.TimesSeen,
		Label: optional(d.label), Decision: d.Decision,
		Details: protocol.Details{Side: d.Side, Reason: ruling.Reason, Message: d.Message, Unread: d.standing.Has(ledger.Unread)},
	}
	if !isWhole(kind) {
		view.SourceUID = &d.uid
	}
	switch kind {
	case protocol.KindMissing:
		view.Details.Source, view.Details.MovedFrom = d.Source.view(), d.Partner
		if d.Partner != "" {
			view.Details.Target = d.Target.view()
		}
	case protocol.KindExtra:
		view.Details.Target, view.Details.MovedTo = d.Target.view(), d.Partner
	case protocol.KindVersionMismatch, protocol.KindBodyMismatch:
		view.Details.Source, view.Details.Target = d.Source.view(), d.Target.view()
	case protocol.KindRefBroken:
		view.Details.Ref = &d.Ref
	}
	return view
}

func (s snapshot) view() *protocol.Copy {
	return &protocol.Copy{Version: optional(s.Version), BodyHash: optional(s.Hash)}
}
