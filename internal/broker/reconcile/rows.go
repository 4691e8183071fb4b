package reconcile

import (
	"context"

	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

func matchingRows(ctx context.Context, tx *store.Tx, status protocol.Status, totals discrepancy.Totals) (*protocol.MatchingRows, error) {
	sourceRows, err := tx.PartitionTotals.ComparedRows(ctx)
	if err != nil {
		return nil, err
	}
	unresolved := map[protocol.Kind]int64{}
	for group, total := range totals {
		if total.Ruling.Status != protocol.DiscrepancyResolved {
			unresolved[group.Standing.Kind()] += total.Count
		}
	}
	return shareOfRows(sourceRows, unresolved, status.Coverage), nil
}

// shareOfRows returns nil where the share is not known. A row with two faults counts twice, so the share errs only downwards.
func shareOfRows(sourceRows int64, unresolved map[protocol.Kind]int64, coverage float64) *protocol.MatchingRows {
	compared := sourceRows + unresolved[protocol.KindExtra]
	faults := protocol.Total(unresolved) - unresolved[protocol.KindReportError]
	switch {
	case unresolved[protocol.KindPartitionMismatch] > 0:
		return nil
	case compared == 0 && (coverage < 1 || protocol.Total(unresolved) > 0):
		return nil
	case compared == 0:
		return &protocol.MatchingRows{Ratio: 1}
	}
	matching := max(compared-faults, 0)
	return &protocol.MatchingRows{Compared: compared, Matching: matching, Ratio: float64(matching) / float64(compared)}
}
