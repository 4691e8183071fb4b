// Package postgres reads and writes PostgreSQL as an ordinary user, and installs nothing in it.
package postgres

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/connector"
)

const (
	oldestVersion  = 14
	maxConnections = 256 // the callers' own limit on jobs comes first
	connectTimeout = 15 * time.Second
	cancelTimeout  = 3 * time.Second
)

// Database is an open PostgreSQL database. It is safe for concurrent use.
type Database struct {
	pool     *pgxpool.Pool
	role     string
	version  int // major
	settings []string
	timeouts connector.Timeouts
	backends *backends

	// hasSearchPath says that the user has chosen the search_path, and not the server.
	hasSearchPath bool

	// tables and types are what the latest Catalog saw. queries has the []*column of each query described since, by its SQL.
	tables  atomic.Pointer[map[tableName]*table]
	types   atomic.Pointer[dataTypes]
	queries sync.Map

	// stallTimeout is how long Await lets replication stand still.
	stallTimeout time.Duration
}

// Open connects, so that a wrong address or password shows at once.
func Open(ctx context.Context, databaseURL string) (*Database, error) {
	config, err := parseURL(databaseURL)
	if err != nil {
		return nil, err
	}
	configure(config)
	own := &backends{pids: map[*pgconn.PgConn]uint32{}}
	config.ConnConfig.AfterConnect = own.add
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	db := &Database{pool: pool, backends: own, role: config.ConnConfig.User, stallTimeout: time.Minute, hasSearchPath: setsSearchPath(config)}
	if err := pool.AcquireFunc(ctx, db.inspect); err != nil {
		pool.Close()
		return nil, err
	}
	return db, nil
}

func (db *Database) inspect(conn *pgxpool.Conn) error {
	server := conn.Conn().PgConn()
	if _, err := fmt.Sscanf(server.ParameterStatus("server_version"), "%d", &db.version); err != nil || db.version < oldestVersion {
		return fmt.Errorf("the server is PostgreSQL %s; %d or later is needed", server.ParameterStatus("server_version"), oldestVersion)
	}
	db.settings = settings(db.version, server.ParameterStatus("server_encoding"))
	return nil
}

// Capabilities implements connector.Database.
func (*Database) Capabilities() connector.Capabilities {
	return connector.Capabilities{Writing: true, AtomicBatches: true, Journaling: true, Paging: true, Ranges: true, Positions: true}
}

// Close ends all connections. Snapshots and writers must be closed first.
func (db *Database) Close() { db.pool.Close() }

// configure sets what every connection of Sverka's has.
func configure(config *pgxpool.Config) {
	config.MaxConns = maxConnections
	config.MaxConnIdleTime = time.Minute
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // see acquireWith
	config.BeforeConnect = addInbox

	conn := config.ConnConfig
	conn.RuntimeParams["client_encoding"] = "UTF8"
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "sverka"
	}
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	dial := conn.DialFunc
	conn.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		raw, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return newSocket(raw), nil
	}
	// Cancelling the statement, not the connection, stops the server's work and keeps the snapshot.
	conn.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: cancelTimeout}
	}
}

// connect opens a connection outside the pool. The caller closes it.
func (db *Database) connect(ctx context.Context, mode pgx.QueryExecMode) (*pgx.Conn, error) {
	config := db.pool.Config().ConnConfig
	config.DefaultQueryExecMode = mode
	return pgx.ConnectConfig(ctx, config)
}
