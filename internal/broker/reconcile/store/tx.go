// Package store loads and saves the reconciler's state, for one link in one transaction. It holds all of the layer's SQL,
// and none of its rules. Work is set-wise: the number of statements does not depend on the number of rows.
package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/broker/reconcile/round"
)

// Tx is one link as a transaction sees it. Each of its parts loads what it is asked for and keeps it.
// Changes need a Tx from Lock, and stay in memory until they are written: the bulky ones by Flush, which a long call
// repeats, and all by Save, once.
type Tx struct {
	DB    pgx.Tx
	Link  links.Link
	Clock round.Clock

	Entities        *Entities
	Partitions      *Partitions
	PartitionTotals *PartitionTotals
	Parts           *Parts
	Discrepancies   *Discrepancies
	Totals          *Totals
	Bodies          *Bodies
	Activity        *Activity
	Presence        *Presence

	queries  *db.Queries
	counters db.LockLinkRow
}

// Read begins to read a link.
func Read(ctx context.Context, tx pgx.Tx, link links.Link) (*Tx, error) {
	queries := db.New(tx)
	if err := queries.DisableSort(ctx); err != nil {
		return nil, fmt.Errorf("turn sorting off: %w", err)
	}
	now, err := queries.Now(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the time: %w", err)
	}
	return newTx(tx, link, db.LockLinkRow{Now: now}), nil
}

// Lock begins to change a link. Other writers of the link wait until the transaction ends.
func Lock(ctx context.Context, tx pgx.Tx, linkID int64) (*Tx, error) {
	queries := db.New(tx)
	if err := queries.DisableSort(ctx); err != nil {
		return nil, fmt.Errorf("turn sorting off: %w", err)
	}
	counters, err := queries.LockLink(ctx, linkID)
	if err != nil {
		return nil, fmt.Errorf("lock the link: %w", err)
	}
	// The settings are read under the lock, which a change of them takes too.
	link, err := links.ByID(ctx, tx, linkID)
	if err != nil {
		return nil, err
	}
	return newTx(tx, link, counters), nil
}

func newTx(tx pgx.Tx, link links.Link, counters db.LockLinkRow) *Tx {
	t := &Tx{DB: tx, Link: link, Clock: round.NewClock(counters.Now, link.Settings), queries: db.New(tx), counters: counters}
	t.Entities = newEntities(t)
	t.Partitions = newPartitions(t)
	t.PartitionTotals = &PartitionTotals{tx: t}
	t.Parts = newParts(t)
	t.Discrepancies = newDiscrepancies(t)
	t.Totals = newTotals(t)
	t.Bodies = newBodies(t)
	t.Activity = &Activity{tx: t}
	t.Presence = &Presence{tx: t}
	return t
}

// Flush writes the changed discrepancies and parts, and lets go of all that were loaded. A call that goes through many
// flushes as it goes, so that its memory stays bounded.
func (t *Tx) Flush(ctx context.Context) error {
	return runAll(ctx, t.Discrepancies.flush, t.Parts.flush, t.Presence.flush)
}

// Save writes all that has changed. It is the last thing that a writer does.
func (t *Tx) Save(ctx context.Context) error {
	return runAll(ctx, t.Flush, t.Totals.save, t.Partitions.save, t.Bodies.save, t.saveCounters, t.Activity.saveTrend)
}

func runAll(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) saveCounters(ctx context.Context) error {
	err := t.queries.SaveLink(ctx, db.SaveLinkParams{
		LinkID:          t.Link.ID,
		LastPartition:   t.counters.LastPartition,
		LastDiscrepancy: t.Discrepancies.Set.LastID(),
		LastStep:        t.Parts.lastStep,
		Partitions:      t.counters.Partitions,
		Open:            t.counters.Open,
		ToDelete:        t.counters.ToDelete,
		SourceHeard:     t.Activity.heard.Source,
		TargetHeard:     t.Activity.heard.Target,
		Now:             t.Clock.Now,
	})
	if err != nil {
		return fmt.Errorf("save the link's counters: %w", err)
	}
	return nil
}

// LinkIDs lists the links that the reconciler has written to.
func LinkIDs(ctx context.Context, conn db.DBTX) ([]int64, error) {
	ids, err := db.New(conn).ListLinkIDs(ctx)
	if err != nil {
		return nil, fmt.Errorf("list links: %w", err)
	}
	return ids, nil
}
