package sqlite

import (
	"cmp"
	"context"
	"time"

	"sverka/internal/connector"
)

var _ connector.Locking = (*Database)(nil)

// defaultBusyTimeout is how long another program may hold the file, unless the user has given a limit.
const defaultBusyTimeout = 10 * time.Second

// SetTimeouts implements connector.Locking.
func (db *Database) SetTimeouts(timeouts connector.Timeouts) { db.timeouts = timeouts }

func (db *Database) busyTimeout() time.Duration { return cmp.Or(db.timeouts.Lock, defaultBusyTimeout) }

// LockWaits implements connector.Locking. SQLite does not tell which program holds a file.
func (db *Database) LockWaits(context.Context) ([]connector.LockWait, error) {
	if db.beginning.Load() == 0 {
		return nil, nil
	}
	return []connector.LockWait{{On: db.path, Holders: []string{"another program"}}}, nil
}

// noteBeginning counts a transaction that is beginning, until the function that it returns is called.
// Only a wait for the file's lock makes that take long.
func (db *Database) noteBeginning() (begun func()) {
	db.beginning.Add(1)
	return func() { db.beginning.Add(-1) }
}
