package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Pooled puts a PgBouncer before a database until the test ends, and answers the way in through it.
// It hands out its server connections in turn. Settings are lines of its configuration, such as "pool_mode = transaction".
func Pooled(t testing.TB, databaseURL string, settings ...string) string {
	t.Helper()
	server, err := pgx.ParseConfig(databaseURL)
	require.NoError(t, err)
	folder := Folder(t)
	require.NoError(t, os.Chmod(folder, 0o777)) // it will not run as root, and makes its socket here
	config := fmt.Sprintf(`[databases]
%s = host=%s port=%d user=%s password=%s
[pgbouncer]
unix_socket_dir = %s
listen_port = 6432
auth_type = any
server_round_robin = 1
`, server.Database, server.Host, server.Port, server.User, server.Password, folder)
	if os.Geteuid() == 0 {
		settings = append(settings, "user = postgres")
	}
	for _, line := range settings {
		config += line + "\n"
	}
	path := filepath.Join(folder, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(path, []byte(config), 0o644))

	pooler := exec.Command("pgbouncer", path)
	pooler.Stderr = t.Output()
	require.NoError(t, pooler.Start(), "install pgbouncer")
	t.Cleanup(func() {
		require.NoError(t, pooler.Process.Kill())
		require.ErrorContains(t, pooler.Wait(), "killed")
	})
	require.Eventually(t, func() bool {
		conn, err := net.Dial("unix", filepath.Join(folder, ".s.PGSQL.6432"))
		return err == nil && conn.Close() == nil
	}, time.Minute, 10*time.Millisecond, "PgBouncer did not start")
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=6432", server.User, server.Database, folder)
}
