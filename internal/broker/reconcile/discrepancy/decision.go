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
	count   int64
	added   map[Group]int64
	decided map[Group]int64
	moved   map[Object]bool
}

// NewPreview returns the preview of a decision that names nothing yet.
func NewPreview(value protocol.DecisionValue) *Preview {
	return &Preview{value: value, added: map[Group]int64{}, decided: map[Group]int64{}, moved: map[Object]bool{}}
}

// Add names one more discrepancy, by its group and its uid.
func (p *Preview) Add(before Group, uid string) {
	p.count++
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

// Result takes all of the link's totals.
func (p *Preview) Result(totals Totals, policy Policy) protocol.DecisionPreview {
	after := totals.Plus(p.added)
	after = after.Ruled(policy, after.ToDelete(policy))
	result := protocol.DecisionPreview{Count: p.count}
	for group, n := range p.decided {
		switch after[group].Ruling.Action {
		case protocol.ActionRepair:
			result.Overwritten += n
		case protocol.ActionDelete:
			result.Deleted += n
		}
	}
	return result
}
