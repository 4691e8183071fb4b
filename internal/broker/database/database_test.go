package database_test

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"sverka/internal/broker/database"
	"sverka/internal/testkit/pgtest"
	"sverka/migrations"
)

func count(t *testing.T, pool *pgxpool.Pool, from string) (n int) {
	t.Helper()
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT count(*) FROM `+from).Scan(&n))
	return n
}

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	var replicas errgroup.Group
	for range 4 {
		pool := pgtest.Pool(t, address)
		replicas.Go(func() error { return database.Migrate(t.Context(), pool) })
	}
	require.NoError(t, replicas.Wait())

	files, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	require.Equal(t, len(files), count(t, pgtest.Pool(t, address), `sverka_migrations WHERE version_id > 0`))
}

func TestANewerDatabaseIsRefusedByName(t *testing.T) {
	t.Parallel()
	pool := pgtest.Broker(t)
	require.NoError(t, database.Migrate(t.Context(), pool))
	pgtest.Exec(t, pool.Config().ConnString(), `INSERT INTO sverka_migrations (version_id, is_applied) VALUES (900, true)`)

	err := database.Migrate(t.Context(), pool)
	require.ErrorContains(t, err, `"`+pool.Config().ConnConfig.Database+`" has schema version 900`)
}

func TestADatabaseThatCannotHoldEveryNameIsRefused(t *testing.T) {
	t.Parallel()
	address, admin := pgtest.URL(t), pgtest.Shared(t).Admin
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	name := parsed.Path[1:]
	pgtest.Exec(t, admin, `DROP DATABASE `+name)
	pgtest.Exec(t, admin, `CREATE DATABASE `+name+` OWNER `+name+` ENCODING 'WIN1251' LOCALE 'C' TEMPLATE template0`)

	require.ErrorContains(t, database.Migrate(t.Context(), pgtest.Pool(t, address)), "is in WIN1251")
}

func TestOpenKeepsThePasswordOutOfItsErrors(t *testing.T) {
	t.Parallel()
	absent, err := url.Parse(pgtest.Shared(t).Admin)
	require.NoError(t, err)
	absent.User = url.UserPassword("no_such_role", "hunter2")
	for _, address := range []string{absent.String(), strings.Replace(absent.String(), "hunter2", "hunter2%zz", 1), "password = 'hunter2"} {
		_, err := database.Open(t.Context(), address)
		require.Error(t, err)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestInTxKeepsAllOrNothing(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	pgtest.Exec(t, address, `CREATE TABLE note (id int)`)
	pool := pgtest.Pool(t, address)
	insertThen := func(ctx context.Context, then func() error) error {
		_, err := database.InTx(ctx, pool, func(tx pgx.Tx) (struct{}, error) {
			_, err := tx.Exec(ctx, `INSERT INTO note VALUES (1)`)
			require.NoError(t, err)
			return struct{}{}, then()
		})
		return err
	}

	refusal := errors.New("refused")
	require.Same(t, refusal, insertThen(t.Context(), func() error { return refusal }))
	require.Panics(t, func() { _ = insertThen(t.Context(), func() error { panic("bug") }) })
	ctx, hangUp := context.WithCancel(t.Context())
	require.ErrorIs(t, insertThen(ctx, func() error { hangUp(); return ctx.Err() }), context.Canceled)
	require.Zero(t, count(t, pool, "note"))
	require.EqualValues(t, 1, pool.Stat().NewConnsCount(), "no rollback cost a connection")

	require.NoError(t, insertThen(t.Context(), func() error { return nil }))
	require.Equal(t, 1, count(t, pool, "note"))
}

func TestUnavailableTellsAnOutageFromAMistake(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t, pgtest.URL(t))
	_, err := pool.Exec(t.Context(), `SELECT 1/0`)
	require.False(t, database.Unavailable(err))
	_, err = pool.Exec(t.Context(), `SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(10)`)
	require.True(t, database.Unavailable(err), err)

	// A server that is killed says nothing: the socket just ends, here before the answer to COMMIT.
	_, err = database.InTx(t.Context(), pool, func(tx pgx.Tx) (any, error) {
		// The commit works the cursor out, so its answer cannot come first.
		_, err := tx.Exec(t.Context(), `DECLARE slow CURSOR WITH HOLD FOR SELECT pg_sleep(60)`)
		require.NoError(t, err)
		return nil, tx.Conn().PgConn().Conn().(interface{ CloseRead() error }).CloseRead()
	})
	require.True(t, database.Unavailable(err), err)
}
