package reconcile

import (
	"strconv"
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/protocol"
)

// forgotten is the phase of a partition that only its resolved discrepancies still refer to, and of one not yet reported.
const forgotten protocol.PartitionState = "forgotten"

type partition struct {
	id       int32
	entityID int32
	name     string
	entity   string
	position
	run string
	outcome
	round

	counted    *census // how the totals count it now; nil if they do not
	isNew      bool
	failedSide protocol.Side // of the failure that this call took
	dirty      bool
}

// position is where a partition stands in its cycle of audits.
type position struct {
	phase     protocol.PartitionState // never overdue
	since     time.Time
	requested bool
}

// outcome is what is known of a partition's data.
type outcome struct {
	Counts     pair[*int64]              `json:"counts"`
	Compared   fields                    `json:"compared,omitzero"`
	ComparedAt *time.Time                `json:"compared_at,omitempty"`
	InFlight   int64                     `json:"in_flight,omitzero"`
	Error      string                    `json:"error,omitempty"`
	Tally      map[ledger.Standing]int64 `json:"tally,omitempty"` // of unresolved discrepancies

	// Unexplained is the source's count less the target's, less what the round's faults account for.
	Unexplained int64 `json:"unexplained,omitzero"`
}

// round is the exchange with the two sides.
type round struct {
	// Turn changes whenever the partition moves. Report tasks take their id and their new run_id from it,
	// so that both sides read the same without anything being written.
	Turn     int64              `json:"turn"`
	Runs     runs               `json:"runs,omitempty"`
	Reports  pair[*fingerprint] `json:"reports,omitzero"`
	Asks     []ask              `json:"asks,omitempty"`     // of the present stage; all passes of a recheck
	Receipts []uint64           `json:"receipts,omitempty"` // of the latest answers, to know a repeat
	Bodies   []ask              `json:"bodies,omitempty"`   // these outlive rounds
	// Explained is what the lists account for, once their rechecks have ended.
	Explained fields `json:"explained,omitzero"`
	// Duplicates is the fields in which the round would have seen a duplicate.
	Duplicates fields `json:"duplicates,omitzero"`
	// EmptySource says that the source reported nothing, listed nothing, or had lost all its objects by the recheck.
	EmptySource bool `json:"empty_source,omitzero"`
	// RechecksAll says that the recheck asks for every object that the source reported.
	RechecksAll bool `json:"rechecks_all,omitzero"`
}

// ask is a stored task. Its answer is stored under Step.
type ask struct {
	Step     int64             `json:"step"`
	Kind     protocol.TaskKind `json:"kind"`
	Side     protocol.Side     `json:"side"`
	Question int64             `json:"question,omitzero"` // the step of its prefixes or uids
	Size     int               `json:"size,omitzero"`     // of the question, in bytes
	Bits     int               `json:"bits,omitzero"`
	Split    int               `json:"split,omitzero"`
	Pass     int               `json:"pass,omitzero"`
	Position string            `json:"position,omitempty"`
	Foreign  bool              `json:"foreign,omitzero"`
	Total    int64             `json:"total,omitzero"`
	Received int64             `json:"received,omitzero"`
	Done     bool              `json:"done,omitzero"`
}

func (a ask) namesUIDs() bool { return a.Kind == protocol.TaskRecheck || a.Kind == protocol.TaskBodies }

func isActive(phase protocol.PartitionState) bool {
	return phase == protocol.StateWaiting || phase == protocol.StateNeedsItems
}

func isCompared(phase protocol.PartitionState) bool {
	return phase == protocol.StateMatch || phase == protocol.StateMismatch
}

func (p position) state(c clock) protocol.PartitionState {
	if isActive(p.phase) && p.since.Before(c.overdue) {
		return protocol.StateOverdue
	}
	return p.phase
}

// covers says that the partition has a result that is fresh enough to count.
func (p position) covers(c clock) bool {
	return isCompared(p.phase) && !p.requested && !p.since.Before(c.stale)
}

func (o outcome) unresolved() (n int64) {
	for _, count := range o.Tally {
		n += count
	}
	return n
}

// has says that an unresolved discrepancy of the kind was stored before this call.
func (o outcome) has(kind protocol.Kind) bool {
	for standing := range o.Tally {
		if standing.Kind() == kind {
			return true
		}
	}
	return false
}

// moveTo enters a phase, which restarts the partition's clock.
func (p *partition) moveTo(d *desk, phase protocol.PartitionState) {
	p.phase, p.since, p.Turn = phase, d.now, d.turn
}

// steps are those under which the round has parts.
func (p *partition) steps() (steps []int64) {
	for _, side := range bothSides {
		if report := *p.Reports.of(side); report != nil {
			steps = append(steps, report.List)
		}
	}
	for _, a := range p.Asks {
		steps = append(steps, a.Step, a.Question)
	}
	return steps
}

// endRound uses up the reports, and withdraws whatever was asked about them.
func (p *partition) endRound(d *desk) {
	d.drop(p.steps()...)
	p.Reports, p.Asks = pair[*fingerprint]{}, nil
}

// owing is the side whose report of the latest run has not come.
func (p *partition) owing() protocol.Side {
	if source := p.Reports.Source; source != nil && source.Run == p.run {
		return protocol.Target
	}
	return protocol.Source
}

// task is an ask that is open, with the run that it belongs to.
type task struct {
	ask
	run string
}

// tasks lists what is asked of both sides now.
func (p *partition) tasks(c clock) (tasks []task) {
	askReport := func(run string, sides ...protocol.Side) {
		for _, side := range sides {
			tasks = append(tasks, task{ask{Step: p.Turn, Kind: protocol.TaskReport, Side: side}, run})
		}
	}
	state := p.state(c)
	switch {
	case state == forgotten:
		return nil
	case state == protocol.StateWaiting:
		askReport(p.run, p.owing())
	case state == protocol.StateOverdue, p.requested, !isActive(p.phase) && p.since.Before(c.due):
		askReport("auto-audit-"+strconv.FormatInt(p.Turn, 10), bothSides[:]...)
	}
	for _, a := range p.Asks {
		if !a.Done && state != protocol.StateOverdue {
			tasks = append(tasks, task{a, p.run})
		}
	}
	for _, a := range p.Bodies {
		tasks = append(tasks, task{a, p.run})
	}
	return tasks
}

// waitingFor lists the sides that the round cannot go on without.
func (p *partition) waitingFor() []protocol.Side {
	sides := []protocol.Side{}
	for _, side := range bothSides {
		owes := p.phase == protocol.StateWaiting && side == p.owing()
		for _, a := range p.Asks {
			owes = owes || a.Side == side && !a.Done
		}
		if owes {
			sides = append(sides, side)
		}
	}
	return sides
}

func (p *partition) view(linkID int64, c clock, t totals) protocol.Partition {
	view := protocol.Partition{
		PartitionID: p.name, Entity: p.entity, State: p.state(c), WaitingFor: p.waitingFor(), RunID: optional(p.run),
		Compared: p.Compared.names(), SourceCount: p.Counts.Source, TargetCount: p.Counts.Target,
		ComparedAt: p.ComparedAt, Tasks: []protocol.TaskRef{}, InFlight: p.InFlight,
	}
	if p.phase == protocol.StateError {
		view.Error = p.Error
	}
	for standing, n := range p.Tally {
		if t[group{p.entityID, standing}].Status == protocol.DiscrepancyOpen {
			view.DiscrepanciesOpen += n
		}
	}
	for _, task := range p.tasks(c) {
		view.Tasks = append(view.Tasks, task.ref(linkID, p.id))
	}
	return view
}

func (a ask) ref(linkID int64, partitionID int32) protocol.TaskRef {
	return protocol.TaskRef{ID: taskID{address{linkID, partitionID, a.Step}, a.Side}.String(), Kind: a.Kind, Side: a.Side}
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
