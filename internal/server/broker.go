// Package server runs a broker: for `sverka serve`, and inside a command that was given no other.
package server

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker"
	"sverka/internal/broker/database"
	"sverka/internal/localpg"
	"sverka/internal/pgurl"
)

// Storage says where the broker keeps its state.
type Storage struct {
	// DatabaseURL is a PostgreSQL of the user's. If empty, the embedded default runs as Embedded says.
	DatabaseURL string
	Embedded    localpg.Options
}

// Broker is the layers on an open, migrated database.
type Broker struct {
	*broker.Services
	pool     *pgxpool.Pool
	embedded *localpg.Server
}

// Open starts the embedded default if need be, connects and migrates. adminToken may be empty.
func Open(ctx context.Context, storage Storage, adminToken string) (*Broker, error) {
	b := &Broker{}
	if err := b.connect(ctx, storage); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.Services = broker.New(b.pool, adminToken)
	return b, nil
}

func (b *Broker) connect(ctx context.Context, storage Storage) (err error) {
	url := storage.DatabaseURL
	if url == "" {
		b.embedded, err = localpg.Start(ctx, storage.Embedded)
		if err != nil {
			return err
		}
		url, err = b.embedded.Database(ctx, "sverka")
		if err != nil {
			return err
		}
		url = pgurl.IgnoreVariables(url)
	}
	b.pool, err = database.Open(ctx, url)
	if err != nil {
		return err
	}
	return database.Migrate(ctx, b.pool)
}

// Close disconnects, and stops the embedded default unless another process uses it.
func (b *Broker) Close() error {
	if b.Services != nil {
		b.EndLongPolls()
	}
	if b.pool != nil {
		b.pool.Close()
	}
	if b.embedded != nil {
		return b.embedded.Close()
	}
	return nil
}
