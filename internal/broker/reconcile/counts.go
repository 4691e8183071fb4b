package reconcile

import (
	"context"

	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// CountPartitions counts the partitions that pass a filter.
func (s *Service) CountPartitions(ctx context.Context, query protocol.PartitionCountQuery) (protocol.PartitionCounts, error) {
	if err := protocol.CheckOptionalName("entity", query.Entity); err != nil {
		return protocol.PartitionCounts{}, err
	}
	return read(ctx, s, byKey(query.LinkKey), func(tx *store.Tx) (protocol.PartitionCounts, error) {
		return tx.Partitions.Count(ctx, query.PartitionFilter)
	})
}

// CountDiscrepancies counts the discrepancies that Discrepancies would list.
func (s *Service) CountDiscrepancies(ctx context.Context, query protocol.DiscrepancyCountQuery) (protocol.DiscrepancyCounts, error) {
	return read(ctx, s, byKey(query.LinkKey), func(tx *store.Tx) (protocol.DiscrepancyCounts, error) {
		counts := protocol.DiscrepancyCounts{
			ByKind:   map[protocol.Kind]int64{},
			ByAction: map[protocol.Action]int64{},
			ByStatus: map[protocol.DiscrepancyStatus]int64{},
		}
		search, err := newSearch(ctx, tx, query.DiscrepancyFilter)
		if err != nil {
			return counts, err
		}
		byGroup, err := search.Count(ctx)
		for group, n := range byGroup {
			ruling := tx.Totals.Ruling(group)
			counts.ByKind[group.Standing.Kind()] += n
			counts.ByAction[ruling.Action] += n
			counts.ByStatus[ruling.Status] += n
		}
		return counts, err
	})
}
