package store

import (
	"context"
	"fmt"
	"math"
	"slices"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// ColumnTotal is how many of a group's unresolved discrepancies name a column.
type ColumnTotal struct {
	Group discrepancy.Group
	Name  string
	Count int64
}

// ColumnTotals returns the totals of one entity or, for no name, of the link. It reads no discrepancy.
func (s *Discrepancies) ColumnTotals(ctx context.Context, entity string) ([]ColumnTotal, error) {
	entityID, err := s.tx.Entities.filter(ctx, entity)
	if err != nil {
		return nil, err
	}
	params := db.ListColumnTotalsParams{LinkID: s.tx.Link.ID, FirstEntity: entityID, LastEntity: entityID}
	if entityID == anyEntity {
		params.LastEntity = math.MaxInt32
	}
	rows, err := s.tx.queries.ListColumnTotals(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read the totals of columns: %w", err)
	}
	totals := make([]ColumnTotal, len(rows))
	for i, row := range rows {
		group := discrepancy.Group{EntityID: row.EntityID, Standing: ledger.Standing(row.Standing)}
		totals[i] = ColumnTotal{Group: group, Name: row.Name, Count: row.Total}
	}
	return totals, nil
}

// countColumns adds to the totals of columns.
func (s *Discrepancies) countColumns(ctx context.Context, added map[tally]int64) error {
	byName := map[ColumnTotal]int64{}
	for t, n := range added {
		if n == 0 || t.columns == "" || t.group.Standing.Has(ledger.Resolved) {
			continue
		}
		for _, name := range t.columns.Distinct() {
			byName[ColumnTotal{Group: t.group, Name: name}] += n
		}
	}
	if len(byName) == 0 {
		return nil
	}
	params := db.AddColumnTotalsParams{LinkID: s.tx.Link.ID}
	for column, n := range byName {
		params.EntityIds = append(params.EntityIds, column.Group.EntityID)
		params.Standings = append(params.Standings, int16(column.Group.Standing))
		params.Names = append(params.Names, column.Name)
		params.Totals = append(params.Totals, n)
	}
	if err := s.tx.queries.AddColumnTotals(ctx, params); err != nil {
		return fmt.Errorf("save the totals of columns: %w", err)
	}
	return nil
}

// Covers says that the search's filter admits the group.
func (s *Search) Covers(group discrepancy.Group) bool { return slices.Contains(s.groups, group) }

// Share returns up to limit of the matches that name any of the columns, out of about one in so many.
// Those are the ones of least Rank.
func (s *Search) Share(ctx context.Context, columns []string, oneIn int64, limit int) ([]Match, error) {
	narrowed := *s
	narrowed.params.AnyColumn = storedNames(columns...)
	if oneIn > 1 {
		narrowed.params.LastRank = int32(math.MinInt32 + math.MaxUint32/oneIn)
	}
	return narrowed.between(ctx, 0, math.MaxInt64, limit)
}

// storedNames spells names as they stand in a stored set.
func storedNames(names ...string) []string {
	stored := make([]string, len(names))
	for i, name := range names {
		stored[i] = string(protocol.NewColumnSet(name))
	}
	return stored
}
