// Package pgtest gives each test its own databases on a real PostgreSQL.
//
// The server is the one at SVERKA_TEST_POSTGRES, a superuser's URL. Without that variable the tests of all
// packages share a private server, which stops when the last of them ends.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// URL makes an empty database on the shared server. See [Server.URL].
func URL(t testing.TB) string {
	t.Helper()
	return Shared(t).URL(t)
}

// AdminURL is the superuser's way into a database of the shared server.
func AdminURL(t testing.TB, databaseURL string) string {
	t.Helper()
	return Shared(t).AdminURL(t, databaseURL)
}

// URL makes an empty database, owned by a new role of the same name that is no superuser. Both go when the test ends.
func (s *Server) URL(t testing.TB) string {
	t.Helper()
	name := newName()
	Exec(t, s.Admin, fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD '%s'`, name, password))
	t.Cleanup(func() { Exec(t, s.Admin, `DROP ROLE `+name) })
	return s.create(t, name, name, "template0")
}

// AdminURL is the superuser's way into a database of this server.
func (s *Server) AdminURL(t testing.TB, databaseURL string) string {
	t.Helper()
	admin := parse(t, s.Admin)
	admin.Path = parse(t, databaseURL).Path
	return admin.String()
}

// Exec runs a script of any number of statements on a connection of its own. It works in a clean-up too.
func Exec(t testing.TB, databaseURL, script string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, databaseURL)
	require.NoError(t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, script)
	require.NoError(t, err)
}

const password = "test-role-password"

func newName() string { return "sverka_test_" + strings.ToLower(rand.Text()[:12]) }

func (s *Server) create(t testing.TB, name, owner, template string) string {
	t.Helper()
	Exec(t, s.Admin, fmt.Sprintf(`CREATE DATABASE %s OWNER %s TEMPLATE %s`, name, owner, template))
	t.Cleanup(func() { Exec(t, s.Admin, fmt.Sprintf(`DROP DATABASE IF EXISTS %s WITH (FORCE)`, name)) })
	return s.urlOf(t, name, owner)
}

func (s *Server) urlOf(t testing.TB, name, role string) string {
	t.Helper()
	u := parse(t, s.Admin)
	u.User = url.UserPassword(role, password)
	u.Path = "/" + name
	return u.String()
}

func parse(t testing.TB, raw string) *url.URL {
	t.Helper()
	u, err := url.Parse(raw)
	require.NoError(t, err)
	return u
}
