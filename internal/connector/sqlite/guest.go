package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"sverka/internal/connector/sqlbase"
)

// guest reads a file in WAL mode for a user who must not create its -wal and -shm files: they would be that user's, and
// keep the owner from writing. If they are there, SQLite uses them read-only. If not, all data is in the file itself,
// which is read as immutable and watched for changes.
type guest struct {
	mutex sync.Mutex

	// file stays open, since closing any descriptor of a file drops the locks that SQLite holds on it in this process.
	file    *os.File
	readers int
}

// beginGuestRead is beginRead for a guest.
func (db *Database) beginGuestRead(ctx context.Context) (*sqlbase.Session, sqlbase.SnapshotHooks, error) {
	inWALMode, err := db.guest.enter(ctx, db.path, db.busyTimeout())
	if err != nil {
		return nil, sqlbase.SnapshotHooks{}, fmt.Errorf("open %s: %w", db.path, err)
	}
	if !inWALMode {
		s, err := db.beginPlainRead(ctx)
		return s, sqlbase.SnapshotHooks{}, err
	}
	s, check, err := db.openWithoutNewFiles(ctx)
	if err != nil {
		db.guest.leave()
		return nil, sqlbase.SnapshotHooks{}, err
	}
	return s, sqlbase.SnapshotHooks{Check: check, Closed: sync.OnceFunc(db.guest.leave)}, nil
}

func (db *Database) openWithoutNewFiles(ctx context.Context) (s *sqlbase.Session, check func(table string) error, err error) {
	before, err := os.Stat(db.path)
	if err != nil {
		return nil, nil, err
	}
	log, logErr := os.Stat(db.path + "-wal")
	_, indexErr := os.Stat(db.path + "-shm")
	switch {
	case logErr == nil && indexErr == nil:
		s, err = db.beginPlainRead(ctx)
		return s, nil, err
	case logErr == nil && log.Size() > 0:
		return nil, nil, fmt.Errorf("%[1]s has changes in %[1]s-wal, and reading those would create %[1]s-shm, which only the file's owner "+
			"should do; let the owner open the file once, or audit a copy of both files", db.path)
	case logErr != nil && !errors.Is(logErr, os.ErrNotExist):
		return nil, nil, logErr
	}
	check = func(string) error {
		now, err := os.Stat(db.path)
		if err == nil && (!now.ModTime().Equal(before.ModTime()) || now.Size() != before.Size()) {
			return fmt.Errorf("%s was written while it was being read; run again, or as the file's owner", db.path)
		}
		return err
	}
	s, err = db.connect(ctx, "mode=ro&immutable=1", "BEGIN", firstRead)
	return s, check, err
}

var errHeld = errors.New("another program holds the file")

// enter reports whether the file is in WAL mode. If so, it holds a reader's lock until leave. That keeps the
// application's last connection from folding the log into the file and removing it.
func (g *guest) enter(ctx context.Context, path string, busyTimeout time.Duration) (inWALMode bool, err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.readers > 0 {
		g.readers++
		return true, nil
	}
	if err := g.open(path); err != nil {
		return false, err
	}
	const readVersionOffset, walVersion = 19, 2
	var version [1]byte
	if _, err := g.file.ReadAt(version[:], readVersionOffset); err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	if version[0] != walVersion {
		return false, nil
	}
	lock := func() (struct{}, error) { return struct{}{}, lockShared(g.file) }
	pauses := backoff.NewConstantBackOff(10 * time.Millisecond)
	if _, err := backoff.Retry(ctx, lock, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(busyTimeout)); err != nil {
		return false, fmt.Errorf("%w: %w", errHeld, err)
	}
	g.readers++
	return true, nil
}

// open opens the file, unless it is open and has not been replaced.
func (g *guest) open(path string) error {
	named, err := os.Stat(path)
	if err != nil {
		return err
	}
	if g.file != nil {
		if held, err := g.file.Stat(); err == nil && os.SameFile(held, named) {
			return nil
		}
		_ = g.file.Close()
	}
	g.file, err = os.Open(path)
	return err
}

func (g *guest) leave() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.readers--
	if g.readers == 0 {
		_ = unlockShared(g.file) // closing the file will do it, if this cannot
	}
}

func (g *guest) close() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.file != nil {
		_ = g.file.Close() // it was only read
	}
}
