package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sverka/internal/agent/session"
)

// ErrOutOfTime ends a run, or a session of agents, that has reached its MaxRunTime.
var ErrOutOfTime = errors.New("stopped at --max-run-time")

// within runs work, and ends its context after maxRunTime, unless that is 0. The error is then ErrOutOfTime.
func within(ctx context.Context, maxRunTime time.Duration, work func(context.Context) error) error {
	if maxRunTime == 0 {
		return work(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxRunTime, fmt.Errorf("%w %s", ErrOutOfTime, maxRunTime))
	defer cancel()
	err := work(ctx)
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, ErrOutOfTime) {
		return cause
	}
	return err
}

// leadWithin is session.Lead for an agent. A session that runs out of time is called off, so that the target stops too.
func leadWithin(ctx context.Context, half *session.Half, id string, maxRunTime time.Duration, work func(context.Context, *session.Source) error) error {
	return session.Lead(ctx, half, id, func(ctx context.Context, s *session.Source) error {
		err := within(ctx, maxRunTime, func(ctx context.Context) error { return work(ctx, s) })
		if errors.Is(err, ErrOutOfTime) {
			return errors.Join(err, s.CallOff(ctx))
		}
		return err
	})
}
