package database_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker/database"
	"sverka/internal/testkit/pgtest"
)

func TestSignals(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	pool, replica := pgtest.Pool(t, address), pgtest.Pool(t, address)
	signals := database.NewSignals(pool)
	t.Cleanup(signals.Close)
	never := func() (bool, error) { return false, nil }

	// Checking once a second gives only 20 checks in the time allowed, so the rest came from signals.
	mustBeWoken := func(t *testing.T) {
		const wanted = 60
		topic, checks := strings.Repeat("long topic ", 1000), 0
		require.NoError(t, signals.Wait(t.Context(), topic, 20*time.Second, func() (bool, error) {
			require.Zero(t, pool.Stat().AcquiredConns())
			checks++
			return database.InTx(t.Context(), replica, func(tx pgx.Tx) (bool, error) {
				return checks == wanted, database.Notify(t.Context(), tx, topic)
			})
		}))
		require.Equal(t, wanted, checks)
	}
	t.Run("a commit on another replica wakes a waiter", mustBeWoken)

	t.Run("a lost connection is opened again", func(t *testing.T) {
		require.Equal(t, 1, count(t, replica, `(SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE datname = current_database() AND query LIKE 'LISTEN%') AS ended`))
		mustBeWoken(t)
	})

	t.Run("running out of time is no error, and a caller that has gone is", func(t *testing.T) {
		require.NoError(t, signals.Wait(t.Context(), "topic", time.Millisecond, never))
		gone, hangUp := context.WithCancel(t.Context())
		hangUp()
		require.ErrorIs(t, signals.Wait(gone, "topic", time.Hour, never), context.Canceled)
	})

	t.Run("closing ends present and future waits", func(t *testing.T) {
		require.NoError(t, signals.Wait(t.Context(), "topic", time.Hour, func() (bool, error) {
			go signals.Close()
			return false, nil
		}))
		require.NoError(t, signals.Wait(t.Context(), "topic", time.Hour, never))
	})
}
