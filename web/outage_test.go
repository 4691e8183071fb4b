package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/pgtest"
)

func TestWithoutItsDatabaseTheConsoleSaysSo(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	visitor, server, name := s.admin(), pgtest.Shared(t).Admin, s.Pool.Config().ConnConfig.Database
	pgtest.Exec(t, server, `ALTER DATABASE `+name+` ALLOW_CONNECTIONS false`)
	pgtest.Exec(t, server, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '`+name+`'`)

	page := visitor.get("/")
	require.Equal(t, http.StatusServiceUnavailable, page.status)
	require.Contains(t, page.text(), "cannot reach its database")
}
