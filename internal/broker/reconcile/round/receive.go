package round

import (
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// Receive takes a report into the partition's round. If it pairs with the other side's, the state is then Ready.
func Receive(state State, r *NewReport, in Input) (Result, error) {
	m := newMove(state, in)
	run := r.report.Run
	digest, begun := state.Exchange.Runs.recall(run, r.side)
	switch {
	case digest == r.digest:
		m.result.Ignored = true
		return m.result, nil
	case state.failedWaitingFor(r, in.Clock):
		// The failed report waited only for this one, which must not begin a round of its own.
		m.dropReport(r.side.Other())
		m.remember(run, r.side, r.digest)
		m.result.Ignored = true
		return m.result, nil
	case begun && !state.awaits(run):
		return Result{}, protocol.Conflict("run_id %q of partition %q (%s) has been compared, or a later run has begun; "+
			"report under a new run_id", run, r.partition, r.entity)
	}

	m.dropReplacedReports(r)
	other := m.exchange.Reports.Get(r.side.Other())
	paired := other != nil && other.Run == run
	m.remember(run, r.side, r.digest)
	m.result.State.Run = run
	// Only a round that begins after a request answers it.
	m.position.Requested = m.position.Requested && paired && !r.Failed()
	if !m.position.Requested {
		m.exchange.Scope = nil
	}
	if r.Failed() {
		m.fail(r, paired)
	} else {
		m.keepReport(r)
	}
	return m.result, nil
}

// failedWaitingFor says that the other side has failed in the report's run.
func (s State) failedWaitingFor(r *NewReport, clock Clock) bool {
	other := s.Exchange.Reports.Get(r.side.Other())
	if s.Position.Phase != protocol.StateError || other == nil || other.Run != r.report.Run {
		return false
	}
	return r.report.Run != "" || !s.Position.Since.Before(clock.Overdue)
}

// awaits says that a report of the run is waiting for its pair.
func (s State) awaits(run string) bool {
	for _, side := range compare.Sides {
		report := s.Exchange.Reports.Get(side)
		if s.Position.Phase == protocol.StateWaiting && report != nil && report.Run == run {
			return true
		}
	}
	return false
}

func (m *move) remember(run string, side protocol.Side, digest uint32) {
	m.exchange.Runs = m.exchange.Runs.with(run, side, digest)
}

// dropReplacedReports ends any round that is under way, and drops the waiting reports that r makes useless.
func (m *move) dropReplacedReports(r *NewReport) {
	if m.position.Phase != protocol.StateWaiting {
		m.endRound()
	}
	m.dropReport(r.side)
	otherSide := r.side.Other()
	other := m.exchange.Reports.Get(otherSide)
	switch {
	case other == nil:
	case other.At.Before(m.in.Clock.Overdue):
		m.remember(other.Run, otherSide, 0) // so that the side may send it afresh
		m.dropReport(otherSide)
	case other.Run != r.report.Run && other.Run != "" && r.report.Run != "":
		m.dropReport(otherSide)
	}
}

func (m *move) keepReport(r *NewReport) {
	report := r.report
	report.At = m.in.Clock.Now
	if len(r.list) > 0 {
		report.List = m.newStep()
		m.storeBlocks(report.List, r.list)
	}
	m.exchange.Reports.Set(r.side, &report)
	m.outcome.Counts.Set(r.side, new(report.Count))
	m.enter(protocol.StateWaiting)
}

// fail ends the round with one report_error. Nothing else is opened or resolved.
func (m *move) fail(r *NewReport, paired bool) {
	m.endRound()
	m.enter(protocol.StateError)
	m.nameRun()
	m.outcome.Error = r.failure
	if !paired {
		m.exchange.Reports.Set(r.side, &Report{Run: r.report.Run, At: m.in.Clock.Now})
	}
	m.result.Finding = &compare.Finding{Run: m.result.State.Run, Faults: []compare.Fault{compare.Unreadable(r.side, r.failure)}}
}
