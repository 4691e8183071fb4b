package discrepancy

import (
	"maps"

	"sverka/internal/broker/ledger"
	"sverka/internal/protocol"
)

// Group is the discrepancies of a link that any policy treats alike.
type Group struct {
	EntityID int32
	Standing ledger.Standing
}

// Total is a group's size, and what the link's policy makes of it.
type Total struct {
	Count  int64
	Ruling ledger.Ruling
}

// Totals is all the groups of some of a link's entities.
type Totals map[Group]Total

// Policy is a link's settings, with the names of the entities that they speak of.
type Policy struct {
	Settings protocol.Settings
	Entities map[int32]string
}

func (p Policy) of(group Group) protocol.EntityPolicy {
	return p.Settings.PolicyFor(p.Entities[group.EntityID])
}

// OverLimit says whether so many extras are more than may be deleted without an operator.
func (p Policy) OverLimit(toDelete int64) bool { return toDelete > p.Settings.MaxAutoDelete }

// Plus returns the totals with other counts. The rulings are then out of date.
func (t Totals) Plus(added map[Group]int64) Totals {
	sum := make(Totals, len(t)+len(added))
	maps.Copy(sum, t)
	for group, n := range added {
		total := sum[group]
		total.Count += n
		sum[group] = total
	}
	return sum
}

// ToDelete counts the extras that count to max_auto_delete.
func (t Totals) ToDelete(policy Policy) int64 {
	var n int64
	for group, total := range t {
		if group.Standing.CountsToLimit(policy.of(group)) {
			n += total.Count
		}
	}
	return n
}

// Ruled returns the totals with each group ruled afresh. toDelete is ToDelete of the whole link.
func (t Totals) Ruled(policy Policy, toDelete int64) Totals {
	partial := map[int32]bool{}
	for group, total := range t {
		if total.Count > 0 && group.Standing.IsPartial() {
			partial[group.EntityID] = true
		}
	}
	ruled := make(Totals, len(t))
	for group, total := range t {
		guards := ledger.Guards{OverLimit: policy.OverLimit(toDelete), Partial: partial[group.EntityID]}
		ruled[group] = Total{Count: total.Count, Ruling: group.Standing.Rule(policy.of(group), guards)}
	}
	return ruled
}

// NewWrites counts those of t's discrepancies that call for a write under the rulings of after, and do not under their own.
func (t Totals) NewWrites(after Totals) protocol.Writes {
	var writes protocol.Writes
	for group, total := range t {
		if !total.Ruling.Action.Writes() {
			writes.Add(after[group].Ruling.Action, total.Count)
		}
	}
	return writes
}

// Open counts the discrepancies whose status is open.
func (t Totals) Open() int64 {
	var n int64
	for _, total := range t {
		if total.Ruling.Status == protocol.DiscrepancyOpen {
			n += total.Count
		}
	}
	return n
}

// Counts is a number of discrepancies for each standing. It has no zeros.
type Counts map[ledger.Standing]int64

// Add changes the count of a standing.
func (c Counts) Add(standing ledger.Standing, n int64) {
	c[standing] += n
	if c[standing] == 0 {
		delete(c, standing)
	}
}

// Sum counts all.
func (c Counts) Sum() int64 { return c.Count(func(ledger.Standing) bool { return true }) }

// Count counts those whose standing passes a test.
func (c Counts) Count(passes func(ledger.Standing) bool) int64 {
	var sum int64
	for standing, n := range c {
		if passes(standing) {
			sum += n
		}
	}
	return sum
}

// Unresolved counts the unresolved of a kind.
func (c Counts) Unresolved(kind protocol.Kind) int64 {
	return c.Count(func(s ledger.Standing) bool { return s.Kind() == kind && !s.Has(ledger.Resolved) })
}
