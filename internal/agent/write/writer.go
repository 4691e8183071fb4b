// Package write is the target's end of a repair: it takes batches from the broker, applies each through the connector,
// and acknowledges it.
package write

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"sverka/internal/agent/journal"
	"sverka/internal/agent/plan"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/protocol"
)

const (
	// consumer never changes, so a run that follows a killed one does not sit out its lease. The target's lock keeps out a twin.
	consumer     = "sverka-agent"
	batchObjects = 10_000

	// stepwiseObjects is the batch of a database that has no transactions, where each object takes several calls.
	stepwiseObjects = 100

	// grace is how long a batch may still take once the run is stopped, so that what was written is known and acknowledged.
	grace = 5 * time.Second
)

// Writer writes to one target, and counts what it wrote. It is not safe for concurrent use.
type Writer struct {
	DB      connector.Database
	Options connector.WriteOptions
	Journal *journal.Journal

	// RowsPerSecond, if positive, is the pace of DB. A batch is then no larger, so that it need not wait out its lease.
	RowsPerSecond int

	// Written counts the rows that were committed, by entity. It is right even when a run broke off before an acknowledgement.
	Written map[string]plan.Counts

	// InDoubt counts the rows of a commit that got no answer.
	InDoubt int64

	locked connector.Writer // nil unless this Writer holds the target's lock
}

// Lock takes the lock that keeps a second writer out of the target, unless this Writer holds it already.
func (w *Writer) Lock(ctx context.Context) error {
	if w.locked != nil {
		return nil
	}
	if err := w.DB.Capabilities().CheckRepair(w.Options.Permits); err != nil {
		return fmt.Errorf("write to the target: %w", err)
	}
	options := w.Options
	var err error
	options.Journal, err = w.Journal.For(w.DB)
	if err != nil {
		return err
	}
	locked, err := w.DB.Writer(ctx, options)
	if err != nil {
		return fmt.Errorf("write to the target: %w", err)
	}
	w.locked = locked
	return nil
}

// Locked returns the connector's writer, or nil unless this Writer holds the lock.
func (w *Writer) Locked() connector.Writer { return w.locked }

// Unlock gives up the lock, if this Writer holds it, and ends the journal of the present run.
func (w *Writer) Unlock() {
	w.Journal.Close()
	if w.locked != nil {
		w.locked.Close()
		w.locked = nil
	}
}

// Apply writes the batches of a session as they come, until the context ends.
func (w *Writer) Apply(ctx context.Context, target *side.Side, session string) error {
	if err := w.Lock(ctx); err != nil {
		return err
	}
	w.Journal.Begin(session, target.Link.Key)
	settings, err := target.Link.Settings(ctx)
	if err != nil {
		return err
	}
	batches := newBatchWriter(w, target, settings)
	size := min(batchObjects, cmp.Or(w.RowsPerSecond, batchObjects))
	if !w.DB.Capabilities().AtomicBatches {
		size = stepwiseObjects
	}
	for {
		batch, err := target.Link.NextBatch(ctx, consumer, size, side.LongPoll)
		switch {
		case protocol.StatusOf(err) == http.StatusConflict: // another consumer has the lease
			target.Progress.Warn(err.Error())
			err = side.Sleep(ctx, grace)
		case err != nil || batch == nil:
		case batch.Sender != session:
			err = target.Link.Ack(ctx, refuseAll(batch))
		default:
			err = batches.write(ctx, batch)
		}
		if err != nil {
			return err
		}
	}
}

// refuseAll answers a batch that another session sent. A session begins by cancelling what the last one left, but a
// dead run's call may reach the broker after that, with deletes that nobody wants any more.
func refuseAll(batch *protocol.Batch) protocol.Ack {
	ack := protocol.Ack{BatchID: batch.BatchID}
	for i := range batch.Objects {
		ack.Failures = append(ack.Failures, protocol.AckFailure{
			Entity:  batch.Objects[i].Entity,
			UID:     batch.Objects[i].UID,
			Reason:  protocol.ReasonError,
			Message: "it was not sent by the run that is writing to the target now",
		})
	}
	return ack
}

// count adds a committed change to Written.
func (w *Writer) count(entity string, change *connector.Change) {
	if w.Written == nil {
		w.Written = map[string]plan.Counts{}
	}
	counts := w.Written[entity]
	switch {
	case change.Mode == connector.Delete:
		counts.Deleted++
	case change.Mode == connector.Insert || change.IfMatch == connector.Absent:
		counts.Inserted++
	default:
		counts.Updated++
	}
	w.Written[entity] = counts
}
