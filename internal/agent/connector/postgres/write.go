package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"sverka/internal/agent/connector"
	"sverka/internal/agent/connector/apply"
)

var _ connector.Database = (*Database)(nil)

// writerLock is the advisory lock that a database's one writer holds: "sverka" in ASCII.
const writerLock = 0x737665726b61

// lockPatience bounds each wait for a lock. It outlasts the second in which the server notices a killed writer.
const lockPatience = 5 * time.Second

// writer writes on the connection that holds the lock, so that it cannot lose the one and keep the other.
type writer struct {
	db       *Database
	options  connector.WriteOptions
	patience time.Duration
	conn     *pgx.Conn

	sent, planned int // changes so far, and how many there had been when the server last dropped its plans
}

// Writer takes the database's writer lock, waiting a few seconds for a writer that has just died.
func (db *Database) Writer(ctx context.Context, options connector.WriteOptions) (connector.Writer, error) {
	w := &writer{db: db, options: options.WarningOnce(), patience: lockPatience}
	if err := w.open(ctx); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *writer) open(ctx context.Context) error {
	conn, err := w.db.connect(ctx)
	if err != nil {
		return err
	}
	w.conn = conn
	if err := w.claim(ctx); err != nil {
		w.Close()
		return err
	}
	return nil
}

func (w *writer) claim(ctx context.Context) error {
	// Rows are written by key, for which the default page cost would rather scan a large table than use its index.
	results, err := script(ctx, w.conn.PgConn(), fmt.Sprintf(`SET lock_timeout = %d; SET random_page_cost = 1;
		SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.current_setting('transaction_read_only')::bool,
			pg_catalog.current_setting('session_replication_role') = 'replica'`, w.patience.Milliseconds()))
	if err != nil {
		return err
	}
	switch state := results[0][0]; {
	case isTrue(state[0]):
		return errors.New("the target is a standby, which cannot be written; repair its primary")
	case isTrue(state[1]):
		return fmt.Errorf("the target is read-only for %q: default_transaction_read_only is on", w.db.role)
	case isTrue(state[2]):
		return fmt.Errorf("session_replication_role is replica for %q on the target, which turns foreign keys off", w.db.role)
	}

	// This lets the server drop a killed writer in mid-statement. One on Windows refuses, and drops it afterwards.
	if _, err := w.conn.Exec(ctx, "SET client_connection_check_interval = 1000"); err != nil && !isBadValue(err) {
		return err
	}
	_, err = w.conn.Exec(ctx, "SELECT pg_catalog.pg_advisory_lock($1)", writerLock)
	if errors.Is(classify(err), apply.ErrBusy) {
		return fmt.Errorf("another sverka is writing to the target (it holds advisory lock %d); wait for it to finish, or stop it", writerLock)
	}
	return err
}

// Apply reconnects, and takes the lock again, if an earlier batch lost the connection.
func (w *writer) Apply(ctx context.Context, views []*connector.View, changes []connector.Change) ([]connector.Outcome, error) {
	w.sent += len(changes)
	return apply.Batch(ctx, w.begin, views, changes)
}

func (w *writer) begin(ctx context.Context) (apply.Tx, error) {
	// The guards on deletes need each statement to see what was committed while the one before it waited.
	begin := "BEGIN ISOLATION LEVEL READ COMMITTED"
	// A foreign key's check keeps its plan, and one made while the table was tiny would scan all of it for each row.
	if w.sent > 2*w.planned {
		begin, w.planned = begin+"; DISCARD PLANS", w.sent
	}
	tx := &writeTx{writer: w, targets: map[*connector.View]*target{}}
	err := tx.exec(ctx, begin)
	if err != nil && w.conn.IsClosed() && ctx.Err() == nil {
		if err = w.open(ctx); err == nil {
			err = tx.exec(ctx, begin)
		}
	}
	return tx, err
}

func (w *writer) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	_ = w.conn.Close(ctx) // the socket closes regardless, and the lock goes with it
}

// writeTx is one batch's transaction.
type writeTx struct {
	*writer
	targets  map[*connector.View]*target
	prepared []*target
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
