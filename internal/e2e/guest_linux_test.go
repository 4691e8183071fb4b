package e2e

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/pgtest"
)

func TestAnotherUsersAuditLeavesNothingBesideAFileInWALMode(t *testing.T) {
	t.Parallel()
	const table = "create table t (id int primary key); insert into t values (1);"
	p := newPair(t, table, "", "")
	folder := pgtest.Folder(t)
	path := filepath.Join(folder, "till.db")
	application, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer application.Close()
	application.SetMaxIdleConns(0)
	_, err = application.Exec("pragma journal_mode = wal;" + table)
	require.NoError(t, err)

	// The test's own binary may lie in a folder that no other user can enter, so it is run through a descriptor.
	program, err := os.Open(binary)
	require.NoError(t, err)
	defer program.Close()
	audit := func(folderMode os.FileMode) int {
		require.NoError(t, os.Chmod(folder, folderMode))
		defer func() { require.NoError(t, os.Chmod(folder, 0o755)) }()
		cmd := exec.CommandContext(t.Context(), "/proc/self/fd/3", "audit", "--source", "sqlite:"+path, "--target", p.target,
			"--broker", p.broker.URL, "--source-id", link)
		cmd.ExtraFiles = []*os.File{program}
		cmd.Env = []string{"SVERKA_TOKEN=" + p.broker.Token}
		if os.Geteuid() == 0 {
			const nobody = 65534
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		output, _ := cmd.CombinedOutput()
		t.Logf("%s", output)
		return cmd.ProcessState.ExitCode()
	}

	modes := []os.FileMode{0o555}
	if os.Geteuid() == 0 { // only root can be another user
		modes = append(modes, 0o777)
	}
	for _, mode := range modes {
		require.Equal(t, 0, audit(mode))
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		require.Len(t, entries, 1)
	}

	application.SetMaxIdleConns(1)
	_, err = application.Exec("insert into t values (2)")
	require.NoError(t, err)
	require.Equal(t, 1, audit(0o555), "the new row is still in the log")
}
