package store

import (
	"context"
	"fmt"

	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/broker/reconcile/round"
)

// maxCountedRows bounds what one partition adds to its link's rows, so that the sum cannot overflow.
const maxCountedRows = 1 << 40

func comparedRowsOf(outcome round.Outcome) int64 {
	if outcome.ComparedAt == nil || outcome.Counts.Source == nil {
		return 0
	}
	return min(*outcome.Counts.Source, maxCountedRows)
}

func (c *countedPartition) comparedRows() int64 {
	if c == nil {
		return 0
	}
	return c.rows
}

func (s *PartitionTotals) addComparedRows(ctx context.Context, added int64) error {
	if added == 0 {
		return nil
	}
	if err := s.tx.queries.AddComparedRows(ctx, db.AddComparedRowsParams{LinkID: s.tx.Link.ID, Added: added}); err != nil {
		return fmt.Errorf("save the count of compared rows: %w", err)
	}
	return nil
}

// ComparedRows counts the source's rows in the partitions that have been compared.
func (s *PartitionTotals) ComparedRows(ctx context.Context) (int64, error) {
	rows, err := s.tx.queries.ReadComparedRows(ctx, s.tx.Link.ID)
	if err != nil {
		return 0, fmt.Errorf("read the count of compared rows: %w", err)
	}
	return rows, nil
}
