package round

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// driver stands where the service does: it keeps a state and its parts between moves.
type driver struct {
	t        *testing.T
	state    State
	lastStep int64
	parts    map[int64][]string
	sliceEnd []string // where the slices to come end
	findings []*compare.Finding
}

func newDriver(t *testing.T) *driver {
	return &driver{t: t, state: State{Position: Position{Phase: Forgotten}}, parts: map[int64][]string{}}
}

func (d *driver) Read(step int64) []string { return d.parts[step] }

func (d *driver) clock() Clock { return Clock{Now: time.Unix(1_800_000_000, 0).UTC()} }

// move makes a move twice, to show that it changes nothing that it is given, and keeps the result.
func (d *driver) move(slice compare.Range, apply func(State, Input) (Result, error)) {
	d.t.Helper()
	spell := func(value any) string {
		text, err := json.Marshal(value)
		require.NoError(d.t, err)
		return string(text)
	}
	in := Input{Clock: d.clock(), Turn: d.lastStep + 1, LastStep: d.lastStep + 1, Parts: d, SliceItems: DefaultSliceItems, Slice: slice}
	before := spell(d.state)
	first, err := apply(d.state, in)
	require.NoError(d.t, err)
	result, _ := apply(d.state, in)
	require.Equal(d.t, before, spell(d.state))
	require.Equal(d.t, spell(first.State), spell(result.State))

	for _, step := range append(d.state.Needs().Lists, result.Dropped...) {
		delete(d.parts, step)
	}
	for _, part := range result.Added {
		if !slices.Contains(result.Dropped, part.Step) {
			d.parts[part.Step] = append(d.parts[part.Step], part.Data)
		}
	}
	d.state = result.State
	d.lastStep = result.LastStep
	if result.Finding != nil {
		d.findings = append(d.findings, result.Finding)
	}
}

func (d *driver) advance() {
	for d.state.Ready() {
		slice := compare.Range{First: d.state.Needs().First}
		if d.state.Needs().Slice && len(d.sliceEnd) > 0 {
			slice.Last = d.sliceEnd[0]
			d.sliceEnd = d.sliceEnd[1:]
		}
		d.move(slice, func(state State, in Input) (Result, error) { return Advance(state, in), nil })
	}
}

func (d *driver) report(side protocol.Side, report protocol.Report) {
	report.Side = side
	report.RunID = "run"
	d.move(compare.Range{}, func(state State, in Input) (Result, error) {
		return Receive(state, PrepareReport(&report, in.SliceItems), in)
	})
	d.advance()
}

// answer answers the side's first open task.
func (d *driver) answer(side protocol.Side, kind protocol.TaskKind, given protocol.Answer) {
	d.t.Helper()
	tasks := slices.DeleteFunc(d.state.OpenTasks(d.clock()), func(task Task) bool { return task.Side != side })
	require.NotEmpty(d.t, tasks)
	require.Equal(d.t, kind, tasks[0].Kind)
	given.TaskID = fmt.Sprint(tasks[0].Step)
	d.move(compare.Range{}, func(state State, in Input) (Result, error) {
		return TakeAnswer(state, PrepareAnswer(&given, tasks[0].Step, side, in.SliceItems), in)
	})
	d.advance()
}

// found spells the findings since the last call.
func (d *driver) found() []string {
	var lines []string
	for _, finding := range d.findings {
		for _, fault := range finding.Faults {
			lines = append(lines, fmt.Sprintf("%s %s", fault.Kind, fault.UID))
		}
		if finding.Partial && !slices.Contains(lines, "partial") {
			lines = append(lines, "partial")
		}
		if finding.Complete {
			lines = append(lines, "complete")
		}
	}
	d.findings = nil
	return lines
}

func items(hash string, uids ...protocol.Text) []protocol.Item {
	list := []protocol.Item{}
	for _, uid := range uids {
		list = append(list, protocol.Item{UID: uid, BodyHash: hash})
	}
	return list
}

func TestEqualReportsEndTheRound(t *testing.T) {
	d := newDriver(t)
	report := protocol.Report{Count: new(int64(2)), BodyHash: "x:1"}
	d.report(protocol.Target, report)
	require.Equal(t, []protocol.Side{protocol.Source}, d.state.WaitingFor())
	d.report(protocol.Source, report)
	require.Equal(t, []string{"complete"}, d.found())
	require.Equal(t, protocol.StateMatch, d.state.Position.Phase)
}

func TestARoundInTwoSlices(t *testing.T) {
	d := newDriver(t)
	d.sliceEnd = []string{"b"}
	d.report(protocol.Source, protocol.Report{Count: new(int64(3)), BodyHash: "x:1", Confirm: true})
	d.report(protocol.Target, protocol.Report{Count: new(int64(3)), BodyHash: "x:2", Confirm: true})
	require.Equal(t, []string{"partition_mismatch "}, d.found())

	d.answer(protocol.Source, protocol.TaskItems, protocol.Answer{Total: new(int64(3)), Items: items("x:1", "d", "b", "c")})
	d.answer(protocol.Target, protocol.TaskItems, protocol.Answer{Total: new(int64(3)), Items: items("x:1", "c", "a", "b")})
	require.Equal(t, []string{"partial"}, d.found(), "nothing is a fault before its recheck")

	d.answer(protocol.Source, protocol.TaskRecheck, protocol.Answer{Items: items("")})
	d.answer(protocol.Target, protocol.TaskRecheck, protocol.Answer{Items: items("x:1", "a")})
	require.Equal(t, []string{"extra a", "partial"}, d.found())

	d.answer(protocol.Source, protocol.TaskRecheck, protocol.Answer{Items: items("x:1", "d")})
	d.answer(protocol.Target, protocol.TaskRecheck, protocol.Answer{Items: items("")})
	require.Equal(t, []string{"missing d", "complete"}, d.found())
	require.Zero(t, d.state.Outcome.Unexplained)
	require.Empty(t, d.parts)
}

func TestARecheckThatTheFirstReleaseBeganGoesOn(t *testing.T) {
	d := newDriver(t)
	d.state = State{Position: Position{Phase: protocol.StateNeedsItems, Since: d.clock().Now}, Run: "run"}
	require.NoError(t, json.Unmarshal([]byte(`{"turn": 3, "explained": 11,
		"reports": {"source": {"run": "run", "count": 2, "confirm": true}, "target": {"run": "run", "count": 0, "confirm": true}},
		"asks": [{"step": 5, "kind": "recheck", "side": "source", "question": 4, "size": 2},
			{"step": 7, "kind": "recheck", "side": "source", "question": 6, "size": 2}]}`), &d.state.Exchange))
	d.parts = map[int64][]string{4: {"a\x00"}, 6: {"b\x00"}}
	d.lastStep = 7
	for _, uid := range []protocol.Text{"a", "b"} {
		require.Empty(t, d.found(), "its tasks are judged together")
		d.answer(protocol.Source, protocol.TaskRecheck, protocol.Answer{Items: items("x:1", uid)})
		d.answer(protocol.Target, protocol.TaskRecheck, protocol.Answer{Items: items("")})
	}
	require.Equal(t, []string{"missing a", "missing b", "complete"}, d.found())
}
