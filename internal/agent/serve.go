package agent

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

const maxPause = 30 * time.Second

// Serve plays one half until the context ends. After any failure it connects again, with back-off, and the source
// begins a new session; only a token that the broker refuses ends it. The source hands each session's result to report.
func Serve(ctx context.Context, name protocol.Side, link *client.Link, open Opener, options Options, report func(*Result)) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 250*time.Millisecond, maxPause
	for {
		began := time.Now()
		err := serveOnce(ctx, name, link, open, options, report)
		if ctx.Err() != nil {
			return nil
		}
		if status := protocol.StatusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
			return err
		}
		if time.Since(began) > maxPause {
			pauses.Reset()
		}
		pause := pauses.NextBackOff()
		options.Progress.Warn(fmt.Sprintf("%v; trying again in %s", err, pause.Round(100*time.Millisecond)))
		_ = sleep(ctx, pause)
	}
}

func serveOnce(ctx context.Context, name protocol.Side, link *client.Link, open Opener, options Options, report func(*Result)) error {
	s, err := connect(ctx, name, open, link, agentNotes, options)
	if err != nil {
		return err
	}
	if name == protocol.Source {
		defer s.db.Close()
		return (&scheduler{side: s, report: report}).run(ctx)
	}
	t := newTarget(s)
	defer t.close()
	earlier, _, err := latest[reply](ctx, s, protocol.Target)
	if err != nil {
		return err
	}
	t.abandoned = earlier.Session
	options.Progress.Step("following the source's agent", 0)
	return t.follow(ctx, 0)
}
