package agent

import (
	"context"
	"time"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/journal"
	"sverka/internal/agent/session"
	"sverka/internal/agent/side"
	"sverka/internal/agent/write"
	"sverka/internal/connector"
	"sverka/internal/words"
)

// targetHalf does the target's part of each step that the source orders. It is a session.Worker.
type targetHalf struct {
	options Options
	oneOff  bool
	writer  write.Writer
}

func newTargetHalf(half *session.Half, options Options) *targetHalf {
	writeOptions := connector.WriteOptions{Owner: half.Config.Owner(), TriggersOff: options.TriggersOff, Warn: options.Progress.Warn}
	undo := journal.New(options.Journal, writeOptions.Owner, options.Progress.Warn)
	return &targetHalf{options: options, oneOff: half.OneOff, writer: write.Writer{DB: half.Side.DB, Options: writeOptions, Journal: undo}}
}

func (t *targetHalf) Audit(ctx context.Context, target *side.Side, request audit.Request, reported func(audit.Reported) error) error {
	if !t.oneOff { // in a one-off run the source has said so
		t.options.Progress.Step("auditing "+words.Count(len(request.Subset.Tables(target.Pairing)), "table"), 0)
	}
	request.Fill = request.Fill && t.options.Repair
	return audit.Follow(ctx, target, request, reported)
}

func (t *targetHalf) Apply(ctx context.Context, target *side.Side, sessionID string) error {
	return t.writer.Apply(ctx, target, sessionID)
}

// Idle gives copies of rows to the console: in a one-off run those asked for already, and otherwise until the next session.
func (t *targetHalf) Idle(ctx context.Context, target *side.Side) error {
	if t.oneOff {
		if t.options.NoBodies {
			return nil
		}
		_, err := audit.UploadCopies(ctx, target, 0)
		return err
	}
	t.writer.Unlock()
	for {
		answered, err := audit.UploadCopies(ctx, target, side.LongPoll)
		if err != nil {
			return err
		}
		if answered {
			continue
		}
		if err := side.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}
