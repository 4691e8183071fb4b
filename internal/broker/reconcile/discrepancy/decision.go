package discrepancy

import (
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/protocol"
)

// Decide records an operator's decision on the discrepancies. A decision on either half of a moved object is on both,
// so the set must have the other halves.
func (s *Set) Decide(named []*Discrepancy, value protocol.DecisionValue, by, comment string, now time.Time) {
	event := protocol.Event{At: now, Event: string(value), By: by, Comment: comment}
	var decision *protocol.Decision
	if value != protocol.Reset {
		decision = &protocol.Decision{Value: value, By: by, At: now, Comment: optional(comment)}
	}
	for _, d := range named {
		d.decide(decision, event)
		if !d.Standing.Has(ledger.Moved) {
			continue
		}
		for _, half := range s.byObject[d.Object] {
			if half.Standing.Has(ledger.Moved) {
				half.decide(decision, event)
			}
		}
	}
}

// decide records a decision once, though a call may reach the discrepancy both by name and through its other half.
func (d *Discrepancy) decide(decision *protocol.Decision, event protocol.Event) {
	if n := len(d.Record.History); n > 0 {
		if last := d.Record.History[n-1]; last.Event == event.Event && last.At.Equal(event.At) {
			return
		}
	}
	d.Standing = afterDecision(d.Standing, protocol.DecisionValue(event.Event))
	d.Record.Decision = decision
	d.log(event)
}

// afterDecision returns a standing once an operator has decided.
func afterDecision(s ledger.Standing, value protocol.DecisionValue) ledger.Standing {
	return s.With(ledger.Approved, value == protocol.Approve).With(ledger.Accepted, value == protocol.Accept).With(ledger.Lapsed, false)
}

func (d *Discrepancy) wasAccepted() bool { return d.Standing.Has(ledger.Accepted | ledger.Lapsed) }

// lapse ends a decision that was about something else than what stands now.
func (d *Discrepancy) lapse(now time.Time) {
	if d.Record.Decision == nil {
		return
	}
	d.Standing = d.Standing.With(ledger.Lapsed, d.wasAccepted()).With(ledger.Approved|ledger.Accepted, false)
	d.Record.Decision = nil
	d.log(protocol.Event{At: now, Event: "lapsed"})
}

// Preview works out what a decision would set in motion, from the discrepancies that it names.
type Preview struct {
	value   protocol.DecisionValue
	named   map[Group]int64 // negative: how many leave each group
	added   map[Group]int64
	decided map[Group]int64
	moved   map[Object]bool
}

// NewPreview returns the preview of a decision that names nothing yet.
func NewPreview(value protocol.DecisionValue) *Preview {
	return &Preview{value: value, named: map[Group]int64{}, added: map[Group]int64{}, decided: map[Group]int64{}, moved: map[Object]bool{}}
}

// Add names one more discrepancy, by its group and its uid.
func (p *Preview) Add(before Group, uid string) {
	p.named[before]--
	after := Group{EntityID: before.EntityID, Standing: afterDecision(before.Standing, p.value)}
	if before.Standing.Has(ledger.Moved) {
		// Either half stands for the one object, whose missing carries the action.
		object := Object{EntityID: before.EntityID, UID: uid}
		if p.moved[object] {
			return
		}
		p.moved[object] = true
		after.Standing = after.Standing.As(protocol.KindMissing)
	}
	p.added[before]--
	p.added[after]++
	p.decided[after]++
}

// Writes takes all of the link's totals. It counts the named discrepancies that are then due to be written, and the others
// that the decision releases: with fewer extras left, the rest may be within max_auto_delete.
func (p *Preview) Writes(totals Totals, policy Policy) protocol.Writes {
	after := totals.Plus(p.added)
	after = after.Ruled(policy, after.ToDelete(policy))
	writes := totals.Plus(p.named).NewWrites(after)
	for group, n := range p.decided {
		writes.Add(after[group].Ruling.Action, n)
	}
	return writes
}

// MayStopWrite reports whether a decision on a discrepancy of this group is meant to keep its object from being written.
// A reset is not, where the policy would write the object whatever the guards on the link say.
func MayStopWrite(value protocol.DecisionValue, group Group, policy Policy) bool {
	if group.Standing.Has(ledger.Resolved) || !isOfCopies(group.Standing.Kind()) {
		return false
	}
	after := afterDecision(group.Standing, value)
	if after.Has(ledger.Moved) {
		after = after.As(protocol.KindMissing)
	}
	return !after.Rule(policy.of(group), ledger.Guards{OverLimit: true, Partial: true}).Action.Writes()
}
