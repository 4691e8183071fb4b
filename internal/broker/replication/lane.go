package replication

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/internal/db"
)

// lane is one transaction that holds a link's lock.
type lane struct {
	db.Lane
	tx   pgx.Tx
	q    *db.Queries
	link links.Link
	now  time.Time // the database's

	graphs *graphCache
	taken  []*packet
	news   bool // something has happened that a long poll waits for
}

// inLane runs work with the link's lane locked, in one transaction.
func inLane[T any](ctx context.Context, s *Service, link links.Link, work func(*lane) (T, error)) (T, error) {
	var none T
	leave, err := s.graphs.enter(ctx, link.ID)
	if err != nil {
		return none, err
	}
	defer leave()

	l := &lane{link: link, graphs: &s.graphs}
	result, err := database.InTx(ctx, s.pool, func(tx pgx.Tx) (T, error) {
		l.tx, l.q = tx, db.New(tx)
		locked, err := l.q.LockLane(ctx, link.ID)
		if err != nil {
			return none, fmt.Errorf("lock the lane of %s: %w", link.Key, err)
		}
		l.Lane, l.now = locked.Lane, locked.Now
		if err := expire(ctx, l.q, link); err != nil {
			return none, err
		}
		result, err := work(l)
		if err != nil {
			return none, err
		}
		return result, l.finish(ctx, locked.Lane)
	})
	if err != nil {
		return none, err
	}
	for _, p := range l.taken {
		if !p.status().Ended() {
			s.graphs.put(p.Packet, p.graph)
		}
	}
	return result, nil
}

func (l *lane) finish(ctx context.Context, was db.Lane) error {
	if l.Lane != was {
		err := l.q.SaveLane(ctx, db.SaveLaneParams{
			LinkID: l.LinkID, Sequence: l.Sequence, PacketOut: l.PacketOut, Consumer: l.Consumer,
			HandedAt: l.HandedAt, RenewedAt: l.RenewedAt, Pace: l.Pace,
		})
		if err != nil {
			return fmt.Errorf("save the lane of %s: %w", l.link.Key, err)
		}
	}
	if !l.news {
		return nil
	}
	return database.Notify(ctx, l.tx, topic(l.link.Key))
}

// row reads a packet without its graph.
func (l *lane) row(ctx context.Context, id int64) (db.Packet, error) {
	return packetRow(l.q.LockPacket(ctx, db.LockPacketParams{LinkID: l.LinkID, ID: id}))
}

func packetRow(row db.Packet, err error) (db.Packet, error) {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return row, errNoPacket
	case err != nil:
		return row, fmt.Errorf("read a packet: %w", err)
	}
	return row, nil
}

// take readies a packet for changing. Whoever changes it must save it.
func (l *lane) take(ctx context.Context, row db.Packet) (*packet, error) {
	graph, err := l.graphs.take(ctx, l.q, row)
	if err != nil {
		return nil, err
	}
	p := &packet{Packet: row, graph: graph, lane: l, savedStatus: row.Status}
	l.taken = append(l.taken, p)
	return p, nil
}

func (l *lane) takeByID(ctx context.Context, id int64) (*packet, error) {
	row, err := l.row(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.take(ctx, row)
}
