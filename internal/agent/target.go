package agent

import (
	"context"
	"time"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/explain"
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
	writeOptions := connector.WriteOptions{
		Owner:       half.Config.Owner(),
		TriggersOff: options.TriggersOff,
		Permits:     options.Permits,
		DataDir:     options.Journal.Folder.DataDir,
		Warn:        options.Progress.Warn,
	}
	undo := journal.New(options.Journal, writeOptions.Owner, options.Progress.Warn)
	writer := write.Writer{DB: half.Side.DB, Options: writeOptions, Journal: undo, RowsPerSecond: options.Limits.RowsPerSecond}
	return &targetHalf{options: options, oneOff: half.OneOff, writer: writer}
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

func (t *targetHalf) Answer(ctx context.Context, target *side.Side, question []byte) ([]byte, error) {
	return explain.Answer(ctx, target, question, t.options.NoBodies)
}

// Idle has an agent give copies of rows to the console until the next session.
func (t *targetHalf) Idle(ctx context.Context, target *side.Side) error {
	if t.oneOff {
		return nil
	}
	t.writer.Unlock()
	if t.options.NoBodies {
		return nil
	}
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
