package reconcile

import (
	"context"
	"maps"
	"slices"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// Status says how well the sides agree. For the whole link it reads totals; under a prefix, those partitions.
func (s *Service) Status(ctx context.Context, scope protocol.Scope) (protocol.Status, error) {
	return read(ctx, s, byKey(scope.LinkKey), func(tx *store.Tx) (protocol.Status, error) {
		if scope.Prefix == "" {
			status, _, err := linkStatus(ctx, tx)
			return status, err
		}
		partitions, err := outcomesUnder(ctx, tx, scope.Prefix)
		if err != nil {
			return protocol.Status{}, err
		}
		count := store.NewPartitionCount(scope.Prefix)
		for _, p := range partitions {
			count.Add(p, tx.Clock)
		}
		return judgeStatus(count, totalsOf(tx, partitions...), tx.Link.Settings.Threshold), nil
	})
}

// outcomesUnder returns the partitions under a prefix, ready for totalsOf.
func outcomesUnder(ctx context.Context, tx *store.Tx, prefix string) ([]*store.Partition, error) {
	partitions, err := tx.Partitions.Outcomes(ctx, prefix)
	if err != nil {
		return nil, err
	}
	return partitions, tx.Totals.LoadFor(ctx, partitions)
}

func linkStatus(ctx context.Context, tx *store.Tx) (protocol.Status, discrepancy.Totals, error) {
	count, err := tx.PartitionTotals.Link(ctx)
	if err != nil {
		return protocol.Status{}, nil, err
	}
	totals, err := tx.Totals.All(ctx)
	return judgeStatus(count, totals, tx.Link.Settings.Threshold), totals, err
}

// judgeStatus asks more of a consistent link than the ratio, which knows nothing of partitions that were not compared,
// and counts as one a partition_mismatch that may hide any number of faults.
func judgeStatus(count *store.PartitionCount, totals discrepancy.Totals, threshold float64) protocol.Status {
	status := protocol.Status{Partitions: count.States, ByKind: map[protocol.Kind]int64{}, Threshold: threshold}
	for _, n := range count.States {
		status.TotalPartitions += n
	}
	for group, total := range totals {
		switch total.Ruling.Status {
		case protocol.DiscrepancyOpen:
			status.DiscrepanciesOpen += total.Count
			status.ByKind[group.Standing.Kind()] += total.Count
		case protocol.DiscrepancyAccepted:
			status.DiscrepanciesAccepted += total.Count
		}
	}
	if status.TotalPartitions > 0 {
		status.ConsistencyRatio = new(consistencyRatio(status.DiscrepanciesOpen, status.TotalPartitions))
		status.Coverage = float64(count.Covered) / float64(status.TotalPartitions)
		status.Consistent = *status.ConsistencyRatio >= threshold && count.Covered == status.TotalPartitions &&
			status.ByKind[protocol.KindPartitionMismatch] == 0
	}
	return status
}

// consistencyRatio divides once, so that 93 of 100 is the very number that a threshold of 0.93 is read as.
func consistencyRatio(open, partitions int64) float64 {
	return float64(max(partitions-open, 0)) / float64(partitions)
}

// Overview is the status with what else an operator looks at first.
func (s *Service) Overview(ctx context.Context, key protocol.LinkKey) (protocol.Overview, error) {
	return read(ctx, s, byKey(key), func(tx *store.Tx) (protocol.Overview, error) {
		status, totals, err := linkStatus(ctx, tx)
		if err != nil {
			return protocol.Overview{}, err
		}
		heard, err := tx.Activity.HeardAt(ctx)
		if err != nil {
			return protocol.Overview{}, err
		}
		overview := protocol.Overview{
			Status:        status,
			ByAction:      map[protocol.Action]int64{},
			SourceHeardAt: heard.Source,
			TargetHeardAt: heard.Target,
			Trend:         []protocol.TrendPoint{},
		}
		for _, total := range totals {
			if total.Ruling.Status == protocol.DiscrepancyOpen {
				overview.ByAction[total.Ruling.Action] += total.Count
			}
		}
		overview.Rows, err = matchingRows(ctx, tx, status, totals)
		if err != nil {
			return protocol.Overview{}, err
		}
		points, err := tx.Activity.Trend(ctx)
		for _, point := range points {
			overview.Trend = append(overview.Trend, protocol.TrendPoint{
				At: point.At, DiscrepanciesOpen: point.Open, ConsistencyRatio: consistencyRatio(point.Open, point.Partitions),
			})
		}
		return overview, err
	})
}

// Summary returns the totals of each entity that has partitions, sorted by entity.
func (s *Service) Summary(ctx context.Context, key protocol.LinkKey) (protocol.Summary, error) {
	return read(ctx, s, byKey(key), func(tx *store.Tx) (protocol.Summary, error) {
		partitions, err := outcomesUnder(ctx, tx, "")
		if err != nil {
			return protocol.Summary{}, err
		}
		byEntity := map[string][]*store.Partition{}
		for _, p := range partitions {
			byEntity[p.Entity] = append(byEntity[p.Entity], p)
		}
		summary := protocol.Summary{Items: []protocol.EntitySummary{}}
		for _, entity := range slices.Sorted(maps.Keys(byEntity)) {
			summary.Items = append(summary.Items, summarize(tx, entity, byEntity[entity]))
		}
		return summary, addColumns(ctx, tx, summary)
	})
}

func summarize(tx *store.Tx, entity string, partitions []*store.Partition) protocol.EntitySummary {
	sum := protocol.EntitySummary{
		Entity:     entity,
		Partitions: map[protocol.PartitionState]int64{},
		Open:       map[protocol.Kind]int64{},
		Actions:    map[protocol.Action]int64{},
		Unread:     map[protocol.Kind]int64{},

		Columns:       map[string]int64{},
		UnreadColumns: map[string]int64{},
	}
	for _, p := range partitions {
		outcome := p.State.Outcome
		sum.Partitions[p.State.Position.StateAt(tx.Clock)]++
		sum.InFlight += outcome.InFlight
		sum.Marked += outcome.Marked
		sum.Unexplained += outcome.Unexplained
		if outcome.Counts.Source != nil {
			sum.SourceCount += *outcome.Counts.Source
		}
		if outcome.Counts.Target != nil {
			sum.TargetCount += *outcome.Counts.Target
		}
	}
	for group, total := range totalsOf(tx, partitions...) {
		if total.Ruling.Status != protocol.DiscrepancyOpen {
			sum.Accepted += total.Count
			continue
		}
		sum.Open[group.Standing.Kind()] += total.Count
		sum.Actions[total.Ruling.Action] += total.Count
		if group.Standing.Has(ledger.Unread) {
			sum.Unread[group.Standing.Kind()] += total.Count
		}
	}
	return sum
}
