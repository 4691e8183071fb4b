package session

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/protocol"
)

// Source is the source's end of one session. It gives the orders.
type Source struct {
	half      *Half
	exchange  exchange
	audits    int
	questions int

	incoming chan *Reply // holds the latest reply that nobody has read
	reply    *Reply      // the latest that was read; nil before the first
	paired   *side.Side
}

// Lead runs work as the session with this id, and then tells the target that it is over. The half must have read its
// catalog. Work is stopped if the target half starts again meanwhile, or another run takes the link.
func Lead(ctx context.Context, half *Half, id string, work func(context.Context, *Source) error) error {
	if half.Offer.Repairs {
		// What a killed run left must not go out now: its deletes were confirmed against a source that has moved on.
		if err := half.Side.Link.CancelUnfinished(ctx); err != nil {
			return err
		}
	}
	_, revision, err := latest[Reply](ctx, half.notebook(), protocol.Target)
	if err != nil {
		return err
	}

	s := &Source{half: half, exchange: exchange{session: id}, incoming: make(chan *Reply, 1)}
	workCtx, stop := context.WithCancelCause(ctx)
	var listener sync.WaitGroup
	listener.Go(func() { stop(s.listen(workCtx, revision)) })
	err = work(workCtx, s)
	if err != nil {
		err = cmp.Or(context.Cause(workCtx), err)
	}
	stop(nil)
	listener.Wait()
	if err != nil {
		return err
	}
	return s.order(ctx, StepIdle, audit.Request{})
}

func (s *Source) listen(ctx context.Context, after int64) error {
	state := sourceState{session: s.exchange.session, oneOff: s.half.OneOff}
	return listen(ctx, s.half.notebook(), after, func(reply *Reply) error {
		ours, err := state.onReply(reply)
		if !ours {
			return err
		}
		state.targetInstance = reply.Instance
		select {
		case <-s.incoming: // it is out of date now
		default:
		}
		s.incoming <- reply
		return nil
	})
}

// ID is the session's id.
func (s *Source) ID() string { return s.exchange.session }

// Link is the session's link.
func (s *Source) Link() *client.Link { return s.half.Side.Link }

// Basis names the config and the way of comparing rows, on which the two halves must agree.
func (s *Source) Basis() string { return strconv.Itoa(dialect) + " " + s.half.Config.Digest() }

// Side is the source with its tables as they were last paired. It is nil before the first order.
func (s *Source) Side() *side.Side { return s.paired }

// TargetApplies reports whether the target may be written. It is false before the first order.
func (s *Source) TargetApplies() bool { return s.reply != nil && s.reply.Applies }

// TargetJournals reports whether the target's half is set to keep an undo journal.
func (s *Source) TargetJournals() bool { return s.reply != nil && s.reply.Journals }

// OrderAudit has the target begin the session's next audit. With AwaitReports, it makes Source an audit.Target.
func (s *Source) OrderAudit(ctx context.Context, request audit.Request) (*side.Side, audit.Request, error) {
	s.audits++
	request.Number = s.audits
	request.HashIn = s.half.Side.HashIn
	request.RunID = s.ID() + "-" + strconv.Itoa(s.audits)
	var err error
	request.Open, err = s.chooseOpen(ctx, request)
	if err != nil {
		return nil, request, err
	}
	request.Kept, err = s.chooseKept(ctx, request)
	if err != nil {
		return nil, request, err
	}
	request.Grids, err = s.chooseGrids(ctx, request)
	if err == nil {
		err = s.begin(ctx, StepAudit, request)
	}
	return s.paired, request, err
}

func (s *Source) chooseGrids(ctx context.Context, request audit.Request) (audit.Grids, error) {
	if !s.half.Config.HasTolerance() {
		return audit.Grids{}, nil
	}
	if err := s.begin(ctx, StepSample, request); err != nil {
		return nil, err
	}
	if err := s.awaitReply(ctx, func(reply *Reply) bool { return reply.Sampled.RunID == request.RunID }); err != nil {
		return nil, err
	}
	return audit.ChooseGrids(ctx, s.paired, request, s.reply.Sampled.Sealed)
}

// chooseOpen needs the tables paired before the audit is ordered.
func (s *Source) chooseOpen(ctx context.Context, request audit.Request) (map[string]audit.OpenTable, error) {
	if !request.OnlyOpen {
		return map[string]audit.OpenTable{}, nil
	}
	if err := s.begin(ctx, StepWait, audit.Request{}); err != nil {
		return nil, err
	}
	return audit.ChooseOpen(ctx, s.paired, request)
}

// chooseKept needs the tables paired too.
func (s *Source) chooseKept(ctx context.Context, request audit.Request) (map[string]audit.TableRead, error) {
	if len(request.Earlier) == 0 {
		return map[string]audit.TableRead{}, nil
	}
	if err := s.begin(ctx, StepWait, audit.Request{}); err != nil {
		return nil, err
	}
	return audit.ChooseKept(ctx, s.paired, request)
}

// AwaitReports waits until the target has sent all its reports of a run.
func (s *Source) AwaitReports(ctx context.Context, runID string) (audit.Reported, error) {
	err := s.awaitReply(ctx, func(reply *Reply) bool { return reply.Reported.RunID == runID })
	if err != nil {
		return audit.Reported{}, err
	}
	return s.reply.Reported, nil
}

// OrderApply has the target write the batches that come.
func (s *Source) OrderApply(ctx context.Context) error {
	return s.begin(ctx, StepApply, audit.Request{})
}

// Ask has the target's Worker answer a question, once the tables are paired. Both travel sealed.
func (s *Source) Ask(ctx context.Context, question []byte) ([]byte, error) {
	s.questions++
	asked := Sealed{Number: s.questions, Text: s.paired.Sealer.Seal(question)}
	if err := s.half.publish(ctx, Order{Greeting: s.half.greeting(s.exchange), Step: StepAnswer, Question: asked}); err != nil {
		return nil, err
	}
	if err := s.awaitReply(ctx, func(reply *Reply) bool { return reply.Answer.Number == asked.Number }); err != nil {
		return nil, err
	}
	return s.paired.Sealer.Open(s.reply.Answer.Text)
}

// CallOff stops the target's work on a session that will not be finished, and withdraws the rows that are still queued.
func (s *Source) CallOff(ctx context.Context) error {
	if err := s.order(ctx, StepIdle, audit.Request{}); err != nil || !s.half.Offer.Repairs {
		return err
	}
	return s.half.Side.Link.CancelUnfinished(ctx)
}

// Pair waits for the target's half and pairs the tables, unless an order has done so.
func (s *Source) Pair(ctx context.Context) error { return s.begin(ctx, StepWait, audit.Request{}) }

// PairAgain has both halves read their catalogs afresh, and pairs the tables by those.
func (s *Source) PairAgain(ctx context.Context) error {
	s.exchange.number++
	if err := s.order(ctx, StepWait, audit.Request{}); err != nil {
		return err
	}
	if err := s.half.ReadCatalog(ctx); err != nil {
		return err
	}
	return s.pair(ctx)
}

func (s *Source) order(ctx context.Context, step Step, request audit.Request) error {
	return s.half.publish(ctx, Order{Greeting: s.half.greeting(s.exchange), Step: step, Audit: request})
}

// begin gives an order and, the first time, pairs the tables.
func (s *Source) begin(ctx context.Context, step Step, request audit.Request) error {
	if err := s.order(ctx, step, request); err != nil {
		return err
	}
	if s.paired != nil {
		return nil
	}
	progress := s.half.Side.Progress
	if !s.half.OneOff {
		progress.Step("calling the target's agent", 0)
	}
	if err := s.pair(ctx); err != nil {
		return err
	}
	for _, warning := range s.warnings() {
		progress.Warn(warning)
	}
	if len(s.paired.Pairing.Selected()) == 0 {
		return errors.New("there is no table to compare: the source has none that this user can see, or all are excluded")
	}
	return nil
}

func (s *Source) warnings() []string {
	var warnings []string
	offer := s.half.Offer
	if warning, found := offer.Selection.IdleExclude(offer.Catalog, s.reply.Greeting.Offer.Catalog); found {
		warnings = append(warnings, warning)
	}
	warnings = append(warnings, s.paired.Pairing.Warnings...)
	if s.paired.Pairing.ComparesWithItself {
		warnings = append(warnings, "the source and the target are one database, so its tables are compared with themselves; check the two URLs")
	}
	return warnings
}

// pair waits for the target's catalog of the present exchange.
func (s *Source) pair(ctx context.Context) error {
	err := s.awaitReply(ctx, func(reply *Reply) bool { return reply.Greeting.exchange() == s.exchange })
	if err != nil {
		return err
	}
	paired, err := s.half.pair(s.half.greeting(s.exchange), s.reply.Greeting)
	if err != nil {
		return err
	}
	s.paired = paired
	return nil
}

func (s *Source) awaitReply(ctx context.Context, isAwaited func(*Reply) bool) error {
	for s.reply == nil || !isAwaited(s.reply) {
		select {
		case s.reply = <-s.incoming:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
