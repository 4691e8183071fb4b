package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
)

var _ connector.Database = (*Database)(nil)

// writer is a connector.Writer.
type writer struct {
	*writeSession
	db           *Database
	options      connector.WriteOptions
	stallTimeout time.Duration
	refused      apply.RefusedInserts

	sent, planned int // changes so far, and how many there had been when the server last dropped its plans
}

// Writer takes the database's writer lock, waiting a few seconds for a writer that has just died.
func (db *Database) Writer(ctx context.Context, options connector.WriteOptions) (connector.Writer, error) {
	patience := cmp.Or(db.timeouts.Lock, lockPatience)
	session, err := db.openWriteSession(ctx, options.Owner, patience)
	if err != nil {
		return nil, err
	}
	return &writer{writeSession: session, db: db, options: options.WarningOnce(), stallTimeout: patience}, nil
}

// Apply reconnects, and takes the lock again, if an earlier batch lost the connection.
func (w *writer) Apply(ctx context.Context, views []*connector.View, changes []connector.Change) ([]connector.Outcome, error) {
	w.sent += len(changes)
	return apply.Batch(ctx, w.beginBatch, &w.refused, w.options.Journal, views, changes)
}

func (w *writer) beginBatch(ctx context.Context) (apply.Tx, error) {
	// A foreign key's check keeps its plan, and one made while the table was tiny would scan all of it for each row.
	first := ""
	if w.sent > 2*w.planned {
		first = "DISCARD PLANS"
		w.planned = w.sent
	}
	err := w.begin(ctx, first)
	if err != nil && w.conn.IsClosed() && ctx.Err() == nil {
		err = w.reopen(ctx)
		if err == nil {
			err = w.begin(ctx, first)
		}
	}
	return &writeTx{writer: w, tables: map[*connector.View]*writeTable{}}, err
}

func (w *writer) reopen(ctx context.Context) error {
	w.close()
	session, err := w.db.openWriteSession(ctx, w.options.Owner, w.stallTimeout)
	if err == nil {
		w.writeSession = session
	}
	return err
}

func (w *writer) Close() { w.close() }

// writeTx is one batch's transaction.
type writeTx struct {
	*writer
	tables   map[*connector.View]*writeTable
	prepared []*writeTable
	ended    bool
}

func (tx *writeTx) Try(ctx context.Context, fn func() error) error {
	if err := tx.exec(ctx, "SAVEPOINT attempt; SET CONSTRAINTS ALL DEFERRED"); err != nil {
		return err
	}
	err := fn()
	if err == nil {
		err = tx.exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE; RELEASE attempt")
	}
	if err == nil || tx.conn.IsClosed() || ctx.Err() != nil {
		return err
	}
	if _, lost := tx.conn.Exec(ctx, "ROLLBACK TO attempt; RELEASE attempt"); lost != nil {
		return lost
	}
	return err
}

func (tx *writeTx) Commit(ctx context.Context) error {
	for _, t := range tx.prepared {
		if err := tx.restoreTriggers(ctx, t); err != nil {
			return err
		}
		if err := tx.advanceSequences(ctx, t); err != nil {
			return err
		}
	}
	tag, err := tx.conn.Exec(ctx, "COMMIT")
	if err == nil && tag.String() != "COMMIT" {
		return pgx.ErrTxCommitRollback
	}
	tx.ended = err == nil
	return classify(err)
}

func (tx *writeTx) Rollback(ctx context.Context) {
	if tx.ended {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	if tx.exec(ctx, "ROLLBACK") != nil {
		tx.Close()
	}
}

func (tx *writeTx) exec(ctx context.Context, sql string) error {
	return classify(tx.conn.PgConn().Exec(ctx, sql).Close())
}

// query runs a statement, planned for its very parameters, and gives each row of the result in text to read.
func (tx *writeTx) query(ctx context.Context, sql string, params [][]byte, read func(record)) (pgconn.CommandTag, error) {
	result := tx.conn.PgConn().ExecParams(ctx, sql, params, nil, nil, nil)
	for result.NextRow() {
		if read != nil { // a rule can make even a write answer with rows
			read(result.Values())
		}
	}
	tag, err := result.Close()
	return tag, classify(err)
}
