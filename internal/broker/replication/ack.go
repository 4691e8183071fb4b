package replication

import (
	"context"
	"fmt"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// rememberedRoots is the most roots that a packet may have for the ledger to learn that the target has them.
// A row for each would cost more than all the rest of a large fill. Dependencies are always remembered.
const rememberedRoots = 2000

// Acknowledge records what the target made of a batch, and returns the batch's packet. Repeating it changes nothing.
// It counts even if the packet has been cancelled since, though nothing of that packet goes out again.
func (s *Service) Acknowledge(ctx context.Context, ack protocol.Ack) (protocol.Packet, error) {
	ofPacket, sequence, err := PacketOfBatch(ack.BatchID)
	if err != nil {
		return protocol.Packet{}, err
	}
	if err := checkAck(ack); err != nil {
		return protocol.Packet{}, err
	}
	link, id, err := s.findPacket(ctx, ofPacket)
	if err != nil {
		return protocol.Packet{}, err
	}
	row, err := inLinkTx(ctx, s, link, func(l *linkTx) (db.Packet, error) {
		return l.acknowledge(ctx, id, sequence, ack)
	})
	if err != nil {
		return protocol.Packet{}, err
	}
	return describePacket(link, row)
}

// acknowledge records the acknowledgement of one of a packet's batches, unless it is on record already.
func (l *linkTx) acknowledge(ctx context.Context, id, sequence int64, ack protocol.Ack) (db.Packet, error) {
	row, err := l.lockPacket(ctx, id)
	if err != nil {
		return row, err
	}
	if sequence > row.LastBatch {
		return row, errNoBatch
	}
	if sequence < row.LastBatch {
		return row, nil // the later batch was made only after this one was acknowledged
	}
	isOut := l.PacketOut == id
	mayBeWithdrawn := row.Status == string(protocol.PacketFailed)
	if !isOut && !mayBeWithdrawn {
		return row, nil
	}
	p, err := l.loadPacket(ctx, row)
	if err != nil {
		return row, err
	}
	if p.graph.Unacknowledged() == 0 {
		return row, nil
	}
	err = p.acknowledge(ctx, ack)
	return p.Packet, err
}

func (p *packet) acknowledge(ctx context.Context, ack protocol.Ack) error {
	l := p.linkTx
	objects := p.graph.Unacknowledged()
	applied, err := p.graph.Acknowledge(ack)
	if err != nil {
		return err
	}
	if l.PacketOut == p.ID {
		l.PacketOut = 0
		l.Pace = nextPace(l.Pace, l.link.Settings.TargetDrainSeconds, objects, l.now.Sub(l.HandedAt))
	}
	if err := ledger.EndBatch(ctx, l.tx, p.LinkID, packetID(p.Packet)); err != nil {
		return err
	}
	if err := p.recordPresence(ctx, applied, ack.Failures); err != nil {
		return err
	}
	if err := p.handleFailures(ctx, ack.Failures); err != nil {
		return err
	}
	p.HeardAt = l.now
	if err := p.save(ctx); err != nil {
		return err
	}

	var newest int64
	for i := range applied {
		newest = max(newest, applied[i].CallNumber)
	}
	return l.updateOthers(ctx, p.ID, newest, func(graph *closure.Graph) bool { return graph.Supersede(applied) })
}

// handleFailures blocks what depends on a failure. If the target lacked references, the packet opens again to ask for them.
func (p *packet) handleFailures(ctx context.Context, failures []protocol.AckFailure) error {
	if len(failures) == 0 || p.status() != protocol.PacketReady {
		return nil
	}
	p.graph.Block(p.linkTx.link.Settings.OnUnavailable)
	if !p.graph.Reopen(failures) {
		return nil
	}
	p.Status = string(protocol.PacketOpen)
	return p.expand(ctx)
}

// recordPresence records what the acknowledgement shows the target to have, and to lack.
func (p *packet) recordPresence(ctx context.Context, applied []closure.Outgoing, failures []protocol.AckFailure) error {
	var present, absent []protocol.ObjectKey
	for i := range applied {
		switch o := &applied[i]; {
		case o.Mode == protocol.ModeDelete:
			absent = append(absent, o.Key)
		case !o.Root || p.graph.Roots() <= rememberedRoots:
			present = append(present, o.Key)
		}
	}
	for _, f := range failures {
		if f.Reason == protocol.ReasonRefBroken {
			absent = append(absent, *f.Ref)
		}
	}
	return ledger.SayPresence(ctx, p.linkTx.tx, p.LinkID, present, absent)
}

// updateOthers calls change on the unfinished packets, other than otherThan, that miss something or began before the call
// of that number, and saves those that it changed. While packets go out in the order they came, there are none.
func (l *linkTx) updateOthers(ctx context.Context, otherThan, callNumber int64, change func(*closure.Graph) (changed bool)) error {
	rows, err := l.q.ListConcernedPackets(ctx, db.ListConcernedPacketsParams{LinkID: l.LinkID, OtherThan: otherThan, CallNumber: callNumber})
	if err != nil {
		return fmt.Errorf("list unfinished packets: %w", err)
	}
	for _, row := range rows {
		p, err := l.loadPacket(ctx, row)
		if err != nil {
			return err
		}
		if !change(p.graph) {
			continue
		}
		if p.status() == protocol.PacketReady {
			p.graph.Block(l.link.Settings.OnUnavailable)
		} else if err := p.expand(ctx); err != nil {
			return err
		}
		if err := p.save(ctx); err != nil {
			return err
		}
	}
	return nil
}
