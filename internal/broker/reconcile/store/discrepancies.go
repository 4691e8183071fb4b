package store

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// Discrepancies reads the link's discrepancies. Those that a call may change are loaded into Set, which Flush replaces with
// an empty one. Loading by partition is in unresolved.go, by object in relatives.go, finding by filter in search.go,
// the feed of changes in feed.go, and writing in flush.go.
type Discrepancies struct {
	Set *discrepancy.Set

	tx       *Tx
	complete map[int32]bool // the partitions whose unresolved discrepancies are all in Set
}

func newDiscrepancies(tx *Tx) *Discrepancies {
	return &Discrepancies{Set: discrepancy.NewSet(tx.counters.LastDiscrepancy), tx: tx, complete: map[int32]bool{}}
}

// Context returns what a change of Set must know of the link.
func (s *Discrepancies) Context() discrepancy.Context {
	return discrepancy.Context{Now: s.tx.Clock.Now, Overdue: s.tx.Clock.Overdue, PartitionName: s.tx.Partitions.Name}
}

// decodeDiscrepancies takes what a query returns.
func decodeDiscrepancies(rows []db.Discrepancy, err error) ([]*discrepancy.Discrepancy, error) {
	if err != nil {
		return nil, fmt.Errorf("read discrepancies: %w", err)
	}
	found := make([]*discrepancy.Discrepancy, len(rows))
	for i := range rows {
		row := &rows[i]
		d := &discrepancy.Discrepancy{
			ID:          row.ID,
			PartitionID: row.PartitionID,
			Object:      discrepancy.Partition{ID: row.PartitionID, EntityID: row.EntityID}.Object(row.Uid),
			Standing:    ledger.Standing(row.Standing),
			Stored:      ledger.Standing(row.Standing),
			Label:       row.Label,
			Run:         row.RunID,
			CreatedAt:   row.CreatedAt,
			ChangedAt:   row.ChangedAt,
			Columns:     protocol.ColumnSet(row.ChangedColumns),
		}
		d.StoredColumns = d.Columns
		if err := readRecord(row.Record, &d.Record); err != nil {
			return nil, fmt.Errorf("read discrepancy %d: %w", d.ID, err)
		}
		found[i] = d
	}
	return found, nil
}

// DiscrepancyKey names a discrepancy within its link.
type DiscrepancyKey struct {
	PartitionID int32
	ID          int64
}

// Find returns the discrepancies in the order of their keys, with nil for one that does not exist. They are not put into Set.
func (s *Discrepancies) Find(ctx context.Context, keys []DiscrepancyKey) ([]*discrepancy.Discrepancy, error) {
	params, err := s.lookupOf(ctx, keys)
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	rows, err := decodeDiscrepancies(s.tx.queries.FindDiscrepancies(ctx, params))
	if err != nil {
		return nil, err
	}
	byKey := make(map[DiscrepancyKey]*discrepancy.Discrepancy, len(rows))
	for _, d := range rows {
		byKey[DiscrepancyKey{PartitionID: d.PartitionID, ID: d.ID}] = d
	}
	found := make([]*discrepancy.Discrepancy, len(keys))
	for i, key := range keys {
		found[i] = byKey[key]
	}
	return found, nil
}

// lookupOf says where the keys' rows may lie: under their partitions' entities, and any standing that those have.
func (s *Discrepancies) lookupOf(ctx context.Context, keys []DiscrepancyKey) (db.FindDiscrepanciesParams, error) {
	params := db.FindDiscrepanciesParams{LinkID: s.tx.Link.ID}
	partitionIDs := make([]int32, len(keys))
	for i, key := range keys {
		partitionIDs[i] = key.PartitionID
	}
	if err := s.tx.Partitions.Load(ctx, partitionIDs); err != nil {
		return params, err
	}
	for _, key := range keys {
		if p := s.tx.Partitions.Get(key.PartitionID); p != nil {
			params.EntityIds = append(params.EntityIds, p.EntityID)
			params.Ids = append(params.Ids, key.ID)
		}
	}
	entityIDs := slices.Compact(slices.Sorted(slices.Values(params.EntityIds)))
	if err := s.tx.Totals.Load(ctx, entityIDs); err != nil {
		return params, err
	}
	for _, standing := range s.tx.Totals.standings(entityIDs) {
		params.Standings = append(params.Standings, int16(standing))
	}
	return params, nil
}

// Keep puts discrepancies into Set, and loads the partitions that a change to them would touch. It returns Set's own copies.
func (s *Discrepancies) Keep(ctx context.Context, found []*discrepancy.Discrepancy) ([]*discrepancy.Discrepancy, error) {
	kept := make([]*discrepancy.Discrepancy, len(found))
	var partitionIDs []int32
	s.Set.Grow(len(found))
	for i, d := range found {
		kept[i] = s.Set.Add(d)
		if !d.Resolved() {
			partitionIDs = append(partitionIDs, d.PartitionID)
		}
	}
	return kept, s.tx.Partitions.Load(ctx, partitionIDs)
}

// keepRows takes what a query returns.
func (s *Discrepancies) keepRows(ctx context.Context, rows []db.Discrepancy, err error) error {
	found, err := decodeDiscrepancies(rows, err)
	if err != nil {
		return err
	}
	_, err = s.Keep(ctx, found)
	return err
}
