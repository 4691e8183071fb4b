package mysql

import (
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"fmt"
	"math/rand/v2"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

const (
	// lockSeconds lets the server notice that a killed writer has gone.
	lockSeconds = 2

	// lockSlots is how many writers may share a lock.
	lockSlots = 256
)

// namedLock is a lock that can be shared, which the server's own cannot. Its one exclusive holder takes the name, and
// each sharer takes one of the name's slots. Both take theirs before they look at the other's, so two never both pass.
type namedLock struct {
	session *sqlbase.Session
	name    string
}

func (e writeEngine) namedLock(s *sqlbase.Session, claim connector.Claim) namedLock {
	subject := e.name
	if claim.ID != 0 {
		subject = fmt.Sprintf("%s\x00%d", e.name, claim.ID)
	}
	sum := sha256.Sum256([]byte(subject)) // a lock's name is short, and is the whole server's
	return namedLock{session: s, name: fmt.Sprintf("sverka %x", sum[:16])}
}

func (l namedLock) slot(n int) string { return fmt.Sprintf("%s %d", l.name, n%lockSlots) }

// take reports whether the lock was granted.
func (l namedLock) take(ctx context.Context, shared bool) (bool, error) {
	if shared {
		return l.share(ctx)
	}
	granted, err := l.session.Text(ctx, "SELECT GET_LOCK(?, ?)", l.name, int64(lockSeconds))
	if err != nil || granted != "1" {
		return false, err
	}
	slots := make([]string, lockSlots)
	for n := range slots {
		slots[n] = l.slot(n)
	}
	return l.awaitFree(ctx, slots...)
}

func (l namedLock) share(ctx context.Context) (bool, error) {
	first := rand.IntN(lockSlots) //nolint:gosec // it only spreads the sharers
	for n := range lockSlots {
		granted, err := l.session.Text(ctx, "SELECT GET_LOCK(?, 0)", l.slot(first+n))
		if err != nil {
			return false, err
		}
		if granted == "1" {
			return l.awaitFree(ctx, l.name)
		}
	}
	return false, fmt.Errorf("%d Sverkas are writing to the target already; wait until one ends", lockSlots)
}

// awaitFree reports whether each of the names is free, or comes free shortly.
func (l namedLock) awaitFree(ctx context.Context, names ...string) (bool, error) {
	args := make([]driver.Value, len(names))
	for i, name := range names {
		args[i] = name
	}
	free, err := l.session.Texts(ctx, "SELECT IS_FREE_LOCK(?)"+strings.Repeat(", IS_FREE_LOCK(?)", len(names)-1), args...)
	if err != nil {
		return false, err
	}
	for i, name := range names {
		if free[0][i] == "1" {
			continue
		}
		freed, err := l.session.Text(ctx, "SELECT IF(GET_LOCK(?, ?), RELEASE_LOCK(?), 0)", name, int64(lockSeconds), name)
		if err != nil || freed != "1" {
			return false, err
		}
	}
	return true, nil
}
