// Package localpg runs a private PostgreSQL, from the binaries installed on the machine, inside a data folder.
//
// Any number of processes may use one folder. The first starts the server and the last to close stops it. Their
// claims are file locks, so one that is killed leaves a running server, which the next adopts and stops.
package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	// patience bounds a start or a stop. It allows for crash recovery.
	patience   = 2 * time.Minute
	pollEvery  = 5 * time.Millisecond
	watchEvery = 2 * time.Second
)

// Options say where a server lives and how it runs.
type Options struct {
	// Dir is the data folder; [DefaultDir] if empty. It is made if absent, and its permissions are never changed.
	Dir string
	// Bin is the folder of initdb and postgres. If empty, the usual places are searched.
	Bin string
	// ForTests listens on a loopback port, trusts every connection and does not sync to disk.
	ForTests bool
	// Settings are added to the server's configuration when it starts.
	Settings map[string]string
}

// Server is one process's claim on a running server.
type Server struct {
	options Options
	cluster string // PGDATA
	account account
	address address

	use     *flock.Flock // shared, for as long as the claim lasts
	unwatch context.CancelFunc
	watcher sync.WaitGroup
}

// DefaultDir is the user's own data folder. Root gets a system folder, because PostgreSQL
// refuses to run as root and no other user can enter root's home.
func DefaultDir() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/lib/sverka", nil
	}
	home, err := os.UserHomeDir()
	base := filepath.Join(home, ".local", "share")
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
	case runtime.GOOS == "windows":
		base = filepath.Join(home, "AppData", "Local")
	case filepath.IsAbs(xdg):
		base = xdg
		err = nil
	case runtime.GOOS == "darwin":
		base = filepath.Join(home, "Library", "Application Support")
	}
	if err != nil {
		return "", fmt.Errorf("find a data folder: %w; name one with --data-dir", err)
	}
	return filepath.Join(base, "sverka"), nil
}

// Start makes the server if need be, starts or joins it, and restarts it should it die before Close.
// It never deletes or converts a cluster that it finds.
func Start(ctx context.Context, options Options) (*Server, error) {
	s, err := locate(options)
	if err != nil {
		return nil, err
	}
	s.use = flock.New(s.cluster+".use.lock", flock.SetPermissions(0o600))
	err = s.inTurn(ctx, func(ctx context.Context) error {
		if err := s.ensureRunning(ctx); err != nil {
			return err
		}
		return s.use.RLock()
	})
	if err != nil {
		return nil, fmt.Errorf("start the embedded PostgreSQL in %s: %w", s.options.Dir, err)
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s.unwatch = cancel
	s.watcher.Go(func() { s.watch(life) })
	return s, nil
}

func locate(options Options) (s *Server, err error) {
	if options.Dir == "" {
		options.Dir, err = DefaultDir()
		if err != nil {
			return nil, err
		}
	}
	options.Dir, err = makeFolder(options.Dir)
	if err != nil {
		return nil, fmt.Errorf("make the data folder: %w; name another with --data-dir", err)
	}
	s = &Server{options: options, cluster: filepath.Join(options.Dir, "postgres")}
	s.account, err = accountFor(s.cluster)
	return s, err
}

// makeFolder gives the folder's one true path, so that all who use it agree on the socket. What it creates
// can be passed through by PostgreSQL's account, whatever the umask, but not listed.
func makeFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) && filepath.Dir(dir) != dir {
		if _, err := makeFolder(filepath.Dir(dir)); err != nil {
			return "", err
		}
		err = os.Mkdir(dir, 0o711)
		if err == nil {
			err = os.Chmod(dir, 0o711)
		}
		if err != nil && !errors.Is(err, os.ErrExist) {
			return "", err
		}
	}
	return filepath.EvalSymlinks(dir)
}

// Close gives up the claim, and stops the server if it was the last.
func (s *Server) Close() error {
	s.unwatch()
	s.watcher.Wait()
	defer s.use.Close()
	err := s.inTurn(context.Background(), func(ctx context.Context) error {
		if err := s.use.Unlock(); err != nil {
			return err
		}
		if last, err := s.use.TryLock(); !last {
			return err
		}
		return cmp.Or(s.stop(ctx), s.use.Unlock())
	})
	if err != nil {
		return fmt.Errorf("stop the embedded PostgreSQL in %s: %w", s.options.Dir, err)
	}
	return nil
}

// inTurn runs work while no other process starts or stops the server.
func (s *Server) inTurn(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	turn := flock.New(s.cluster+".start.lock", flock.SetPermissions(0o600))
	defer turn.Close()
	if _, err := turn.TryLockContext(ctx, pollEvery); err != nil {
		return fmt.Errorf("lock the folder: %w", err)
	}
	return work(ctx)
}

func (s *Server) watch(ctx context.Context) {
	for pause(ctx, watchEvery) == nil {
		if !s.address.listens(ctx) {
			_ = s.inTurn(ctx, s.launch) // the callers' own errors tell of the outage, and the next round tries again
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
