//go:build !linux

package sqlite

import (
	"errors"
	"os"
)

// isGuest is false where a guest's lock cannot be had. SQLite then opens the file in its usual way.
func isGuest(string, os.FileInfo) bool { return false }

func lockShared(*os.File) error { return errors.ErrUnsupported }

func unlockShared(*os.File) error { return errors.ErrUnsupported }
