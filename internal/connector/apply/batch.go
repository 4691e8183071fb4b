package apply

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// A batch is begun again until it has waited too long for a lock maxWaits times, or has been begun maxTries times.
const (
	maxWaits = 4
	maxTries = 20
)

// errNextPass undoes a pass over the batch which learnt something that the next one must know from the start.
var errNextPass = errors.New("pass over the batch again")

// Batch does the work of connector.Writer.Apply, in a transaction from begin. The outcomes are in the changes' order.
// A writer passes the same refused to all its batches. The journal may be nil.
func Batch(
	ctx context.Context, begin func(context.Context) (Tx, error), refused *RefusedInserts, journal connector.Journal,
	views []*connector.View, changes []connector.Change,
) ([]connector.Outcome, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	marked, changes := withMarks(views, changes)
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 3 * time.Second
	var tries, waits int
	outcomes, err := backoff.Retry(ctx, func() ([]connector.Outcome, error) {
		outcomes, err := once(ctx, begin, refused, journal, marked, changes)
		tries++
		if !errors.Is(err, ErrDeadlock) {
			waits++
		}
		if err != nil && (!errors.Is(err, ErrBusy) || waits == maxWaits) {
			return nil, backoff.Permanent(err)
		}
		return outcomes, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0))
	if errors.Is(err, ErrBusy) {
		return nil, fmt.Errorf("%w; nothing of the batch was written in %d tries", err, tries)
	}
	return withoutMarks(views, outcomes), err
}

func once(
	ctx context.Context, begin func(context.Context) (Tx, error), refused *RefusedInserts, journal connector.Journal,
	views []*connector.View, changes []connector.Change,
) ([]connector.Outcome, error) {
	tx, err := begin(ctx)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback(ctx)

	b := &batch{
		tx: tx, refused: refused, journal: journal, views: views, changes: changes,
		byView: map[*connector.View]*table{}, groups: map[string][]*item{},
	}
	if err := b.run(ctx); err != nil {
		return nil, err
	}
	if err := b.commit(ctx); err != nil {
		return nil, err
	}
	b.noteRefusedInserts()
	return b.outcomes(), nil
}

// commit has the journal keep the edits first, so that no committed row is ever missing from it.
func (b *batch) commit(ctx context.Context) error {
	recorded := len(b.edits) > 0
	if recorded {
		if err := b.journal.Record(b.edits); err != nil {
			return err
		}
	}
	err := b.tx.Commit(ctx)
	switch {
	case err != nil && AsFault(err) == nil && !errors.Is(err, ErrBusy):
		return fmt.Errorf("%w: %w", connector.ErrInDoubt, err)
	case recorded && err != nil:
		b.journal.Rollback()
	case recorded:
		b.journal.Commit()
	}
	return err
}

// batch is the state of one transaction. It locks and reads the rows (read.go), checks each IfMatch (judge.go), orders
// what is left to do (units.go), writes it (write.go), and compares what came back (verify.go).
type batch struct {
	tx      Tx
	refused *RefusedInserts
	journal connector.Journal // nil if none is kept
	views   []*connector.View
	changes []connector.Change

	tables []*table
	byView map[*connector.View]*table
	items  []*item
	groups map[string][]*item
	held   heldRows
	edits  []connector.Edit // for the journal

	// holdersKnown is set once a unique value has clashed. Most batches never pay for finding holders.
	holdersKnown bool
}

func (b *batch) run(ctx context.Context) error {
	if err := b.prepare(ctx); err != nil {
		return err
	}
	if done, err := b.insertUnread(ctx); done || err != nil {
		return err
	}
	b.held.bounded = divisible(b.changes)
	if err := b.judge(ctx); err != nil {
		return err
	}
	b.held.bounded = false // what is read back later is no larger than what was read or sent
	if err := b.linkReferences(ctx); err != nil {
		return err
	}
	if b.journal == nil {
		return b.writeAll(ctx)
	}
	if err := b.readBefore(ctx); err != nil {
		return err
	}
	if err := b.writeAll(ctx); err != nil {
		return err
	}
	return b.collectEdits(ctx)
}

// writeAll passes over the batch until a pass stands. Each that does not has refused a row, or is the one that
// found a unique value taken.
func (b *batch) writeAll(ctx context.Context) error {
	for {
		knewHolders := b.holdersKnown
		err := b.tx.Try(ctx, func() error {
			if err := b.writeUnits(ctx, b.units()); err != nil {
				return err
			}
			if err := b.verify(ctx); err != nil {
				return err
			}
			return b.keepRoundedCopies(ctx)
		})
		if !errors.Is(err, errNextPass) {
			return err
		}
		if b.holdersKnown && !knewHolders {
			if err := b.linkHolders(ctx); err != nil {
				return err
			}
		}
	}
}

// prepare learns the rules of each table that has changes.
func (b *batch) prepare(ctx context.Context) error {
	for i := range b.changes {
		view := b.changes[i].View
		if b.byView[view] != nil {
			continue
		}
		t := newTable(view)
		if b.journal != nil {
			t.whole = newWholeTable(t.view)
		}
		b.tables = append(b.tables, t)
		b.byView[view] = t
		err := b.tx.Try(ctx, func() (err error) {
			t.Rules, err = b.tx.Prepare(ctx, view)
			return err
		})
		t.refusal = AsFault(err)
		if err != nil && t.refusal == nil {
			return err
		}
		t.Referrers = withViews(t.Referrers, view, b.views)
	}
	return nil
}

// insertUnread writes a batch of new rows of one table without looking first. The key's index stands in for the check of
// IfMatch: if any row is there after all, nothing is kept and the batch goes the long way.
func (b *batch) insertUnread(ctx context.Context) (bool, error) {
	t := b.tables[0]
	if len(b.tables) > 1 || t.refusal != nil || !t.KeyIsUnique || !t.keyComparesAsStored() {
		return false, nil
	}
	rows := make([][]row.Value, len(b.changes))
	for i := range b.changes {
		c := &b.changes[i]
		isNew := c.Mode != connector.Delete && c.IfMatch == connector.Absent || c.Mode == connector.Insert && c.IfMatch == ""
		rows[i] = t.view.Fitted(c.Values)
		if !isNew || c.Group != "" || len(c.Values) != len(t.view.Columns) || !b.storesExactly(t, rows[i]) {
			return false, nil
		}
	}
	var hashing sync.WaitGroup
	var edits []connector.Edit
	err := b.tx.Try(ctx, func() error {
		if b.journal != nil {
			hashing.Go(func() { edits = t.fillEdits(rows) })
		}
		return b.tx.Write(ctx, []Step{{View: t.view, Op: Insert, Columns: t.writable, New: rows}}, false)
	})
	hashing.Wait()
	switch {
	case AsFault(err) != nil:
		return false, nil
	case err != nil:
		return false, err
	case b.journal != nil && edits == nil:
		return true, b.readFillEdits(ctx, t, rows)
	}
	b.edits = edits
	return true, nil
}

// outcomes has one entry for each change that did not simply go through.
func (b *batch) outcomes() []connector.Outcome {
	byChange := make([]*connector.Outcome, len(b.changes))
	for _, it := range b.items {
		switch {
		case it.failure != nil:
			byChange[it.change] = it.failure
		case it.altered != "":
			byChange[it.change] = it.outcome(connector.Altered, it.altered)
		}
	}
	var outcomes []connector.Outcome
	for _, outcome := range byChange {
		if outcome != nil {
			outcomes = append(outcomes, *outcome)
		}
	}
	return outcomes
}
