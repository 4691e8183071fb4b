package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// Tree lists the next level of partition ids under a prefix, each with the states of all that lies below it.
func (s *Service) Tree(ctx context.Context, query protocol.TreeQuery) (protocol.Page[protocol.Branch], error) {
	page := protocol.Page[protocol.Branch]{Items: []protocol.Branch{}}
	after, err := query.After()
	err = cmp.Or(err, protocol.CheckOptionalName("prefix", query.Prefix))
	if err != nil {
		return page, err
	}
	return read(ctx, s, byKey(query.LinkKey), func(tx *store.Tx) (protocol.Page[protocol.Branch], error) {
		counts, err := tx.PartitionTotals.Branches(ctx, query.Prefix, after, query.Fetch())
		if len(counts) > query.Size() {
			counts = counts[:query.Size()]
			page.NextCursor = protocol.CursorAfter(counts[len(counts)-1].Name)
		}
		for _, count := range counts {
			page.Items = append(page.Items, protocol.Branch{
				Name: strings.TrimSuffix(count.Name, "/"), Prefix: query.Prefix + count.Name, Partitions: count.States, Unresolved: count.Unresolved,
			})
		}
		return page, err
	})
}

// Days returns the states of partitions by the date in their ids, oldest first.
// For the whole link it reads totals; under a prefix, those partitions.
func (s *Service) Days(ctx context.Context, scope protocol.Scope) (protocol.PartitionDays, error) {
	return read(ctx, s, byKey(scope.LinkKey), func(tx *store.Tx) (protocol.PartitionDays, error) {
		counts, err := countDays(ctx, tx, scope.Prefix)
		days := make([]protocol.PartitionDay, len(counts))
		for i, count := range counts {
			days[i] = protocol.PartitionDay{Date: count.Name, Partitions: count.States, Unresolved: count.Unresolved}
		}
		return protocol.PartitionDays{Items: days}, err
	})
}

func countDays(ctx context.Context, tx *store.Tx, prefix string) ([]*store.PartitionCount, error) {
	if prefix == "" {
		return tx.PartitionTotals.Days(ctx)
	}
	partitions, err := tx.Partitions.Outcomes(ctx, prefix)
	byDay := map[string]*store.PartitionCount{}
	for _, p := range partitions {
		day := store.DayOf(p.Name)
		if day == "" {
			continue
		}
		if byDay[day] == nil {
			byDay[day] = store.NewPartitionCount(day)
		}
		byDay[day].Add(p, tx.Clock)
	}
	counts := slices.SortedFunc(maps.Values(byDay), func(a, b *store.PartitionCount) int { return strings.Compare(a.Name, b.Name) })
	return counts, err
}
