package database

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
)

const rollbackTimeout = 5 * time.Second

// InTx runs work in one read-committed transaction, and commits unless work fails or panics.
// The error of work comes back unwrapped. Work that waits for a lock should first wait in [admission.Queues].
func InTx[T any](ctx context.Context, pool *pgxpool.Pool, work func(pgx.Tx) (T, error)) (T, error) {
	leave, err := admission.Writer(ctx)
	if err != nil {
		var none T
		return none, err
	}
	defer leave()
	return inTx(ctx, pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, work)
}

// InSnapshot runs work in a read-only transaction whose statements all see the same moment.
// What each returns counts against the call's memory, and is bounded.
func InSnapshot[T any](ctx context.Context, pool *pgxpool.Pool, work func(pgx.Tx) (T, error)) (T, error) {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return inTx(ctx, pool, options, func(tx pgx.Tx) (T, error) { return work(meteredTx{Tx: tx}) })
}

func inTx[T any](ctx context.Context, pool *pgxpool.Pool, options pgx.TxOptions, work func(pgx.Tx) (T, error)) (T, error) {
	var none T
	tx, err := pool.BeginTx(ctx, options)
	if err != nil {
		return none, fmt.Errorf("begin: %w", err)
	}
	defer func() {
		// A caller that has gone away must not cost the pool a connection.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackTimeout)
		defer cancel()
		_ = tx.Rollback(ctx) // after a commit it does nothing; on failure pgx closes the connection
	}()

	result, err := work(tx)
	if err != nil {
		return none, err
	}
	if err := tx.Commit(ctx); err != nil {
		return none, fmt.Errorf("commit: %w", err)
	}
	return result, nil
}
