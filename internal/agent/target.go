package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/connector"
)

// errSessionOver stops a one-off target half that has done all it was asked.
var errSessionOver = errors.New("the session is over")

// target is the half that follows.
type target struct {
	*side

	// only is the one session of a one-off run. A long-running agent leaves it empty, and follows every session.
	only string

	// abandoned is a session that an earlier instance began. The source starts a new one on seeing this instance.
	abandoned string

	reply   reply
	writer  connector.Writer
	written map[string]*Written
	inDoubt int64 // the rows of a commit that got no answer
}

func newTarget(s *side) *target {
	return &target{side: s, reply: reply{Instance: rand.Text(), Applies: s.Repair}, written: map[string]*Written{}}
}

// follow carries out the source's orders after a revision. Each order stops the work on the one before.
func (t *target) follow(ctx context.Context, after int64) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		stop := func() {}
		return follow(ctx, t.side, after, func(o order) error {
			if t.only != "" && o.Session != t.only {
				return errTakenOver
			}
			stop()
			stepCtx, cancel := context.WithCancel(ctx)
			stopped := make(chan struct{})
			stop = func() { cancel(); <-stopped }
			group.Go(func() error {
				defer close(stopped)
				if err := t.carryOut(stepCtx, o); stepCtx.Err() == nil {
					return err
				}
				return nil
			})
			return nil
		})
	})
	if err := group.Wait(); !errors.Is(err, errSessionOver) {
		return err
	}
	return nil
}

func (t *target) carryOut(ctx context.Context, o order) error {
	if o.Session != t.reply.Session || t.plan == nil {
		if err := t.join(ctx, o); err != nil {
			return err
		}
	}
	switch {
	case o.Step == stepIdle:
		return t.idle(ctx)
	case t.reply.Abandons:
		return nil
	case o.Step == stepAudit:
		if err := t.pair(o.greeting, t.reply.greeting); err != nil { // either catalog may have been read again
			return err
		}
		return t.audit(ctx, o.Audit)
	case o.Step == stepList:
		return t.listAgain(ctx, o)
	case o.Step == stepApply && t.Repair:
		return t.apply(ctx)
	default:
		return nil
	}
}

// join answers a new session with this side's catalog. It does so before pairing, so that the source sees any mistake too.
func (t *target) join(ctx context.Context, o order) error {
	t.plan, t.stalled = nil, false
	if t.only == "" {
		if err := t.readCatalog(ctx); err != nil {
			return err
		}
	}
	t.reply.greeting, t.reply.Reported, t.reply.Abandons = t.greet(o.Session), reported{}, o.Session == t.abandoned
	if err := t.publish(ctx, t.reply); err != nil {
		return err
	}
	return t.pair(o.greeting, t.reply.greeting)
}

func (t *target) audit(ctx context.Context, a audit) error {
	if t.only == "" {
		t.Progress.Step("auditing "+plural(len(a.Scope.tables(t.plan)), "table"), 0)
	}
	v, err := t.survey(ctx, a)
	if err != nil {
		return err
	}
	defer v.close()

	done := reported{RunID: a.RunID, Errors: v.errors()}
	if a.Fill && t.Repair && !t.live() { // an empty table that something feeds may only be late
		done.Empty = v.empty()
	}
	if done.Reports, err = v.report(ctx, done.Empty); err != nil {
		return err
	}
	t.reply.Reported = done
	if err := t.publish(ctx, t.reply); err != nil {
		return err
	}
	return v.answerTasks(ctx)
}

func (t *target) idle(ctx context.Context) error {
	if t.only != "" {
		if t.NoBodies {
			return errSessionOver
		}
		_, err := t.answerBodies(ctx, 0)
		return cmp.Or(err, errSessionOver)
	}
	t.closeWriter()
	for {
		answered, err := t.answerBodies(ctx, longPoll)
		if err == nil && !answered {
			err = sleep(ctx, time.Second)
		}
		if err != nil {
			return err
		}
	}
}

// openWriter takes the target's lock, unless this half holds it already.
func (t *target) openWriter(ctx context.Context) error {
	if t.writer == nil {
		writer, err := t.db.Writer(ctx, connector.WriteOptions{Owner: t.Config.Owner(), TriggersOff: t.TriggersOff, Warn: t.Progress.Warn})
		if err != nil {
			return fmt.Errorf("write to the target: %w", err)
		}
		t.writer = writer
	}
	return nil
}

func (t *target) closeWriter() {
	if t.writer != nil {
		t.writer.Close()
		t.writer = nil
	}
}

func (t *target) close() {
	t.closeWriter()
	t.db.Close()
}
