package agent

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"sverka/internal/agent/history"
	"sverka/internal/agent/journal"
	"sverka/internal/agent/limit"
	"sverka/internal/agent/planfile"
	"sverka/internal/agent/replay"
	"sverka/internal/agent/session"
	"sverka/internal/agent/write"
	"sverka/internal/client"
	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// ApplyOptions say how to write a plan or a journal.
type ApplyOptions struct {
	Replay replay.Options

	// DryRun checks the rows, and writes nothing.
	DryRun bool

	TriggersOff bool
	Permits     connector.Permits
	Journal     journal.Options

	// Limits and MaxRunTime are as in Options.
	Limits     limit.Options
	MaxRunTime time.Duration

	// Broker, if set, gets the record of the run. Notify is then history.Options.Notify.
	Broker *client.Client
	Notify string
}

// ApplyResult is what `apply` or `undo` found and did.
type ApplyResult struct {
	Run string `json:"run"`

	// Undo says that the run has a journal.
	Undo bool `json:"undo"`

	// To1C is as in Result.
	To1C bool `json:"-"`

	Applied int64                  `json:"applied"`
	Already int64                  `json:"already"`
	InDoubt int64                  `json:"-"`
	Tables  []protocol.TableResult `json:"tables"`

	Changed []replay.Trouble `json:"changed"`
	Refused []replay.Trouble `json:"refused"`
	Altered []replay.Trouble `json:"altered"`
}

// Differs reports whether some row is not as the file wants it.
func (r *ApplyResult) Differs() bool { return len(r.Changed)+len(r.Refused)+len(r.Altered) > 0 }

// Apply writes a plan or a journal to its target. It needs no source, and no broker but to record the run.
// The result is never nil: after an error it still says what was written.
func Apply(ctx context.Context, data io.ReaderAt, open Opener, options ApplyOptions) (*ApplyResult, error) {
	result := &ApplyResult{Run: session.NewID()}
	header, err := planfile.ReadHeader(data)
	if err != nil {
		return result, err
	}
	open = limited(open, options)
	apply := func(ctx context.Context) error { return result.apply(ctx, header, data, open, options) }
	if options.Broker == nil {
		return result, within(ctx, options.MaxRunTime, apply)
	}
	record := protocol.Run{ID: result.Run, Command: protocol.CommandApply, Target: protocol.Endpoint{Address: options.Journal.Target}}
	if header.Kind == planfile.Journal {
		record.Command = protocol.CommandUndo
	}
	recording := history.Begin(ctx, options.Broker.Link(header.Link), record, history.Options{Notify: options.Notify, Progress: options.Replay.Progress})
	options.Replay.Progress = recording
	err = within(ctx, options.MaxRunTime, apply)
	recording.Run.Applied = result.Applied
	recording.Run.InDoubt = result.InDoubt
	recording.Run.Refused = int64(len(result.Changed) + len(result.Refused))
	recording.Run.Undoable = result.Undo
	recording.Run.Tables = result.Tables
	if err == nil && result.Differs() {
		recording.Run.Outcome = protocol.RunDiffers
	}
	recording.End(ctx, err)
	return result, err
}

// limited returns an opener of the target under the options' limits.
func limited(open Opener, options ApplyOptions) Opener {
	return func(ctx context.Context) (connector.Database, error) {
		db, err := open(ctx)
		if err != nil {
			return nil, err
		}
		return limit.Wrap(db, protocol.Target, options.Limits, options.Replay.Progress.Warn), nil
	}
}

func (r *ApplyResult) apply(ctx context.Context, header planfile.Header, data io.ReaderAt, open Opener, options ApplyOptions) error {
	db, err := open(ctx)
	if err != nil {
		return fmt.Errorf("connect to the target: %w", err)
	}
	defer db.Close()
	r.To1C = strings.HasPrefix(header.Target, "1c:")

	warn := options.Replay.Progress.Warn
	writer := &write.Writer{
		DB: db,
		Options: connector.WriteOptions{
			Owner:       header.Owner,
			TriggersOff: options.TriggersOff,
			Permits:     options.Permits,
			Restores:    header.Kind == planfile.Journal,
			DataDir:     options.Journal.Folder.DataDir,
			Warn:        warn,
		},
		Journal: journal.New(options.Journal, header.Owner, warn),
	}
	defer writer.Unlock()
	if !options.DryRun {
		if err := writer.Lock(ctx); err != nil {
			return err
		}
		writer.Journal.Begin(r.Run, header.Link)
	}
	// Under the lock, the run that wrote a journal can add no more to it.
	file, err := planfile.Open(data)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(file.Batches, func(b planfile.Batch) bool { return b.InDoubt }) {
		warn("the run did not learn whether one of its batches was committed; that batch is undone if the target has its rows")
	}
	done, err := replay.Run(ctx, db, writer.Locked(), file, options.Replay)
	r.add(done, options.DryRun)
	r.Undo = writer.Journal.Kept()
	return err
}

func (r *ApplyResult) add(done *replay.Result, dryRun bool) {
	r.Already = done.Already
	r.InDoubt = done.InDoubt
	r.Changed = done.Changed
	r.Refused = done.Refused
	r.Altered = done.Altered
	for _, entity := range slices.Sorted(maps.Keys(done.Written)) {
		counts := done.Written[entity]
		r.Tables = append(r.Tables, protocol.TableResult{Entity: entity, Unaudited: true, Written: protocol.Written(counts)})
		if !dryRun {
			r.Applied += counts.Total()
		}
	}
}
