// Package replication carries objects from a source to a target: packets, their closure, batches and acknowledgements.
//
// No table has a row for each object of a packet. The objects of a call are one chunk, written once in the form
// that a batch needs. The graph is a journal, which each broker process replays once and then keeps up to date,
// so a call costs what it adds and not what the packet holds. The rules themselves are in package closure.
package replication

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// PacketPrefix begins the id of every packet.
const PacketPrefix = "packet"

// Service is the replication layer. Any number of them may share a database.
type Service struct {
	pool    *pgxpool.Pool
	signals *database.Signals
	graphs  graphCache
	queues  admission.Queues
}

// New makes the layer.
func New(pool *pgxpool.Pool, signals *database.Signals) *Service {
	return &Service{pool: pool, signals: signals}
}

// read runs work on one snapshot, in its turn among the link's readers.
func read[T any](ctx context.Context, s *Service, key protocol.LinkKey, work func(pgx.Tx) (T, error)) (T, error) {
	leave, err := s.queues.Read(ctx, key.Link())
	if err != nil {
		var none T
		return none, err
	}
	defer leave()
	return database.InSnapshot(ctx, s.pool, work)
}

// topic is signalled when a packet of the link changes its status or misses something.
func topic(key protocol.LinkKey) string { return "packets/" + key.String() }

// findPacket resolves a packet's id to its link and its number there.
func (s *Service) findPacket(ctx context.Context, id string) (links.Link, int64, error) {
	linkID, n, ok := links.ParseID(PacketPrefix, id)
	if !ok {
		return links.Link{}, 0, errNoPacket
	}
	link, err := links.ByID(ctx, s.pool, linkID)
	return link, n, err
}

// checkSameLink is for a call that names both a packet and, needlessly, its link.
func checkSameLink(named protocol.LinkKey, link links.Link, packetID string) error {
	otherSource := named.SourceID != "" && named.SourceID != link.Key.SourceID
	otherTarget := named.TargetID != "" && named.TargetID != link.Key.TargetID
	if otherSource || otherTarget {
		return protocol.Invalid("source_id or target_id differs from what %s was started with", packetID)
	}
	return nil
}

var errNoPacket = protocol.NotFound("there is no packet with this packet_id")

// expire fails the link's open packets that have heard nothing for too long.
func expire(ctx context.Context, q *db.Queries, link links.Link) error {
	seconds := link.Settings.PacketTimeoutSeconds
	err := q.ExpirePackets(ctx, db.ExpirePacketsParams{
		LinkID: link.ID, Seconds: seconds,
		Error: protocol.Messagef("the packet heard nothing for longer than packet_timeout_seconds, which is %g", seconds),
	})
	if err != nil {
		return fmt.Errorf("time out packets: %w", err)
	}
	return nil
}
