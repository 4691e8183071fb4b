package agent

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"sverka/internal/agent/history"
	"sverka/internal/agent/session"
	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/protocol"
)

// maxPause is the longest that an agent rests after a failure.
const maxPause = 30 * time.Second

// Serve plays one half until the context ends. After any failure it connects again, with back-off, and the source
// begins a new session; only a token that the broker refuses ends it. The source hands each session's result to report.
func Serve(ctx context.Context, name protocol.Side, link *client.Link, open Opener, options Options, report func(*Result)) error {
	beat := protocol.Heartbeat{Address: cmp.Or(options.SourceAddress, options.TargetAddress), Repair: options.Repair}
	past := history.StartAgent(ctx, link, name, beat, options.history())
	defer past.Stop(ctx)

	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 250 * time.Millisecond
	pauses.MaxInterval = maxPause
	for {
		began := time.Now()
		err := serveUntilFailure(ctx, name, link, open, options, past, report)
		if ctx.Err() != nil {
			return nil
		}
		past.Fail(ctx, newRecord(session.NewID(), protocol.CommandAgent, options), err)
		if status := protocol.StatusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
			return err
		}
		if time.Since(began) > maxPause {
			pauses.Reset()
		}
		pause := pauses.NextBackOff()
		options.Progress.Warn(fmt.Sprintf("%v; trying again in %s", err, pause.Round(100*time.Millisecond)))
		_ = side.Sleep(ctx, pause)
	}
}

func serveUntilFailure(ctx context.Context, name protocol.Side, link *client.Link, open Opener, options Options, past *history.Agent, report func(*Result)) error {
	half, err := connect(ctx, name, open, link, options)
	if err != nil {
		return err
	}
	defer half.Side.DB.Close()
	past.SetTrouble(nil)
	if name == protocol.Source {
		source := &standingSource{half: half, options: options, history: past, report: report}
		return source.run(ctx)
	}

	worker := newTargetHalf(half, options)
	defer worker.writer.Unlock()
	follower, err := session.NewStandingTarget(ctx, half, worker)
	if err != nil {
		return err
	}
	options.Progress.Step("following the source's agent", 0)
	return follower.Follow(ctx)
}
