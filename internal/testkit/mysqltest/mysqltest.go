// Package mysqltest gives each test its own databases on a real MariaDB or MySQL.
//
// The server is the one at SVERKA_TEST_MYSQL, an administrator's URL. Without that variable each test binary starts
// the installed MariaDB, which stops when the binary ends.
package mysqltest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
)

// Variable names the administrator's URL of a server for all tests to share.
const Variable = "SVERKA_TEST_MYSQL"

// Server is a running MariaDB or MySQL.
type Server struct {
	// Admin is an administrator's URL.
	Admin string

	stop func() error
}

var shared = sync.OnceValues(func() (*Server, error) {
	if admin := os.Getenv(Variable); admin != "" {
		return &Server{Admin: admin}, nil
	}
	return launch()
})

// Shared is the server that tests use unless they need one of their own.
func Shared(t testing.TB) *Server {
	t.Helper()
	server, err := shared()
	require.NoError(t, err)
	return server
}

// Private runs a new MariaDB, with these options, until the test ends.
func Private(t testing.TB, options ...string) *Server {
	t.Helper()
	server, err := launch(options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.stop()) })
	return server
}

// IsMariaDB tells the two servers apart.
func (s *Server) IsMariaDB(t testing.TB) bool {
	t.Helper()
	var version string
	require.NoError(t, Open(t, s.Admin).QueryRow("SELECT VERSION()").Scan(&version))
	return strings.Contains(version, "MariaDB")
}

// URL makes an empty database, and answers an administrator's URL of it. It goes when the test ends.
func (s *Server) URL(t testing.TB) string {
	t.Helper()
	name := newName()
	s.Exec(t, "CREATE DATABASE "+name+" CHARACTER SET utf8mb4")
	t.Cleanup(func() { s.Exec(t, "SET foreign_key_checks = 0; DROP DATABASE "+name) })
	u := parse(t, s.Admin)
	u.Path = "/" + name
	return u.String()
}

// User makes a user with some grants, each such as "SELECT ON *", and answers that user's URL of the database.
func (s *Server) User(t testing.TB, databaseURL string, grants ...string) string {
	t.Helper()
	const password = "test-user-password"
	name := newName()
	s.Exec(t, fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s'", name, password))
	t.Cleanup(func() { s.Exec(t, "DROP USER "+name) })
	for _, grant := range grants {
		Exec(t, databaseURL, "GRANT "+grant+" TO "+name)
	}
	u := parse(t, databaseURL)
	u.User = url.UserPassword(name, password)
	return u.String()
}

// Exec runs a script as the administrator.
func (s *Server) Exec(t testing.TB, script string) {
	t.Helper()
	Exec(t, s.Admin, script)
}

// Exec runs a script of any number of statements on a connection of its own. It works in a clean-up too.
func Exec(t testing.TB, databaseURL, script string) {
	t.Helper()
	db, err := open(parse(t, databaseURL))
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	_, err = db.Exec(script)
	require.NoError(t, err)
}

// Open connects through database/sql, in UTC, until the test ends.
func Open(t testing.TB, databaseURL string) *sql.DB {
	t.Helper()
	db, err := open(parse(t, databaseURL))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func open(u *url.URL) (*sql.DB, error) {
	config := mysql.NewConfig()
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.Net = "tcp"
	config.Addr = u.Host
	config.DBName = strings.TrimPrefix(u.Path, "/")
	config.MultiStatements = true
	config.Params = map[string]string{"time_zone": "'+00:00'"}
	config.Logger = &mysql.NopLogger{}
	config.TLSConfig = "preferred"
	if err := config.Apply(mysql.TinyInt1IsBool(false)); err != nil {
		return nil, err
	}
	source, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(source), nil
}

func newName() string { return "sverka" + strings.ToLower(rand.Text()[:12]) }

func parse(t testing.TB, raw string) *url.URL {
	t.Helper()
	u, err := url.Parse(raw)
	require.NoError(t, err)
	return u
}
