package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"sverka/internal/connector"
)

var _ connector.Locking = (*Database)(nil)

// SetTimeouts implements connector.Locking.
func (db *Database) SetTimeouts(timeouts connector.Timeouts) { db.timeouts = timeouts }

// timeoutSettings has only those that the user has given. For the others, the server's stay in force.
func (db *Database) timeoutSettings() []string {
	var list []string
	if db.timeouts.Lock > 0 {
		list = append(list, fmt.Sprintf("lock_timeout = %d", db.timeouts.Lock.Milliseconds()))
	}
	if db.timeouts.Statement != nil {
		list = append(list, fmt.Sprintf("statement_timeout = %d", db.timeouts.Statement.Milliseconds()))
	}
	return list
}

// explainTimeout names the flag that bears on a statement which the server has cut short.
func explainTimeout(err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case ok && failure.Code == "57014":
		return fmt.Errorf("%w; %s", err, connector.StatementTimeoutAdvice)
	case ok && failure.Code == "55P03":
		return fmt.Errorf("%w; %s", err, connector.LockTimeoutAdvice)
	}
	return err
}

// backends are the server's processes that serve one Database. Behind a pooler their ids match none.
type backends struct {
	mu   sync.Mutex
	pids map[*pgconn.PgConn]uint32
}

func (b *backends) add(_ context.Context, conn *pgconn.PgConn) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.forgetClosed()
	b.pids[conn] = conn.PID()
	return nil
}

func (b *backends) forgetClosed() {
	maps.DeleteFunc(b.pids, func(conn *pgconn.PgConn, _ uint32) bool {
		select {
		case <-conn.CleanupDone():
			return true
		default:
			return false
		}
	})
}

// list returns the ids with commas between.
func (b *backends) list() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.forgetClosed()
	var ids []string
	for _, pid := range b.pids {
		ids = append(ids, strconv.FormatUint(uint64(pid), 10))
	}
	return strings.Join(ids, ",")
}

// lockWaitsQuery has a row for each session that is in the way of one of some processes. Who waits for a row holds a
// lock on its tuple, which names the table. Of another role's session an ordinary user sees neither state nor time.
const lockWaitsQuery = `
WITH locks AS MATERIALIZED (SELECT * FROM pg_catalog.pg_locks WHERE pid = ANY ('{%s}'::pg_catalog.int8[]))
SELECT w.pid, w.locktype, (SELECT n.nspname || '.' || c.relname
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		WHERE c.oid = COALESCE(w.relation, (SELECT relation FROM locks WHERE pid = w.pid AND locktype = 'tuple' LIMIT 1))),
	blocker, a.usename, a.application_name, COALESCE(a.state, a.backend_type),
	pg_catalog.to_char(a.xact_start AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS')
FROM locks w CROSS JOIN LATERAL (SELECT DISTINCT pg_catalog.unnest(pg_catalog.pg_blocking_pids(w.pid)) blocker) blockers
	LEFT JOIN pg_catalog.pg_stat_activity a ON a.pid = blocker
WHERE NOT w.granted ORDER BY w.pid, blocker`

// LockWaits implements connector.Locking.
func (db *Database) LockWaits(ctx context.Context) ([]connector.LockWait, error) {
	results, err := db.runScript(ctx, fmt.Sprintf(lockWaitsQuery, db.backends.list()))
	if err != nil {
		return nil, err
	}
	var waits []connector.LockWait
	waiter := ""
	for _, r := range results[0] {
		if string(r[0]) != waiter {
			waiter = string(r[0])
			waits = append(waits, connector.LockWait{On: describeLocked(string(r[1]), string(r[2]))})
		}
		wait := &waits[len(waits)-1]
		wait.Holders = append(wait.Holders, describeHolder(r[3:]))
	}
	return waits, nil
}

func describeLocked(lockType, table string) string {
	switch {
	case lockType == "relation":
		return table
	case table != "":
		return "a row of " + table
	case lockType == "transactionid":
		return "a row or a unique value"
	default:
		return "an object of kind " + lockType
	}
}

// describeHolder takes a session's process id, user, application, state and the start of its transaction.
func describeHolder(session record) string {
	if string(session[0]) == "0" {
		return "a prepared transaction (see pg_prepared_xacts)"
	}
	return connector.DescribeSession("process "+string(session[0]), string(session[1]), string(session[2]), string(session[3]), string(session[4]))
}
