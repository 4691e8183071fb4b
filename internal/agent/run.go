package agent

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/history"
	"sverka/internal/agent/plan"
	"sverka/internal/agent/session"
	"sverka/internal/client"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Run plays both halves once: an audit or, with Options.Repair, a sync.
// The Result is never nil: after an error it still says what was written.
func Run(ctx context.Context, link *client.Link, openSource, openTarget Opener, options Options) (*Result, error) {
	options.Repair = options.Repair && !options.DryRun
	command := protocol.CommandAudit
	if options.Repair || options.DryRun {
		command = protocol.CommandSync
	}
	record := newRecord(session.NewID(), command, options)
	record.Incremental = options.Incremental != nil
	recording := history.Begin(ctx, link, record, options.history())
	options.unrecorded = options.Progress
	options.Progress = recording

	r := &run{link: link, options: options, sessionID: record.ID, result: &Result{LinkKey: link.Key}}
	err := within(ctx, options.MaxRunTime, func(ctx context.Context) error { return r.play(ctx, openSource, openTarget) })
	noteSession(&recording.Run, r.leader)
	endRecording(ctx, recording, r.result, err)
	return r.result, err
}

func (r *run) play(ctx context.Context, openSource, openTarget Opener) error {
	defer r.close()

	var connecting sync.WaitGroup
	var sourceErr, targetErr error
	connecting.Go(func() { sourceErr = r.connectSource(ctx, openSource) })
	connecting.Go(func() { targetErr = r.connectTarget(ctx, openTarget) })
	connecting.Wait()
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return err
	}

	err := r.playBothHalves(ctx)
	// The target's own count is right even when the run broke off before an acknowledgement.
	r.result.addWritten(r.worker.writer.Written)
	r.result.Undo = r.worker.writer.Journal.Kept()
	r.result.InDoubt = r.worker.writer.InDoubt
	if err != nil {
		r.cancelPackets(ctx, err)
		return err
	}
	r.result.Status, err = r.link.Status(ctx)
	return err
}

// run holds the two halves of one process. All that they are told of each other is the session's id.
type run struct {
	link      *client.Link
	options   Options
	sessionID string

	source   *session.Half
	target   *session.Half
	worker   *targetHalf
	follower *session.Target
	leader   *session.Source

	result *Result
}

func (r *run) connectSource(ctx context.Context, open Opener) (err error) {
	r.source, err = connect(ctx, protocol.Source, open, r.link, r.options)
	if err != nil {
		return err
	}
	r.source.OneOff = true
	return r.source.ReadCatalog(ctx)
}

func (r *run) connectTarget(ctx context.Context, open Opener) (err error) {
	options := r.options
	options.Selection = pairing.Selection{} // it names the source's tables
	r.target, err = connect(ctx, protocol.Target, open, r.link, options)
	if err != nil {
		return err
	}
	r.target.OneOff = true
	r.worker = newTargetHalf(r.target, options)
	// The lock comes first, so that a twin is turned away before it disturbs the running sync's packets and notes.
	if options.Repair {
		if err := r.worker.writer.Lock(ctx); err != nil {
			return err
		}
	}
	r.follower, err = session.NewOneOffTarget(ctx, r.target, r.worker, r.sessionID)
	if err != nil {
		return err
	}
	return r.target.ReadCatalog(ctx)
}

func (r *run) playBothHalves(ctx context.Context) error {
	halves, ctx := errgroup.WithContext(ctx)
	halves.Go(func() error { return r.follower.Follow(ctx) })
	halves.Go(func() error { return session.Lead(ctx, r.source, r.sessionID, r.lead) })
	return halves.Wait()
}

// lead is the source's work. It sets the run's result.
func (r *run) lead(ctx context.Context, s *session.Source) error {
	r.leader = s
	source := &sourceHalf{session: s, options: r.options}
	if err := source.warnOfStricterLinks(ctx); err != nil {
		return err
	}
	if r.options.Incremental != nil {
		result, err := source.load(ctx, true)
		if err != nil {
			return err
		}
		r.result = result
		return nil
	}

	found, err := source.reconcile(ctx, nil)
	if err != nil {
		return err
	}
	var planned map[string]*plan.Counted
	if r.options.DryRun {
		planned, err = r.dryRun(ctx, source, found)
		if err != nil {
			return err
		}
	}
	r.result = source.auditResult(found)
	r.result.addPlanned(planned)
	if err := source.explain(ctx, found, r.result, planned, true); err != nil {
		return err
	}
	if r.result.Failed() {
		return nil // --resume tries the failed tables again
	}
	return source.complete(ctx, found)
}

func (r *run) dryRun(ctx context.Context, source *sourceHalf, found *audit.Audit) (map[string]*plan.Counted, error) {
	if r.options.Review == nil {
		return source.dryRun(ctx, found)
	}
	return source.review(ctx, found, &r.target.Side)
}

// cancelPackets cancels what a broken-off sync had queued, if the broker can be told. Otherwise the next sync does.
func (r *run) cancelPackets(ctx context.Context, cause error) {
	if !r.options.Repair || errors.Is(cause, session.ErrTakenOver) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = r.link.CancelUnfinished(ctx)
}

func (r *run) close() {
	if r.source != nil {
		r.source.Side.DB.Close()
	}
	if r.target != nil {
		r.worker.writer.Unlock()
		r.target.Side.DB.Close()
	}
}
