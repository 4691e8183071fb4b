package localpg

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser  = "postgres"
	loopback   = "127.0.0.1"
	socketPort = "5432"
	socketName = ".s.PGSQL." + socketPort
	// longestSocket is macOS's bound on a socket's whole path; Linux allows 107 bytes.
	longestSocket = 103
)

// address is a socket in a folder that only the owner can enter or, on Windows and for tests, a loopback port.
type address struct {
	socketDir      string
	port, password string
}

func (s *Server) usesTCP() bool { return s.options.ForTests || runtime.GOOS == "windows" }

// findAddress gives the address of the running server, or the one that it will get.
func (s *Server) findAddress(ctx context.Context) (address, error) {
	if !s.usesTCP() {
		dir, err := s.socketFolder()
		return address{socketDir: dir, port: socketPort}, err
	}
	password, err := os.ReadFile(s.passwordFile())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return address{}, err
	}
	found := address{port: s.pidFile().port, password: string(password)}
	if found.port != "" {
		return found, nil
	}
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return address{}, err
	}
	defer free.Close()
	_, found.port, err = net.SplitHostPort(free.Addr().String())
	return found, err
}

// socketFolder is the cluster itself, unless its path is too long for a socket or would be taken for a list.
func (s *Server) socketFolder() (string, error) {
	if len(filepath.Join(s.cluster, socketName)) <= longestSocket && !strings.ContainsAny(s.cluster, ",\"\n") {
		return s.cluster, nil
	}
	digest := sha256.Sum256([]byte(s.cluster))
	dir := fmt.Sprintf("/tmp/sverka-%x", digest[:8]) // not TMPDIR, which may be long or closed too
	return dir, s.account.privateFolder(dir)
}

func (a address) settings() map[string]string {
	if a.socketDir == "" {
		return map[string]string{"port": a.port, "listen_addresses": loopback, "unix_socket_directories": ""}
	}
	return map[string]string{"port": a.port, "listen_addresses": "", "unix_socket_directories": `"` + a.socketDir + `"`}
}

func (a address) url(database string) string {
	u := url.URL{Scheme: "postgres", User: url.User(superuser), Path: "/" + database, RawQuery: "sslmode=disable"}
	if a.password != "" {
		u.User = url.UserPassword(superuser, a.password)
	}
	if a.socketDir == "" {
		u.Host = net.JoinHostPort(loopback, a.port)
	} else {
		// libpq does not read a plus as a space.
		u.RawQuery += "&port=" + a.port + "&host=" + strings.ReplaceAll(url.QueryEscape(a.socketDir), "+", "%20")
	}
	return u.String()
}

func (a address) listens(ctx context.Context) bool {
	network := "tcp"
	at := net.JoinHostPort(loopback, a.port)
	if a.socketDir != "" {
		network = "unix"
		at = filepath.Join(a.socketDir, socketName)
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, at)
	return err == nil && conn.Close() == nil
}

// URL is the superuser's way into a database of the server.
func (s *Server) URL(database string) string { return s.address.url(database) }

// Database is [Server.URL] for a database that is created if absent.
func (s *Server) Database(ctx context.Context, name string) (string, error) {
	const duplicateDatabase, uniqueViolation = "42P04", "23505" // the second, when two processes race
	conn, err := pgx.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return "", fmt.Errorf("reach the embedded PostgreSQL: %w", err)
	}
	defer conn.Close(ctx)
	var exists bool
	err = conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, `CREATE DATABASE `+pgx.Identifier{name}.Sanitize()+` TEMPLATE template0`)
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && (pgErr.Code == duplicateDatabase || pgErr.Code == uniqueViolation) {
		err = nil
	}
	if err != nil {
		return "", fmt.Errorf("create the database %s: %w", name, err)
	}
	return s.URL(name), nil
}
