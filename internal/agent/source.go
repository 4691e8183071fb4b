package agent

import (
	"context"
	"errors"
	"strings"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/load"
	"sverka/internal/agent/plan"
	"sverka/internal/agent/review"
	"sverka/internal/agent/send"
	"sverka/internal/agent/session"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// maxSchemaAttempts bounds how often a run begins again because a schema has changed under it.
const maxSchemaAttempts = 3

// sourceHalf does the source's work in one session.
type sourceHalf struct {
	session *session.Source
	options Options

	// offered, if set, hears of the discrepancies that a repair takes up.
	offered func([]protocol.Discrepancy)

	outcomes plan.Outcomes
	applied  int64 // the rows that the target has acknowledged
}

// reconcile audits and, if it may, repairs. It does so again if a schema has changed meanwhile, and returns the last audit.
func (s *sourceHalf) reconcile(ctx context.Context, subset audit.Subset) (*audit.Audit, error) {
	request, err := s.newRequest(ctx, subset)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		found, err := s.auditAndRepair(ctx, request)
		if err != nil {
			return nil, err
		}
		if err := s.session.PairAgain(ctx); err != nil {
			return nil, err
		}
		outdated := found.Outdated(s.session.Side().Pairing)
		if len(outdated) > 0 && attempt < maxSchemaAttempts {
			s.options.Progress.Warn("the schema of " + strings.Join(outdated, ", ") + " has changed during the run, so the tables are compared again")
			continue
		}
		found.Source = s.session.Side()
		for _, entity := range outdated {
			found.Errors[entity] = "its schema kept changing during the run; try again when the migration is over"
		}
		found.WarnOfEmptyFilters()
		return found, nil
	}
}

// auditAndRepair audits, then repairs and audits again for as long as that makes progress.
func (s *sourceHalf) auditAndRepair(ctx context.Context, request audit.Request) (*audit.Audit, error) {
	first := request
	first.Fill = s.options.Repair && !request.OnlyOpen
	found, err := audit.Lead(ctx, s.session, first, s.options.Policy)
	if err != nil || !s.options.Repair || !s.session.TargetApplies() {
		return found, err
	}
	var history repairHistory
	for {
		done, err := s.repair(ctx, found, history.assumesAllParents())
		if err != nil {
			return nil, err
		}
		if !done.callsForAudit() {
			return found, nil
		}
		// Every table is read again, not only those written: a trigger may have changed any.
		next, err := audit.Lead(ctx, s.session, request, s.options.Policy)
		if err != nil {
			return nil, err
		}
		history = history.after(done, unresolvedOf(found), unresolvedOf(next))
		if history.stalled {
			return next, nil
		}
		found = next
	}
}

// repair sends the plan of an audit, and returns once the target has answered for all of it.
//
// A row travels without its parents where the target is assumed to have them: always those of a table that the audit
// read whole, since it has just shown what the target lacks, and with assumeAllParents the others too.
func (s *sourceHalf) repair(ctx context.Context, found *audit.Audit, assumeAllParents bool) (repairResult, error) {
	s.outcomes.ForgetFailures()
	changes := s.planOf(found)
	sender := s.newSender(func(parent *pairing.Table) bool { return assumeAllParents || found.ReadWhole(parent) })
	defer func() { s.applied += sender.Applied }()
	sender.OnFirstChange = func(ctx context.Context) error {
		s.options.Progress.Step("repairing", changes.EstimatedRows())
		return s.session.OrderApply(ctx)
	}

	if err := changes.Walk(ctx, sender); err != nil {
		return repairResult{}, err
	}
	if err := sender.Wait(ctx); err != nil {
		return repairResult{}, err
	}
	if err := changes.WalkGroups(ctx, sender); err != nil {
		return repairResult{}, err
	}
	return repairResult{
		applied:        sender.Applied,
		filled:         len(found.ToFill) > 0,
		assumedWrongly: assumeAllParents && plan.LackedParents(s.outcomes.List()),
	}, nil
}

// dryRun walks the plan that repair would send, and counts it by entity.
func (s *sourceHalf) dryRun(ctx context.Context, found *audit.Audit) (map[string]*plan.Counted, error) {
	counter := &plan.Counter{Link: found.Source.Link, Policy: s.options.Policy, Outcomes: &s.outcomes}
	err := s.planOf(found).Walk(ctx, counter)
	return counter.Tables, err
}

// review walks the plan that repair would send, gives it to Options.Review, and counts it by entity.
func (s *sourceHalf) review(ctx context.Context, found *audit.Audit, unpaired *side.Side) (map[string]*plan.Counted, error) {
	// A plan writes nothing. Whoever applies it must accept the risks.
	if err := unpaired.DB.Capabilities().CheckRepair(connector.Permits{NonAtomic: true}); err != nil {
		return nil, err
	}
	var views []*connector.View
	for _, table := range found.Source.Pairing.Paired() {
		views = append(views, table.Target)
	}
	sink := &review.Sink{
		Audit:   found,
		Target:  unpaired.Paired(found.Source.Pairing, side.Lag{}),
		Output:  s.options.Review,
		Counter: &plan.Counter{Link: found.Source.Link, Policy: s.options.Policy, Outcomes: &s.outcomes},
	}
	if err := sink.Output.Begin(ctx, s.session.ID(), unpaired.DB, views); err != nil {
		return nil, err
	}
	if err := s.planOf(found).Walk(ctx, sink); err != nil {
		return nil, err
	}
	return sink.Counter.Tables, sink.Close(ctx)
}

// load sends what has changed since the last load.
func (s *sourceHalf) load(ctx context.Context, oneOff bool) (*Result, error) {
	if err := s.session.OrderApply(ctx); err != nil {
		return nil, err
	}
	tables := load.Tables(s.session.Side().Pairing)
	if !s.session.TargetApplies() {
		return s.loadResult(tables, nil), nil
	}
	s.options.Progress.Step("loading what has changed", 0)
	sender := s.newSender(func(*pairing.Table) bool { return true })
	failed, err := load.Run(ctx, sender, *s.options.Incremental)
	if err != nil {
		return nil, err
	}
	if oneOff && len(tables) == 0 {
		return nil, errors.New("no table has an updated_at column; name each table's cursor in --config")
	}
	s.applied += sender.Applied
	return s.loadResult(tables, failed), nil
}

func (s *sourceHalf) planOf(found *audit.Audit) *plan.Plan {
	return &plan.Plan{Audit: found, Policy: s.options.Policy, Outcomes: &s.outcomes, Offered: s.offered}
}

func (s *sourceHalf) newSender(isAssumed func(parent *pairing.Table) bool) *send.Sender {
	source := s.session.Side()
	return &send.Sender{
		Source:        source,
		Session:       s.session.ID(),
		Policy:        s.options.Policy,
		AssumePresent: send.ParentEntities(source.Pairing, isAssumed),
		Outcomes:      &s.outcomes,
	}
}
