package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

const shownDays = 366

// Tree lists the next level of partition ids under a prefix, each with the states of all that lies below it.
func (s *Service) Tree(ctx context.Context, query protocol.TreeQuery) (protocol.Page[protocol.Branch], error) {
	page := protocol.Page[protocol.Branch]{Items: []protocol.Branch{}}
	after, err := query.After()
	if err = cmp.Or(err, protocol.CheckOptionalName("prefix", query.Prefix)); err != nil {
		return page, err
	}
	return read(ctx, s, byKey(query.LinkKey), func(v *linkView) (protocol.Page[protocol.Branch], error) {
		counts, err := v.headcounts(ctx, node{axisTree, query.Prefix, after}, query.Fetch())
		if len(counts) > query.Size() {
			counts = counts[:query.Size()]
			page.NextCursor = protocol.CursorAfter(counts[len(counts)-1].name)
		}
		for _, h := range counts {
			page.Items = append(page.Items, protocol.Branch{
				Name: strings.TrimSuffix(h.name, "/"), Prefix: query.Prefix + h.name, Partitions: h.states, Unresolved: h.unresolved,
			})
		}
		return page, err
	})
}

// Days gives the states of partitions by the date in their ids: the latest 366 dates, oldest first.
// For the whole link it reads totals; under a prefix, those partitions.
func (s *Service) Days(ctx context.Context, scope protocol.Scope) ([]protocol.PartitionDay, error) {
	return read(ctx, s, byKey(scope.LinkKey), func(v *linkView) ([]protocol.PartitionDay, error) {
		counts, err := v.days(ctx, scope.Prefix)
		days := make([]protocol.PartitionDay, len(counts))
		for i, h := range counts {
			days[i] = protocol.PartitionDay{Date: h.name, Partitions: h.states, Unresolved: h.unresolved}
		}
		return days, err
	})
}

func (v *linkView) days(ctx context.Context, prefix string) ([]*headcount, error) {
	if prefix == "" {
		before, err := v.q.FindDayBefore(ctx, db.FindDayBeforeParams{LinkID: v.link.ID, Days: shownDays})
		if err != nil {
			return nil, fmt.Errorf("read the days: %w", err)
		}
		return v.headcounts(ctx, node{axis: axisDay, name: cmp.Or(before...)}, shownDays)
	}
	byDay := map[string]*headcount{}
	err := v.eachOutcome(ctx, prefix, func(p *partition) {
		if day := dayOf(p.name); day != "" {
			if byDay[day] == nil {
				byDay[day] = newHeadcount(day)
			}
			byDay[day].add(p.position, p.outcome, v.clock)
		}
	})
	counts := slices.SortedFunc(maps.Values(byDay), func(a, b *headcount) int { return strings.Compare(a.name, b.name) })
	return counts[max(0, len(counts)-shownDays):], err
}
