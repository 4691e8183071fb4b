package localpg

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// settingsFile is written at each start. ALTER SYSTEM overrides it, and lasts.
const settingsFile = "sverka.conf"

func (s *Server) passwordFile() string { return s.cluster + ".password" }

// create makes the cluster under another name first, so that an interrupted initdb leaves nothing in the way.
func (s *Server) create(ctx context.Context) error {
	bin, err := s.binaries(ctx)
	if err != nil {
		return err
	}
	s.removeDrafts()
	defer s.removeDrafts()
	draft := s.cluster + draftMark + rand.Text()[:8]
	if err := s.account.privateFolder(draft); err != nil {
		return err
	}
	access, err := s.accessFlags()
	if err != nil {
		return err
	}
	initdb := s.command(ctx, bin, "initdb", slices.Concat([]string{"-D", draft, "-U", superuser, "-E", "UTF8"}, localeFlags(), access)...)
	initdb.Dir = s.options.Dir // entered as the account, which tells a closed folder from any other failure
	if out, err := initdb.CombinedOutput(); errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("PostgreSQL refuses to run as root, and %s cannot enter that folder or one above it. "+
			"Name a folder that it can enter with --data-dir, such as /var/lib/sverka, or run sverka as an ordinary user", s.account)
	} else if err != nil {
		return fmt.Errorf("initdb: %w: %s", err, bytes.TrimSpace(out))
	}

	main := filepath.Join(draft, "postgresql.conf")
	text, err := os.ReadFile(main)
	if err != nil {
		return err
	}
	if err := os.WriteFile(main, fmt.Appendf(text, "include '%s'\n", settingsFile), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, s.cluster)
}

const draftMark = ".draft-"

func (s *Server) removeDrafts() {
	entries, _ := os.ReadDir(s.options.Dir)
	for _, entry := range entries {
		if path := filepath.Join(s.options.Dir, entry.Name()); strings.HasPrefix(path, s.cluster+draftMark) {
			_ = os.RemoveAll(path) // a killed process's initdb may still be writing there
		}
	}
}

// localeFlags pick a locale that knows letter case beyond ASCII, which plain C does not.
func localeFlags() []string {
	switch runtime.GOOS {
	case "darwin":
		return []string{"--locale=en_US.UTF-8"}
	case "windows":
		return []string{"--locale=en-US"}
	}
	return []string{"--locale=C.UTF-8"}
}

// accessFlags trust the socket, whose folder is its guard. A port is open to every local user, and needs a password.
func (s *Server) accessFlags() ([]string, error) {
	switch {
	case s.options.ForTests:
		return []string{"--auth=trust", "--no-sync"}, nil
	case s.usesTCP():
		return []string{"--auth=scram-sha-256", "--pwfile=" + s.passwordFile()}, os.WriteFile(s.passwordFile(), []byte(rand.Text()), 0o600)
	}
	return []string{"--auth-local=trust", "--auth-host=reject"}, nil
}

func (s *Server) writeSettings() error {
	settings := map[string]string{"shared_buffers": "256MB", "max_wal_size": "2GB", "log_checkpoints": "off", "lc_messages": "C"}
	settings["max_connections"] = "400" // the commands of one machine share this server, each with a pool of its own
	if s.options.ForTests {
		maps.Copy(settings, map[string]string{"fsync": "off", "full_page_writes": "off"})
	}
	maps.Copy(settings, s.options.Settings)
	maps.Copy(settings, s.address.settings())

	quote := strings.NewReplacer(`\`, `\\`, `'`, `''`)
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		text = fmt.Appendf(text, "%s = '%s'\n", name, quote.Replace(settings[name]))
	}
	return s.account.writeFile(s.cluster, settingsFile, text)
}
