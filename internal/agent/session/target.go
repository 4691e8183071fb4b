package session

import (
	"context"
	"crypto/rand"
	"errors"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/side"
	"sverka/internal/protocol"
)

// Worker does the target's part of each step. The next order stops a method by ending its context.
type Worker interface {
	// Audit calls reported once the target's reports are in, and goes on to answer the broker's tasks.
	Audit(ctx context.Context, target *side.Side, request audit.Request, reported func(audit.Reported) error) error

	// Apply writes the batches that this session sends.
	Apply(ctx context.Context, target *side.Side, session string) error

	// Answer answers what Source.Ask asks.
	Answer(ctx context.Context, target *side.Side, question []byte) ([]byte, error)

	// Idle does what remains once a session is over. A one-off target half ends when it returns.
	Idle(ctx context.Context, target *side.Side) error
}

// errSessionOver stops a one-off target half that has done all it was asked.
var errSessionOver = errors.New("the session is over")

// Target is the target's end of one session, or of every session. It follows the orders.
type Target struct {
	half   *Half
	worker Worker
	state  targetState
	after  int64 // the revision of the last order that is not for this target

	reply  Reply
	paired *side.Side
}

// NewOneOffTarget makes a target for the session with this id, which must not have begun yet.
// The half must read its catalog before Follow.
func NewOneOffTarget(ctx context.Context, half *Half, worker Worker, id string) (*Target, error) {
	_, leftOver, err := latest[Order](ctx, half.notebook(), protocol.Source)
	if err != nil {
		return nil, err
	}
	target := newTarget(half, worker)
	target.state.only = id
	target.after = leftOver
	return target, nil
}

// NewStandingTarget makes a target for every session but the one that an earlier instance was following.
func NewStandingTarget(ctx context.Context, half *Half, worker Worker) (*Target, error) {
	earlier, _, err := latest[Reply](ctx, half.notebook(), protocol.Target)
	if err != nil {
		return nil, err
	}
	target := newTarget(half, worker)
	target.state.abandoned = earlier.Greeting.Session
	return target, nil
}

func newTarget(half *Half, worker Worker) *Target {
	return &Target{
		half:   half,
		worker: worker,
		state:  targetState{applies: half.Offer.Repairs},
		reply:  Reply{Instance: rand.Text(), Applies: half.Offer.Repairs, Journals: half.Journals},
	}
}

// Follow carries out the source's orders until the context ends, a step fails, or a one-off session is over.
func (t *Target) Follow(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	stopStep := func() {}
	receive := func(order *Order) error {
		stopStep()
		actions, err := t.state.onOrder(order)
		if err != nil {
			return err
		}
		stepCtx, cancel := context.WithCancel(ctx)
		stopped := make(chan struct{})
		stopStep = func() {
			cancel()
			<-stopped
		}
		group.Go(func() error {
			defer close(stopped)
			err := t.carryOut(stepCtx, order, actions)
			if stepCtx.Err() != nil {
				return nil // being stopped is no failure
			}
			return err
		})
		return nil
	}
	group.Go(func() error { return listen(ctx, t.half.notebook(), t.after, receive) })
	if err := group.Wait(); !errors.Is(err, errSessionOver) {
		return err
	}
	return nil
}

func (t *Target) carryOut(ctx context.Context, order *Order, actions targetActions) error {
	if err := t.join(ctx, order, actions); err != nil {
		return err
	}
	switch actions.step {
	case StepSample:
		sealed, err := audit.Sample(ctx, t.paired, order.Audit)
		if err != nil {
			return err
		}
		reply := t.reply
		reply.Sampled = Sampled{RunID: order.Audit.RunID, Sealed: sealed}
		return t.half.publish(ctx, reply)
	case StepAudit:
		return t.worker.Audit(ctx, t.paired, order.Audit, func(reported audit.Reported) error {
			t.reply.Reported = reported
			return t.half.publish(ctx, t.reply)
		})
	case StepApply:
		return t.worker.Apply(ctx, t.paired, order.Greeting.Session)
	case StepAnswer:
		return t.answer(ctx, order.Question)
	case StepIdle:
		err := t.worker.Idle(ctx, t.paired)
		if err == nil && t.half.OneOff {
			return errSessionOver
		}
		return err
	default:
		return nil
	}
}

func (t *Target) answer(ctx context.Context, asked Sealed) error {
	question, err := t.paired.Sealer.Open(asked.Text)
	if err != nil {
		return err
	}
	answer, err := t.worker.Answer(ctx, t.paired, question)
	if err != nil {
		return err
	}
	reply := t.reply
	reply.Answer = Sealed{Number: asked.Number, Text: t.paired.Sealer.Seal(answer)}
	return t.half.publish(ctx, reply)
}

// join exchanges catalogs and pairs the tables, as far as the actions ask.
func (t *Target) join(ctx context.Context, order *Order, actions targetActions) error {
	asked := order.Greeting.exchange()
	if actions.readCatalog {
		if err := t.half.ReadCatalog(ctx); err != nil {
			return err
		}
	}
	if actions.greet {
		t.reply.Greeting = t.half.greeting(asked)
		t.reply.Abandons = asked.session == t.state.abandoned
		t.reply.Reported = audit.Reported{}
		if err := t.half.publish(ctx, t.reply); err != nil {
			return err
		}
		t.state.greeted = asked
	}
	if actions.pair {
		paired, err := t.half.pair(order.Greeting, t.reply.Greeting)
		if err != nil {
			return err
		}
		t.paired = paired
		t.state.paired = asked
	}
	return nil
}
