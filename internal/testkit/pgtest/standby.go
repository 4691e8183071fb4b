package pgtest

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Files says where the server's binaries and its cluster are.
func (s *Server) Files(t testing.TB) (bin, cluster string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.Admin)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	const query = `SELECT setting, current_setting('data_directory') FROM pg_config WHERE name = 'BINDIR'`
	require.NoError(t, conn.QueryRow(t.Context(), query).Scan(&bin, &cluster))
	return bin, cluster
}

// Copy backs the server up into a new cluster, and answers its path. flags go to pg_basebackup.
func (s *Server) Copy(t testing.TB, flags ...string) string {
	t.Helper()
	run := func(name string, args ...string) {
		output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	bin, original := s.Files(t)
	cluster := filepath.Join(Folder(t), "postgres")
	run(filepath.Join(bin, "pg_basebackup"), append(flags, "--dbname", s.Admin, "--pgdata", cluster, "--checkpoint=fast", "--no-sync", "--no-manifest")...)
	run("chown", "-R", "--reference", original, cluster)
	return cluster
}

// Standby runs a physical standby of the server until the test ends.
func (s *Server) Standby(t testing.TB) *Server {
	t.Helper()
	bin, _ := s.Files(t)
	return start(t, filepath.Dir(s.Copy(t, "--write-recovery-conf")), bin)
}

// SameURL is the way into this server's copy of another's database, as the same role.
func (s *Server) SameURL(t testing.TB, databaseURL string) string {
	t.Helper()
	same := parse(t, databaseURL)
	same.Host = parse(t, s.Admin).Host
	return same.String()
}
