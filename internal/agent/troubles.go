package agent

import (
	"hash/maphash"
	"slices"

	"sverka/internal/protocol"
)

// maxTroubles bounds the outcomes that a session keeps. It counts them all.
const maxTroubles = 100_000

// troubles are the rows of the last repair that were not plainly applied.
type troubles struct {
	outcomes []protocol.Outcome
	places   map[protocol.ObjectKey]int
	dropped  int64

	// altered has the rows that a trigger rewrote, in any repair of the session. Sending them again would change nothing.
	altered map[uint64]struct{}
}

// reset forgets the failures, which the next repair tries again.
func (t *troubles) reset() {
	kept := t.outcomes
	t.outcomes, t.places, t.dropped = nil, nil, 0
	for _, outcome := range kept {
		if outcome.State == protocol.ObjectApplied {
			t.add(outcome)
		}
	}
}

// add replaces what was known of the same row.
func (t *troubles) add(outcome protocol.Outcome) {
	if t.places == nil {
		t.places = map[protocol.ObjectKey]int{}
	}
	k := protocol.ObjectKey{Entity: outcome.Entity, UID: outcome.UID}
	if outcome.State == protocol.ObjectApplied {
		if t.altered == nil {
			t.altered = map[uint64]struct{}{}
		}
		t.altered[maphash.Comparable(hashSeed, k)] = struct{}{}
	}
	switch at, known := t.places[k]; {
	case outcome.State == protocol.ObjectSuperseded:
	case known:
		t.outcomes[at] = outcome
	case len(t.outcomes) < maxTroubles:
		t.places[k], t.outcomes = len(t.outcomes), append(t.outcomes, outcome)
	default:
		t.dropped++
	}
}

// forget drops what was known of a row that is being sent again, and answers whether anything was.
func (t *troubles) forget(k protocol.ObjectKey) bool {
	at, known := t.places[k]
	if !known {
		return false
	}
	last := t.outcomes[len(t.outcomes)-1]
	t.outcomes[at], t.places[protocol.ObjectKey{Entity: last.Entity, UID: last.UID}] = last, at
	t.outcomes = t.outcomes[:len(t.outcomes)-1]
	delete(t.places, k)
	return true
}

// fail records a row that the source itself will not send.
func (t *troubles) fail(k protocol.ObjectKey, message string) {
	t.add(protocol.Outcome{Entity: k.Entity, UID: k.UID, State: protocol.ObjectFailed, Message: message})
}

// keepFirst forgets all outcomes but the first n.
func (t *troubles) keepFirst(n int) {
	for _, outcome := range t.outcomes[n:] {
		delete(t.places, protocol.ObjectKey{Entity: outcome.Entity, UID: outcome.UID})
	}
	t.outcomes = t.outcomes[:n]
}

func (t *troubles) wasAltered(k protocol.ObjectKey) bool {
	_, ok := t.altered[maphash.Comparable(hashSeed, k)]
	return ok
}

// lackedParents says that some row was refused for a reference that led nowhere.
func lackedParents(outcomes []protocol.Outcome) bool {
	return slices.ContainsFunc(outcomes, func(o protocol.Outcome) bool { return o.Reason == protocol.ReasonRefBroken })
}

// refused counts the rows that did not arrive, for any reason but a hold.
func (t *troubles) refused() int64 {
	count := t.dropped
	for _, outcome := range t.outcomes {
		if outcome.State == protocol.ObjectFailed || outcome.State == protocol.ObjectBlocked {
			count++
		}
	}
	return count
}
