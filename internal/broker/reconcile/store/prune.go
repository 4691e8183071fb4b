package store

import (
	"context"
	"fmt"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// pruneBatch bounds the discrepancies that one transaction deletes, and so how long reports wait for the link.
const pruneBatch = 20_000

// Prune drops some of what has outlived its retention, and says whether there is more.
func (t *Tx) Prune(ctx context.Context, keep protocol.Retention) (more bool, err error) {
	totals, err := t.Totals.All(ctx)
	if err != nil {
		return false, err
	}
	before := t.Clock.Now.Add(-keep.History)
	room := int64(pruneBatch)
	for group := range totals {
		if !group.Standing.Has(ledger.Resolved) || group.Standing.Has(ledger.Decided) {
			continue
		}
		deleted, err := t.queries.PruneDiscrepancies(ctx, db.PruneDiscrepanciesParams{
			LinkID: t.Link.ID, EntityID: group.EntityID, Standing: int16(group.Standing), Before: before, BatchSize: int32(room),
		})
		if err != nil {
			return false, fmt.Errorf("prune discrepancies: %w", err)
		}
		t.Totals.add(group, -deleted)
		room -= deleted
		if room == 0 {
			return true, nil
		}
	}
	if err := t.queries.PruneBodies(ctx, db.PruneBodiesParams{LinkID: t.Link.ID, Before: t.Clock.Now.Add(-keep.Bodies)}); err != nil {
		return false, fmt.Errorf("prune bodies: %w", err)
	}
	if err := t.queries.PruneForgottenPartitions(ctx, db.PruneForgottenPartitionsParams{LinkID: t.Link.ID, Before: before}); err != nil {
		return false, fmt.Errorf("prune forgotten partitions: %w", err)
	}
	if err := t.queries.PruneOpenings(ctx, t.Link.ID); err != nil {
		return false, fmt.Errorf("prune the openings: %w", err)
	}
	if err := t.queries.PruneTrend(ctx, db.PruneTrendParams{LinkID: t.Link.ID, Points: trendPoints}); err != nil {
		return false, fmt.Errorf("prune the trend: %w", err)
	}
	return false, nil
}
