package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// oldestMajor is the oldest PostgreSQL that the broker's SQL is tested on.
const oldestMajor = 15

// installation is a folder of server binaries.
type installation struct {
	bin   string
	major int
}

// usualFolders are where packages put server binaries, mostly off the PATH.
func usualFolders() []string {
	var folders []string
	if path, err := exec.LookPath("initdb"); err == nil {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			folders = append(folders, filepath.Dir(target))
		}
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
		filepath.Join(cmp.Or(os.Getenv("ProgramFiles"), "/Library"), "PostgreSQL", "*", "bin"),
	} {
		matches, _ := filepath.Glob(pattern)
		folders = append(folders, matches...)
	}
	return folders
}

// binaries picks the version that made the cluster or, for a new one, the newest.
func (s *Server) binaries(ctx context.Context) (string, error) {
	folders := []string{s.options.Bin}
	if s.options.Bin == "" {
		folders = usualFolders()
	}
	var found []installation
	var failures []error
	for _, folder := range folders {
		if one, err := s.inspect(ctx, folder); err == nil {
			found = append(found, one)
		} else if s.options.Bin != "" || !errors.Is(err, os.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	version, _ := os.ReadFile(filepath.Join(s.cluster, "PG_VERSION"))
	needed, _ := strconv.Atoi(strings.TrimSpace(string(version)))
	bin, err := choose(found, needed)
	if err != nil {
		return "", errors.Join(append(failures, err)...)
	}
	return bin, nil
}

// inspect runs the server as its account will, so binaries that the account cannot reach are passed over.
func (s *Server) inspect(ctx context.Context, folder string) (installation, error) {
	bin, err := filepath.Abs(folder)
	if err != nil {
		return installation{}, err
	}
	out, err := s.command(ctx, bin, "postgres", "-V").Output()
	found := installation{bin: bin}
	if err == nil {
		_, err = fmt.Sscanf(string(out), "postgres (PostgreSQL) %d", &found.major)
	}
	if err != nil {
		return installation{}, fmt.Errorf("the binaries in %s cannot be run by %s: %w", bin, s.account, err)
	}
	return found, nil
}

// choose takes the major version needed, or the newest if needed is 0.
func choose(found []installation, needed int) (string, error) {
	const otherwise = "or name its folder with --postgres-bin, or use a running server through SVERKA_DATABASE_URL"
	slices.SortStableFunc(found, func(a, b installation) int { return b.major - a.major })
	for _, one := range found {
		if one.major == needed || needed == 0 && one.major >= oldestMajor {
			return one.bin, nil
		}
	}
	if needed != 0 {
		return "", fmt.Errorf("its data was written by PostgreSQL %d, which was not found. Nothing was changed. Install that version (%s), %s",
			needed, installCommand(strconv.Itoa(needed)), otherwise)
	}
	return "", fmt.Errorf("PostgreSQL %d or newer was not found. Install it (%s), %s", oldestMajor, installCommand(""), otherwise)
}

// installCommand installs that major version, or with none the system's own.
func installCommand(major string) string {
	has := func(file string) bool { _, err := os.Stat(file); return err == nil }
	switch {
	case runtime.GOOS == "darwin":
		return "brew install postgresql@" + cmp.Or(major, "18")
	case runtime.GOOS == "windows":
		return "winget install PostgreSQL.PostgreSQL." + cmp.Or(major, "18")
	case has("/etc/alpine-release"):
		return "sudo apk add postgresql" + major
	case has("/etc/redhat-release"):
		return "sudo dnf install postgresql" + major + "-server"
	}
	return strings.TrimSuffix("sudo apt-get install postgresql-"+major, "-")
}

// command runs one of PostgreSQL's programs as the cluster's account. It passes on none of our secrets, and none
// of the PG variables that users set for their own databases.
func (s *Server) command(ctx context.Context, bin, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(bin, program), args...)
	cmd.Dir = filepath.VolumeName(s.cluster) + string(filepath.Separator)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "PG") || strings.HasPrefix(entry, "SVERKA_")
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "PGDATA="+s.cluster)
	cmd.SysProcAttr = s.account.detached()
	return cmd
}
