package round

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// stage is what a round can do next without hearing from a side.
type stage int

const (
	stageWait    stage = iota
	stageReports       // both reports are in: compare them
	stageDigests       // both sides' digests are in: narrow further
	stageLists         // both lists are whole: begin the slices
	stageSlice         // compare the next slice
	stageRecheck       // both sides have rechecked some range: judge it
)

func (s State) stage() stage {
	reports := s.Exchange.Reports
	tasks := s.Exchange.Tasks
	if s.Position.Phase == protocol.StateWaiting && reports.Source != nil && reports.Target != nil && reports.Source.Run == reports.Target.Run {
		return stageReports
	}
	if len(tasks) > 0 && tasks[0].Kind != protocol.TaskRecheck {
		switch {
		case slices.ContainsFunc(tasks, func(t Task) bool { return !t.Done }):
			return stageWait
		case tasks[0].Kind == protocol.TaskDigests:
			return stageDigests
		}
		return stageLists
	}
	if len(s.answeredRecheck()) > 0 {
		return stageRecheck
	}
	if s.Exchange.Slices.Remaining && !s.Exchange.Slices.Paused {
		return stageSlice
	}
	return stageWait
}

// Ready says that Advance has something to do.
func (s State) Ready() bool { return s.stage() != stageWait }

// Needs is what the caller must load for the next Advance.
type Needs struct {
	// Steps is those whose parts it reads whole.
	Steps []int64
	// Items is about how many items it takes in: for a slice, those of the whole lists.
	Items int64

	// Slice says that it compares a slice. That begins at First, and the caller chooses where it ends. Of Lists, the caller
	// hands over each block that begins within the slice, and keeps it no longer: what lies past the slice is added anew.
	Slice bool
	First string
	Lists []int64
}

// Needs returns what the next Advance of a Ready state reads.
func (s State) Needs() Needs {
	var needs Needs
	var tasks []Task
	switch s.stage() {
	case stageDigests:
		tasks = s.Exchange.Tasks
		needs.Items = int64(tasks[0].Size/4) << tasks[0].Split
	case stageRecheck:
		tasks = s.answeredRecheck()
	case stageSlice:
		needs.Slice = true
		needs.First = s.Exchange.Slices.Next
		needs.Items = s.Exchange.Slices.Items
		for _, side := range compare.Sides {
			if list := s.Exchange.Reports.Get(side).List; list != 0 {
				needs.Lists = append(needs.Lists, list)
			}
		}
	}
	for _, task := range tasks {
		needs.Steps = append(needs.Steps, task.Step, task.Question)
		needs.Items += int64(task.UIDs)
	}
	return needs
}

// Advance takes a Ready round one step on. The caller repeats it for as long as the state is Ready.
func Advance(state State, in Input) Result {
	m := newMove(state, in)
	switch state.stage() {
	case stageReports:
		m.compareReports()
	case stageDigests:
		m.narrow()
	case stageLists:
		m.beginSlicesOfLists()
	case stageSlice:
		m.compareSlice()
	case stageRecheck:
		m.judgeRecheck(state.answeredRecheck())
	}
	return m.result
}

// Basis returns what the round's two reports were read through.
func (s State) Basis() compare.Basis {
	source := s.Exchange.Reports.Source
	target := s.Exchange.Reports.Target
	basis := compare.Basis{SourceFiltered: source.Filter != "", Rules: source.Rules, KeyRules: source.KeyRules, Keyless: source.Keyless}
	if source.Filter != "" || target.Filter != "" {
		basis.Filter = fmt.Sprintf("%x", xxhash.Sum64String(source.Filter+"\x00"+target.Filter))
	}
	return basis
}

// newFinding makes the move's finding, to be filled in.
func (m *move) newFinding() *compare.Finding {
	m.result.Finding = &compare.Finding{Run: m.result.State.Run, Basis: m.result.State.Basis(), EmptySource: m.exchange.EmptySource}
	return m.result.Finding
}

func (m *move) terms() compare.Terms {
	reports := m.exchange.Reports
	return compare.Terms{
		Versions:          reports.Source.Versions && reports.Target.Versions,
		BodyCoversVersion: m.confirms() || m.narrows(),
		BareLists:         m.exchange.Slices.Bare,
	}
}

func (m *move) confirms() bool {
	return m.exchange.Reports.Source.Confirm && m.exchange.Reports.Target.Confirm
}

func (m *move) narrows() bool {
	scheme := m.exchange.Reports.Source.Buckets
	return scheme != "" && scheme == m.exchange.Reports.Target.Buckets
}

func (m *move) offersBareLists() bool {
	return m.confirms() && m.exchange.Reports.Source.BareLists && m.exchange.Reports.Target.BareLists
}

func (m *move) counts() compare.Pair[int64] {
	return compare.Pair[int64]{Source: m.exchange.Reports.Source.Count, Target: m.exchange.Reports.Target.Count}
}

func (m *move) fingerprints() compare.Pair[compare.Fingerprint] {
	reports := m.exchange.Reports
	return compare.Pair[compare.Fingerprint]{Source: reports.Source.fingerprint(), Target: reports.Target.fingerprint()}
}

// changeReport replaces a side's report with a changed copy.
func (m *move) changeReport(side protocol.Side, change func(*Report)) {
	report := *m.exchange.Reports.Get(side)
	change(&report)
	m.exchange.Reports.Set(side, &report)
}

func (m *move) compareReports() {
	reports := m.exchange.Reports
	result := m.terms().Fingerprints(m.fingerprints())
	m.nameRun()
	m.enter(protocol.StateNeedsItems)
	m.outcome.Compared = result.Compared()
	m.outcome.ComparedAt = new(m.in.Clock.Now)
	m.outcome.InFlight = 0
	m.outcome.Marked = 0
	m.outcome.Unexplained = 0
	m.exchange.EmptySource = reports.Source.Count == 0
	m.exchange.Receipts = m.exchange.Receipts[max(0, len(m.exchange.Receipts)-receiptsKept):]

	finding := m.newFinding()
	finding.Faults = m.takeBrokenRefs()
	finding.Refs = true
	switch {
	case reports.Source.hasList() && reports.Target.hasList():
		m.beginSlicesOfLists()
	case result.Differing == 0:
		m.exchange.Slices = Slices{Remaining: true, Equal: true}
	default:
		finding.Faults = append(finding.Faults, compare.PartitionMismatch(m.fingerprints(), result.Differing, result.Equal))
		finding.Explained = result.Equal
		finding.Readable = result.Equal | compare.FieldReadable
		m.askFirst()
	}
}

// takeBrokenRefs turns the reports' broken references into faults. The reports need not carry them any further.
func (m *move) takeBrokenRefs() []compare.Fault {
	var faults []compare.Fault
	for _, side := range compare.Sides {
		for _, broken := range m.exchange.Reports.Get(side).BrokenRefs {
			faults = append(faults, compare.Fault{Kind: protocol.KindRefBroken, UID: broken.UID, Side: side, Ref: broken.Ref, Differing: compare.FieldRefs})
		}
		m.changeReport(side, func(r *Report) { r.BrokenRefs = nil })
	}
	return faults
}

// askFirst asks for digests where that pays, else for the lists that are lacking.
func (m *move) askFirst() {
	if m.narrows() && !m.exchange.Reports.Source.hasList() && !m.exchange.Reports.Target.hasList() {
		if buckets := compare.FirstBuckets(m.counts()); buckets.Split > 0 {
			m.askBuckets(buckets, Task{})
			return
		}
	}
	m.askLists(Task{})
}

func (m *move) askLists(task Task) {
	task.Kind = protocol.TaskItems
	for _, side := range compare.Sides {
		if !m.exchange.Reports.Get(side).hasList() {
			asked := m.ask(task, side)
			m.changeReport(side, func(r *Report) { r.List = asked.Step })
		}
	}
}

// askBuckets asks both sides for the digests of the buckets' children or, without a split, for the buckets' items.
func (m *move) askBuckets(buckets protocol.Buckets, task Task) {
	task.Kind = protocol.TaskDigests
	task.Bits = buckets.Bits
	task.Split = buckets.Split
	task = m.withQuestion(task, string(buckets.Prefixes))
	if buckets.Split == 0 {
		m.askLists(task)
		return
	}
	m.ask(task, protocol.Source)
	m.ask(task, protocol.Target)
}

func (m *move) narrow() {
	var digests compare.Pair[string]
	for _, task := range m.exchange.Tasks {
		digests.Set(task.Side, m.read(task.Step))
	}
	asked := m.exchange.Tasks[0].AskedBuckets(m.in.Parts)
	if m.exchange.Tasks[0].Probe {
		m.dropTasks()
		m.askBuckets(compare.AllBuckets(), Task{Bare: compare.ProbeFindsNearlyAll(m.counts(), asked, digests)})
		return
	}
	next := compare.NextBuckets(m.counts(), asked, digests)
	if next.Len() == 0 {
		m.finish() // the digests do not explain the reports, so the partition_mismatch stays open
		return
	}
	m.dropTasks()
	if next.Split > 0 || !m.offersBareLists() {
		m.askBuckets(next, Task{})
		return
	}
	bare, probe := compare.NearlyAllDiffer(m.counts(), next)
	if probe != nil {
		m.askBuckets(*probe, Task{Probe: true})
		return
	}
	m.askBuckets(next, Task{Bare: bare})
}

func (m *move) finish() {
	m.endRound()
	m.enter(protocol.StateMatch)
	m.outcome.ComparedAt = new(m.in.Clock.Now)
}
