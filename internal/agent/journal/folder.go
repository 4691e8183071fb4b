// Package journal keeps, for each run that writes to a target, the plan that undoes it.
//
// A journal has whole rows, with the columns that no comparison reads. It is therefore a file beside the writer that
// only its owner can read, and never goes to the broker.
package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// A journal's file is its run's id and one of these endings. One that lacks some of its run's writes is renamed, which
// works even on a full disk.
const (
	wholeEnding   = ".jsonl"
	partialEnding = ".partial.jsonl"
)

// runID is what may become a file's name. A standing agent takes the id from the other side.
var runID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$`)

// Folder holds the journals of one user on one machine.
type Folder struct {
	// DataDir returns the data folder, in which this one lies.
	DataDir func() (string, error)

	// Keep is how long a journal stays after its last write. Zero keeps it for good.
	Keep time.Duration
}

func (f Folder) path() (string, error) {
	dataDir, err := f.DataDir()
	return filepath.Join(dataDir, "undo"), err
}

func (f Folder) pathOf(run, ending string) (string, error) {
	if !runID.MatchString(run) {
		return "", fmt.Errorf("%.60q is not the id of a run", run)
	}
	folder, err := f.path()
	return filepath.Join(folder, run+ending), err
}

// Open opens a run's journal, and reports whether it lacks some of what the run wrote.
func (f Folder) Open(run string) (file *os.File, partial bool, err error) {
	var path string
	for _, ending := range []string{wholeEnding, partialEnding} {
		path, err = f.pathOf(run, ending)
		if err != nil {
			return nil, false, err
		}
		file, err = os.Open(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return file, ending == partialEnding, err
		}
	}
	return nil, false, fmt.Errorf("%s has no journal of run %s. A run that wrote nothing or had --undo off leaves none, and --keep-undo removes old ones; "+
		"otherwise run this where the target was written, as the same user and with the same --data-dir", filepath.Dir(path), run)
}

// prepare makes the folder if need be, and removes the journals that are past their time.
func (f Folder) prepare() error {
	folder, err := f.path()
	if err != nil {
		return err
	}
	// The private PostgreSQL may run as another user, who must be able to pass through the data folder.
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && f.Keep > 0 && strings.HasSuffix(entry.Name(), wholeEnding) && time.Since(info.ModTime()) > f.Keep {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // the next run tries again
		}
	}
	return nil
}

// create makes a run's empty file, whose name will outlast a power cut.
func (f Folder) create(run string) (*os.File, error) {
	if err := f.prepare(); err != nil {
		return nil, err
	}
	path, err := f.pathOf(run, wholeEnding)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(path)
	if err := errors.Join(syncFolder(folder), syncFolder(filepath.Dir(folder))); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // it cannot, and its file system journals names
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
