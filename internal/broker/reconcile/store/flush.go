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

// writeBatch bounds the rows of one statement.
const writeBatch = 20_000

// tally is all that a discrepancy is counted by.
type tally struct {
	partitionID int32
	group       discrepancy.Group
	columns     protocol.ColumnSet
}

// flush writes what has changed in Set, brings the counts up to date, and begins an empty Set.
func (s *Discrepancies) flush(ctx context.Context) error {
	var changed []*discrepancy.Discrepancy
	var partitionIDs []int32
	added := map[tally]int64{}
	for _, d := range s.Set.All() {
		if !d.Dirty {
			continue
		}
		changed = append(changed, d)
		partitionIDs = append(partitionIDs, d.PartitionID)
		added[tally{partitionID: d.PartitionID, group: d.Group(), columns: d.Columns}]++
		if !d.New {
			added[tally{partitionID: d.PartitionID, group: d.StoredGroup(), columns: d.StoredColumns}]--
		}
	}
	s.Set = discrepancy.NewSet(s.Set.LastID())
	clear(s.complete)

	if err := s.tx.Partitions.Load(ctx, partitionIDs); err != nil {
		return err
	}
	if err := s.count(ctx, added); err != nil {
		return err
	}
	if err := s.countColumns(ctx, added); err != nil {
		return err
	}
	if err := s.saveOpenings(ctx, changed); err != nil {
		return err
	}
	for some := range slices.Chunk(changed, writeBatch) {
		if err := s.write(ctx, some); err != nil {
			return fmt.Errorf("save discrepancies: %w", err)
		}
	}
	return nil
}

// count adds to the link's totals, and to those of the partitions.
func (s *Discrepancies) count(ctx context.Context, added map[tally]int64) error {
	var entityIDs []int32
	for t, n := range added {
		if n != 0 {
			entityIDs = append(entityIDs, t.group.EntityID)
		}
	}
	if err := s.tx.Totals.Load(ctx, entityIDs); err != nil {
		return err
	}
	for t, n := range added {
		if n == 0 {
			continue
		}
		s.tx.Totals.add(t.group, n)
		p := s.tx.Partitions.Get(t.partitionID)
		p.isNew = false
		if t.group.Standing.Has(ledger.Resolved) {
			continue
		}
		if p.Unresolved == nil {
			p.Unresolved = discrepancy.Counts{}
		}
		p.Unresolved.Add(t.group.Standing, n)
		p.dirty = true
	}
	return nil
}

func (s *Discrepancies) write(ctx context.Context, changed []*discrepancy.Discrepancy) error {
	old := db.DeleteDiscrepanciesParams{LinkID: s.tx.Link.ID}
	for _, d := range changed {
		if !d.New {
			old.EntityIds = append(old.EntityIds, d.Object.EntityID)
			old.Standings = append(old.Standings, int16(d.Stored))
			old.Ids = append(old.Ids, d.ID)
		}
	}
	if len(old.Ids) > 0 {
		deleted, err := s.tx.queries.DeleteDiscrepancies(ctx, old)
		if err != nil {
			return err
		}
		// The primary key has the standing, and so would let a row that was missed stand twice.
		if deleted != int64(len(old.Ids)) {
			return fmt.Errorf("only %d of %d are stored as they were read", deleted, len(old.Ids))
		}
	}
	return s.insert(ctx, changed)
}
