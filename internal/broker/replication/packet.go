package replication

import (
	"context"
	"errors"
	"fmt"

	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/s2"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// packet is a packet's row and its graph, while a transaction holds its link's lock.
type packet struct {
	db.Packet
	graph       *closure.Graph
	linkTx      *linkTx
	savedStatus string
}

func packetID(row db.Packet) string { return links.FormatID(PacketPrefix, row.LinkID, row.ID) }

func (p *packet) status() protocol.PacketStatus { return protocol.PacketStatus(p.Status) }

// expand follows the references of what has been added to an open packet, and makes it ready once it waits for nothing.
// Passing a limit fails the packet and is no error.
func (p *packet) expand(ctx context.Context) error {
	l := p.linkTx
	limits := closure.Limits{MaxDepth: l.link.Settings.MaxDepth, MaxSize: l.link.Settings.MaxClosureSize}
	err := p.graph.Expand(limits, func(keys []protocol.ObjectKey) ([]bool, error) {
		return ledger.Present(ctx, l.tx, l.LinkID, keys)
	})
	if limit, ok := errors.AsType[*closure.LimitError](err); ok {
		p.Status = string(protocol.PacketFailed)
		p.Error = new(limit.Error())
		return nil
	}
	if err == nil && !p.More && p.graph.Complete() {
		p.graph.Seal(l.link.Settings.OnUnavailable)
		p.Status = string(protocol.PacketReady)
	}
	return err
}

// judge asks the ledger which roots are held, under the packet's own policy.
func (p *packet) judge(ctx context.Context, roots []ledger.Root) ([]closure.Verdict, error) {
	if len(roots) == 0 {
		return nil, nil
	}
	policy, err := policyOf(p.Packet)
	if err != nil {
		return nil, err
	}
	found, err := ledger.Holds(ctx, p.linkTx.tx, p.linkTx.link, policy, roots)
	if err != nil {
		return nil, err
	}
	verdicts := make([]closure.Verdict, len(found))
	for i, verdict := range found {
		verdicts[i] = closure.Verdict{Held: verdict.Held, Reason: verdict.Reason, InsertOnly: verdict.InsertOnly, Absent: verdict.Absent}
	}
	return verdicts, nil
}

func policyOf(row db.Packet) (policy protocol.Policy, err error) {
	if err := jsonv1.Unmarshal(row.Policy, &policy); err != nil {
		return policy, fmt.Errorf("read the policy of %s: %w", packetID(row), err)
	}
	return policy, nil
}

// save stores what has changed, ends a ready packet that has nothing left to send, and tells the ledger.
func (p *packet) save(ctx context.Context) error {
	l := p.linkTx
	changes := p.graph.Flush()
	if changes.Entry != nil {
		p.Revision++
		err := l.q.AppendJournal(ctx, db.AppendJournalParams{
			LinkID: p.LinkID, PacketID: p.ID, Revision: p.Revision, Entry: s2.Encode(nil, changes.Entry),
		})
		if err != nil {
			return fmt.Errorf("write the journal of %s: %w", packetID(p.Packet), err)
		}
	}
	if p.status() == protocol.PacketReady {
		p.Status = string(p.graph.Status())
	}
	if p.Status != p.savedStatus || !p.graph.Complete() {
		l.wakePolls = true
	}
	p.savedStatus = p.Status
	p.UpdatedAt = l.now
	p.Warnings += int32(changes.Warnings)

	var held []byte
	if changes.Held {
		held = mustMarshal(p.graph.Held())
		p.Held = held
	}
	p.Counts = mustMarshal(p.graph.Counts())
	p.Summary = mustMarshal(p.graph.Summary())
	if err := savePacket(ctx, l.q, p.Packet, held); err != nil {
		return err
	}
	if p.status() != protocol.PacketFailed {
		if err := ledger.SaveRequests(ctx, l.tx, p.LinkID, changes.Asked); err != nil {
			return err
		}
	}
	return ledger.SaveOutcomes(ctx, l.tx, p.LinkID, packetID(p.Packet), changes.Settled)
}

// savePacket writes a row. A nil held leaves the stored list as it is.
func savePacket(ctx context.Context, q *db.Queries, row db.Packet, held []byte) error {
	err := q.SavePacket(ctx, db.SavePacketParams{
		LinkID: row.LinkID, ID: row.ID, Status: row.Status, More: row.More, Position: row.Position, Error: row.Error,
		Revision: row.Revision, LastBatch: row.LastBatch, Counts: row.Counts, Warnings: row.Warnings, Held: held,
		Summary: row.Summary, HeardAt: row.HeardAt, UpdatedAt: row.UpdatedAt,
	})
	if err != nil {
		return fmt.Errorf("save %s: %w", packetID(row), err)
	}
	return nil
}

// mustMarshal is for plain values of our own, which cannot fail to encode.
func mustMarshal(value any) []byte {
	data, err := jsonv1.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// describePacket returns a row as clients see it.
func describePacket(link links.Link, row db.Packet) (protocol.Packet, error) {
	p := protocol.Packet{
		PacketID: packetID(row), LinkKey: link.Key, Phase: protocol.Phase(row.Phase), Status: protocol.PacketStatus(row.Status),
		Warnings: int(row.Warnings), Error: row.Error, CreatedAt: row.CreatedAt, UpdatedAt: row.UpdatedAt,
	}
	if err := errors.Join(jsonv1.Unmarshal(row.Counts, &p.Counts), jsonv1.Unmarshal(row.Held, &p.Held)); err != nil {
		return p, fmt.Errorf("read %s: %w", p.PacketID, err)
	}
	if row.Summary != nil {
		if err := jsonv1.Unmarshal(row.Summary, &p.PacketSummary); err != nil {
			return p, fmt.Errorf("read %s: %w", p.PacketID, err)
		}
	}
	if p.Status == protocol.PacketOpen {
		p.More = row.More
		p.Missing = p.Counts[protocol.ObjectMissing]
	}
	return p, nil
}
