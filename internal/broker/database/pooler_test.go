package database_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/broker/database"
	"sverka/internal/testkit/pgtest"
)

func TestOnlyAPoolerInSessionModeWillDo(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	require.NoError(t, database.Migrate(t.Context(), pgtest.Pool(t, pgtest.Pooled(t, url, "pool_mode = session"))))

	_, err := database.Open(t.Context(), pgtest.Pooled(t, url, "pool_mode = transaction"))
	require.ErrorContains(t, err, "a pooler in transaction mode")
}
