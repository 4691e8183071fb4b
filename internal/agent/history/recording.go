// Package history records runs on the broker, and tells a webhook of those that need attention.
// Trouble with either is a warning: it never changes what a run does, or its exit status.
package history

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/protocol"
	"sverka/internal/version"
)

const (
	// endTimeout bounds the recording of a run's end, and lastWordTimeout that of a run which failed or was stopped,
	// since its broker may be the cause.
	endTimeout      = time.Minute
	lastWordTimeout = 3 * time.Second

	maxWarnings = 100
)

// Options say how runs are recorded.
type Options struct {
	// Notify, unless empty, is the URL that hears of a run that is not equal, and of the first equal one after it.
	Notify string

	// NoBodies keeps the values of rows from the broker.
	NoBodies bool

	Progress side.Progress
}

// Recording is one run, from Begin to End. It is a side.Progress that keeps the warnings for the record.
type Recording struct {
	// Run is the record. Fill in what the run found and did before End.
	Run protocol.Run

	link    *client.Link
	options Options

	// series is nil for a one-off command, each of whose runs is news.
	series *series

	stopHeartbeat func()
	shown         bool // the broker may have the run as running

	mu       sync.Mutex
	warnings []string
}

// New makes the record of a run that begins now. The run needs an ID and a Command.
func New(link *client.Link, run protocol.Run, options Options) *Recording {
	run.LinkKey = link.Key
	run.Outcome = protocol.RunRunning
	run.StartedAt = now()
	run.Version = version.String()
	return &Recording{Run: run, link: link, options: options, stopHeartbeat: func() {}}
}

// Begin is New, and shows the run on the broker as running until End.
func Begin(ctx context.Context, link *client.Link, run protocol.Run, options Options) *Recording {
	r := New(link, run, options)
	r.showRunning(ctx, 0)
	return r
}

func (r *Recording) showRunning(ctx context.Context, delay time.Duration) {
	running := r.Run
	r.shown = delay == 0
	r.stopHeartbeat = repeat(ctx, delay, func(ctx context.Context) {
		r.shown = true
		_, _ = r.link.PutRun(ctx, running) // End says what keeps a run from being recorded
	})
}

// repeat calls beat after delay and then each HeartbeatPeriod, in the background, until it is stopped.
func repeat(ctx context.Context, delay time.Duration, beat func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var beating sync.WaitGroup
	beating.Go(func() {
		for side.Sleep(ctx, delay) == nil {
			beat(ctx)
			delay = protocol.HeartbeatPeriod
		}
	})
	return func() {
		cancel()
		beating.Wait()
	}
}

// Step passes on a piece of work.
func (r *Recording) Step(text string, rows int64) { r.options.Progress.Step(text, rows) }

// Add passes on a count of rows.
func (r *Recording) Add(rows int64) { r.options.Progress.Add(rows) }

// Warn passes on a warning, and keeps it.
func (r *Recording) Warn(text string) {
	r.options.Progress.Warn(text)
	text = side.Message(text)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.warnings) < maxWarnings && !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

// End records how the run ended, notifies, and returns the whole record. cause is the error that ended it, if any;
// if ctx has ended too, the run was interrupted. Without one, the outcome is Run.Verdict unless the caller has set it.
func (r *Recording) End(ctx context.Context, cause error) protocol.Run {
	r.stopHeartbeat()
	r.conclude(cause, ctx.Err() != nil)
	ctx = context.WithoutCancel(ctx)

	var before series
	if r.series != nil {
		before = *r.series
		r.series.remember(r.Run)
	}
	repeated := before.repeats(r.Run)
	uneventful := repeated && r.Run.Applied == 0 && (r.Run.Incremental || r.Run.Outcome == protocol.RunFailed)
	if uneventful && !r.shown {
		return r.Run
	}

	previous := r.store(ctx, cause)
	if before.outcome.BrokeOff() { // the broker may have been away for it
		previous = before.outcome
	}
	if repeated && r.Run.Outcome != protocol.RunEqual {
		return r.Run
	}
	if err := notify(ctx, r.options.Notify, r.Run, previous); err != nil {
		r.options.Progress.Warn(err.Error())
	}
	return r.Run
}

func (r *Recording) conclude(cause error, stopped bool) {
	run := &r.Run
	run.EndedAt = new(now())
	run.Totals = run.SumTables()
	r.mu.Lock()
	run.Warnings = slices.Clone(r.warnings)
	r.mu.Unlock()
	switch {
	case cause != nil && stopped:
		run.Outcome = protocol.RunInterrupted
	case cause != nil:
		run.Outcome = protocol.RunFailed
		run.Error = side.Message(cause.Error())
	case run.Outcome == protocol.RunRunning:
		run.Outcome = run.Verdict()
	}
	if run.Outcome == protocol.RunFailed && run.Error == "" {
		run.Error = firstTableError(run.Tables)
	}
}

func firstTableError(tables []protocol.TableResult) string {
	for i := range tables {
		if tables[i].Error != "" {
			return side.Message(fmt.Sprintf("%s was not compared: %s", tables[i].Entity, tables[i].Error))
		}
	}
	return ""
}

// store returns the outcome of the link's previous run, if the broker tells it.
func (r *Recording) store(ctx context.Context, cause error) protocol.RunOutcome {
	timeout := endTimeout
	if cause != nil {
		timeout = lastWordTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	receipt, err := r.link.PutRun(ctx, forBroker(r.Run, r.options.NoBodies))
	if err != nil {
		// A 404 is from a broker of a release that keeps no runs. A run that failed has a more telling error of its own.
		if protocol.StatusOf(err) != http.StatusNotFound && cause == nil {
			r.options.Progress.Warn(fmt.Sprintf("the run was not recorded: %v", err))
		}
		return ""
	}
	r.Run.By = receipt.By
	r.Run.LinkPolicy = receipt.LinkPolicy
	return receipt.Previous
}

func forBroker(run protocol.Run, noBodies bool) protocol.Run {
	if noBodies {
		run.Tables = slices.Clone(run.Tables)
		for i := range run.Tables {
			run.Tables[i] = run.Tables[i].WithoutValues()
		}
	}
	return run
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
