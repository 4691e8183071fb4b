package store

import (
	"cmp"
	"context"
	"fmt"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// HasAllUnresolved says that Set has all of the partition's unresolved discrepancies.
func (s *Discrepancies) HasAllUnresolved(p *Partition) bool { return s.complete[p.ID] }

// LoadUnresolved puts into Set the partitions' unresolved discrepancies in a range of uids.
func (s *Discrepancies) LoadUnresolved(ctx context.Context, partitions []*Partition, within compare.Range) error {
	params := db.FindUnresolvedParams{LinkID: s.tx.Link.ID, FirstUid: within.First, LastUid: lastUID(within)}
	for _, p := range partitions {
		if !s.complete[p.ID] && len(p.Unresolved) > 0 {
			params.FiledUnder = append(params.FiledUnder, p.filedUnder)
		}
		if within.IsAll() {
			s.complete[p.ID] = true
		}
	}
	if len(params.FiledUnder) == 0 {
		return nil
	}
	rows, err := s.tx.queries.FindUnresolved(ctx, params)
	return s.keepRows(ctx, rows, err)
}

// LoadUnresolvedOfKind puts into Set all of a partition's unresolved discrepancies of one kind.
func (s *Discrepancies) LoadUnresolvedOfKind(ctx context.Context, p *Partition, kind protocol.Kind) error {
	standings := standingsOfKind(p, kind)
	if len(standings) == 0 {
		return nil
	}
	rows, err := s.tx.queries.FindUnresolved(ctx, db.FindUnresolvedParams{
		LinkID: s.tx.Link.ID, FiledUnder: []int32{p.filedUnder}, LastUid: lastOfAll, Standings: standings,
	})
	return s.keepRows(ctx, rows, err)
}

func standingsOfKind(p *Partition, kind protocol.Kind) []int16 {
	var standings []int16
	for standing := range p.Unresolved {
		if standing.Kind() == kind {
			standings = append(standings, int16(standing))
		}
	}
	return standings
}

// SliceEnd returns the last uid of a slice that begins at first and has n of the partition's stored unresolved discrepancies,
// or "" if fewer are left.
func (s *Discrepancies) SliceEnd(ctx context.Context, p *Partition, first string, n int) (string, error) {
	if p.Unresolved.Sum() < int64(n) {
		return "", nil
	}
	found, err := s.tx.queries.FindNthUnresolved(ctx, db.FindNthUnresolvedParams{LinkID: s.tx.Link.ID, FiledUnder: p.filedUnder, FirstUid: first, Skip: int32(n - 1)})
	if err != nil {
		return "", fmt.Errorf("find the end of a slice: %w", err)
	}
	return cmp.Or(found...), nil
}

// UnresolvedUID is the little of a discrepancy that the guards on deletes look at.
type UnresolvedUID struct {
	Key      DiscrepancyKey
	UID      string
	Standing ledger.Standing
}

// EachUnresolvedUID visits a partition's stored unresolved discrepancies of a kind that an object has at most one of,
// a page at a time. visit may flush.
func (s *Discrepancies) EachUnresolvedUID(ctx context.Context, p *Partition, kind protocol.Kind, pageSize int, visit func([]UnresolvedUID) error) error {
	params := db.ListUnresolvedUIDsParams{LinkID: s.tx.Link.ID, FiledUnder: p.filedUnder, Standings: standingsOfKind(p, kind), PageSize: int32(pageSize)}
	for len(params.Standings) > 0 {
		rows, err := s.tx.queries.ListUnresolvedUIDs(ctx, params)
		if err != nil {
			return fmt.Errorf("read discrepancies: %w", err)
		}
		page := make([]UnresolvedUID, len(rows))
		for i, row := range rows {
			page[i] = UnresolvedUID{Key: DiscrepancyKey{PartitionID: p.ID, ID: row.ID}, UID: row.Uid, Standing: ledger.Standing(row.Standing)}
			params.AfterUid = row.Uid
		}
		if err := visit(page); err != nil || len(page) < pageSize {
			return err
		}
	}
	return nil
}
