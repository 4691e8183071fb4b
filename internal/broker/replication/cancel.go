package replication

import (
	"context"

	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// Cancel fails an unfinished packet and withdraws its batch, on record with who did it.
// A packet that has failed already stays as it is; one that has gone out cannot be cancelled.
func (s *Service) Cancel(ctx context.Context, id, by string) (protocol.Packet, error) {
	link, n, err := s.findPacket(ctx, id)
	if err != nil {
		return protocol.Packet{}, err
	}
	row, err := inLane(ctx, s, link, func(l *lane) (db.Packet, error) {
		row, err := l.row(ctx, n)
		switch status := protocol.PacketStatus(row.Status); {
		case err != nil, status == protocol.PacketFailed:
			return row, err
		case status.Ended():
			return row, protocol.Conflict("%s has ended as %s, so there is nothing to cancel", id, status)
		}
		if l.PacketOut == n {
			l.PacketOut = 0
		}
		l.news = true
		row.Status, row.Error, row.UpdatedAt = string(protocol.PacketFailed), new("cancelled by "+by), l.now
		if err := savePacket(ctx, l.q, row, nil); err != nil {
			return row, err
		}
		return row, links.Log(ctx, l.tx, link.ID, by, links.ActionCancel, id)
	})
	if err != nil {
		return protocol.Packet{}, err
	}
	s.graphs.forget(row)
	return describePacket(link, row)
}
