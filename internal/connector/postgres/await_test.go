package postgres

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/pgtest"
)

// position is taken as the agent takes it, from a snapshot that is then closed.
func (f *fixture) position() string {
	f.t.Helper()
	r := f.reader()
	defer r.Close()
	at, err := r.Position(f.t.Context())
	require.NoError(f.t, err)
	return at
}

func (f *fixture) mustReach(at string, rows int) {
	f.t.Helper()
	fed, err := f.db.Await(f.t.Context(), at)
	require.NoError(f.t, err)
	require.True(f.t, fed)
	r := f.reader()
	defer r.Close()
	require.Len(f.t, r.scan(f.views()["t"]), rows)
}

func (f *fixture) mustIgnore(at string) {
	f.t.Helper()
	fed, err := f.db.Await(f.t.Context(), at)
	require.NoError(f.t, err)
	require.False(f.t, fed)
}

// hold keeps a lock on t, which stops replication into it, until the answer is called.
func (f *fixture) hold() (release func()) {
	f.t.Helper()
	conn, err := pgx.Connect(f.t.Context(), f.url)
	require.NoError(f.t, err)
	release = func() { require.NoError(f.t, conn.Close(context.Background())) }
	f.t.Cleanup(release)
	_, err = conn.Exec(f.t.Context(), "BEGIN; LOCK t IN SHARE MODE")
	require.NoError(f.t, err)
	return release
}

func (f *fixture) mustGiveUp(at, cause string) {
	f.t.Helper()
	defer func(usual time.Duration) { f.db.stallTimeout = usual }(f.db.stallTimeout)
	f.db.stallTimeout = 100 * time.Millisecond
	_, err := f.db.Await(f.t.Context(), at)
	require.ErrorContains(f.t, err, cause)
}

func TestAwaitFollowsASubscription(t *testing.T) {
	for name, bin := range map[string]string{"installed": "", "newest": os.Getenv("SVERKA_TEST_PG18_BIN")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			followSubscription(t, pgtest.Private(t, bin))
		})
	}
}

func followSubscription(t *testing.T, server *pgtest.Server) {
	const schema = "CREATE TABLE t (id int PRIMARY KEY);"
	const published = schema + "INSERT INTO t VALUES (1); CREATE PUBLICATION p FOR TABLE t"
	source, stranger, target := openFixture(t, server.URL(t), published), openFixture(t, server.URL(t), published), openFixture(t, server.URL(t), schema)
	target.mustIgnore(source.position())

	pgtest.Exec(t, server.Admin, "ALTER SYSTEM SET wal_retrieve_retry_interval = 50")
	pgtest.Exec(t, server.Admin, "SELECT pg_reload_conf()")
	pgtest.Exec(t, server.AdminURL(t, source.url), "SELECT pg_create_logical_replication_slot('s', 'pgoutput')")
	administer := func(script string) { pgtest.Exec(t, server.AdminURL(t, target.url), script) }
	release := target.hold()
	administer(fmt.Sprintf("CREATE SUBSCRIPTION s CONNECTION %s PUBLICATION p WITH (create_slot = false)", literal(server.AdminURL(t, source.url))))
	t.Cleanup(func() { administer("DROP SUBSCRIPTION s") })
	require.True(t, target.catalog().Fed)
	require.False(t, source.catalog().Fed)
	target.mustIgnore(stranger.position())
	target.mustIgnore("another engine's position")

	target.mustGiveUp(source.position(), `subscription "s" is still copying t`)
	release()
	target.mustReach(source.position(), 1)

	release = target.hold()
	source.exec("SET synchronous_commit = off; INSERT INTO t VALUES (2)")
	at := source.position()
	target.mustGiveUp(at, `subscription "s" has stalled`)
	release()
	target.mustReach(at, 2)

	// Log that nothing commits is not flushed for 15 seconds, unless Position sees to it.
	source.exec("SELECT pg_logical_emit_message(false, 'idle', '')")
	target.db.stallTimeout = 5 * time.Second
	target.mustReach(source.position(), 2)

	target.exec("INSERT INTO t VALUES (3)")
	source.exec("INSERT INTO t VALUES (3)")
	_, err := target.db.Await(t.Context(), source.position())
	require.ErrorContains(t, err, `subscription "s" keeps failing`)

	administer("ALTER SUBSCRIPTION s DISABLE")
	target.mustGiveUp(source.position(), `subscription "s" is disabled`)
}

func TestAwaitFollowsAStandby(t *testing.T) {
	t.Parallel()
	primary := pgtest.Private(t, "")
	source := openFixture(t, primary.URL(t), "CREATE TABLE t (id int PRIMARY KEY)")
	standby := primary.Standby(t)
	target := openFixture(t, standby.SameURL(t, source.url), "")
	require.True(t, target.catalog().Fed)
	target.mustIgnore(newFixture(t, "").position())

	source.exec("INSERT INTO t VALUES (1)")
	target.mustReach(source.position(), 1)
	target.mustReach(target.position(), 1)
	source.mustIgnore(target.position())

	pgtest.Exec(t, standby.Admin, "SELECT pg_wal_replay_pause()")
	source.exec("INSERT INTO t VALUES (2)")
	at := source.position()
	target.mustGiveUp(at, "replay is paused")
	pgtest.Exec(t, standby.Admin, "SELECT pg_wal_replay_resume()")
	target.mustReach(at, 2)
}
