package pgtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/localpg"
)

// Variable names the superuser's URL of a server for all tests to share.
const Variable = "SVERKA_TEST_POSTGRES"

// Server is a running PostgreSQL with wal_level=logical.
type Server struct {
	// Admin is a superuser's URL.
	Admin string
}

// Shared is the server that tests use unless they need one of their own.
func Shared(t testing.TB) *Server {
	t.Helper()
	if admin := os.Getenv(Variable); admin != "" {
		return &Server{Admin: admin}
	}
	return start(t, filepath.Join(os.TempDir(), fmt.Sprintf("sverka-test-postgres-%d", os.Geteuid())), "")
}

// Private runs a new server until the test ends, from the binaries in bin or, if that is empty, the newest installed.
func Private(t testing.TB, bin string) *Server {
	t.Helper()
	return start(t, Folder(t), bin)
}

// Folder is t.TempDir for data folders: PostgreSQL's account can enter it when the test runs as root.
func Folder(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "sverka-test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o711))
	return dir
}

// Launch starts or joins a server fit for tests in dir.
func Launch(ctx context.Context, dir, bin string) (*localpg.Server, error) {
	return localpg.Start(ctx, localpg.Options{Dir: dir, Bin: bin, ForTests: true, Settings: map[string]string{
		"wal_level": "logical", "max_connections": "400", "max_replication_slots": "40", "max_wal_senders": "40",
		"max_logical_replication_workers": "16", "max_worker_processes": "32",
	}})
}

func start(t testing.TB, dir, bin string) *Server {
	t.Helper()
	server, err := Launch(context.Background(), dir, bin)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return &Server{Admin: server.URL("postgres")}
}
