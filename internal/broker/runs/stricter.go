package runs

import (
	"context"
	"fmt"

	"sverka/internal/broker/links"
	"sverka/internal/broker/runs/internal/db"
	"sverka/internal/protocol"
)

// StricterLinks lists the other links within a scope that have the repair's target, and policies that would spare some
// of the rows which it may write. An empty name in the scope admits any.
func (s *Service) StricterLinks(ctx context.Context, key, within protocol.LinkKey, repair protocol.PlannedRepair) ([]protocol.StricterLink, error) {
	if err := repair.Validate(); err != nil {
		return nil, err
	}
	link, err := links.Find(ctx, s.pool, key)
	if err != nil {
		return nil, err
	}
	rows, err := db.New(s.pool).ListLinksSharingTarget(ctx, db.ListLinksSharingTargetParams{
		LinkID: link.ID, Address: repair.Target.Address, Instance: repair.Target.Instance,
		SourceID: within.SourceID, TargetID: within.TargetID,
	})
	if err != nil {
		return nil, fmt.Errorf("list the links with the same target: %w", err)
	}
	stricter := []protocol.StricterLink{}
	for _, row := range rows {
		other, err := links.Decode(row.ID, protocol.LinkKey{SourceID: row.SourceID, TargetID: row.TargetID}, row.Settings)
		if err != nil {
			return nil, err
		}
		if policies := other.Settings.StricterThan(link.Settings, repair.Policy); policies != nil {
			stricter = append(stricter, protocol.StricterLink{LinkKey: other.Key, Policies: policies})
		}
	}
	return stricter, nil
}
