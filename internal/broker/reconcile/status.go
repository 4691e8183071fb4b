package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

const trendPoints = 60

// Status says how well the sides agree. For the whole link it reads totals; under a prefix, those partitions.
func (s *Service) Status(ctx context.Context, scope protocol.Scope) (protocol.Status, error) {
	return read(ctx, s, byKey(scope.LinkKey), func(v *linkView) (protocol.Status, error) {
		if scope.Prefix == "" {
			return v.status(ctx)
		}
		count, within := newHeadcount(scope.Prefix), totals{}
		err := v.eachOutcome(ctx, scope.Prefix, func(p *partition) {
			count.add(p.position, p.outcome, v.clock)
			for standing, n := range p.Tally {
				g := group{p.entityID, standing}
				within[g] = total{within[g].n + n, v.totals[g].Ruling}
			}
		})
		return judgeStatus(count, within, v.link.Settings.Threshold), err
	})
}

func (v *linkView) status(ctx context.Context) (protocol.Status, error) {
	counts, err := v.headcounts(ctx, node{axis: axisLink}, 1)
	counts = append(counts, newHeadcount(wholeLink.name)) // for a link with no partitions
	return judgeStatus(counts[0], v.totals, v.link.Settings.Threshold), err
}

// judgeStatus asks more of a consistent link than the ratio, which knows nothing of partitions that were not compared,
// and counts as one a partition_mismatch that may hide any number of faults.
func judgeStatus(count *headcount, t totals, threshold float64) protocol.Status {
	status := protocol.Status{Partitions: map[protocol.PartitionState]int64{}, ByKind: map[protocol.Kind]int64{}, Threshold: threshold}
	for state, n := range count.states {
		status.Partitions[state] = n
		status.TotalPartitions += n
	}
	for g, total := range t {
		switch total.Status {
		case protocol.DiscrepancyOpen:
			status.DiscrepanciesOpen += total.n
			status.ByKind[g.standing.Kind()] += total.n
		case protocol.DiscrepancyAccepted:
			status.DiscrepanciesAccepted += total.n
		}
	}
	if status.TotalPartitions > 0 {
		status.ConsistencyRatio = new(ratio(status.DiscrepanciesOpen, status.TotalPartitions))
		status.Coverage = float64(count.covered) / float64(status.TotalPartitions)
		status.Consistent = *status.ConsistencyRatio >= threshold && count.covered == status.TotalPartitions &&
			status.ByKind[protocol.KindPartitionMismatch] == 0
	}
	return status
}

// ratio divides once, so that 93 of 100 is the very number that a threshold of 0.93 is read as.
func ratio(open, partitions int64) float64 {
	return float64(max(partitions-open, 0)) / float64(partitions)
}

// Overview is the status with what else an operator looks at first.
func (s *Service) Overview(ctx context.Context, key protocol.LinkKey) (protocol.Overview, error) {
	return read(ctx, s, byKey(key), func(v *linkView) (o protocol.Overview, err error) {
		o = protocol.Overview{ByAction: map[protocol.Action]int64{}, Trend: []protocol.TrendPoint{}}
		if o.Status, err = v.status(ctx); err != nil {
			return o, err
		}
		for _, total := range v.totals {
			if total.Status == protocol.DiscrepancyOpen {
				o.ByAction[total.Action] += total.n
			}
		}
		heard, err := v.q.ReadHeard(ctx, v.link.ID)
		if err != nil {
			return o, fmt.Errorf("read when the sides were heard from: %w", err)
		}
		for _, row := range heard {
			o.SourceHeardAt, o.TargetHeardAt = row.SourceHeardAt, row.TargetHeardAt
		}
		points, err := v.q.ListTrend(ctx, db.ListTrendParams{LinkID: v.link.ID, Points: trendPoints})
		if err != nil {
			return o, fmt.Errorf("read the trend: %w", err)
		}
		for _, p := range slices.Backward(points) {
			o.Trend = append(o.Trend, protocol.TrendPoint{At: p.At, DiscrepanciesOpen: p.Open, ConsistencyRatio: ratio(p.Open, p.Partitions)})
		}
		return o, nil
	})
}

// Summary gives the totals of each entity that has partitions, sorted by entity.
func (s *Service) Summary(ctx context.Context, key protocol.LinkKey) (protocol.Summary, error) {
	return read(ctx, s, byKey(key), func(v *linkView) (protocol.Summary, error) {
		byEntity := map[int32]*protocol.EntitySummary{}
		err := v.eachOutcome(ctx, "", func(p *partition) {
			if byEntity[p.entityID] == nil {
				byEntity[p.entityID] = &protocol.EntitySummary{
					Entity: p.entity, Partitions: map[protocol.PartitionState]int64{},
					Open: map[protocol.Kind]int64{}, Actions: map[protocol.Action]int64{}, Unread: map[protocol.Kind]int64{},
				}
			}
			v.summarize(byEntity[p.entityID], p)
		})
		summary := protocol.Summary{Items: []protocol.EntitySummary{}}
		for sum := range maps.Values(byEntity) {
			summary.Items = append(summary.Items, *sum)
		}
		slices.SortFunc(summary.Items, func(a, b protocol.EntitySummary) int { return strings.Compare(a.Entity, b.Entity) })
		return summary, err
	})
}

func (v *linkView) summarize(sum *protocol.EntitySummary, p *partition) {
	sum.Partitions[p.state(v.clock)]++
	sum.InFlight += p.InFlight
	sum.Unexplained += p.Unexplained
	if p.Counts.Source != nil {
		sum.SourceCount += *p.Counts.Source
	}
	if p.Counts.Target != nil {
		sum.TargetCount += *p.Counts.Target
	}
	for standing, n := range p.Tally {
		if ruling := v.totals[group{p.entityID, standing}]; ruling.Status == protocol.DiscrepancyOpen {
			sum.Open[standing.Kind()] += n
			sum.Actions[ruling.Action] += n
			if standing.Has(ledger.Unread) {
				sum.Unread[standing.Kind()] += n
			}
		} else {
			sum.Accepted += n
		}
	}
}

// eachOutcome visits the partitions under a prefix, without their rounds.
func (v *linkView) eachOutcome(ctx context.Context, prefix string, visit func(*partition)) error {
	span, err := newNameSpan("", prefix, "")
	if err != nil {
		return err
	}
	rows, err := v.q.ListOutcomes(ctx, db.ListOutcomesParams{LinkID: v.link.ID, FirstName: span.first, LastName: span.last})
	if err != nil {
		return fmt.Errorf("read partitions: %w", err)
	}
	for _, row := range rows {
		p := partition{
			entityID: row.EntityID, name: row.Name, entity: v.entities[row.EntityID],
			position: position{protocol.PartitionState(row.Phase), row.Since, row.Requested},
		}
		if err := json.Unmarshal([]byte(row.Outcome), &p.outcome); err != nil {
			return fmt.Errorf("read the outcome of partition %q: %w", p.name, err)
		}
		visit(&p)
	}
	return nil
}
