package replay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sverka/internal/agent/planfile"
	"sverka/internal/connector"
)

// grace is how long a batch may still take once the run is stopped, so that what was written is known.
const grace = 5 * time.Second

// pending is a change on its way to the target.
type pending struct {
	change *planfile.Change

	// done says that the check found the row as wanted. It is sent all the same, as an earlier change may move it away.
	done bool

	// refusal says why it was postponed.
	refusal string
}

func (r *replay) writeAll(ctx context.Context, found *findings) error {
	if r.writer != nil {
		r.options.Progress.Step("writing", r.file.Rows())
	}
	for n, batch := range r.file.Batches {
		changes, err := r.file.Read(batch)
		if err != nil {
			return err
		}
		var due []pending
		for i := range changes {
			t := transitionOf(&changes[i])
			state, inDoubt := found.doubtful[t.row]
			switch {
			case !inDoubt:
				due = append(due, pending{change: &changes[i], done: found.done[n][i]})
			case advance(found.doubtful, t):
				due = append(due, pending{change: &changes[i]})
			case state != "":
				r.result.Already++
			}
		}
		if err := r.write(ctx, due); err != nil {
			return err
		}
		r.options.Progress.Add(int64(len(changes)))
	}
	return r.writePostponed(ctx)
}

// writePostponed gives the postponed changes to the target together, so that it can order them and find their cycles.
func (r *replay) writePostponed(ctx context.Context) error {
	for len(r.postponed) > 0 {
		count := len(r.postponed)
		due, later := firstOfEachRow(r.postponed)
		r.postponed = nil
		if err := r.write(ctx, due); err != nil {
			return err
		}
		r.postponed = append(r.postponed, later...)
		if len(r.postponed) == count {
			for _, p := range r.postponed {
				r.result.Refused = append(r.result.Refused, troubleOf(p.change, p.refusal))
			}
			return nil
		}
	}
	return nil
}

// firstOfEachRow sets aside the later changes to a row, since a batch heeds only one.
func firstOfEachRow(all []pending) (first, later []pending) {
	seen := make(map[rowID]bool, len(all))
	for _, p := range all {
		id := rowID{view: p.change.View, name: p.change.UID}
		if seen[id] {
			later = append(later, p)
		} else {
			first = append(first, p)
		}
		seen[id] = true
	}
	return first, later
}

// write applies changes in one transaction, or in several if their rows are too wide for that.
func (r *replay) write(ctx context.Context, due []pending) error {
	outcomes, err := r.apply(ctx, due)
	if _, tooWide := errors.AsType[*connector.TooWideError](err); tooWide {
		half := len(due) / 2
		if err := r.write(ctx, due[:half]); err != nil {
			return err
		}
		return r.write(ctx, due[half:])
	}
	if partial, ok := errors.AsType[*connector.PartialError](err); ok {
		for _, i := range partial.Written {
			r.count(due[i])
		}
		r.result.InDoubt = int64(partial.InDoubt)
	}
	if errors.Is(err, connector.ErrInDoubt) {
		r.result.InDoubt = int64(len(due))
	}
	if err != nil {
		return fmt.Errorf("write to the target: %w", err)
	}

	failed := make([]bool, len(due))
	for _, outcome := range outcomes {
		p := due[outcome.Change]
		failed[outcome.Change] = outcome.Reason != connector.Altered
		switch {
		case outcome.Reason == connector.Altered:
			r.result.Altered = append(r.result.Altered, troubleOf(p.change, outcome.Message))
		case outcome.Reason != connector.Refused:
			change := *p.change // so that the rest of its batch is not kept in memory
			r.postponed = append(r.postponed, pending{change: &change, done: p.done, refusal: outcome.Message})
		default:
			r.result.Refused = append(r.result.Refused, troubleOf(p.change, outcome.Message))
		}
	}
	for i, p := range due {
		if !failed[i] {
			r.count(p)
		}
	}
	return nil
}

func (r *replay) apply(ctx context.Context, due []pending) ([]connector.Outcome, error) {
	if err := ctx.Err(); err != nil || r.writer == nil {
		return nil, err
	}
	changes := make([]connector.Change, len(due))
	for i, p := range due {
		c := p.change
		changes[i] = connector.Change{View: c.View, UID: c.UID, Mode: connector.Upsert, Values: c.New, IfMatch: c.Expected(), Outside: c.Outside}
		if c.Deletes() {
			changes[i].Mode = connector.Delete
		}
	}
	graceCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	defer stopWatching()
	return r.writer.Apply(graceCtx, r.views, changes)
}

func (r *replay) count(p pending) {
	if p.done {
		r.result.Already++
		return
	}
	entity := p.change.View.Table.Entity()
	counts := r.result.Written[entity]
	switch {
	case p.change.Inserts():
		counts.Inserted++
	case p.change.Deletes():
		counts.Deleted++
	default:
		counts.Updated++
	}
	r.result.Written[entity] = counts
}
