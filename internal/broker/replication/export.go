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

// Next gives the link's next batch as the JSON of a [protocol.Batch], or nil if there is none within the wait.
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
		if id, err := oldestReady(ctx, db.New(s.pool), link); id == 0 { // so that an idle target's polls write nothing
			return false, err
		}
		batch, err = inLane(ctx, s, link, func(l *lane) ([]byte, error) {
			if l.PacketOut != 0 {
				return l.sendAgain(ctx, query.Consumer)
			}
			return l.sendNext(ctx, query)
		})
		return batch != nil, err
	})
	return batch, err
}

// oldestReady is 0 if no packet is ready.
func oldestReady(ctx context.Context, q *db.Queries, link links.Link) (int64, error) {
	id, err := q.OldestReadyPacket(ctx, link.ID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return 0, fmt.Errorf("look for a ready packet: %w", err)
	}
	return id, nil
}

func (l *lane) sendAgain(ctx context.Context, consumer string) ([]byte, error) {
	left := l.link.Settings.LeaseSeconds - l.now.Sub(l.RenewedAt).Seconds()
	if consumer != l.Consumer && left > 0 {
		busy := protocol.NewProblem(http.StatusConflict, "the consumer %q holds the link's batch for up to %.0f s more (lease_seconds)",
			l.Consumer, math.Ceil(left))
		busy.RetryAfter = int(math.Ceil(left))
		return nil, busy
	}
	if left <= 0 {
		l.HandedAt = l.now // the time that the batch lay abandoned says nothing of the target's pace
	}
	l.Consumer, l.RenewedAt = consumer, l.now
	p, err := l.takeByID(ctx, l.PacketOut)
	if err != nil {
		return nil, err
	}
	return p.handOut(ctx, p.graph.Out())
}

// sendNext passes over packets whose remaining roots all turn out to be held.
func (l *lane) sendNext(ctx context.Context, query protocol.ExportQuery) ([]byte, error) {
	if err := ledger.LockBatches(ctx, l.tx, l.LinkID); err != nil {
		return nil, err
	}
	size := batchSize(l.Pace, l.link.Settings.TargetDrainSeconds, query.MaxObjects)
	for {
		id, err := oldestReady(ctx, l.q, l.link)
		if id == 0 {
			return nil, err
		}
		p, err := l.takeByID(ctx, id)
		if err != nil {
			return nil, err
		}
		objects, err := p.graph.Send(size, func(next []closure.Outgoing) ([]closure.Verdict, error) {
			roots := make([]ledger.Root, len(next))
			for i := range next {
				roots[i] = ledger.Root{Key: next[i].Key, Deleted: next[i].Mode == protocol.ModeDelete, Dependency: !next[i].Root}
			}
			return p.judge(ctx, roots)
		})
		if err != nil {
			return nil, err
		}
		if len(objects) > 0 {
			l.Sequence++
			l.PacketOut, l.Consumer, l.HandedAt, l.RenewedAt = id, query.Consumer, l.now, l.now
			p.LastBatch = l.Sequence
		}
		if err := p.save(ctx); err != nil {
			return nil, err
		}
		if len(objects) > 0 {
			return p.handOut(ctx, objects)
		}
	}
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
	if err := ledger.BeginBatch(ctx, p.lane.tx, p.LinkID, packetID(p.Packet), keys); err != nil {
		return nil, err
	}
	return p.render(ctx, objects)
}

const batchInfix = "-batch-"

// batchID is the id of a packet's latest batch.
func batchID(row db.Packet) string {
	return packetID(row) + batchInfix + strconv.FormatInt(row.LastBatch, 10)
}

// PacketOfBatch gives the id of the packet that a batch's id names, and the batch's sequence.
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
