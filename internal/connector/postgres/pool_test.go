package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
)

func TestAConnectionThatDiedWhileIdleIsReplaced(t *testing.T) {
	t.Parallel()
	db := enginetest.Postgres.New(t, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
	side := enginetest.Alone(t, db.Open(t))
	const kill = `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
		WHERE datname = current_database() AND application_name = 'sverka'`

	require.Equal(t, []string{"true"}, db.Query(t, kill))
	require.Len(t, side.Rows(t, "t"), 1)
	require.Equal(t, []string{"true"}, db.Query(t, kill))
	_, err := side.Catalog(t.Context())
	require.NoError(t, err)
}
