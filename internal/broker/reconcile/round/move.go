package round

import (
	"cmp"
	"strconv"
	"strings"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// Input is what a move knows beside the partition's state.
//
// A step is a number that the link never gives twice. It names a task, and the bulky data that goes with one:
// a question, an answer or a list. That data is stored apart from the state, in parts.
type Input struct {
	Clock    Clock
	Turn     int64 // a step that stands for this call
	LastStep int64
	Parts    PartReader
	// SliceItems is about how many items and stored discrepancies one move takes in.
	SliceItems int

	// Slice and Earlier are for an Advance whose Needs has a slice. Slice is the range that the caller chose and loaded.
	Slice compare.Range
	// Earlier is the stored faults in it whose objects the filters may have left out.
	Earlier []compare.FaultKey
}

// PartReader has the parts that a move needs.
type PartReader interface {
	// Read returns the parts of a step, in no order.
	Read(step int64) []string
}

// Part is a piece of the data of a step.
type Part struct {
	Step     int64
	Serial   int64  // tells the parts of a step apart
	FirstUID string // of a block of a list
	Data     string
}

// Result is what a move comes to.
type Result struct {
	State    State
	LastStep int64
	Added    []Part
	Dropped  []int64 // steps whose parts are of no further use

	// Ignored says that the report or answer told nothing new: it is a repeat, or belongs to a run that has failed.
	Ignored bool
	// Finding is nil unless the move learned something about the data.
	Finding *compare.Finding
	// WholeList says that an answer is a chunk of a plain list, which has all of its side's objects.
	WholeList bool
	// Bodies is an answer's body for each asked uid. That of an object which the side lacks is empty.
	Bodies map[string][]byte
}

// move builds a Result. It works on its own copy of the state.
type move struct {
	in     Input
	result Result

	// These point into result.State.
	position *Position
	outcome  *Outcome
	exchange *Exchange
}

func newMove(state State, in Input) *move {
	m := &move{in: in, result: Result{State: state.clone(), LastStep: in.LastStep}}
	m.position = &m.result.State.Position
	m.outcome = &m.result.State.Outcome
	m.exchange = &m.result.State.Exchange
	return m
}

func (m *move) newStep() int64 {
	m.result.LastStep++
	return m.result.LastStep
}

// read returns the data of a step that is not a list.
func (m *move) read(step int64) string { return strings.Join(m.in.Parts.Read(step), "") }

func (m *move) store(step int64, data string) {
	if data != "" {
		m.result.Added = append(m.result.Added, Part{Step: step, Data: data})
	}
}

func (m *move) storeBlocks(step int64, blocks []compare.Block) {
	for _, block := range blocks {
		m.result.Added = append(m.result.Added, Part{Step: step, Serial: m.newStep(), FirstUID: block.FirstUID, Data: block.Packed})
	}
}

// withQuestion stores what a task asks for, and returns the task.
func (m *move) withQuestion(task Task, question string) Task {
	task.Question = m.newStep()
	task.Size = len(question)
	m.store(task.Question, question)
	return task
}

// ask gives the task to a side.
func (m *move) ask(task Task, side protocol.Side) Task {
	task.Step = m.newStep()
	task.Side = side
	m.exchange.Tasks = append(m.exchange.Tasks, task)
	return task
}

func (m *move) drop(steps ...int64) {
	for _, step := range steps {
		if step != 0 {
			m.result.Dropped = append(m.result.Dropped, step)
		}
	}
}

// enter begins a phase, which restarts the partition's clock.
func (m *move) enter(phase protocol.PartitionState) {
	m.position.Phase = phase
	m.position.Since = m.in.Clock.Now
	m.exchange.Turn = m.in.Turn
}

// dropTasks withdraws the round's tasks, with their questions and answers.
func (m *move) dropTasks() {
	for _, task := range m.exchange.Tasks {
		m.drop(task.Step, task.Question, task.Handover)
	}
	m.exchange.Tasks = nil
}

func (m *move) dropReport(side protocol.Side) {
	if report := m.exchange.Reports.Get(side); report != nil {
		m.drop(report.List)
		m.exchange.Reports.Set(side, nil)
	}
}

// endRound uses up the reports, and withdraws whatever was asked about them.
func (m *move) endRound() {
	m.dropTasks()
	m.dropReport(protocol.Source)
	m.dropReport(protocol.Target)
	m.exchange.Slices = Slices{}
}

const madeUpPrefix = "auto-run-"

// nameRun makes up a run for a round whose reports have no run_id.
func (m *move) nameRun() {
	if m.result.State.Run == "" {
		m.result.State.Run = madeUpPrefix + strconv.FormatInt(m.newStep(), 10)
	}
}

// IsMadeUp says that the broker named the run, and no client did.
func IsMadeUp(run string) bool { return strings.HasPrefix(run, madeUpPrefix) }

// RequestAudit has both sides asked for fresh reports. scope is nil for a request that named this partition alone.
func RequestAudit(state State, scope *protocol.AuditScope, in Input) Result {
	m := newMove(state, in)
	if !m.position.Requested {
		m.position.Requested = true
		m.exchange.Turn = in.Turn
	}
	m.exchange.Scope = joinScopes(m.exchange.Scope, scope)
	return m.result
}

// joinScopes returns a scope that covers both. They hold the same partition, so one prefix starts the other.
func joinScopes(a, b *protocol.AuditScope) *protocol.AuditScope {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	joined := protocol.AuditScope{Prefix: min(a.Prefix, b.Prefix)}
	if a.Entity == b.Entity {
		joined.Entity = a.Entity
	}
	return &joined
}

// Forget withdraws all tasks, and forgets all that was reported.
func Forget(state State, in Input) Result {
	m := newMove(state, in)
	m.endRound()
	for _, task := range m.exchange.BodyTasks {
		m.drop(task.Question)
	}
	m.result.State = State{}
	m.enter(Forgotten)
	return m.result
}
