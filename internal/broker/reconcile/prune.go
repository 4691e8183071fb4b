package reconcile

import (
	"context"
	"fmt"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// pruneBatch bounds the discrepancies that one transaction deletes, and so how long reports wait for the link.
const pruneBatch = 20_000

// Prune drops old bodies, old resolved discrepancies and forgotten partitions. A discrepancy that is unresolved,
// or that an operator ever decided on, stays.
func (s *Service) Prune(ctx context.Context, keep protocol.Retention) error {
	ids, err := db.New(s.pool).ListLinkIDs(ctx)
	if err != nil {
		return fmt.Errorf("list links: %w", err)
	}
	for _, id := range ids {
		for more := true; more; {
			if more, err = write(ctx, s, byID(id), func(b *book) (bool, error) { return b.prune(ctx, keep) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *book) prune(ctx context.Context, keep protocol.Retention) (more bool, err error) {
	before, room := b.clock.now.Add(-keep.History), int64(pruneBatch)
	for g := range b.totals {
		if !g.standing.Has(ledger.Resolved) || g.standing.Has(ledger.Decided) {
			continue
		}
		n, err := b.q.PruneDiscrepancies(ctx, db.PruneDiscrepanciesParams{
			LinkID: b.link.ID, EntityID: g.entityID, Standing: int16(g.standing), Before: before, BatchSize: int32(room),
		})
		if err != nil {
			return false, fmt.Errorf("prune discrepancies: %w", err)
		}
		b.added[g] -= n
		if room -= n; room == 0 {
			return true, nil
		}
	}
	if err := b.q.PruneBodies(ctx, db.PruneBodiesParams{LinkID: b.link.ID, Before: b.clock.now.Add(-keep.Bodies)}); err != nil {
		return false, fmt.Errorf("prune bodies: %w", err)
	}
	if err := b.q.PruneForgottenPartitions(ctx, db.PruneForgottenPartitionsParams{LinkID: b.link.ID, Before: before}); err != nil {
		return false, fmt.Errorf("prune forgotten partitions: %w", err)
	}
	if err := b.q.PruneTrend(ctx, db.PruneTrendParams{LinkID: b.link.ID, Points: trendPoints}); err != nil {
		return false, fmt.Errorf("prune the trend: %w", err)
	}
	return false, nil
}
