package pgtest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker/database"
	"sverka/migrations"
)

// brokerRole owns the template, and so every table copied from it.
const brokerRole = "sverka_test_broker"

// Broker opens a new database that holds the broker's schema and no data.
func Broker(t testing.TB) *pgxpool.Pool {
	t.Helper()
	return Pool(t, BrokerURL(t))
}

// BrokerURL makes a database that holds the broker's schema and no data.
func BrokerURL(t testing.TB) string {
	t.Helper()
	s := Shared(t)
	return s.create(t, newName(), brokerRole, s.template(t))
}

// Pool opens a database as the broker does, until the test ends.
func Pool(t testing.TB, databaseURL string) *pgxpool.Pool {
	t.Helper()
	pool, err := database.Open(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// template names a migrated database, which the first test to need it makes for all processes.
func (s *Server) template(t testing.TB) string {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.Admin)
	require.NoError(t, err)
	defer conn.Close(ctx)
	exists := func(query, name string) (found bool) {
		require.NoError(t, conn.QueryRow(ctx, `SELECT EXISTS (`+query+`)`, name).Scan(&found))
		return found
	}

	name := "sverka_template_" + schemaDigest(t)
	_, err = conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('sverka test template'))`)
	require.NoError(t, err)
	if exists(`SELECT FROM pg_database WHERE datname = $1`, name) {
		return name
	}
	if !exists(`SELECT FROM pg_roles WHERE rolname = $1`, brokerRole) {
		Exec(t, s.Admin, fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD '%s'`, brokerRole, password))
	}
	// It gets its name last, so that a failed migration leaves no template behind.
	draft := newName()
	pool := Pool(t, s.create(t, draft, brokerRole, "template0"))
	require.NoError(t, database.Migrate(ctx, pool))
	pool.Close()
	Exec(t, s.Admin, fmt.Sprintf(`ALTER DATABASE %s RENAME TO %s`, draft, name))
	return name
}

func schemaDigest(t testing.TB) string {
	t.Helper()
	names, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	digest := sha256.New()
	for _, name := range names {
		text, err := migrations.Files.ReadFile(name)
		require.NoError(t, err)
		digest.Write(text)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}
