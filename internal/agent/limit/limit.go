// Package limit keeps a run's use of a database within what the user allows, and says what the run is waiting for.
//
// It wraps a connector.Database, so that every read and write passes the pacer (pace.go) and the watcher (watch.go).
package limit

import (
	"context"

	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// Options hold for one database. The zero value limits nothing.
type Options struct {
	// RowsPerSecond, if positive, bounds the rows that are read and written, by all jobs together.
	RowsPerSecond int

	Timeouts connector.Timeouts
}

// database is a connector.Database within limits.
type database struct {
	connector.Database
	pacer   *pacer // nil for no limit
	watcher *watcher
}

// Wrap puts a newly opened database under the options. say hears of each long wait, from any goroutine.
// Ask the result for an optional interface with connector.As.
func Wrap(db connector.Database, name protocol.Side, options Options, say func(string)) connector.Database {
	locking, canLock := connector.As[connector.Locking](db)
	if canLock {
		locking.SetTimeouts(options.Timeouts)
	}
	return &database{Database: db, pacer: newPacer(options.RowsPerSecond), watcher: newWatcher(locking, name, options.Timeouts, say)}
}

func (db *database) Unwrap() connector.Database { return db.Database }

func (db *database) Catalog(ctx context.Context) (connector.Catalog, error) {
	return watched(ctx, db.watcher, "lists its tables", db.Database.Catalog)
}

func (db *database) Snapshot(ctx context.Context, tables ...*connector.Table) (connector.Snapshot, error) {
	inner, err := watched(ctx, db.watcher, "begins to read", func(ctx context.Context) (connector.Snapshot, error) {
		return db.Database.Snapshot(ctx, tables...)
	})
	if err != nil {
		return nil, err
	}
	return snapshot{Snapshot: inner, db: db}, nil
}

func (db *database) Writer(ctx context.Context, options connector.WriteOptions) (connector.Writer, error) {
	inner, err := db.Database.Writer(ctx, options)
	if err != nil {
		return nil, err
	}
	return writer{Writer: inner, db: db}, nil
}

type writer struct {
	connector.Writer
	db *database
}

// Apply waits for the batch's turn before its transaction begins, so that no lock is held meanwhile.
func (w writer) Apply(ctx context.Context, views []*connector.View, changes []connector.Change) ([]connector.Outcome, error) {
	if err := w.db.pacer.wait(ctx, len(changes)); err != nil {
		return nil, err
	}
	return watched(ctx, w.db.watcher, "writes a batch", func(ctx context.Context) ([]connector.Outcome, error) {
		return w.Writer.Apply(ctx, views, changes)
	})
}
