package postgres

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/pgtest"
)

func TestATableThatCannotBeReadIsAnErrorAndSparesTheOthers(t *testing.T) {
	f := newFixture(t, `
		CREATE TABLE fine (id int); INSERT INTO fine VALUES (1);
		CREATE TABLE hidden AS TABLE fine; CREATE TABLE denied AS TABLE fine; CREATE TABLE dropped AS TABLE fine;
		CREATE TABLE reloaded AS TABLE fine; CREATE TABLE swapped AS TABLE fine; CREATE TABLE retyped AS TABLE fine;
		CREATE TABLE filtered AS TABLE fine; CREATE TABLE writing AS TABLE fine; CREATE SEQUENCE s;
		CREATE TABLE split (id int) PARTITION BY LIST (id); CREATE TABLE leaf PARTITION OF split DEFAULT;
		ALTER TABLE hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
		REVOKE SELECT ON denied FROM CURRENT_USER;`)
	views := f.views()
	views["filtered"].Where, views["writing"].Where = "true); COMMIT; SELECT (1", "nextval('s') > 0"
	f.exec("DROP TABLE dropped; ALTER TABLE retyped ALTER id TYPE real")
	r := f.reader()
	f.exec(`INSERT INTO fine VALUES (2);
		TRUNCATE reloaded, leaf; INSERT INTO reloaded VALUES (1);
		DROP TABLE swapped; CREATE TABLE swapped AS SELECT 1 id;`)

	for name, cause := range map[string]string{
		"hidden":   `row-level security may hide rows of public.hidden from "` + f.db.role + `"`,
		"denied":   "may not read public.denied",
		"dropped":  "does not exist",
		"reloaded": "public.reloaded was truncated",
		"split":    "public.split was truncated",
		"swapped":  "replaced",
		"retyped":  "the type of public.retyped.id has changed",
		"filtered": "multiple commands",
		"writing":  "read-only",
	} {
		_, err := r.tryScan(views[name])
		require.ErrorContains(t, err, cause, name)
		require.Equal(t, []string{"1"}, spellAll(r.stream(views["fine"])), "after %s", name)
	}
}

func TestAReadThatIsStoppedKeepsTheSnapshot(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t AS SELECT generate_series(1, 50000) id")
	view, r, stop := f.views()["t"], f.reader(), errors.New("stop")
	require.ErrorIs(t, r.Stream(t.Context(), view, nil, func(connector.Row) error { return stop }), stop)
	require.Len(t, r.scan(view), 50000)
}

func TestALostConnectionIsAnError(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t AS SELECT 1 id")
	view, r := f.views()["t"], f.reader()
	f.exec("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'sverka'")
	for range 2 {
		_, err := r.tryScan(view)
		require.Error(t, err)
	}
}

func TestTheRolesStatementTimeoutHoldsUnlessLifted(t *testing.T) {
	f := newFixture(t, `CREATE TABLE t AS SELECT 1 id; ALTER ROLE CURRENT_USER SET statement_timeout = 300`)
	f.db.SetTimeouts(connector.Timeouts{Statement: new(time.Duration(0))}) // a busy machine may be slow over the catalog
	view := f.views()["t"]
	view.Where = "pg_sleep(0.4) IS NOT NULL -- slow"
	require.Len(t, f.reader().scan(view), 1)

	f.db.SetTimeouts(connector.Timeouts{})
	_, err := f.reader().tryScan(view)
	require.ErrorContains(t, err, "--statement-timeout")
}

func TestTheRolesIdleTimeoutDoesNotEndASnapshot(t *testing.T) {
	f := newFixture(t, `CREATE TABLE t AS SELECT 1 id;
		ALTER ROLE CURRENT_USER SET idle_in_transaction_session_timeout = 300;`)
	view, r := f.views()["t"], f.reader()
	view.Where = "pg_sleep(0.4) IS NOT NULL -- slow"

	// Once the server has ended a later transaction of the role for idling, the snapshot has idled for longer.
	idler, err := pgx.Connect(t.Context(), f.url)
	require.NoError(t, err)
	_, err = idler.Exec(t.Context(), "BEGIN")
	require.NoError(t, err)
	_, err = idler.WaitForNotification(t.Context())
	require.ErrorContains(t, err, "25P03")

	require.Len(t, r.scan(view), 1)
}

func TestRangesOfALargeTableShareTheSnapshot(t *testing.T) {
	const half = 3*minRangePages + 7 // rows, each of which fills a page
	insert := fmt.Sprintf("INSERT INTO t SELECT n, repeat('x', 500) FROM generate_series(1, %d) n;", half)
	f := newFixture(t, "CREATE UNLOGGED TABLE t (id int, pad text) WITH (fillfactor = 10);"+insert+"ANALYZE t;"+insert)
	view, r := f.views()["t"], f.reader()
	f.exec("DELETE FROM t WHERE id % 100 = 0")
	var whole row.Sum
	for _, hash := range r.scan(view) {
		whole.Add(hash)
	}

	scanInRanges := func() {
		var counts [4]int
		var sum row.Sum
		var mutex sync.Mutex
		var sinks []func(*row.Builder) error
		for i := range counts {
			sinks = append(sinks, func(b *row.Builder) error {
				mutex.Lock()
				defer mutex.Unlock()
				counts[i]++
				sum.Add(b.Hash())
				return nil
			})
		}
		require.NoError(t, r.Scan(t.Context(), view, nil, sinks))
		require.Equal(t, [4]int{half / 3, half / 3, 2*half - 2*(half/3), 0}, counts, "the last range takes what grew since ANALYZE")
		require.Equal(t, whole, sum)
	}
	limit := func(n int) {
		pgtest.Exec(t, pgtest.AdminURL(t, f.url), fmt.Sprintf("ALTER ROLE %s CONNECTION LIMIT %d", f.db.role, n))
	}
	limit(1)
	scanInRanges()
	require.Len(t, r.idle, 1)

	limit(-1)
	r.full.Store(false)
	scanInRanges()
	require.Greater(t, len(r.idle), 1)
}
