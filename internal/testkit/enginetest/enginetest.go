// Package enginetest makes databases on each SQL engine from one script, and drives their connectors without a broker.
package enginetest

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // for database/sql
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite" // likewise

	"sverka/internal/connector"
	"sverka/internal/connector/engines"
	"sverka/internal/testkit/mysqltest"
	"sverka/internal/testkit/pgtest"
)

// Engine is a SQL engine to test on.
type Engine struct {
	Name string

	// types spells the {placeholders} by which a script names the types that each engine calls differently.
	types  []string
	create func(t testing.TB) (url string, db *sql.DB)

	// blocked counts the database's sessions that wait for a lock. It is empty if the engine does not tell.
	blocked string
}

// The engines.
var (
	Postgres = Engine{
		Name:  "postgres",
		types: []string{"{bytes}", "bytea", "{clock}", "timestamp(6)", "{instant}", "timestamptz", "{json}", "jsonb", "{uuid}", "uuid", "{serial}", "serial"},
		create: func(t testing.TB) (string, *sql.DB) {
			url := pgtest.URL(t)
			return url, open(t, "pgx", url+"&timezone=UTC&default_query_exec_mode=simple_protocol")
		},
		blocked: "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
	}
	MySQL = Engine{
		Name: "mysql",
		types: []string{
			"{bytes}", "longblob", "{clock}", "datetime(6)", "{instant}", "timestamp(6) NULL", "{json}", "json", "{uuid}", "char(36)",
			"{serial}", "integer AUTO_INCREMENT",
		},
		create: func(t testing.TB) (string, *sql.DB) {
			url := mysqltest.Shared(t).URL(t)
			return url, mysqltest.Open(t, url)
		},
		blocked: `SELECT count(*) FROM information_schema.innodb_trx JOIN information_schema.processlist ON id = trx_mysql_thread_id
			WHERE db = database() AND trx_state = 'LOCK WAIT'`,
	}
	SQLite = Engine{
		Name:  "sqlite",
		types: []string{"{bytes}", "blob", "{clock}", "datetime", "{instant}", "timestamptz", "{json}", "json", "{uuid}", "uuid", "{serial}", "integer"},
		create: func(t testing.TB) (string, *sql.DB) {
			path := filepath.Join(t.TempDir(), "a shop #1.db")
			require.NoError(t, os.WriteFile(path, nil, 0o600))
			db := open(t, "sqlite", path+"?_pragma=synchronous(off)&_pragma=busy_timeout(5000)")
			_, err := db.Exec("PRAGMA journal_mode = WAL")
			require.NoError(t, err)
			return "sqlite:" + path, db
		},
	}

	All = []Engine{Postgres, MySQL, SQLite}
)

func open(t testing.TB, driver, source string) *sql.DB {
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// Each runs a test on every engine, side by side.
func Each(t *testing.T, test func(*testing.T, Engine)) {
	t.Parallel()
	for _, engine := range All {
		t.Run(engine.Name, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

// DB is a database that goes when the test ends.
type DB struct {
	Engine Engine
	URL    string

	// SQL is a way in that shares no code with the connector.
	SQL *sql.DB
}

// New makes a database and runs a script in it.
func (e Engine) New(t testing.TB, script string) *DB {
	t.Helper()
	db := &DB{Engine: e}
	db.URL, db.SQL = e.create(t)
	db.Exec(t, script)
	return db
}

// Exec runs a script, in which {bytes}, {clock}, {instant}, {json}, {uuid} and {serial} stand for types.
func (db *DB) Exec(t testing.TB, script string) {
	t.Helper()
	_, err := db.SQL.Exec(strings.NewReplacer(db.Engine.types...).Replace(script))
	require.NoError(t, err)
}

// Query answers each row as its values with | between them.
func (db *DB) Query(t testing.TB, query string) []string {
	t.Helper()
	rows, err := db.SQL.Query(query)
	require.NoError(t, err)
	defer func() { require.NoError(t, rows.Close()) }()
	columns, err := rows.Columns()
	require.NoError(t, err)
	var lines []string
	for rows.Next() {
		values := make([]sql.NullString, len(columns))
		into := make([]any, len(columns))
		texts := make([]string, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		require.NoError(t, rows.Scan(into...))
		for i, v := range values {
			texts[i] = v.String
			if !v.Valid {
				texts[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	require.NoError(t, rows.Err())
	return lines
}

// AwaitBlocked returns once a session of the database waits for a lock. SQLite does not tell, so there it returns at once:
// its writers take turns at the whole database, and one that waits has read nothing yet.
func (db *DB) AwaitBlocked(ctx context.Context) error {
	if db.Engine.blocked == "" {
		return nil
	}
	poll := time.NewTicker(150 * time.Millisecond) // InnoDB renews its list only when it has not been read for 100 ms
	defer poll.Stop()
	for {
		<-poll.C
		var sessions int
		err := db.SQL.QueryRowContext(ctx, db.Engine.blocked).Scan(&sessions)
		if err != nil || sessions > 0 {
			return err
		}
	}
}

// Open opens the database's connector until the test ends.
func (db *DB) Open(t testing.TB) connector.Database {
	t.Helper()
	opened, err := engines.Open(t.Context(), db.URL)
	require.NoError(t, err)
	t.Cleanup(opened.Close)
	return opened
}
