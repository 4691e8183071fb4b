// Package outfile writes the files that a run leaves for people, so that none is ever seen half written.
package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Check says, before any work is done, whether Replace could make the file.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	file, err := begin(path)
	if err != nil {
		return err
	}
	return cmp.Or(file.Close(), os.Remove(file.Name()))
}

// Replace gives the file what write writes. After an error the file is as it was.
// A new file is for its owner alone, since it may hold values of rows. An old one keeps its permissions.
func Replace(path string, write func(io.Writer) error) error {
	file, err := begin(path)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	if old, err := os.Stat(path); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have none
	}
	if err := write(file); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := file.Close(); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Rename(file.Name(), path)
}

func begin(path string) (*os.File, error) {
	file, err := os.CreateTemp(filepath.Dir(path), ".sverka-*")
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot write %s: %w", path, failed.Err)
	}
	return file, err
}
