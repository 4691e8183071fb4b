package round

import (
	"slices"
	"strconv"
	"strings"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// Task is a question for one side. Its answer is stored under Step.
type Task struct {
	Step     int64             `json:"step"`
	Kind     protocol.TaskKind `json:"kind"`
	Side     protocol.Side     `json:"side"`
	Question int64             `json:"question,omitzero"` // the step of its prefixes or uids
	Size     int               `json:"size,omitzero"`     // of the question, in bytes
	Done     bool              `json:"done,omitzero"`

	// Of digests, and of the items of some buckets.
	Bits  int `json:"bits,omitzero"`
	Split int `json:"split,omitzero"`
	// Probe says that the digests are a sample. They only choose the kind of list, which is then of the whole partition.
	Probe bool `json:"probe,omitzero"`

	// Of items.
	Total    int64 `json:"total,omitzero"`
	Received int64 `json:"received,omitzero"`
	Bare     bool  `json:"bare,omitzero"` // see protocol.Task

	// Of a recheck. The tasks of one range are judged together.
	Range    compare.Range `json:"range,omitzero"`
	UIDs     int           `json:"uids,omitzero"` // how many it asks for
	Pass     int           `json:"pass,omitzero"`
	Position string        `json:"position,omitempty"`
	Foreign  bool          `json:"foreign,omitzero"` // see protocol.Task

	// Of the target's recheck: the step and the size of what the source handed over, until the target has answered.
	Handover     int64 `json:"handover,omitzero"`
	HandoverSize int   `json:"handover_size,omitzero"`

	// Run is filled in by OpenTasks.
	Run string `json:"-"`
}

// NamesUIDs says that the task's question is a list of uids.
func (t Task) NamesUIDs() bool {
	return t.Kind == protocol.TaskRecheck || t.Kind == protocol.TaskBodies
}

// AskedUIDs returns the question of a task that names uids.
func (t Task) AskedUIDs(parts PartReader) []string {
	return compare.UnpackUIDs(strings.Join(parts.Read(t.Question), ""))
}

// HandedOver returns what the source gave for the target's recheck.
func (t Task) HandedOver(parts PartReader) []byte {
	return []byte(strings.Join(parts.Read(t.Handover), ""))
}

// AskedBuckets returns the question of any other task that has one.
func (t Task) AskedBuckets(parts PartReader) protocol.Buckets {
	return protocol.Buckets{Bits: t.Bits, Split: t.Split, Prefixes: []byte(strings.Join(parts.Read(t.Question), ""))}
}

// OpenTasks lists what is asked of both sides now.
func (s State) OpenTasks(clock Clock) []Task {
	var tasks []Task
	askReport := func(side protocol.Side, run string) {
		tasks = append(tasks, Task{Step: s.Exchange.Turn, Kind: protocol.TaskReport, Side: side, Run: run})
	}
	state := s.Position.StateAt(clock)
	due := !IsActive(s.Position.Phase) && s.Position.Since.Before(clock.Due)
	switch {
	case state == Forgotten:
		return nil
	case state == protocol.StateWaiting:
		askReport(s.unreportedSide(), s.Run)
	case state == protocol.StateOverdue || s.Position.Requested || due:
		run := "auto-audit-" + strconv.FormatInt(s.Exchange.Turn, 10)
		askReport(protocol.Source, run)
		askReport(protocol.Target, run)
	}
	for _, task := range slices.Concat(s.Exchange.Tasks, s.Exchange.BodyTasks) {
		timedOut := state == protocol.StateOverdue && task.Kind != protocol.TaskBodies
		if !task.Done && !timedOut {
			task.Run = s.Run
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// OpenTask returns the task of a step and a side, if it can still be answered.
func (s State) OpenTask(step int64, side protocol.Side, clock Clock) (Task, bool) {
	for _, task := range s.OpenTasks(clock) {
		if task.Step == step && task.Side == side && task.Kind != protocol.TaskReport {
			return task, true
		}
	}
	return Task{}, false
}

// unreportedSide returns the side whose report of the latest run has not come.
func (s State) unreportedSide() protocol.Side {
	if source := s.Exchange.Reports.Source; source != nil && source.Run == s.Run {
		return protocol.Target
	}
	return protocol.Source
}

// WaitingFor lists the sides that the round cannot go on without.
func (s State) WaitingFor() []protocol.Side {
	sides := []protocol.Side{}
	for _, side := range compare.Sides {
		owesReport := s.Position.Phase == protocol.StateWaiting && side == s.unreportedSide()
		owesAnswer := slices.ContainsFunc(s.Exchange.Tasks, func(t Task) bool { return t.Side == side && !t.Done })
		if owesReport || owesAnswer {
			sides = append(sides, side)
		}
	}
	return sides
}
