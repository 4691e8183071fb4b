// Package round is the state machine of one partition's audit: it pairs two reports, asks the sides for digests, lists and
// rechecks, and turns their answers into findings.
//
// Receive, TakeAnswer and Advance are its moves. Each takes a State and an Input, changes neither, and returns a Result:
// the next state, and what the caller must store.
package round

import (
	"slices"
	"time"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// Forgotten is the phase of a partition that only its resolved discrepancies still refer to, and of one not yet reported.
const Forgotten protocol.PartitionState = "forgotten"

// State is all that the round knows of a partition.
type State struct {
	Position Position
	Run      string // of the latest report
	Outcome  Outcome
	Exchange Exchange
}

// Position is where a partition stands in its cycle of audits.
type Position struct {
	// Phase is never overdue, which depends on the time. A round ends in match; the caller makes that mismatch
	// if discrepancies remain.
	Phase     protocol.PartitionState
	Since     time.Time
	Requested bool
}

// Outcome is what is known of a partition's data. It is stored as JSON.
type Outcome struct {
	Counts     compare.Pair[*int64] `json:"counts"`
	Compared   compare.Fields       `json:"compared,omitzero"`
	ComparedAt *time.Time           `json:"compared_at,omitempty"`
	InFlight   int64                `json:"in_flight,omitzero"`
	Error      string               `json:"error,omitempty"`
	// Marked counts the target's objects that are marked for deletion, and that the source lacks.
	Marked int64 `json:"marked,omitzero"`
	// Unexplained is the source's count less the target's, less what the round's faults account for.
	Unexplained int64 `json:"unexplained,omitzero"`
}

// Exchange is what has been received from the two sides, and what is asked of them. It is stored as JSON.
type Exchange struct {
	// Turn changes whenever the partition moves. Report tasks take their id and their new run_id from it,
	// so that both sides read the same without anything being written.
	Turn      int64                 `json:"turn"`
	Runs      runHistory            `json:"runs,omitempty"`
	Reports   compare.Pair[*Report] `json:"reports,omitzero"`
	Tasks     []Task                `json:"asks,omitempty"`     // of the present stage, answered ones too
	Receipts  []uint64              `json:"receipts,omitempty"` // of the latest answers, to know a repeat
	BodyTasks []Task                `json:"bodies,omitempty"`   // these outlive rounds
	Slices    Slices                `json:"slices,omitzero"`

	// Scope is what the requests for an audit named, while one is requested.
	Scope *protocol.AuditScope `json:"scope,omitempty"`

	// Explained is what the lists account for, once their rechecks have ended.
	Explained compare.Fields `json:"explained,omitzero"`
	// EmptySource is that of compare.Finding.
	EmptySource bool `json:"empty_source,omitzero"`
}

// clone returns a state that can be changed without changing s. Stored reports are never changed, only replaced.
func (s State) clone() State {
	s.Exchange.Tasks = slices.Clone(s.Exchange.Tasks)
	s.Exchange.Receipts = slices.Clone(s.Exchange.Receipts)
	s.Exchange.BodyTasks = slices.Clone(s.Exchange.BodyTasks)
	return s
}

// Clock is one moment of the database's time, with the cut-offs that the link's settings put behind it.
type Clock struct {
	Now     time.Time
	Overdue time.Time // a round that began before this has timed out
	Due     time.Time // a result from before this should be renewed
	Stale   time.Time // and one from before this no longer counts as coverage
}

// NewClock returns the clock of a link at a moment.
func NewClock(now time.Time, settings protocol.Settings) Clock {
	timeout := seconds(settings.ReportTimeoutSeconds)
	clock := Clock{Now: now, Overdue: now.Add(-timeout)}
	if settings.AuditPeriodSeconds > 0 {
		clock.Due = now.Add(-seconds(settings.AuditPeriodSeconds))
		clock.Stale = clock.Due.Add(-timeout)
	}
	return clock
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Microsecond)
}

// IsActive says that a round is under way in the phase.
func IsActive(phase protocol.PartitionState) bool {
	return phase == protocol.StateWaiting || phase == protocol.StateNeedsItems
}

// IsCompared says that the phase is the result of a comparison.
func IsCompared(phase protocol.PartitionState) bool {
	return phase == protocol.StateMatch || phase == protocol.StateMismatch
}

// StateAt returns the phase, or overdue if its round has timed out.
func (p Position) StateAt(clock Clock) protocol.PartitionState {
	if IsActive(p.Phase) && p.Since.Before(clock.Overdue) {
		return protocol.StateOverdue
	}
	return p.Phase
}

// Covers says that the partition has a result that is fresh enough to count as coverage.
func (p Position) Covers(clock Clock) bool {
	return IsCompared(p.Phase) && !p.Requested && !p.Since.Before(clock.Stale)
}

// WithVerdict returns the position of a compared partition as a match or a mismatch, by whether any discrepancy is unresolved.
func (p Position) WithVerdict(unresolved bool) Position {
	if IsCompared(p.Phase) && unresolved {
		p.Phase = protocol.StateMismatch
	} else if IsCompared(p.Phase) {
		p.Phase = protocol.StateMatch
	}
	return p
}
