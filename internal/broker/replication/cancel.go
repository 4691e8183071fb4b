package replication

import (
	"context"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// Cancel fails an unfinished packet and withdraws its batch, on record with who did it.
// A packet that has failed already stays as it is; one that has gone out cannot be cancelled.
func (s *Service) Cancel(ctx context.Context, id string, by protocol.Actor) (protocol.Packet, error) {
	link, n, err := s.findPacket(ctx, id)
	if err != nil {
		return protocol.Packet{}, err
	}
	row, err := inLinkTx(ctx, s, link, func(l *linkTx) (db.Packet, error) {
		row, err := l.lockPacket(ctx, n)
		switch status := protocol.PacketStatus(row.Status); {
		case err != nil, status == protocol.PacketFailed:
			return row, err
		case status.Ended():
			return row, protocol.Conflict("%s has ended as %s, so there is nothing to cancel", id, status)
		}
		l.wakePolls = true
		row.Status = string(protocol.PacketFailed)
		row.Error = new(protocol.Messagef("cancelled by %s", by.Name))
		row.UpdatedAt = l.now
		if l.PacketOut == n {
			if err := l.withdrawBatch(ctx, row); err != nil {
				return row, err
			}
		}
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

// withdrawBatch frees the link, and records the attempt as failed until a late acknowledgement says otherwise.
func (l *linkTx) withdrawBatch(ctx context.Context, row db.Packet) error {
	l.PacketOut = 0
	p, err := l.loadPacket(ctx, row)
	if err != nil {
		return err
	}
	if err := ledger.WithdrawBatch(ctx, l.tx, l.LinkID, packetID(row), l.link.Settings.LeaseSeconds); err != nil {
		return err
	}
	message := protocol.Messagef("%s before the target acknowledged it", *row.Error)
	return ledger.SaveOutcomes(ctx, l.tx, l.LinkID, packetID(row), func(yield func(protocol.Outcome) bool) {
		for _, o := range p.graph.Out() {
			if !yield(protocol.Outcome{Entity: o.Key.Entity, UID: o.Key.UID, State: protocol.ObjectFailed, Message: message}) {
				return
			}
		}
	})
}
