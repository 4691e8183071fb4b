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

// linkTx is one transaction that holds the lock on a link's state, which is its row in the table "lanes".
// Changes to that state are saved when the transaction ends.
type linkTx struct {
	db.LinkState
	tx   pgx.Tx
	q    *db.Queries
	link links.Link
	now  time.Time // the database's

	graphs    *graphCache
	loaded    []*packet
	wakePolls bool // something has happened that a long poll waits for
}

// inLinkTx runs work in one transaction, with the link's state locked. The graphs that it loaded go back to the cache only after the commit.
func inLinkTx[T any](ctx context.Context, s *Service, link links.Link, work func(*linkTx) (T, error)) (T, error) {
	var none T
	leave, err := s.graphs.enter(ctx, link.ID)
	if err != nil {
		return none, err
	}
	defer leave()

	l := &linkTx{link: link, graphs: &s.graphs}
	result, err := database.InTx(ctx, s.pool, func(tx pgx.Tx) (T, error) {
		l.tx = tx
		l.q = db.New(tx)
		locked, err := l.q.LockLinkState(ctx, link.ID)
		if err != nil {
			return none, fmt.Errorf("lock the replication state of %s: %w", link.Key, err)
		}
		l.LinkState = locked.LinkState
		l.now = locked.Now
		if err := expire(ctx, l.q, link); err != nil {
			return none, err
		}
		result, err := work(l)
		if err != nil {
			return none, err
		}
		return result, l.finish(ctx, locked.LinkState)
	})
	if err != nil {
		return none, err
	}
	for _, p := range l.loaded {
		if !p.status().Ended() {
			s.graphs.put(p.Packet, p.graph)
		}
	}
	return result, nil
}

// finish saves the link's state if it has changed, and wakes the long polls if there is something for them.
func (l *linkTx) finish(ctx context.Context, was db.LinkState) error {
	if l.LinkState != was {
		err := l.q.SaveLinkState(ctx, db.SaveLinkStateParams{
			LinkID: l.LinkID, Sequence: l.Sequence, PacketOut: l.PacketOut, Consumer: l.Consumer,
			HandedAt: l.HandedAt, RenewedAt: l.RenewedAt, Pace: l.Pace,
		})
		if err != nil {
			return fmt.Errorf("save the replication state of %s: %w", l.link.Key, err)
		}
	}
	if !l.wakePolls {
		return nil
	}
	return database.Notify(ctx, l.tx, topic(l.link.Key))
}

// lockPacket locks and returns a packet's row, without its graph.
func (l *linkTx) lockPacket(ctx context.Context, id int64) (db.Packet, error) {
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

// loadPacket adds its graph to a locked row. Whoever changes it must save it.
func (l *linkTx) loadPacket(ctx context.Context, row db.Packet) (*packet, error) {
	graph, err := l.graphs.checkOut(ctx, l.q, row)
	if err != nil {
		return nil, err
	}
	p := &packet{Packet: row, graph: graph, linkTx: l, savedStatus: row.Status}
	l.loaded = append(l.loaded, p)
	return p, nil
}

func (l *linkTx) loadPacketByID(ctx context.Context, id int64) (*packet, error) {
	row, err := l.lockPacket(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.loadPacket(ctx, row)
}
