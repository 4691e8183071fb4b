package database

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Alone runs work while no other process on this database runs the job of that name, waiting its turn.
// The lock lives on a connection of its own, so a process that dies gives it up.
func Alone(ctx context.Context, pool *pgxpool.Pool, job string, work func() error) error {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connect for %s: %w", job, err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended($1, 0))`, "sverka "+job); err != nil {
		return fmt.Errorf("wait for the turn at %s: %w", job, err)
	}
	return work()
}
