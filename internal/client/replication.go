package client

import (
	"context"
	"crypto/rand"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"sverka/internal/protocol"
)

// PostPacket starts a packet or, given its id, adds to one. A retry never starts a second.
func (l *Link) PostPacket(ctx context.Context, body protocol.PacketCall) (protocol.Packet, error) {
	r := request{method: http.MethodPost, path: "/packet", body: (*packetBody)(&body)}
	if body.PacketID == "" {
		body.LinkKey = l.Key
		r.idempotencyKey = rand.Text()
	}
	return call[protocol.Packet](ctx, l.client, r)
}

// Packet waits for a packet to end or to miss objects.
func (l *Link) Packet(ctx context.Context, id string, wait time.Duration) (protocol.Packet, error) {
	return get[protocol.Packet](ctx, l, packetPath(id), values("wait", seconds(wait)))
}

// Missing lists the objects that a packet asks the source for.
func (l *Link) Missing(ctx context.Context, packetID string) ([]protocol.MissingObject, error) {
	return all(pages[protocol.MissingObject](ctx, l.client, "/missing", values("packet_id", packetID)))
}

// Outcomes lists a packet's objects that were not plainly applied.
func (l *Link) Outcomes(ctx context.Context, packetID string) iter.Seq2[[]protocol.Outcome, error] {
	return pages[protocol.Outcome](ctx, l.client, packetPath(packetID)+"/outcomes", nil)
}

// CancelUnfinished fails every packet of the link that has not ended.
func (l *Link) CancelUnfinished(ctx context.Context) error {
	packets, err := all(pages[protocol.Packet](ctx, l.client, "/packets", l.query("status", string(protocol.PacketUnfinished))))
	if err != nil && protocol.StatusOf(err) != http.StatusNotFound {
		return err
	}
	for _, packet := range packets {
		// A conflict says that it has ended meanwhile.
		if err := l.tell(ctx, http.MethodDelete, packetPath(packet.PacketID), nil); err != nil && protocol.StatusOf(err) != http.StatusConflict {
			return err
		}
	}
	return nil
}

// Holds asks which of these roots a packet with this policy would hold. It changes nothing.
func (l *Link) Holds(ctx context.Context, policy protocol.Policy, roots []protocol.HoldsRoot) ([]protocol.HeldObject, error) {
	holds, err := post[protocol.Holds](ctx, l, "/packet/holds", protocol.HoldsQuery{LinkKey: l.Key, Policy: policy, Objects: roots})
	return holds.Held, err
}

// NextBatch waits for the batch that the target should apply. It returns nil if none comes in time.
func (l *Link) NextBatch(ctx context.Context, consumer string, maxObjects int, wait time.Duration) (*protocol.Batch, error) {
	batch, err := get[batchAnswer](ctx, l, "/export/next", l.query("consumer", consumer, "max_objects", strconv.Itoa(maxObjects), "wait", seconds(wait)))
	if err != nil || batch.BatchID == "" {
		return nil, err
	}
	return (*protocol.Batch)(&batch), nil
}

// Ack says what became of a batch.
func (l *Link) Ack(ctx context.Context, ack protocol.Ack) error {
	return l.tell(ctx, http.MethodPost, "/export/ack", ack)
}

func packetPath(id string) string { return "/packet/" + url.PathEscape(id) }
