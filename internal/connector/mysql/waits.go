package mysql

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

var _ connector.Locking = (*Database)(nil)

// writePatience bounds a writer's wait for a lock, unless the user has given a limit.
const writePatience = 10 * time.Second

// The errors of a wait or a statement that the server has cut short.
const (
	errLockTimeout             = 1205
	errMariaDBStatementTimeout = 1969
	errMySQLStatementTimeout   = 3024
)

// SetTimeouts implements connector.Locking.
func (db *Database) SetTimeouts(timeouts connector.Timeouts) { db.timeouts = timeouts }

// timeoutSettings has only those that the user has given. For the others, the server's stay in force.
func (db *Database) timeoutSettings() []string {
	var list []string
	if db.timeouts.Lock > 0 {
		list = lockSettings(db.timeouts.Lock)
	}
	switch limit := db.timeouts.Statement; {
	case limit == nil:
	case db.mariaDB:
		list = append(list, fmt.Sprintf("max_statement_time = %.3f", limit.Seconds()))
	default:
		list = append(list, fmt.Sprintf("max_execution_time = %d", limit.Milliseconds()))
	}
	return list
}

// lockSettings rounds up, since the server counts whole seconds.
func lockSettings(timeout time.Duration) []string {
	seconds := math.Ceil(timeout.Seconds())
	return []string{fmt.Sprintf("innodb_lock_wait_timeout = %.0f", seconds), fmt.Sprintf("lock_wait_timeout = %.0f", seconds)}
}

// explainTimeout names the flag that bears on a statement which the server has cut short.
func explainTimeout(err error) error {
	switch errorNumber(err) {
	case errMariaDBStatementTimeout, errMySQLStatementTimeout:
		return fmt.Errorf("%w; %s", err, connector.StatementTimeoutAdvice)
	case errLockTimeout:
		return fmt.Errorf("%w; %s", err, connector.LockTimeoutAdvice)
	}
	return err
}

// connections has the server's ids of one Database's open sessions.
type connections struct{ ids sync.Map }

func (c *connections) add(ctx context.Context, s *sqlbase.Session) error {
	rows, err := s.Show(ctx, "SELECT CONNECTION_ID()")
	if err != nil {
		return err
	}
	id := number(rows[0][0])
	c.ids.Store(s, id)
	s.OnClose = func() { c.ids.Delete(s) }
	return nil
}

// list returns the ids with commas between.
func (c *connections) list() string {
	var ids []string
	for _, id := range c.ids.Range {
		ids = append(ids, fmt.Sprint(id))
	}
	return strings.Join(ids, ", ")
}

// Each query of holders has a row for each session that is in the way of the connections %s: what is locked, and the
// session's id, user and command. They need the PROCESS privilege, or SELECT on performance_schema.
const (
	tableHolders = `
SELECT DISTINCT w.object_name, h.processlist_id, h.processlist_user, h.processlist_command
FROM performance_schema.metadata_locks w
	JOIN performance_schema.threads t ON t.thread_id = w.owner_thread_id
	JOIN performance_schema.metadata_locks held ON held.object_type = w.object_type AND held.object_schema = w.object_schema
		AND held.object_name = w.object_name AND held.lock_status = 'GRANTED' AND held.owner_thread_id <> w.owner_thread_id
	JOIN performance_schema.threads h ON h.thread_id = held.owner_thread_id
WHERE w.lock_status = 'PENDING' AND w.object_type = 'TABLE' AND t.processlist_id IN (%s) ORDER BY 1, 2`

	mySQLRowHolders = `
SELECT DISTINCT CONCAT('a row of ', l.object_name), h.processlist_id, h.processlist_user, h.processlist_command
FROM performance_schema.data_lock_waits w
	JOIN performance_schema.data_locks l ON l.engine_lock_id = w.requesting_engine_lock_id
	JOIN performance_schema.threads t ON t.thread_id = w.requesting_thread_id
	JOIN performance_schema.threads h ON h.thread_id = w.blocking_thread_id
WHERE t.processlist_id IN (%s) ORDER BY 1, 2`

	mariaDBRowHolders = `
SELECT DISTINCT CONCAT('a row of ', l.lock_table), h.id, h.user, h.command
FROM information_schema.innodb_lock_waits w
	JOIN information_schema.innodb_locks l ON l.lock_id = w.requested_lock_id
	JOIN information_schema.innodb_trx t ON t.trx_id = w.requesting_trx_id
	JOIN information_schema.innodb_trx held ON held.trx_id = w.blocking_trx_id
	JOIN information_schema.processlist h ON h.id = held.trx_mysql_thread_id
WHERE t.trx_mysql_thread_id IN (%s) ORDER BY 1, 2`

	// ownTableWaits is all that an ordinary user can see.
	ownTableWaits = `SELECT 1 FROM information_schema.processlist WHERE id IN (%s) AND state LIKE 'Waiting for table%%lock'`
)

// LockWaits implements connector.Locking.
func (db *Database) LockWaits(ctx context.Context) ([]connector.LockWait, error) {
	s, err := db.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	own := db.connections.list()
	rowHolders := mySQLRowHolders
	if db.mariaDB {
		rowHolders = mariaDBRowHolders
	}
	var holders [][]string
	for _, query := range []string{tableHolders, rowHolders} {
		rows, err := s.Show(ctx, fmt.Sprintf(query, own))
		if err != nil && errorNumber(err) == 0 { // a refusal only leaves the holders unknown
			return nil, err
		}
		holders = slices.Concat(holders, rows)
	}
	if len(holders) > 0 {
		return waitsOf(holders), nil
	}
	waiting, err := s.Show(ctx, fmt.Sprintf(ownTableWaits, own))
	if len(waiting) == 0 {
		return nil, err
	}
	return []connector.LockWait{{On: "a table"}}, nil
}

func waitsOf(holders [][]string) []connector.LockWait {
	var waits []connector.LockWait
	for _, r := range holders {
		if len(waits) == 0 || waits[len(waits)-1].On != r[0] {
			waits = append(waits, connector.LockWait{On: r[0]})
		}
		wait := &waits[len(waits)-1]
		wait.Holders = append(wait.Holders, connector.DescribeSession("connection "+r[1], r[2], "", r[3], ""))
	}
	return waits
}
