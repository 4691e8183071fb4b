package replication

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// Next returns the link's next batch as the JSON of a [protocol.Batch], or nil if there is none within the wait.
// Until that batch is acknowledged it gives the same one again, and refuses other consumers while the lease lasts.
func (s *Service) Next(ctx context.Context, query protocol.ExportQuery) ([]byte, error) {
	if err := protocol.CheckOptionalName("consumer", query.Consumer); err != nil {
		return nil, err
	}
	var batch []byte
	err := s.signals.Wait(ctx, topic(query.LinkKey), protocol.WaitTime(query.Wait), func() (bool, error) {
		link, err := links.Find(ctx, s.pool, query.LinkKey)
		if protocol.StatusOf(err) == http.StatusNotFound {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		// Look before taking the lock, so that an idle target's polls write nothing.
		ready, err := oldestReady(ctx, db.New(s.pool), link)
		if err != nil || ready == 0 {
			return false, err
		}
		batch, err = inLinkTx(ctx, s, link, func(l *linkTx) ([]byte, error) {
			if l.PacketOut != 0 {
				return l.sendAgain(ctx, query.Consumer)
			}
			return l.sendNext(ctx, query)
		})
		return batch != nil, err
	})
	return batch, err
}

// oldestReady returns the id of the link's oldest ready packet, or 0 if there is none.
func oldestReady(ctx context.Context, q *db.Queries, link links.Link) (int64, error) {
	id, err := q.OldestReadyPacket(ctx, link.ID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return 0, fmt.Errorf("look for a ready packet: %w", err)
	}
	return id, nil
}

// sendAgain returns the batch that is out, and renews its lease. Another consumer gets it only once the lease has run out.
func (l *linkTx) sendAgain(ctx context.Context, consumer string) ([]byte, error) {
	leaseLeft := l.link.Settings.LeaseSeconds - l.now.Sub(l.RenewedAt).Seconds()
	if consumer != l.Consumer && leaseLeft > 0 {
		busy := protocol.NewProblem(http.StatusConflict, "the consumer %q holds the link's batch for up to %.0f s more (lease_seconds)",
			l.Consumer, math.Ceil(leaseLeft))
		busy.RetryAfter = int(math.Ceil(leaseLeft))
		return nil, busy
	}
	if leaseLeft <= 0 {
		l.HandedAt = l.now // the time that the batch lay abandoned says nothing of the target's pace
	}
	l.Consumer = consumer
	l.RenewedAt = l.now
	p, err := l.loadPacketByID(ctx, l.PacketOut)
	if err != nil {
		return nil, err
	}
	return p.handOut(ctx, p.graph.Out())
}

// sendNext makes a batch of the oldest ready packet, or returns nil if there is none. Holds are judged again here,
// since a decision may have come after the post. A packet whose remaining objects are all held ends, and the next is tried.
func (l *linkTx) sendNext(ctx context.Context, query protocol.ExportQuery) ([]byte, error) {
	if err := ledger.LockBatches(ctx, l.tx, l.LinkID); err != nil {
		return nil, err
	}
	size := batchSize(l.Pace, l.link.Settings.TargetDrainSeconds, query.MaxObjects)
	for {
		id, err := oldestReady(ctx, l.q, l.link)
		if err != nil || id == 0 {
			return nil, err
		}
		p, err := l.loadPacketByID(ctx, id)
		if err != nil {
			return nil, err
		}
		objects, err := p.nextBatch(ctx, size)
		if err != nil {
			return nil, err
		}
		if len(objects) > 0 {
			l.lease(p, query.Consumer)
		}
		if err := p.save(ctx); err != nil {
			return nil, err
		}
		if len(objects) > 0 {
			return p.handOut(ctx, objects)
		}
	}
}

// nextBatch returns the packet's next objects that the ledger does not hold.
func (p *packet) nextBatch(ctx context.Context, size closure.Size) ([]closure.Outgoing, error) {
	return p.graph.Send(size, func(next []closure.Outgoing) ([]closure.Verdict, error) {
		roots := make([]ledger.Root, len(next))
		for i := range next {
			roots[i] = ledger.Root{Key: next[i].Key, Deleted: next[i].Mode == protocol.ModeDelete, Dependency: !next[i].Root}
		}
		return p.judge(ctx, roots)
	})
}

// lease numbers the packet's new batch, and gives it to a consumer.
func (l *linkTx) lease(p *packet, consumer string) {
	l.Sequence++
	l.PacketOut = p.ID
	l.Consumer = consumer
	l.HandedAt = l.now
	l.RenewedAt = l.now
	p.LastBatch = l.Sequence
}

// handOut renders a batch, and tells the ledger that it is too late to stop its objects.
func (p *packet) handOut(ctx context.Context, objects []closure.Outgoing) ([]byte, error) {
	keys := func(yield func(protocol.ObjectKey) bool) {
		for i := range objects {
			if !yield(objects[i].Key) {
				return
			}
		}
	}
	if err := ledger.BeginBatch(ctx, p.linkTx.tx, p.LinkID, packetID(p.Packet), keys); err != nil {
		return nil, err
	}
	return p.render(ctx, objects)
}

const batchInfix = "-batch-"

// batchID is the id of a packet's latest batch.
func batchID(row db.Packet) string {
	return packetID(row) + batchInfix + strconv.FormatInt(row.LastBatch, 10)
}

// PacketOfBatch returns the id of the packet that a batch's id names, and the batch's sequence.
func PacketOfBatch(batchID string) (packetID string, sequence int64, err error) {
	if batchID == "" {
		return "", 0, protocol.Invalid("batch_id is required")
	}
	packetID, digits, _ := strings.Cut(batchID, batchInfix)
	sequence, err = strconv.ParseInt(digits, 10, 64)
	if err != nil || sequence < 1 {
		return "", 0, errNoBatch
	}
	return packetID, sequence, nil
}

var errNoBatch = protocol.NotFound("there is no batch with this batch_id")
