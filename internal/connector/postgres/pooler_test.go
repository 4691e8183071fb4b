package postgres

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/pgtest"
)

const poolSize = 4

// behindPooler returns a fixture whose pooler has all its server connections open, and the direct way in.
func behindPooler(t *testing.T, script string) (pooled, direct *fixture) {
	direct = newFixture(t, script)
	url := pgtest.Pooled(t, direct.url, "pool_mode = transaction", fmt.Sprint("default_pool_size = ", poolSize))
	onEachServerConnection(t, url, "SELECT ''")
	return openFixture(t, url, ""), direct
}

// onEachServerConnection is what the pooler's other clients would be answered.
func onEachServerConnection(t *testing.T, url, query string) (answers []string) {
	for range poolSize {
		conn, err := pgx.Connect(t.Context(), url)
		require.NoError(t, err)
		defer func() { // only then is the server connection free for the next client
			_, err := conn.Exec(t.Context(), "COMMIT")
			require.NoError(t, errors.Join(err, conn.Close(t.Context())))
		}()
		results, err := execScript(t.Context(), conn.PgConn(), "BEGIN;"+query)
		require.NoError(t, err)
		answers = append(answers, string(results[0][0][0]))
	}
	return answers
}

const advisoryLocks = "FROM pg_locks l JOIN pg_stat_activity a USING (pid) WHERE locktype = 'advisory' AND datname = current_database()"

func TestAWriterLeavesNothingOnAPoolersConnections(t *testing.T) {
	t.Parallel()
	pooled, direct := behindPooler(t, notes)
	const state = `SELECT concat_ws(' ', current_setting('row_security'), current_setting('lock_timeout'),
		(SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()))`
	for _, text := range []string{"1|a", "2|b"} {
		r := repairOf(pooled)
		r.mustApply(r.add("note", text))
		r.writer.Close()
		require.Equal(t, slices.Repeat([]string{"on 0 0 0"}, poolSize), onEachServerConnection(t, pooled.url, state))
	}
	repairOf(direct).mustHold("TABLE note", "1|a", "2|b")
}

func TestEveryBatchThroughAPoolerSeesHiddenReferrers(t *testing.T) {
	t.Parallel()
	pooled, _ := behindPooler(t, notes+`INSERT INTO note VALUES (1, 'a');
		CREATE TABLE secret (note int REFERENCES note ON DELETE CASCADE); INSERT INTO secret VALUES (1);
		ALTER TABLE secret ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`)
	r := repairOf(pooled)
	for range 2 * poolSize {
		require.Len(t, r.apply(r.remove("note", "1")), 1)
	}
	r.mustHold("TABLE note", "1|a")
}

func TestAPoolerAdmitsOneWriter(t *testing.T) {
	t.Parallel()
	pooled, direct := behindPooler(t, notes)
	r := repairOf(pooled)
	mustBeTheOnlyWriter := func() {
		for _, f := range []*fixture{pooled, direct} {
			_, err := f.db.openWriteSession(t.Context(), nil, 50*time.Millisecond)
			require.ErrorContains(t, err, "another sverka is writing")
		}
	}
	mustBeTheOnlyWriter()
	r.mustHold("SELECT backend_xmin, backend_xid "+advisoryLocks, "NULL|NULL") // so it holds no vacuum back

	direct.exec("SELECT pg_terminate_backend(pid, 5000) " + advisoryLocks)
	r.mustApply(r.add("note", "1|a"))
	mustBeTheOnlyWriter()
}

func TestASnapshotMakesDoWithAFullPooler(t *testing.T) {
	t.Parallel()
	f := openFixture(t, pgtest.Pooled(t, pgtest.URL(t), "pool_mode = transaction", "default_pool_size = 1", "query_wait_timeout = 0"), "")
	opened, err := f.db.Snapshot(t.Context())
	require.NoError(t, err)
	defer opened.Close()
	s := opened.(*snapshot)

	second := make(chan error, 1)
	require.NoError(t, s.use(t.Context(), func(*pgconn.PgConn) error {
		go func() {
			_, err := s.runScript(t.Context(), "SELECT")
			second <- err
		}()
		require.Eventually(t, s.full.Load, time.Minute, 50*time.Millisecond)
		return nil
	}))
	require.NoError(t, <-second)
}
