package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/connector"
)

// Every read ends by going back to one savepoint. That undoes its failure, if any, and lets go of its locks.
const (
	setSavepoint    = "SAVEPOINT idle;"
	backToSavepoint = "ROLLBACK TO idle;"
)

// snapshot is a read-only transaction, and further ones that share its view for as long as reads overlap.
type snapshot struct {
	db       *Database
	exported string
	standby  bool
	idle     chan *pgxpool.Conn

	// full is set once the server has refused another connection. Reads then take turns.
	full atomic.Bool
}

// Snapshot begins a read-only, consistent view that sees everything committed before the call.
func (db *Database) Snapshot(ctx context.Context, _ ...*connector.Table) (connector.Snapshot, error) {
	conn, results, err := db.beginSnapshot(ctx, "SELECT pg_catalog.pg_export_snapshot(), pg_catalog.pg_is_in_recovery();")
	if err != nil {
		return nil, fmt.Errorf("begin a snapshot: %w", err)
	}
	s := &snapshot{db: db, exported: string(results[0][0][0]), standby: isTrue(results[0][0][1]), idle: make(chan *pgxpool.Conn, maxConnections)}
	s.idle <- conn
	return s, nil
}

func (db *Database) beginSnapshot(ctx context.Context, first string) (*pgxpool.Conn, [][]record, error) {
	return db.acquireWith(ctx, db.beginReading()+first+setSavepoint)
}

// Close must follow the end of every read.
func (s *snapshot) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	for len(s.idle) > 0 {
		conn := <-s.idle
		_, _ = execScript(ctx, conn.Conn().PgConn(), "ROLLBACK") // the pool discards a connection on which this fails
		conn.Release()
	}
}

// use lends fn a connection that sees the snapshot.
func (s *snapshot) use(ctx context.Context, fn func(*pgconn.PgConn) error) error {
	conn, err := s.take(ctx)
	if err != nil {
		return err
	}
	defer func() { s.idle <- conn }()
	if conn.Conn().IsClosed() {
		err = errors.New("the connection to the database was lost, and the snapshot with it")
	} else {
		err = fn(conn.Conn().PgConn())
	}
	if err != nil && s.standby && ctx.Err() == nil && endedByReplay(err, conn.Conn().IsClosed()) {
		return fmt.Errorf("%w; set hot_standby_feedback = on there, or a longer max_standby_streaming_delay: %w", connector.ErrSnapshotLost, err)
	}
	return err
}

// endedByReplay reports whether a standby's error comes from a conflict with recovery. When it closes an idle
// connection for that, its last message may be lost.
func endedByReplay(err error, closed bool) bool {
	const conflict, deadlock = "40001", "40P01"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code == conflict || failure.Code == deadlock
	}
	return closed
}

func (s *snapshot) take(ctx context.Context) (*pgxpool.Conn, error) {
	select {
	case conn := <-s.idle:
		return conn, nil
	default:
	}
	if !s.full.Load() {
		// A full server refuses one more connection, but a full pooler waits for one that this snapshot holds.
		brief, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		conn, _, err := s.db.beginSnapshot(brief, "SET TRANSACTION SNAPSHOT "+literal(s.exported)+";")
		if err == nil {
			return conn, nil
		}
		s.full.Store(ctx.Err() == nil)
	}
	select {
	case conn := <-s.idle:
		return conn, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// runScript runs a script that reads no table of the user's.
func (s *snapshot) runScript(ctx context.Context, sql string) (results [][]record, err error) {
	err = s.use(ctx, func(conn *pgconn.PgConn) error {
		results, err = execScript(ctx, conn, sql)
		if err != nil {
			recoverFrom(ctx, conn)
		}
		return err
	})
	return results, err
}

// recoverFrom readies a connection for the next read after a failed one. If it cannot, that read fails too.
func recoverFrom(ctx context.Context, conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	_, _ = execScript(ctx, conn, backToSavepoint)
}
