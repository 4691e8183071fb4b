package sqlite

import (
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// The bytes of a database file on which SQLite's readers hold their lock.
const (
	sharedFirst = 0x40000002
	sharedSize  = 510
)

// isGuest reports whether this user cannot create files beside the database that its owner could write.
// SQLite gives those that root creates to the owner.
func isGuest(path string, info os.FileInfo) bool {
	user := os.Geteuid()
	if user != 0 && user != int(info.Sys().(*syscall.Stat_t).Uid) {
		return true
	}
	return unix.Access(path, unix.W_OK) != nil || unix.Access(filepath.Dir(path), unix.W_OK) != nil
}

// lockShared takes a lock that belongs to the descriptor, so that SQLite's own unlocking does not drop it.
func lockShared(file *os.File) error { return setLock(file, unix.F_RDLCK) }

func unlockShared(file *os.File) error { return setLock(file, unix.F_UNLCK) }

func setLock(file *os.File, kind int16) error {
	return unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: kind, Start: sharedFirst, Len: sharedSize})
}
