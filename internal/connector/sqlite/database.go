// Package sqlite reads and writes SQLite files, with no cgo. It never creates one.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

// firstRead begins a snapshot: a read takes that at its first look into the file, not at BEGIN.
const firstRead = "SELECT count(*) FROM sqlite_schema"

// Database is an open SQLite file. Each snapshot and writer has a connection of its own.
type Database struct {
	engine
	path string

	// guest is set when this user must not create files beside the database.
	guest *guest

	timeouts  connector.Timeouts
	beginning atomic.Int32 // see noteBeginning
}

// engine is a sqlbase.Engine.
type engine struct {
	latest atomic.Pointer[schema]
}

// Identity is the absolute path that sqlite:PATH names, with symbolic links followed.
func Identity(databaseURL string) (string, error) {
	_, path, _ := strings.Cut(databaseURL, ":")
	path = strings.TrimPrefix(path, "//")
	if path == "" {
		return "", errors.New("the SQLite URL names no file; write sqlite:PATH")
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return filepath.Abs(path)
}

// Open looks into the file, so that a wrong path shows at once.
func Open(ctx context.Context, databaseURL string) (*Database, error) {
	path, err := Identity(databaseURL)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the SQLite file %s does not exist", path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	}
	db := &Database{path: path}
	if isGuest(path, info) {
		db.guest = &guest{}
	}
	if err := db.look(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// look leaves the wait for a locked file to the first real read, which has the user's time-outs.
func (db *Database) look(ctx context.Context) error {
	db.SetTimeouts(connector.Timeouts{Lock: time.Millisecond})
	defer db.SetTimeouts(connector.Timeouts{})
	snapshot, err := db.Snapshot(ctx)
	if isBusy(err) {
		return nil
	}
	if err != nil {
		return err
	}
	snapshot.Close()
	return nil
}

// Capabilities implements connector.Database.
func (*Database) Capabilities() connector.Capabilities {
	return connector.Capabilities{Writing: true, AtomicBatches: true, Journaling: true, Paging: true, Ranges: true}
}

// Close implements connector.Database. No connection outlives a snapshot or writer.
func (db *Database) Close() {
	if db.guest != nil {
		db.guest.close()
	}
}

// connect opens the file with the parameters of a URI, whose mode is ro or rw: neither creates it.
func (db *Database) connect(ctx context.Context, parameters string, then ...string) (*sqlbase.Session, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(db.path), "/"), RawQuery: parameters}
	source, err := sqlite.NewConnector(uri.String())
	if err != nil {
		return nil, err
	}
	setTimeout := fmt.Sprintf("PRAGMA busy_timeout = %d", db.busyTimeout().Milliseconds())
	s, err := sqlbase.Connect(ctx, source, dialect, append([]string{setTimeout}, then...)...)
	if isBusy(err) {
		return nil, fmt.Errorf("open %s: %w; %s", db.path, err, connector.LockTimeoutAdvice)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", db.path, err)
	}
	if db.timeouts.Statement != nil {
		s.QueryTimeout = *db.timeouts.Statement
	}
	return s, nil
}

// beginRead begins a read transaction, and returns what must guard it.
func (db *Database) beginRead(ctx context.Context) (*sqlbase.Session, sqlbase.SnapshotHooks, error) {
	begun := db.noteBeginning()
	defer begun()
	if db.guest != nil {
		return db.beginGuestRead(ctx)
	}
	s, err := db.beginPlainRead(ctx)
	return s, sqlbase.SnapshotHooks{}, err
}

func (db *Database) beginPlainRead(ctx context.Context) (*sqlbase.Session, error) {
	s, err := db.connect(ctx, "mode=ro", "BEGIN", firstRead)
	if errorCode(err) == codes.SQLITE_READONLY_ROLLBACK {
		// A writer died and left its journal. Undoing that takes the right to write, as it would for any program.
		return db.connect(ctx, "mode=rw", "PRAGMA query_only = ON", "BEGIN", firstRead)
	}
	return s, err
}

// Catalog implements connector.Database.
func (db *Database) Catalog(ctx context.Context) (connector.Catalog, error) {
	s, hooks, err := db.beginRead(ctx)
	if err != nil {
		return connector.Catalog{}, err
	}
	defer sqlbase.NewSnapshot(&db.engine, s, hooks).Close()
	db.latest.Store(nil) // for fresh counts of rows
	catalog, err := sqlbase.Catalog(ctx, &db.engine, s)
	if err == nil && hooks.Check != nil {
		err = hooks.Check("")
	}
	host, _ := os.Hostname() // without it the path alone must do
	catalog.Engine = "sqlite"
	catalog.Instance = connector.InstanceOf(host, db.path)
	return catalog, err
}

// Snapshot implements connector.Database.
// Unless the file is in WAL mode, no writer can commit until the snapshot is closed.
func (db *Database) Snapshot(ctx context.Context, _ ...*connector.Table) (connector.Snapshot, error) {
	s, hooks, err := db.beginRead(ctx)
	if err != nil {
		return nil, err
	}
	return sqlbase.NewSnapshot(&db.engine, s, hooks), nil
}

// Await implements connector.Database. Nothing is known to feed a file.
func (*Database) Await(context.Context, string) (bool, error) { return false, nil }

func (*engine) Position(context.Context, *sqlbase.Session) (string, error) { return "", nil }

var dialect = sqlbase.Dialect{
	Quote:            sqlbase.Backticks, // SQLite would take a double-quoted name that matches no column for a string
	Placeholder:      sqlbase.QuestionMark,
	Limit:            sqlbase.LimitClause,
	Savepoint:        sqlbase.StandardSavepoint,
	Is:               " IS ",
	RowsPerStatement: 1,
	CheckStatement:   checkSingleStatement,
}

// errorCode is SQLite's extended code for an error, or 0 for any other error.
func errorCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}

// isBusy reports whether an error says that another program holds the file.
func isBusy(err error) bool {
	return errorCode(err)&0xff == codes.SQLITE_BUSY || errors.Is(err, errHeld)
}
