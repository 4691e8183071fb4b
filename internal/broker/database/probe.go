package database

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"
)

// Probe tells whether the database answers. A broker whose connections are all at work is busy, not down,
// so the probe never queues for one.
type Probe struct {
	pool       *pgxpool.Pool
	connecting singleflight.Group // anyone may ask, so all who ask at once share one connection
}

// NewProbe makes the probe of pool's database.
func NewProbe(pool *pgxpool.Pool) *Probe { return &Probe{pool: pool} }

// Ping uses an idle connection of the pool, or else opens one beside it.
func (p *Probe) Ping(ctx context.Context) error {
	if p.pool.Stat().IdleConns() > 0 {
		return p.pool.Ping(ctx)
	}
	result := p.connecting.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
		defer cancel()
		conn, err := pgx.ConnectConfig(ctx, p.pool.Config().ConnConfig)
		if err != nil {
			return nil, err
		}
		defer conn.Close(ctx)
		return nil, conn.Ping(ctx)
	})
	select {
	case r := <-result:
		return r.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}
