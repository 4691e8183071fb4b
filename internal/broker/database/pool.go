// Package database gives the broker its PostgreSQL: the pool, transactions, migrations and signals.
package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/pgurl"
)

const (
	defaultMaxConns = 16
	connectTimeout  = 5 * time.Second
)

// JIT compilation costs more than any of the broker's statements. Each of them has an index, yet a plan cached
// while a table was one page would go on scanning it as it grows. The time-out frees a link's lock when the
// replica that holds it has frozen or lost its network.
const sessionSettings = `SET jit = off; SET enable_seqscan = off; SET TimeZone = 'UTC';
	SET idle_in_transaction_session_timeout = '2min'`

// Open connects and checks that the server answers. Its errors never hold the password.
func Open(ctx context.Context, url string) (*pgxpool.Pool, error) {
	parsed, err := pgurl.Parse(url)
	if err != nil {
		return nil, fmt.Errorf("the broker's database: %w", err)
	}
	config := parsed.Config
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultMaxConns
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "sverka broker"
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	config.AfterConnect = prepareSession

	if err := checkOwnSessions(ctx, config.ConnConfig); err != nil {
		return nil, fmt.Errorf("reach the broker's database: %w", err)
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the broker's database: %w", err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("reach the broker's database: %w", err)
	}
	return pool, nil
}

func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	conn.TypeMap().RegisterType(&pgtype.Type{
		Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
	})
	_, err := conn.Exec(ctx, sessionSettings)
	return err
}

// Unavailable tells an error of a database that is down, out of reach, full or read-only from an error of the call.
func Unavailable(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		const (
			connection = "08"
			resources  = "53"
			shutdown   = "57P"
			readOnly   = "25006"
		)
		for _, prefix := range []string{connection, resources, shutdown, readOnly} {
			if strings.HasPrefix(pgErr.Code, prefix) {
				return true
			}
		}
		return false
	}
	_, network := errors.AsType[net.Error](err)
	closed := errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
	return network || closed || pgconn.SafeToRetry(err)
}
