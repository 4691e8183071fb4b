package e2e

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/mysqltest"
	"sverka/internal/testkit/pgtest"
)

// hold runs a statement on PostgreSQL, and keeps its transaction open until release is called or the test ends.
func hold(t testing.TB, databaseURL, statement string) (release func()) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	release = sync.OnceFunc(func() {
		_, _ = conn.Exec(context.Background(), "rollback")
		_ = conn.Close(context.Background())
	})
	t.Cleanup(release)
	_, err = conn.Exec(t.Context(), "set application_name = migration; begin;"+statement)
	require.NoError(t, err)
	return release
}

func (p *process) awaitMessage(text string) {
	p.t.Helper()
	eventually(p.t, "the message "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

func TestReadsAndWritesArePaced(t *testing.T) {
	t.Parallel()
	const rows = "insert into t select generate_series(1, 1000)"
	p := newPair(t, "create table t (id int primary key)", rows, "")
	began := time.Now()
	p.run(1, "audit", "--max-rows-per-second", "2000", "--hash-in", "database")
	require.Greater(t, time.Since(began), 400*time.Millisecond)

	plan := t.TempDir() + "/plan.jsonl"
	p.run(1, "sync", "--plan", plan)
	began = time.Now()
	apply := start(t, nil, "apply", plan, "--target", p.target, "--max-rows-per-second", "2000", "--data-dir", t.TempDir())
	require.Equal(t, 0, apply.wait())
	require.Greater(t, time.Since(began), 400*time.Millisecond)
	p.requireEqual()
}

func TestARunStopsAtItsMaxRunTime(t *testing.T) {
	t.Parallel()
	p := newPair(t, threeTables, "", "")
	hold(t, p.source, "lock b")
	for _, verb := range []string{"audit", "sync"} {
		require.Contains(t, p.run(2, verb, "--max-run-time", "500ms").stderr, "stopped at --max-run-time 500ms")
	}
}

func TestAWaitForALockNamesItsHolder(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ held, on string }{
		"a table": {held: "lock b", on: "public.b"},
		"a row":   {held: "select from b for update", on: "a row of public.b"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t, threeTables, "update b set n = 0", "")
			release := hold(t, p.target, c.held)
			run := p.start("sync", "--lock-timeout", "1m")
			run.awaitMessage("waiting on the target for a lock on " + c.on + ", behind process ")
			release()
			require.Contains(t, run.stderr.String(), "application migration, idle in transaction")
			require.Equal(t, 0, run.wait())
			p.requireEqual()
		})
	}
}

func TestALockTimeoutFailsOnlyItsTable(t *testing.T) {
	t.Parallel()
	p := newPair(t, threeTables, "delete from a", "")
	hold(t, p.source, "lock b")
	done := p.run(2, "audit", "--lock-timeout", "100ms")
	require.Contains(t, done.Tables[1].Error, "--lock-timeout")
	require.Empty(t, done.Tables[2].Error)
	require.NotEmpty(t, done.Tables[0].Open)
}

func TestMySQLWaitsAndTimeouts(t *testing.T) {
	t.Parallel()
	p := pairOf(t, enginetest.MySQL.New(t, threeTables).URL, enginetest.MySQL.New(t, threeTables).URL)
	slow := configFile(t, "tables: {b: {where: 'sleep(0.6) = 0', target: {where: 'true'}}}")
	done := p.run(2, "audit", "--statement-timeout", "1s", "--config", slow)
	require.Contains(t, done.Tables[1].Error, "--statement-timeout")
	require.Empty(t, done.Tables[2].Error)

	conn, err := mysqltest.Open(t, p.source).Conn(t.Context())
	require.NoError(t, err)
	defer conn.Close()
	_, err = conn.ExecContext(t.Context(), "lock tables b write")
	require.NoError(t, err)
	done = p.run(2, "audit", "--lock-timeout", "1s")
	require.Contains(t, done.stderr, "waiting on the source for a lock on ")
	require.Contains(t, done.Tables[1].Error, "--lock-timeout")
	require.Empty(t, done.Tables[2].Error)
}

func TestALockedSQLiteFileIsNamed(t *testing.T) {
	t.Parallel()
	source := enginetest.SQLite.New(t, threeTables)
	p := pairOf(t, source.URL, enginetest.SQLite.New(t, threeTables).URL)
	conn, err := source.SQL.Conn(t.Context())
	require.NoError(t, err)
	defer conn.Close()
	_, err = conn.ExecContext(t.Context(), "pragma locking_mode = exclusive; begin exclusive")
	require.NoError(t, err)
	done := p.run(2, "audit", "--lock-timeout", "1s")
	require.Contains(t, done.stderr, "behind another program")
	require.Contains(t, done.stderr, "--lock-timeout")
}

func TestAnAuditOutlivesTheSnapshotThatAStandbyEnds(t *testing.T) {
	t.Parallel()
	primary := pgtest.Private(t, "")
	source := primary.URL(t)
	pgtest.Exec(t, source, threeTables+"; create table churn as select 1 n")
	standby := primary.Standby(t)
	pgtest.Exec(t, standby.Admin, "alter system set max_standby_streaming_delay = 0")
	pgtest.Exec(t, standby.Admin, "select pg_reload_conf()")
	p := pairOf(t, standby.SameURL(t, source), pgtest.URL(t))
	pgtest.Exec(t, p.target, threeTables+"; delete from c where id = 1")

	// The filter holds up the read of b for as long as its snapshot sees the old row of churn.
	slow := configFile(t, `tables: {b: {where: "pg_sleep(60 * (select n from churn)) is not null", target: {where: "true"}}}`)
	run := p.start("audit", "--jobs", "1", "--exclude", "churn", "--hash-in", "agent", "--config", slow)
	eventually(t, "the read of b", func() bool {
		return value(t, standby.Admin, "select count(*) from pg_stat_activity where wait_event = 'PgSleep'") == "1"
	})
	pgtest.Exec(t, source, "update churn set n = 0")
	pgtest.Exec(t, source, "vacuum churn")
	pgtest.Exec(t, source, "update churn set n = 0")
	require.Equal(t, 1, run.wait(), run.stdout.String())
	require.Contains(t, run.stderr.String(), "going on in a new snapshot of the source")
	require.Contains(t, run.stderr.String(), "hot_standby_feedback")
	require.Equal(t, []string{"missing public.c 1"}, p.open())
}

func TestAWithheldPositionGivesWayToSettle(t *testing.T) {
	t.Parallel()
	primary := pgtest.Private(t, "")
	source := primary.URL(t)
	pgtest.Exec(t, source, threeTables)
	pgtest.Exec(t, primary.AdminURL(t, source), "revoke execute on function pg_current_wal_insert_lsn, pg_last_wal_replay_lsn from public")
	standby := primary.Standby(t)
	pgtest.Exec(t, standby.Admin, "select pg_wal_replay_pause()")
	eventually(t, "the pause", func() bool { return value(t, standby.Admin, "select pg_get_wal_replay_pause_state()") == "paused" })
	pgtest.Exec(t, source, "update b set n = 0 where id = 2")

	p := pairOf(t, source, standby.SameURL(t, source))
	done := p.run(1, "audit", "--settle", "100ms")
	require.Equal(t, 1, strings.Count(done.stderr, "Rows in flight are given --settle to arrive"), done.stderr)
	require.Equal(t, []string{"body_mismatch public.b 2"}, p.open())
}
