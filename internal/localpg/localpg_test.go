//go:build unix

package localpg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const childVariable = "LOCALPG_TEST_CHILD"

// TestMain lets the test binary stand in for a second sverka, which holds the server until its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv(childVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	s, err := Start(context.Background(), Options{Dir: dir})
	if err == nil {
		fmt.Println(s.URL("postgres"))
		_, _ = io.Copy(io.Discard, os.Stdin)
		err = s.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type child struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func startChild(t *testing.T, binary, dir string, as account) child {
	t.Helper()
	cmd := exec.Command(binary)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.SysProcAttr = "/", append(os.Environ(), childVariable+"="+dir), t.Output(), as.detached()
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	return child{cmd, input, bufio.NewReader(output)}
}

func (c child) url(t *testing.T) string {
	t.Helper()
	line, err := c.output.ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line)
}

func (c child) finish(t *testing.T) {
	t.Helper()
	require.NoError(t, c.input.Close())
	require.NoError(t, c.Wait())
}

func openFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "localpg-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

func ask(url, query string) (answer string, err error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, query).ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func mustAnswer(t *testing.T, url, query, want string) {
	t.Helper()
	got, err := ask(url, query)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func mustBeStopped(t *testing.T, dir string) {
	t.Helper()
	require.NoFileExists(t, filepath.Join(dir, "postgres", "postmaster.pid"))
}

// The steps share one cluster, because initdb is the slow part.
func TestLifeOfADataFolder(t *testing.T) {
	t.Setenv("PGPORT", "1") // users set such variables for their own databases
	dir := filepath.Join(openFolder(t), "Мои данные, 'all' $of them", strings.Repeat("long", 25))
	self, err := os.Executable()
	require.NoError(t, err)
	me := account{os.Geteuid(), os.Getegid()}
	start := func(t *testing.T) *Server {
		s, err := Start(t.Context(), Options{Dir: dir})
		require.NoError(t, err)
		return s
	}
	const kept = `SELECT word FROM kept`

	t.Run("two processes make one server, and the last to leave stops it", func(t *testing.T) {
		other := startChild(t, self, dir, me)
		s := start(t)
		url := other.url(t)
		require.Equal(t, url, s.URL("postgres"))
		mustAnswer(t, url, `CREATE TABLE kept AS SELECT lower('СВЕРКА') AS word; `+kept, "сверка")
		mustAnswer(t, url, `SHOW listen_addresses`, "")

		require.NoError(t, s.Close())
		mustAnswer(t, url, kept, "сверка")
		other.finish(t)
		mustBeStopped(t, dir)
		require.NoDirExists(t, s.address.socketDir)
	})

	t.Run("the server of a killed process is adopted and stopped", func(t *testing.T) {
		killed := startChild(t, self, dir, me)
		started, err := ask(killed.url(t), `SELECT pg_postmaster_start_time()`)
		require.NoError(t, err)
		require.NoError(t, killed.Process.Kill())
		require.Error(t, killed.Wait())

		s := start(t)
		mustAnswer(t, s.URL("postgres"), `SELECT pg_postmaster_start_time()`, started)
		require.NoError(t, s.Close())
		mustBeStopped(t, dir)
	})

	t.Run("a killed server comes back with what it committed", func(t *testing.T) {
		s := start(t)
		url, err := s.Database(t.Context(), "Заказы")
		require.NoError(t, err)
		mustAnswer(t, url, `CREATE TABLE kept AS SELECT 'late' AS word; `+kept, "late")
		killed := s.pidFile().pid
		require.NoError(t, syscall.Kill(killed, syscall.SIGKILL))

		require.Eventually(t, func() bool { return s.pidFile().pid != killed && s.ready(t.Context()) }, time.Minute, 20*time.Millisecond)
		again, err := s.Database(t.Context(), "Заказы")
		require.NoError(t, err)
		require.Equal(t, url, again)
		mustAnswer(t, url, kept, "late")
		require.NoError(t, s.Close())
		mustBeStopped(t, dir)
	})

	t.Run("a start that fails quotes the server", func(t *testing.T) {
		_, err := Start(t.Context(), Options{Dir: dir, Settings: map[string]string{"work_mem": "plenty"}})
		require.ErrorContains(t, err, `invalid value for parameter "work_mem"`)
	})

	t.Run("data of a version that is not installed is left alone", func(t *testing.T) {
		versionFile := filepath.Join(dir, "postgres", "PG_VERSION")
		version, err := os.ReadFile(versionFile)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(versionFile, []byte("99\n"), 0o600))
		_, err = Start(t.Context(), Options{Dir: dir})
		require.ErrorContains(t, err, "written by PostgreSQL 99, which was not found")

		require.NoError(t, os.WriteFile(versionFile, version, 0o600))
		s := start(t)
		mustAnswer(t, s.URL("postgres"), kept, "сверка")
		require.NoError(t, s.Close())
	})
}

func TestAnOrdinaryUserInAClosedHome(t *testing.T) {
	top := openFolder(t)
	user, err := accountFor(top) // for root, another user
	require.NoError(t, err)
	home := filepath.Join(top, "my home")
	require.NoError(t, user.privateFolder(home))
	self, err := os.Executable()
	require.NoError(t, err)
	program, err := os.ReadFile(self)
	require.NoError(t, err)
	binary := filepath.Join(top, "child")
	require.NoError(t, os.WriteFile(binary, program, 0o700))
	require.NoError(t, os.Chmod(binary, 0o755))

	c := startChild(t, binary, home, user)
	mustAnswer(t, c.url(t), `SELECT upper('я')`, "Я")
	c.finish(t)
	mustBeStopped(t, home)
}

func TestAClosedFolderIsNamedAndStaysClosed(t *testing.T) {
	dir, mode := openFolder(t), os.FileMode(0o500)
	require.NoError(t, os.Chmod(dir, mode)) // closed to PostgreSQL's account under root, and to writing otherwise

	_, err := Start(t.Context(), Options{Dir: filepath.Join(dir, "data")})
	require.ErrorContains(t, err, "--data-dir")
	info, err := os.Stat(dir)
	require.NoError(t, err)
	require.Equal(t, mode, info.Mode().Perm())
}

func TestWithoutBinariesTheErrorSaysHowToInstallThem(t *testing.T) {
	_, err := Start(t.Context(), Options{Dir: openFolder(t), Bin: openFolder(t)})
	require.ErrorContains(t, err, "PostgreSQL 15 or newer was not found")
	require.Regexp(t, `(install|add) postgresql`, err.Error())
}

func TestChoosingBinaries(t *testing.T) {
	installed := []installation{{"old", 13}, {"stable", 15}, {"new", 18}}
	for needed, want := range map[int]string{0: "new", 15: "stable", 18: "new"} {
		got, err := choose(installed, needed)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := choose([]installation{{"old", 13}}, 0)
	require.ErrorContains(t, err, "15 or newer")
}
