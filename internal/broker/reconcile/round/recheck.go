package round

import (
	"slices"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// askRechecks divides a slice into ranges with equal shares of its uids in doubt, and asks the source about each.
func (m *move) askRechecks(uids []string, slice compare.Range, foreign bool) {
	most := min(m.recheckLimit(), max(1, m.in.SliceItems/2))
	for shares := (len(uids) + most - 1) / most; shares > 1; shares-- {
		share := len(uids) / shares
		head := compare.Range{First: slice.First, Last: uids[share-1]}
		m.askRecheck(uids[:share], Task{Range: head, Foreign: foreign})
		uids = uids[share:]
		slice.First = head.Next().First
		m.exchange.Slices.Several = true
	}
	m.askRecheck(uids, Task{Range: slice, Foreign: foreign})
}

// askRecheck asks the source. Its answer brings on the target's task: see takeRecheck.
func (m *move) askRecheck(uids []string, task Task) {
	task.Kind = protocol.TaskRecheck
	for some := range slices.Chunk(uids, m.recheckLimit()) {
		task.UIDs = len(some)
		m.ask(m.withQuestion(task, compare.PackUIDs(some)), protocol.Source)
	}
}

// minRecheckLimit keeps a client from having a task made for each uid.
const minRecheckLimit = 100

func (m *move) recheckLimit() int {
	asked := m.exchange.Reports.Source.RecheckLimit
	if asked == 0 {
		return protocol.MaxRecheckUIDs
	}
	return min(max(asked, minRecheckLimit), protocol.MaxRecheckUIDs)
}

// isFirstQuestion says that a recheck task is the one that first asked about its uids.
func (t Task) isFirstQuestion() bool { return t.Pass == 0 && t.Side == protocol.Source }

func (m *move) uidsInDoubt() int {
	n := 0
	for _, task := range m.exchange.Tasks {
		if task.isFirstQuestion() {
			n += task.UIDs
		}
	}
	return n
}

// answeredRecheck returns the tasks of the first range whose recheck tasks are all answered, or nil.
func (s State) answeredRecheck() []Task {
	waiting := map[compare.Range]bool{}
	for _, task := range s.Exchange.Tasks {
		waiting[task.Range] = waiting[task.Range] || !task.Done
	}
	for _, first := range s.Exchange.Tasks {
		if !waiting[first.Range] {
			return slices.DeleteFunc(slices.Clone(s.Exchange.Tasks), func(t Task) bool { return t.Range != first.Range })
		}
	}
	return nil
}

// judgeRecheck takes all the passes of one range. It asks for another pass while some uid is undecided.
func (m *move) judgeRecheck(tasks []Task) {
	within := tasks[0].Range
	uids, passes := m.readPasses(tasks)
	found := m.terms().Rechecks(uids, passes, m.exchange.Reports.Target.Live)
	if len(found.Again) > 0 {
		m.askRecheck(found.Again, Task{Range: within, Pass: len(passes)})
		return
	}
	for _, task := range tasks {
		m.drop(task.Step, task.Question)
	}
	m.exchange.Tasks = slices.DeleteFunc(m.exchange.Tasks, func(t Task) bool { return t.Range == within })

	progress := &m.exchange.Slices
	progress.SourceFound = progress.SourceFound || passes[0].Source.AnyInScope()
	m.outcome.InFlight += found.InFlight
	m.outcome.Marked += found.Marked
	m.outcome.Unexplained -= compare.Surplus(found.Faults) - found.Marked

	finding := m.newFinding()
	finding.Faults = found.Faults
	finding.Objects = &compare.ObjectsChecked{
		Range:   within,
		Copies:  found.Checked,
		Recheck: &compare.Recheck{Items: passes[0], Duplicates: progress.Duplicates},
	}
	if found.UnlikeSchemes {
		finding.Faults = append(finding.Faults, compare.UnlikeSchemes())
		progress.Summary.UnlikeSchemes = true // so that the last slice does not resolve it
	}
	m.goOnOrFinish(finding)
}

// readPasses returns the uids that a range's first pass asked for, and both sides' items of each pass.
func (m *move) readPasses(tasks []Task) (uids []string, passes []compare.Pair[compare.List]) {
	chunks := make([]compare.Pair[[]string], tasks[len(tasks)-1].Pass+1)
	for _, task := range tasks {
		pass := &chunks[task.Pass]
		pass.Set(task.Side, append(pass.Get(task.Side), m.in.Parts.Read(task.Step)...))
		if task.isFirstQuestion() {
			uids = append(uids, task.AskedUIDs(m.in.Parts)...)
		}
	}
	for _, pass := range chunks {
		passes = append(passes, compare.Pair[compare.List]{Source: compare.Unpack(pass.Source...), Target: compare.Unpack(pass.Target...)})
	}
	return uids, passes
}
