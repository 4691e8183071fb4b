package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// writeBatch bounds the rows of one statement.
const writeBatch = 20_000

// Discrepancies reads the link's discrepancies. Those that a call may change are loaded into Set, which Flush replaces with
// an empty one. Loading by partition is in unresolved.go, by object in relatives.go, and finding by filter in search.go.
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
		if err := json.Unmarshal([]byte(row.Record), &d.Record); err != nil {
			return nil, fmt.Errorf("read discrepancy %d: %w", d.ID, err)
		}
		found[i] = d
	}
	return found, nil
}

// DiscrepancyKey is the primary key of a discrepancy within its link.
type DiscrepancyKey struct {
	PartitionID int32
	ID          int64
}

// Find returns the discrepancies in the order of their keys, with nil for one that does not exist. They are not put into Set.
func (s *Discrepancies) Find(ctx context.Context, keys []DiscrepancyKey) ([]*discrepancy.Discrepancy, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	params := db.FindDiscrepanciesParams{LinkID: s.tx.Link.ID}
	for _, key := range keys {
		params.PartitionIds = append(params.PartitionIds, key.PartitionID)
		params.Ids = append(params.Ids, key.ID)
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

// ChangePosition is a place in the feed of changes.
type ChangePosition struct {
	Change int64
	ID     int64
}

// Changes returns the discrepancies that changed after a position, in the order of their commits, and the position after them.
func (s *Discrepancies) Changes(ctx context.Context, after ChangePosition, limit int32) ([]*discrepancy.Discrepancy, ChangePosition, error) {
	rows, err := s.tx.queries.ListChanges(ctx, db.ListChangesParams{LinkID: s.tx.Link.ID, AfterChange: after.Change, AfterID: after.ID, PageSize: limit})
	if len(rows) > 0 {
		last := rows[len(rows)-1]
		after = ChangePosition{Change: last.Change, ID: last.ID}
	}
	found, err := decodeDiscrepancies(rows, err)
	return found, after, err
}

func (s *Discrepancies) flush(ctx context.Context) error {
	var changed []*discrepancy.Discrepancy
	var entityIDs []int32
	for _, d := range s.Set.All() {
		if d.Dirty {
			changed = append(changed, d)
			entityIDs = append(entityIDs, d.Object.EntityID)
		}
	}
	s.Set = discrepancy.NewSet(s.Set.LastID())
	clear(s.complete)
	if err := s.tx.Totals.Load(ctx, entityIDs); err != nil {
		return err
	}
	for _, d := range changed {
		if !d.New && d.Standing != d.Stored {
			s.count(d, d.Stored, -1)
		}
		if d.New || d.Standing != d.Stored {
			s.count(d, d.Standing, 1)
		}
	}
	if err := s.countColumns(ctx, changed); err != nil {
		return err
	}
	for some := range slices.Chunk(changed, writeBatch) {
		if err := s.write(ctx, some); err != nil {
			return fmt.Errorf("save discrepancies: %w", err)
		}
	}
	return nil
}

// count adds to a standing in the link's totals and in the discrepancy's partition.
func (s *Discrepancies) count(d *discrepancy.Discrepancy, standing ledger.Standing, n int64) {
	s.tx.Totals.add(discrepancy.Group{EntityID: d.Object.EntityID, Standing: standing}, n)
	p := s.tx.Partitions.Get(d.PartitionID)
	if p != nil {
		p.isNew = false
	}
	if standing.Has(ledger.Resolved) {
		return
	}
	if p.Unresolved == nil {
		p.Unresolved = discrepancy.Counts{}
	}
	p.Unresolved.Add(standing, n)
	p.dirty = true
}

func (s *Discrepancies) write(ctx context.Context, changed []*discrepancy.Discrepancy) error {
	old := db.DeleteDiscrepanciesParams{LinkID: s.tx.Link.ID}
	for _, d := range changed {
		if !d.New {
			old.PartitionIds = append(old.PartitionIds, d.PartitionID)
			old.Ids = append(old.Ids, d.ID)
		}
	}
	if len(old.Ids) > 0 {
		if err := s.tx.queries.DeleteDiscrepancies(ctx, old); err != nil {
			return err
		}
	}
	return s.insert(ctx, changed)
}
