package broker

import (
	"cmp"
	"context"
	"slices"

	"sverka/internal/protocol"
)

// Tables returns the link's tables whose names hold search: first those that could not be compared, then by their differences.
func (s *Services) Tables(ctx context.Context, key protocol.LinkKey, search string) ([]protocol.LinkTable, error) {
	summary, err := s.Reconcile.Summary(ctx, key)
	if err != nil {
		return nil, err
	}
	lastRuns, err := s.Runs.Tables(ctx, key)
	if err != nil {
		return nil, err
	}
	var tables []protocol.LinkTable
	for _, entity := range summary.Items {
		tables = append(tables, protocol.LinkTable{EntitySummary: entity, LastRun: lastRuns[entity.Entity]})
		delete(lastRuns, entity.Entity)
	}
	for entity, last := range lastRuns {
		if last.Result.Error != "" { // it failed before it had a partition
			tables = append(tables, protocol.LinkTable{EntitySummary: protocol.EntitySummary{Entity: entity}, LastRun: last})
		}
	}
	tables = slices.DeleteFunc(tables, func(table protocol.LinkTable) bool { return !holds(table.Entity, search) })
	slices.SortFunc(tables, func(a, b protocol.LinkTable) int {
		return cmp.Or(
			trueFirst(a.Failed(), b.Failed()),
			cmp.Compare(protocol.Total(b.Open), protocol.Total(a.Open)),
			cmp.Compare(a.Entity, b.Entity),
		)
	})
	return tables, nil
}

// ForgetTable drops a table from the link's lists and totals, and resolves its discrepancies. It comes back if a run compares it again.
func (s *Services) ForgetTable(ctx context.Context, key protocol.LinkKey, entity string, by protocol.Actor) (protocol.Forgotten, error) {
	forgotten, err := s.Reconcile.ForgetEntity(ctx, key, entity, by)
	if err != nil {
		return forgotten, err
	}
	return forgotten, s.Runs.ForgetTable(ctx, key, entity)
}
