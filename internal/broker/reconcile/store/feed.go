package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
)

// The feed lists discrepancies by the call that last changed them, and then by id. One that is as it was opened needs no index
// for that, since a call gives ids in a row: an opening says which ids of an entity it gave. The others are in an index.

// ChangePosition is a place in the feed of changes.
type ChangePosition struct {
	Change int64
	ID     int64
}

// Changes returns the discrepancies that changed after a position, in the order of their commits, and the position after them.
func (s *Discrepancies) Changes(ctx context.Context, after ChangePosition, limit int32) ([]*discrepancy.Discrepancy, ChangePosition, error) {
	rows, err := s.changedAfter(ctx, after, limit)
	if len(rows) > 0 {
		last := rows[len(rows)-1]
		after = ChangePosition{Change: last.Change, ID: last.ID}
	}
	found, err := decodeDiscrepancies(rows, err)
	return found, after, err
}

func (s *Discrepancies) changedAfter(ctx context.Context, after ChangePosition, limit int32) ([]db.Discrepancy, error) {
	linkID := s.tx.Link.ID
	rewritten, err := s.tx.queries.ListRewritten(ctx, db.ListRewrittenParams{LinkID: linkID, AfterChange: after.Change, AfterID: after.ID, PageSize: limit})
	if err != nil {
		return nil, err
	}
	params := db.ListAsOpenedParams{LinkID: linkID, AfterChange: after.Change, AfterID: after.ID, LastChange: math.MaxInt64, PageSize: limit}
	if len(rewritten) == int(limit) {
		params.LastChange = rewritten[limit-1].Change
	}
	asOpened, err := s.tx.queries.ListAsOpened(ctx, params)
	rows := slices.Concat(rewritten, asOpened)
	slices.SortFunc(rows, func(a, b db.Discrepancy) int { return cmp.Or(cmp.Compare(a.Change, b.Change), cmp.Compare(a.ID, b.ID)) })
	return rows[:min(len(rows), int(limit))], err
}

// saveOpenings takes what a flush writes, in which the new discrepancies are in the order of their ids.
func (s *Discrepancies) saveOpenings(ctx context.Context, changed []*discrepancy.Discrepancy) error {
	params := db.SaveOpeningsParams{LinkID: s.tx.Link.ID, Change: s.tx.counters.Change}
	for _, d := range changed {
		if !d.New {
			continue
		}
		if latest := len(params.EntityIds) - 1; latest >= 0 && params.EntityIds[latest] == d.Object.EntityID {
			params.LastIds[latest] = d.ID
			continue
		}
		params.EntityIds = append(params.EntityIds, d.Object.EntityID)
		params.FirstIds = append(params.FirstIds, d.ID)
		params.LastIds = append(params.LastIds, d.ID)
	}
	if len(params.EntityIds) == 0 {
		return nil
	}
	if err := s.tx.queries.SaveOpenings(ctx, params); err != nil {
		return fmt.Errorf("save which discrepancies were opened: %w", err)
	}
	return nil
}
