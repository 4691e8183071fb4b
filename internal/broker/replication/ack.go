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
	row, err := inLane(ctx, s, link, func(l *lane) (db.Packet, error) {
		row, err := l.row(ctx, id)
		switch {
		case err != nil:
			return row, err
		case sequence > row.LastBatch:
			return row, errNoBatch
		case sequence < row.LastBatch, l.PacketOut != id && row.Status != string(protocol.PacketFailed):
			return row, nil
		}
		p, err := l.take(ctx, row)
		if err != nil || p.graph.Unacknowledged() == 0 {
			return row, err
		}
		err = p.acknowledge(ctx, ack)
		return p.Packet, err
	})
	if err != nil {
		return protocol.Packet{}, err
	}
	return describePacket(link, row)
}

func (p *packet) acknowledge(ctx context.Context, ack protocol.Ack) error {
	l, objects := p.lane, p.graph.Unacknowledged()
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
	if err := p.tellLedger(ctx, applied, ack.Failures); err != nil {
		return err
	}
	if p.status() == protocol.PacketReady && len(ack.Failures) > 0 {
		p.graph.Block(l.link.Settings.OnUnavailable)
		if p.graph.Reopen(ack.Failures) {
			p.Status = string(protocol.PacketOpen)
			if err := p.close(ctx); err != nil {
				return err
			}
		}
	}
	p.HeardAt = l.now
	if err := p.save(ctx); err != nil {
		return err
	}

	var newest int64
	for i := range applied {
		newest = max(newest, applied[i].Stamp)
	}
	return l.updateOthers(ctx, p.ID, newest, func(graph *closure.Graph) bool { return graph.Overtake(applied) })
}

func (p *packet) tellLedger(ctx context.Context, applied []closure.Outgoing, failures []protocol.AckFailure) error {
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
	return ledger.SayPresence(ctx, p.lane.tx, p.LinkID, present, absent)
}

// updateOthers offers a change to each unfinished packet but one that misses something or began before stamp.
// While packets go out in the order they came, there is none.
func (l *lane) updateOthers(ctx context.Context, otherThan, stamp int64, change func(*closure.Graph) (changed bool)) error {
	rows, err := l.q.ListConcernedPackets(ctx, db.ListConcernedPacketsParams{LinkID: l.LinkID, OtherThan: otherThan, Stamp: stamp})
	if err != nil {
		return fmt.Errorf("list unfinished packets: %w", err)
	}
	for _, row := range rows {
		p, err := l.take(ctx, row)
		if err != nil {
			return err
		}
		if !change(p.graph) {
			continue
		}
		if p.status() == protocol.PacketReady {
			p.graph.Block(l.link.Settings.OnUnavailable)
		} else if err := p.close(ctx); err != nil {
			return err
		}
		if err := p.save(ctx); err != nil {
			return err
		}
	}
	return nil
}
