package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

const (
	defaultPerColumn = 100

	// shareStep sorts columns into tiers by how common they are. Each tier costs one pass over the entity's discrepancies.
	shareStep = 16
	// maxCandidates bounds what one pass returns.
	maxCandidates = 100_000
)

// ChangedColumns lists, sorted, the columns that the unresolved discrepancies of an entity, or of the link, name.
func (s *Service) ChangedColumns(ctx context.Context, key protocol.LinkKey, entity string) ([]string, error) {
	if err := protocol.CheckOptionalName("entity", entity); err != nil {
		return nil, err
	}
	return read(ctx, s, byKey(key), func(tx *store.Tx) ([]string, error) {
		totals, err := tx.Discrepancies.ColumnTotals(ctx, entity)
		names := make([]string, len(totals))
		for i, total := range totals {
			names[i] = total.Name
		}
		slices.Sort(names)
		return slices.Compact(names), err
	})
}

// addColumns fills in the counts by column of a summary, for which all of the link's partitions are loaded.
func addColumns(ctx context.Context, tx *store.Tx, summary protocol.Summary) error {
	totals, err := tx.Discrepancies.ColumnTotals(ctx, "")
	if err != nil {
		return err
	}
	for _, total := range totals {
		at, found := slices.BinarySearchFunc(summary.Items, tx.Entities.Name(total.Group.EntityID),
			func(item protocol.EntitySummary, entity string) int { return cmp.Compare(item.Entity, entity) })
		if !found || tx.Totals.Ruling(total.Group).Status != protocol.DiscrepancyOpen {
			continue
		}
		summary.Items[at].Columns[total.Name] += total.Count
		if total.Group.Standing.Has(ledger.Unread) {
			summary.Items[at].UnreadColumns[total.Name] += total.Count
		}
	}
	return nil
}

// Sample picks some of an entity's unresolved discrepancies for each column that they name, however rare it is.
func (s *Service) Sample(ctx context.Context, query protocol.SampleQuery) (protocol.Sample, error) {
	if err := protocol.CheckName("entity", query.Entity); err != nil {
		return protocol.Sample{}, err
	}
	return read(ctx, s, byKey(query.LinkKey), func(tx *store.Tx) (protocol.Sample, error) {
		search, err := newSearch(ctx, tx, query.DiscrepancyFilter)
		if err != nil {
			return protocol.Sample{}, err
		}
		totals, err := tx.Discrepancies.ColumnTotals(ctx, query.Entity)
		if err != nil {
			return protocol.Sample{}, err
		}
		counts := map[string]int64{}
		for _, total := range totals {
			if search.Covers(total.Group) && cmp.Or(query.Column, total.Name) == total.Name {
				counts[total.Name] += total.Count
			}
		}
		perColumn := max(1, min(cmp.Or(query.PerColumn, defaultPerColumn), protocol.MaxLimit/max(1, len(counts))))

		var candidates []store.Match
		for oneIn, columns := range tiersOf(counts, perColumn) {
			matches, err := search.Share(ctx, columns, oneIn, maxCandidates)
			if err != nil {
				return protocol.Sample{}, err
			}
			candidates = append(candidates, matches...)
		}
		found, err := findDiscrepancies(ctx, tx, pickForColumns(candidates, counts, perColumn))
		if err != nil {
			return protocol.Sample{}, err
		}
		views, err := discrepancyViews(ctx, tx, found)
		return protocol.Sample{Items: views}, err
	})
}

// tiersOf groups columns by the share of their discrepancies, one in so many, that should hold twice the wanted number or more.
func tiersOf(counts map[string]int64, wanted int) map[int64][]string {
	tiers := map[int64][]string{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		oneIn := int64(1)
		for counts[name]/(oneIn*shareStep) >= 2*int64(wanted) {
			oneIn *= shareStep
		}
		tiers[oneIn] = append(tiers[oneIn], name)
	}
	return tiers
}

// pickForColumns goes through the candidates by their random ranks, and takes each that names a column still in want.
func pickForColumns(candidates []store.Match, counts map[string]int64, perColumn int) []store.DiscrepancyKey {
	slices.SortFunc(candidates, func(a, b store.Match) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Key.ID, b.Key.ID))
	})
	taken := map[string]int{}
	var keys []store.DiscrepancyKey
	for _, match := range slices.Compact(candidates) {
		names := match.Columns.Names()
		inWant := slices.ContainsFunc(names, func(name string) bool { return counts[name] > 0 && taken[name] < perColumn })
		if !inWant || len(keys) == protocol.MaxLimit {
			continue
		}
		keys = append(keys, match.Key)
		for _, name := range names {
			taken[name]++
		}
	}
	return keys
}

// withinColumns keeps of a diff the columns that the target has named. The others differ only as far as a rule forgives.
// A diff with none of them is kept whole, since its paths are then not of those columns.
func withinColumns(diff []protocol.FieldDiff, columns []string) []protocol.FieldDiff {
	named := slices.DeleteFunc(slices.Clone(diff), func(field protocol.FieldDiff) bool {
		for column := range jsontext.Pointer(field.Path).Tokens() {
			return !slices.Contains(columns, column)
		}
		return true
	})
	if len(named) == 0 {
		return diff
	}
	return named
}
