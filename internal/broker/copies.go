package broker

import (
	"context"

	"sverka/internal/protocol"
)

// OpenDiscrepancy reads a discrepancy for a person to look at. If its copies are not on the broker and both agents
// are connected, it asks for them, and a later read has the diff.
func (s *Services) OpenDiscrepancy(ctx context.Context, id string) (protocol.DiscrepancyDetail, error) {
	detail, err := s.Reconcile.Discrepancy(ctx, id)
	if err != nil || detail.Diff != nil || detail.SourceUID == nil || detail.Status == protocol.DiscrepancyResolved {
		return detail, err
	}
	keys, err := s.Reconcile.LinksOf(ctx, id)
	if err != nil {
		return detail, err
	}
	activity, err := s.Runs.Activity(ctx, keys[0])
	if err != nil || !activity.Agents.Work() {
		return detail, err
	}
	_, err = s.Reconcile.RequestBodies(ctx, protocol.BodyRequest{IDs: []string{id}})
	return detail, err
}
