package agent

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

// Run plays both halves once: an audit or, with Options.Repair, a sync.
// The Result is never nil: after an error it still says what was written.
func Run(ctx context.Context, link *client.Link, openSource, openTarget Opener, options Options) (*Result, error) {
	options.Repair = options.Repair && !options.DryRun
	r := &run{session: newSession(), result: &Result{LinkKey: link.Key}}
	defer r.close()

	var connecting sync.WaitGroup
	var sourceErr, targetErr error
	connecting.Go(func() { sourceErr = r.connectSource(ctx, link, openSource, options) })
	connecting.Go(func() { targetErr = r.connectTarget(ctx, link, openTarget, options) })
	connecting.Wait()
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return r.result, err
	}

	err := r.play(ctx)
	r.countWritten()
	if err != nil {
		r.withdraw(ctx, err)
		return r.result, err
	}
	if !options.NoBodies {
		if err := r.source.nameColumns(ctx, r.result); err != nil {
			return r.result, err
		}
	}
	r.result.Status, err = link.Status(ctx)
	return r.result, err
}

// run holds the two halves of one process. All they are told of each other is the session's id.
type run struct {
	session string
	source  *source
	target  *target
	stale   int64 // the revision of the order that an earlier run left
	result  *Result
}

func (r *run) connectSource(ctx context.Context, link *client.Link, open Opener, options Options) error {
	s, err := connect(ctx, protocol.Source, open, link, onceNotes, options)
	if err != nil {
		return err
	}
	r.source = newSource(s, r.session, true)
	return s.readCatalog(ctx)
}

func (r *run) connectTarget(ctx context.Context, link *client.Link, open Opener, options Options) error {
	options.Selection.Include, options.Selection.Exclude = nil, nil // they name the source's tables
	s, err := connect(ctx, protocol.Target, open, link, onceNotes, options)
	if err != nil {
		return err
	}
	r.target = newTarget(s)
	r.target.only = r.session
	// The lock comes first, so that a twin is turned away before it disturbs the running sync's packets and notes.
	if options.Repair {
		if err := r.target.openWriter(ctx); err != nil {
			return err
		}
	}
	if _, r.stale, err = latest[order](ctx, s, protocol.Source); err != nil {
		return err
	}
	return s.readCatalog(ctx)
}

func (r *run) play(ctx context.Context) error {
	halves, ctx := errgroup.WithContext(ctx)
	halves.Go(func() error { return r.target.follow(ctx, r.stale) })
	halves.Go(func() error { return r.source.lead(ctx, r.work) })
	return halves.Wait()
}

func (r *run) work(ctx context.Context) error {
	s := r.source
	if s.Incremental != nil {
		if err := s.load(ctx); err != nil {
			return err
		}
		r.result = s.result()
		return nil
	}
	if err := s.reconcile(ctx, nil); err != nil {
		return err
	}
	r.result = s.result()
	describe := s.sample
	if s.DryRun {
		describe = s.rehearse
	}
	if err := describe(ctx, r.result); err != nil || s.NoBodies {
		return err
	}
	return s.uploadBodies(ctx, r.result)
}

// countWritten takes the target's own count, which is right even when the run broke off before an acknowledgement.
func (r *run) countWritten() {
	r.result.InDoubt = r.target.inDoubt
	places := map[string]int{}
	for i, t := range r.result.Tables {
		places[t.Entity] = i
	}
	for _, entity := range slices.Sorted(maps.Keys(r.target.written)) {
		at, listed := places[entity]
		if !listed { // it only gave up rows that others refer to
			at, r.result.Tables = len(r.result.Tables), append(r.result.Tables, TableResult{Entity: entity, Unaudited: true})
		}
		r.result.Tables[at].Written = *r.target.written[entity]
		r.result.Applied += r.target.written[entity].Total()
	}
}

// withdraw cancels what a broken-off sync had queued, if the broker can be told. Otherwise the next sync does.
func (r *run) withdraw(ctx context.Context, cause error) {
	if r.source.Repair && !errors.Is(cause, errTakenOver) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = r.source.link.CancelUnfinished(ctx)
	}
}

func (r *run) close() {
	if r.source != nil {
		r.source.db.Close()
	}
	if r.target != nil {
		r.target.close()
	}
}
