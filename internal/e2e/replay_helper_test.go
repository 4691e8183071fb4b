package e2e

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent"
	"sverka/internal/testkit/enginetest"
)

// startReplay begins `sverka apply FILE` or `sverka undo RUN`.
func (p *pair) startReplay(verb, what string, flags ...string) *process {
	p.t.Helper()
	args := []string{verb, what, "--target", p.target, "--broker", p.broker.URL}
	return start(p.t, []string{"SVERKA_TOKEN=" + p.broker.Token}, append(args, flags...)...)
}

// replay runs apply or undo with --json, and requires its exit status.
func (p *pair) replay(status int, verb, what string, flags ...string) agent.ApplyResult {
	p.t.Helper()
	process := p.startReplay(verb, what, append(flags, "--json")...)
	require.Equal(p.t, status, process.wait(), "exit status of %s, which printed %s%s", verb, process.stdout.String(), process.stderr.String())
	var result agent.ApplyResult
	require.NoError(p.t, json.Unmarshal([]byte(process.stdout.String()), &result))
	return result
}

// review runs a sync with --plan or --sql that has something to write, and returns the file.
func (p *pair) review(flag string, flags ...string) string {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), "repair")
	p.run(1, "sync", append(flags, flag, path, "--no-bodies")...)
	return path
}

// runScript gives a script to the database's own client, with no options but those that connect it and the given ones.
func runScript(t testing.TB, db *enginetest.DB, path string, options ...string) (output string, err error) {
	t.Helper()
	var cmd *exec.Cmd
	switch db.Engine.Name {
	case enginetest.Postgres.Name:
		cmd = exec.CommandContext(t.Context(), "psql", "--no-psqlrc", db.URL)
	case enginetest.MySQL.Name:
		address, err := url.Parse(db.URL)
		require.NoError(t, err)
		cmd = exec.CommandContext(t.Context(), "mariadb", "--no-defaults", "--host", address.Hostname(), "--port", address.Port(),
			"--user", address.User.Username(), strings.TrimPrefix(address.Path, "/"))
		password, _ := address.User.Password()
		cmd.Env = append(os.Environ(), "MYSQL_PWD="+password)
	default:
		cmd = exec.CommandContext(t.Context(), "sqlite3", strings.TrimPrefix(db.URL, "sqlite:"))
	}
	cmd.Args = append(cmd.Args, options...)
	script, err := os.Open(path)
	require.NoError(t, err)
	defer script.Close()
	cmd.Stdin = script
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func mustRunScript(t testing.TB, db *enginetest.DB, path string) {
	t.Helper()
	output, err := runScript(t, db, path)
	script, _ := os.ReadFile(path)
	require.NoError(t, err, "%s\n%.6000s", output[max(0, len(output)-1500):], script)
}
