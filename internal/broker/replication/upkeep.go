package replication

import (
	"context"
	"fmt"
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

// Queue is what a link has yet to deliver.
type Queue struct {
	Link    protocol.LinkKey
	Packets int64 // open or ready
	Objects int64 // queued in them
	Age     time.Duration
}

// Queues lists the links that have unfinished packets. Age is that of the oldest.
func (s *Service) Queues(ctx context.Context) ([]Queue, error) {
	if err := s.expireAll(ctx); err != nil {
		return nil, err
	}
	rows, err := db.New(s.pool).ListQueues(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the queues: %w", err)
	}
	queues := make([]Queue, len(rows))
	for i, row := range rows {
		link, err := links.ByID(ctx, s.pool, row.LinkID)
		if err != nil {
			return nil, err
		}
		queues[i] = Queue{Link: link.Key, Packets: row.Packets, Objects: row.Objects, Age: time.Duration(row.AgeSeconds * float64(time.Second))}
	}
	return queues, nil
}

// Prune removes the bodies of ended packets, later the packets themselves, and what the ledger has long not heard of.
// It touches no unfinished packet, checkpoint or note.
func (s *Service) Prune(ctx context.Context, keep protocol.Retention) error {
	if err := s.expireAll(ctx); err != nil {
		return err
	}
	q := db.New(s.pool)
	if err := q.PruneChunks(ctx, keep.Bodies.Seconds()); err != nil {
		return fmt.Errorf("prune the bodies of packets: %w", err)
	}
	if err := q.PrunePackets(ctx, keep.History.Seconds()); err != nil {
		return fmt.Errorf("prune packets: %w", err)
	}
	return ledger.Prune(ctx, s.pool, keep.History)
}

// expireAll reaches the abandoned packets of links that nobody calls any more.
func (s *Service) expireAll(ctx context.Context) error {
	q := db.New(s.pool)
	ids, err := q.ListLinksWithOpenPackets(ctx)
	if err != nil {
		return fmt.Errorf("list links with open packets: %w", err)
	}
	for _, id := range ids {
		link, err := links.ByID(ctx, s.pool, id)
		if err != nil {
			return err
		}
		if err := expire(ctx, q, link); err != nil {
			return err
		}
	}
	return nil
}
