package connector

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ErrSnapshotLost marks a read that failed because a standby has ended its snapshot. It may succeed in a new one.
var ErrSnapshotLost = errors.New("the standby ended the snapshot to go on with its replay")

// ErrNoPosition marks a server's refusal to tell its position in the log.
var ErrNoPosition = errors.New("the server withholds its position in the log")

// Timeouts bound how long a database keeps Sverka waiting.
type Timeouts struct {
	// Lock bounds each wait for a lock. With 0, a read waits as long as the server lets it, and a write a few seconds.
	Lock time.Duration

	// Statement bounds each statement, and 0 lifts the limit. Nil leaves the server's own in force.
	Statement *time.Duration
}

// Advice follows the error of a statement that was cut short.
const (
	StatementTimeoutAdvice = "--statement-timeout sets how long a statement may take, and 0 lifts the limit"
	LockTimeoutAdvice      = "--lock-timeout sets how long to wait for another program's lock"
)

// Locking is a Database in which other programs' locks can keep Sverka waiting.
type Locking interface {
	// SetTimeouts must come before any other call.
	SetTimeouts(Timeouts)

	// LockWaits returns the locks that this Database's own connections are waiting for now.
	LockWaits(ctx context.Context) ([]LockWait, error)
}

// LockWait is a lock that is not granted yet. It holds no statement of another session, which might quote its data.
type LockWait struct {
	// On names what is locked, as in "table public.orders".
	On string

	// Holders describes each session that is in the way, as far as the user may see it.
	Holders []string
}

// DescribeSession makes one of LockWait.Holders. It leaves out what is empty. since is a time in UTC.
func DescribeSession(id, user, application, state, since string) string {
	var facts []string
	for _, fact := range []struct{ format, value string }{
		{"user %s", user}, {"application %s", application}, {"%s", state}, {"in a transaction since %s UTC", since},
	} {
		if fact.value != "" {
			facts = append(facts, fmt.Sprintf(fact.format, fact.value))
		}
	}
	if len(facts) == 0 {
		return id
	}
	return id + " (" + strings.Join(facts, ", ") + ")"
}

// As returns a database, or one that it wraps, as an optional interface such as Querier.
func As[T any](db Database) (T, bool) {
	found, ok := db.(T)
	if wrapper, wraps := db.(interface{ Unwrap() Database }); wraps && !ok {
		return As[T](wrapper.Unwrap())
	}
	return found, ok
}
