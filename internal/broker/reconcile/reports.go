package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// Report takes one side's report, and compares it if the other side's is waiting.
func (s *Service) Report(ctx context.Context, report protocol.Report) (protocol.Partition, error) {
	if err := report.Validate(); err != nil {
		return protocol.Partition{}, err
	}
	return onlyPartition(s.takeReports(ctx, []protocol.Report{report}))
}

// Reports takes reports in their order, all or none. Each answer shows its partition after the whole call.
func (s *Service) Reports(ctx context.Context, in protocol.Reports) (protocol.Partitions, error) {
	if err := in.Validate(); err != nil {
		return protocol.Partitions{}, err
	}
	return s.takeReports(ctx, in.Reports)
}

func onlyPartition(partitions protocol.Partitions, err error) (protocol.Partition, error) {
	if err != nil {
		return protocol.Partition{}, err
	}
	return partitions.Items[0], nil
}

// incomingReport is a report with its place in the call.
type incomingReport struct {
	index    int
	given    *protocol.Report
	prepared *round.NewReport
}

func (s *Service) takeReports(ctx context.Context, reports []protocol.Report) (protocol.Partitions, error) {
	byKey := map[protocol.LinkKey][]incomingReport{}
	for i := range reports {
		given := &reports[i]
		byKey[given.Link()] = append(byKey[given.Link()], incomingReport{index: i, given: given, prepared: round.PrepareReport(given, s.SliceItems)})
	}
	var first linkRef
	if len(reports) > 0 {
		first = byKeyOrNew(reports[0].LinkKey)
	}
	return inTurn(ctx, s, first, func(dbTx pgx.Tx) (protocol.Partitions, error) {
		answer := protocol.Partitions{Items: make([]protocol.Partition, len(reports))}
		byLink := map[int64][]incomingReport{}
		// Two calls that create the same links must create them in the same order.
		for _, key := range slices.SortedFunc(maps.Keys(byKey), compareLinkKeys) {
			link, err := links.Ensure(ctx, dbTx, key)
			if err != nil {
				return answer, err
			}
			byLink[link.ID] = byKey[key]
		}
		err := eachLink(ctx, dbTx, byLink, func(tx *store.Tx, own []incomingReport) error {
			views, err := s.takeLinkReports(ctx, tx, own)
			for i, view := range views {
				answer.Items[own[i].index] = view
			}
			return err
		})
		return answer, err
	})
}

func compareLinkKeys(a, b protocol.LinkKey) int {
	return cmp.Or(cmp.Compare(a.SourceID, b.SourceID), cmp.Compare(a.TargetID, b.TargetID))
}

func (s *Service) takeLinkReports(ctx context.Context, tx *store.Tx, reports []incomingReport) ([]protocol.Partition, error) {
	names := make([]store.PartitionName, len(reports))
	for i, report := range reports {
		names[i] = store.PartitionName{Name: report.given.PartitionID, Entity: report.given.Entity}
	}
	partitions, err := tx.Partitions.Ensure(ctx, names)
	if err != nil {
		return nil, err
	}
	messages := make([]message, len(reports))
	for i, report := range reports {
		p := partitions[i]
		side := report.given.Side
		tx.Activity.Hear(side)
		messages[i] = message{partition: p, receive: func(in round.Input) (round.Result, error) {
			result, err := round.Receive(p.State, report.prepared, in)
			if side == protocol.Target && !result.Ignored && !report.prepared.Failed() {
				tx.Presence.AddList(p, report.given.Items)
			}
			return result, err
		}}
	}
	return s.receiveAndSave(ctx, tx, messages)
}
