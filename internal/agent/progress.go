package agent

import (
	"maps"

	"sverka/internal/agent/audit"
	"sverka/internal/protocol"
)

// maxLevelRepairs bounds the repairs that may change what differs without lessening it. A busy source has no end of them.
const maxLevelRepairs = 2

// repairResult is what one repair did.
type repairResult struct {
	applied int64

	// filled says that it streamed an empty table. The audit before it had not counted those rows as differences.
	filled bool

	// assumedWrongly says that a row failed for want of a parent that the target was only assumed to have. Each refusal
	// finds one more parent, and a row is refused only a few times, so a long chain needs a repair that assumes less.
	assumedWrongly bool
}

// callsForAudit reports whether another audit could find anything new, or another repair do better.
func (r repairResult) callsForAudit() bool { return r.applied > 0 || r.filled || r.assumedWrongly }

// repairHistory decides, from the repairs of a sync so far, whether another is worth trying.
type repairHistory struct {
	assumedWrongly bool
	levelRepairs   int

	// stalled says that it is not.
	stalled bool
}

func (h repairHistory) assumesAllParents() bool { return !h.assumedWrongly }

// after returns the history with one more repair, given what was unresolved before it and after.
func (h repairHistory) after(done repairResult, before, after unresolved) repairHistory {
	h.assumedWrongly = h.assumedWrongly || done.assumedWrongly
	switch {
	case done.filled || done.assumedWrongly || protocol.Total(after) < protocol.Total(before):
	case maps.Equal(after, before) || h.levelRepairs == maxLevelRepairs:
		h.stalled = true
	default:
		h.levelRepairs++ // a difference has turned into another, such as an extra into a missing, which is yet to be tried
	}
	return h
}

// unresolved counts a link's discrepancies by entity and kind. The accepted ones count as one kind.
type unresolved map[string]int64

func unresolvedOf(found *audit.Audit) unresolved {
	counts := unresolved{}
	for entity, totals := range found.Totals {
		counts[entity+" accepted"] = totals.Accepted
		for kind, count := range totals.Open {
			counts[entity+" "+string(kind)] = count
		}
	}
	return counts
}
