package store

import (
	"context"
	"fmt"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/protocol"
)

// Count counts the partitions that pass a filter. For an empty one it reads totals.
func (s *Partitions) Count(ctx context.Context, filter protocol.PartitionFilter) (protocol.PartitionCounts, error) {
	if filter == (protocol.PartitionFilter{}) {
		return s.countAll(ctx)
	}
	counts := protocol.PartitionCounts{Partitions: map[protocol.PartitionState]int64{}}
	names, err := NewNameFilter(filter)
	if err != nil {
		return counts, err
	}
	entityID, err := s.tx.Entities.filter(ctx, filter.Entity)
	if err != nil {
		return counts, err
	}
	rows, err := s.tx.queries.CountPartitions(ctx, db.CountPartitionsParams{
		LinkID: s.tx.Link.ID, FirstName: names.first, LastName: names.last, Pattern: names.pattern, NameSearch: names.search,
		EntityID: entityID, Overdue: s.tx.Clock.Overdue,
	})
	if err != nil {
		return counts, fmt.Errorf("count partitions: %w", err)
	}
	for _, row := range rows {
		state := protocol.PartitionState(row.Phase)
		if round.IsActive(state) && row.Old {
			state = protocol.StateOverdue
		}
		counts.Partitions[state] += row.Total
		if row.Requested {
			counts.Requested += row.Total
		}
	}
	return counts, nil
}

func (s *Partitions) countAll(ctx context.Context) (protocol.PartitionCounts, error) {
	all, err := s.tx.PartitionTotals.Link(ctx)
	if err != nil {
		return protocol.PartitionCounts{}, err
	}
	requested, err := s.tx.queries.CountRequestedPartitions(ctx, s.tx.Link.ID)
	if err != nil {
		return protocol.PartitionCounts{}, fmt.Errorf("count the requested partitions: %w", err)
	}
	return protocol.PartitionCounts{Partitions: all.States, Requested: requested}, nil
}

// Count counts the matches by group. For a filter that whole groups pass, it reads totals.
func (s *Search) Count(ctx context.Context) (map[discrepancy.Group]int64, error) {
	counts := map[discrepancy.Group]int64{}
	params := s.params
	names := NameFilter{first: params.FirstName, last: params.LastName, pattern: params.Pattern, search: params.NameSearch}
	switch {
	case params.Uid != "" || len(s.groups) == 0:
		const pageSize = 1000
		return counts, s.Each(ctx, pageSize, func(matches []Match) error {
			for _, match := range matches {
				counts[match.Group]++
			}
			return nil
		})
	case names.isAll() && params.RunID == "" && params.Search == "" && params.AnyColumn == nil:
		for _, group := range s.groups {
			counts[group] = s.tx.Totals.stored[group].Count
		}
		return counts, nil
	}
	rows, err := s.tx.queries.CountDiscrepancies(ctx, db.CountDiscrepanciesParams{
		LinkID: params.LinkID, InGroups: params.InGroups, RunID: params.RunID, Search: params.Search, SegmentSearch: params.SegmentSearch,
		FirstName: names.first, LastName: names.last, Pattern: names.pattern, NameSearch: names.search, AnyColumn: params.AnyColumn,
	})
	if err != nil {
		return nil, fmt.Errorf("count discrepancies: %w", err)
	}
	for _, row := range rows {
		counts[discrepancy.Group{EntityID: row.EntityID, Standing: ledger.Standing(row.Standing)}] = row.Total
	}
	return counts, nil
}
