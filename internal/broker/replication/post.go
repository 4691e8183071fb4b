package replication

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// Post starts a packet or, if the call has a packet_id, adds to one. Repeating a call that adds is harmless;
// repeating one that starts gives the same packet if both carry the same non-empty idempotencyKey.
//
// A call that passes max_depth or max_closure_size is refused and fails the packet. No other refusal changes anything.
func (s *Service) Post(ctx context.Context, call protocol.PacketCall, idempotencyKey string) (protocol.Packet, error) {
	if err := cmp.Or(checkCall(&call), protocol.CheckOptionalName("Idempotency-Key", idempotencyKey)); err != nil {
		return protocol.Packet{}, err
	}
	var (
		link links.Link
		id   int64
		err  error
	)
	if call.PacketID == "" {
		link, err = links.Ensure(ctx, s.pool, call.LinkKey)
	} else {
		link, id, err = s.findPacket(ctx, call.PacketID)
	}
	if err != nil {
		return protocol.Packet{}, err
	}

	post := posting{call: &call, chunk: newChunk(&call), labels: encodeLabels(&call)}
	row, err := inLinkTx(ctx, s, link, func(l *linkTx) (db.Packet, error) {
		post.chunk.setCallNumber(l.CallNumber)
		if call.PacketID == "" {
			return post.start(ctx, l, idempotencyKey)
		}
		return post.extend(ctx, l, id)
	})
	if err != nil {
		return protocol.Packet{}, err
	}
	if post.overLimit {
		return protocol.Packet{}, protocol.Invalid("%s, so %s has failed", *row.Error, packetID(row))
	}
	return describePacket(link, row)
}

// posting is one call on its way into a packet.
type posting struct {
	call      *protocol.PacketCall
	chunk     *chunk
	labels    []byte
	overLimit bool
}

func (post *posting) start(ctx context.Context, l *linkTx, key string) (db.Packet, error) {
	call := post.call
	params := db.InsertPacketParams{
		LinkID: l.LinkID, ID: l.CallNumber, Phase: string(call.Phase), Policy: mustMarshal(call.Policy),
		AssumePresent: append([]string{}, call.AssumePresent...), More: call.More != nil && *call.More, Sender: call.Sender,
	}
	if key != "" {
		params.IdempotencyKey = &key
		params.Digest = post.digest(params)
		row, err := l.q.FindPacketByKey(ctx, db.FindPacketByKeyParams{LinkID: l.LinkID, IdempotencyKey: key})
		switch {
		case errors.Is(err, pgx.ErrNoRows):
		case err != nil:
			return row, fmt.Errorf("look up the Idempotency-Key: %w", err)
		case row.Digest != params.Digest:
			return row, protocol.Invalid("this Idempotency-Key started %s, whose content differs", packetID(row))
		default:
			return row, nil
		}
	}
	row, err := l.q.InsertPacket(ctx, params)
	if err != nil {
		return row, fmt.Errorf("start a packet: %w", err)
	}
	p, err := l.loadPacket(ctx, row)
	if err != nil {
		return row, err
	}
	return post.addTo(ctx, p)
}

// digest covers all that the first call of a packet says.
func (post *posting) digest(params db.InsertPacketParams) int64 {
	said := mustMarshal([]any{params.Phase, params.Policy, params.AssumePresent, params.More, post.call.Position})
	said = append(said, params.Sender...)
	for _, key := range post.call.Unavailable {
		said = appendKey(said, key)
	}
	for i := range post.chunk.roots {
		said = binary.LittleEndian.AppendUint64(said, post.chunk.roots[i].Digest)
	}
	return int64(xxhash.Sum64(said))
}

func (post *posting) extend(ctx context.Context, l *linkTx, id int64) (db.Packet, error) {
	row, err := l.lockPacket(ctx, id)
	if err != nil {
		return row, err
	}
	if err := checkFits(post.call, l.link, row); err != nil {
		return row, err
	}
	status := protocol.PacketStatus(row.Status)
	if status == protocol.PacketFailed {
		return row, nil
	}
	if status != protocol.PacketOpen && len(post.chunk.roots) == 0 {
		return row, nil // a late answer to what the packet no longer misses
	}
	p, err := l.loadPacket(ctx, row)
	if err != nil {
		return row, err
	}
	if !p.More {
		// Roots that the packet has are a retry. Any other would be lost in silence.
		if key, ok := p.graph.NewRoot(post.chunk.roots); ok {
			return row, protocol.Conflict(`roots: %s takes no more, since no call left it with "more": true; send %s %q in a new packet`,
				packetID(row), key.Entity, key.UID)
		}
		post.chunk.roots = nil
	}
	if status != protocol.PacketOpen {
		return row, nil
	}
	if post.call.More != nil && !*post.call.More {
		p.More = false
	}
	return post.addTo(ctx, p)
}

// checkFits lets a later call repeat what only the first may set, but not change it.
func checkFits(call *protocol.PacketCall, link links.Link, row db.Packet) error {
	if err := checkSameLink(call.LinkKey, link, call.PacketID); err != nil {
		return err
	}
	policy, err := policyOf(row)
	if err != nil {
		return err
	}
	var field string
	switch {
	case call.Phase != "" && string(call.Phase) != row.Phase:
		field = "phase"
	case len(call.AssumePresent) > 0 && !slices.Equal(call.AssumePresent, row.AssumePresent):
		field = "assume_present"
	case call.Policy != protocol.Policy{} && !reflect.DeepEqual(call.Policy, policy):
		field = "policy"
	case call.Sender != "" && call.Sender != row.Sender:
		field = "sender"
	default:
		return checkPhase(call, protocol.Phase(row.Phase))
	}
	return protocol.Invalid("%s differs from what %s was started with", field, packetID(row))
}

func (post *posting) addTo(ctx context.Context, p *packet) (db.Packet, error) {
	roots := make([]ledger.Root, len(post.chunk.roots))
	for i := range roots {
		roots[i] = ledger.Root{Key: post.chunk.roots[i].Key, Deleted: post.chunk.roots[i].Deleted}
	}
	verdicts, err := p.judge(ctx, roots)
	if err != nil {
		return p.Packet, err
	}
	keptRoots := p.graph.AddRoots(post.chunk.roots, verdicts)
	keptOthers := p.graph.Supply(post.chunk.supplied, post.call.Unavailable)
	if err := p.expand(ctx); err != nil {
		return p.Packet, err
	}
	post.overLimit = p.status() == protocol.PacketFailed

	l := p.linkTx
	if (keptRoots || keptOthers) && !post.overLimit {
		err := l.q.InsertChunk(ctx, db.InsertChunkParams{LinkID: p.LinkID, PacketID: p.ID, CallNumber: l.CallNumber, Blocks: post.chunk.blocks})
		if err != nil {
			return p.Packet, fmt.Errorf("store the objects of %s: %w", packetID(p.Packet), err)
		}
	}
	if err := p.saveLabels(ctx, post.labels); err != nil {
		return p.Packet, err
	}
	p.Position = cmp.Or(post.call.Position, p.Position)
	p.HeardAt = p.linkTx.now
	err = p.save(ctx)
	return p.Packet, err
}
