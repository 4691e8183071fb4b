package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/agent/connector"
)

// Every read ends by going back to one savepoint. That undoes its failure, if any, and lets go of its locks.
const (
	mark   = "SAVEPOINT idle;"
	toMark = "ROLLBACK TO idle;"
)

// snapshot is a read-only transaction, and further ones that share its view for as long as reads overlap.
type snapshot struct {
	db       *Database
	exported string
	idle     chan *pgxpool.Conn

	// full is set once the server has refused another connection. Reads then take turns.
	full atomic.Bool
}

var _ connector.Pager = (*snapshot)(nil)

// Snapshot begins a read-only, consistent view that sees everything committed before the call.
func (db *Database) Snapshot(ctx context.Context) (connector.Snapshot, error) {
	conn, results, err := db.beginSnapshot(ctx, "SELECT pg_catalog.pg_export_snapshot();")
	if err != nil {
		return nil, fmt.Errorf("begin a snapshot: %w", err)
	}
	s := &snapshot{db: db, exported: string(results[0][0][0]), idle: make(chan *pgxpool.Conn, maxConnections)}
	s.idle <- conn
	return s, nil
}

func (db *Database) beginSnapshot(ctx context.Context, first string) (*pgxpool.Conn, [][]record, error) {
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	results, err := script(ctx, conn.Conn().PgConn(), db.beginReading()+first+mark)
	if err != nil {
		conn.Release()
		return nil, nil, err
	}
	return conn, results, nil
}

// Close must follow the end of every read.
func (s *snapshot) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	for len(s.idle) > 0 {
		conn := <-s.idle
		_, _ = script(ctx, conn.Conn().PgConn(), "ROLLBACK") // the pool discards a connection on which this fails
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
		return errors.New("the connection to the database was lost, and the snapshot with it")
	}
	return fn(conn.Conn().PgConn())
}

func (s *snapshot) take(ctx context.Context) (*pgxpool.Conn, error) {
	select {
	case conn := <-s.idle:
		return conn, nil
	default:
	}
	if !s.full.Load() {
		conn, _, err := s.db.beginSnapshot(ctx, "SET TRANSACTION SNAPSHOT "+literal(s.exported)+";")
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

// ask runs a script that reads no table of the user's.
func (s *snapshot) ask(ctx context.Context, sql string) (results [][]record, err error) {
	err = s.use(ctx, func(conn *pgconn.PgConn) error {
		if results, err = script(ctx, conn, sql); err != nil {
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
	_, _ = script(ctx, conn, toMark)
}

// query is one SELECT from a user's table.
type query struct {
	table   *table
	sql     string
	params  [][]byte // in text format
	formats []int16  // of the result's columns; nil for text throughout

	// binaryTypes are the types that the result's columns must have where they come in binary.
	binaryTypes []uint32
}

// read gives each row of a query. The fields are valid during the call only. It answers how many it gave.
func (s *snapshot) read(ctx context.Context, q query, each func(fields [][]byte) error) (rows int64, err error) {
	err = s.use(ctx, func(conn *pgconn.PgConn) error {
		if rows, err = q.run(ctx, conn, each); err == nil {
			err = checkUnchanged(ctx, conn, q.table)
		}
		if err != nil {
			recoverFrom(ctx, conn)
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		return rows, ctx.Err()
	}
	return rows, s.db.explain(q.table, err)
}

func (q query) run(ctx context.Context, conn *pgconn.PgConn, each func(fields [][]byte) error) (rows int64, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	result := conn.ExecParams(ctx, q.sql, q.params, nil, nil, q.formats)
	for i, field := range result.FieldDescriptions() {
		if field.Format == binaryFormat && field.DataTypeOID != q.binaryTypes[i] {
			err = fmt.Errorf("the type of %s.%s has changed since the catalog was read", q.table.Entity(), field.Name)
		}
	}
	for ; err == nil && result.NextRow(); rows++ {
		err = each(result.Values())
	}
	if err != nil {
		cancel()
		_, _ = result.Close() // it can only report the cancelling
		return rows, err
	}
	_, err = result.Close()
	return rows, err
}

// checkUnchanged fails if the table's file is not the one that the snapshot knows. After TRUNCATE, or an ALTER TABLE
// that rewrites it, an older snapshot would see the table empty, with no error. The read's lock is still held here.
func checkUnchanged(ctx context.Context, conn *pgconn.PgConn, t *table) error {
	named := literal(t.sql()) + "::pg_catalog.regclass"
	const same = "relfilenode = COALESCE(pg_catalog.pg_relation_filenode(oid), 0) FROM pg_catalog.pg_class WHERE oid"
	sql := fmt.Sprintf("SELECT %s = %s;", same, named)
	if t.partitioned {
		sql = fmt.Sprintf("SELECT %s = ANY (ARRAY(SELECT relid::pg_catalog.oid FROM pg_catalog.pg_partition_tree(%s))) ORDER BY 1 LIMIT 1;", same, named)
	}
	results, err := script(ctx, conn, sql+toMark)
	if err == nil && (len(results[0]) == 0 || !isTrue(results[0][0][0])) {
		return fmt.Errorf("%s was truncated, rewritten or replaced after the snapshot began; run again", t.Entity())
	}
	return err
}
