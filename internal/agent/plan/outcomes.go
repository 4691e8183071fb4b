package plan

import (
	"hash/maphash"
	"slices"

	"sverka/internal/protocol"
)

// maxOutcomes bounds the outcomes that a session keeps. It counts them all.
const maxOutcomes = 100_000

var hashSeed = maphash.MakeSeed()

// Outcomes says what became of the rows that did not arrive as they were sent: held, refused, blocked, or rewritten by
// a trigger. A row that arrived unchanged is never added, so the state "applied" here always means "rewritten".
//
// The plan adds the rows that it cannot send, and the sender those that the broker lists once a packet has ended.
// The run's summary and exit status read them. The zero value is empty.
type Outcomes struct {
	list    []protocol.Outcome
	indexOf map[protocol.ObjectKey]int
	dropped int64 // how many came once the list was full

	// rewritten has the rows that a trigger changed on arrival, in any repair of the session. Sending them again would
	// change nothing. It is not bounded as the list is, so it keeps only a hash of each key.
	rewritten map[uint64]struct{}
}

func keyOf(outcome protocol.Outcome) protocol.ObjectKey {
	return protocol.ObjectKey{Entity: outcome.Entity, UID: outcome.UID}
}

// List returns the outcomes that are kept. It is valid until the next change.
func (o *Outcomes) List() []protocol.Outcome { return o.list }

// Add replaces what was known of the same row.
func (o *Outcomes) Add(outcome protocol.Outcome) {
	if o.indexOf == nil {
		o.indexOf = map[protocol.ObjectKey]int{}
		o.rewritten = map[uint64]struct{}{}
	}
	key := keyOf(outcome)
	if outcome.State == protocol.ObjectApplied {
		o.rewritten[maphash.Comparable(hashSeed, key)] = struct{}{}
	}
	index, known := o.indexOf[key]
	switch {
	case outcome.State == protocol.ObjectSuperseded: // no trouble: a newer copy has arrived in its place
	case known:
		o.list[index] = outcome
	case len(o.list) < maxOutcomes:
		o.indexOf[key] = len(o.list)
		o.list = append(o.list, outcome)
	default:
		o.dropped++
	}
}

// Fail records a row that the source itself will not send.
func (o *Outcomes) Fail(key protocol.ObjectKey, message string) {
	o.Add(protocol.Outcome{Entity: key.Entity, UID: key.UID, State: protocol.ObjectFailed, Message: message})
}

// ForgetFailures keeps only the rewritten rows, since the next repair tries the others again.
func (o *Outcomes) ForgetFailures() {
	before := o.list
	o.list = nil
	o.dropped = 0
	clear(o.indexOf)
	for _, outcome := range before {
		if outcome.State == protocol.ObjectApplied {
			o.Add(outcome)
		}
	}
}

// Forget drops what was known of a row that is being sent again, and reports whether anything was.
func (o *Outcomes) Forget(key protocol.ObjectKey) bool {
	index, known := o.indexOf[key]
	if !known {
		return false
	}
	last := o.list[len(o.list)-1]
	o.list[index] = last
	o.indexOf[keyOf(last)] = index
	o.list = o.list[:len(o.list)-1]
	delete(o.indexOf, key)
	return true
}

// KeepFirst forgets all outcomes but the first n.
func (o *Outcomes) KeepFirst(n int) {
	for _, outcome := range o.list[n:] {
		delete(o.indexOf, keyOf(outcome))
	}
	o.list = o.list[:n]
}

func (o *Outcomes) wasRewritten(key protocol.ObjectKey) bool {
	_, rewritten := o.rewritten[maphash.Comparable(hashSeed, key)]
	return rewritten
}

// Refused counts the rows that did not arrive, for any reason but a hold.
func (o *Outcomes) Refused() int64 {
	count := o.dropped
	for _, outcome := range o.list {
		if outcome.State == protocol.ObjectFailed || outcome.State == protocol.ObjectBlocked {
			count++
		}
	}
	return count
}

// LeftBehind counts the rows that were refused, or held for the sake of a parent. No discrepancy need stand for those.
func (o *Outcomes) LeftBehind() int64 {
	count := o.Refused()
	for _, outcome := range o.list {
		if outcome.State == protocol.ObjectHeld && outcome.Message == protocol.HoldParent {
			count++
		}
	}
	return count
}

// LackedParents reports whether some row was refused for a reference that led nowhere.
func LackedParents(outcomes []protocol.Outcome) bool {
	return slices.ContainsFunc(outcomes, func(o protocol.Outcome) bool { return o.Reason == protocol.ReasonRefBroken })
}
