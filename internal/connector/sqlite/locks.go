package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"sverka/internal/connector"
)

// sharePatience outlasts the moment for which a sharer that leaves holds the lock alone, to remove its file.
const sharePatience = time.Second

// claimAll takes the owner's locks. Each is on a file beside the database, since closing a descriptor of the database
// itself would drop SQLite's own locks.
func (db *Database) claimAll(ctx context.Context, owner connector.Owner) ([]*flock.Flock, error) {
	var locks []*flock.Flock
	for _, claim := range owner.Claims() {
		path := db.path + "-sverka.lock"
		if claim.ID != 0 {
			path = fmt.Sprintf("%s-sverka-%x.lock", db.path, claim.ID)
		}
		lock, err := lockFile(ctx, path, claim.Shared)
		if err != nil {
			release(locks)
			return nil, fmt.Errorf("%s cannot be written: %w", db.path, err)
		}
		if lock == nil {
			release(locks)
			return nil, fmt.Errorf("another Sverka%s is writing to %s; wait until it ends", owner.Rival(claim), db.path)
		}
		locks = append(locks, lock)
	}
	return locks, nil
}

// lockFile returns nil if another holds the lock.
func lockFile(ctx context.Context, path string, shared bool) (*flock.Flock, error) {
	for {
		lock := flock.New(path, flock.SetPermissions(0o644))
		if locked, err := tryLock(ctx, lock, shared); !locked {
			return nil, err
		}
		held, err := lock.Stat()
		if err != nil {
			return nil, errors.Join(err, lock.Unlock())
		}
		if named, err := os.Stat(lock.Path()); err == nil && os.SameFile(held, named) {
			return lock, nil
		}
		_ = lock.Unlock() // the writer before removed this file just now, so it keeps nobody out
	}
}

func tryLock(ctx context.Context, lock *flock.Flock, shared bool) (bool, error) {
	if !shared {
		return lock.TryLock()
	}
	ctx, cancel := context.WithTimeout(ctx, sharePatience)
	defer cancel()
	locked, err := lock.TryRLockContext(ctx, sharePatience/50)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, nil
	}
	return locked, err
}

// release leaves no file behind once its last holder has gone. One that a killed writer left is simply locked again.
func release(locks []*flock.Flock) {
	for _, lock := range slices.Backward(locks) {
		if lock.RLocked() {
			_ = lock.Unlock()
			lock, _ = lockFile(context.Background(), lock.Path(), false)
		}
		if lock != nil && lock.Locked() {
			_ = os.Remove(lock.Path())
			_ = lock.Unlock()
		}
	}
}
