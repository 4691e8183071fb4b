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

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

// A read takes its snapshot at its first look into the file, not at BEGIN.
const (
	patience = "PRAGMA busy_timeout = 10000"
	look     = "SELECT count(*) FROM sqlite_schema"
)

// Database is an open SQLite file. Each snapshot and writer has a connection of its own.
type Database struct {
	engine
	path string
}

// engine is a sqlbase.Engine.
type engine struct {
	latest atomic.Pointer[schema]
}

// Identity is the absolute path that sqlite:PATH names, with symbolic links followed.
func Identity(databaseURL string) (string, error) {
	_, path, _ := strings.Cut(databaseURL, ":")
	if path = strings.TrimPrefix(path, "//"); path == "" {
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
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the SQLite file %s does not exist", path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	}
	db := &Database{path: path}
	s, err := db.beginRead(ctx)
	if err != nil {
		return nil, err
	}
	s.Close()
	return db, nil
}

// Close implements connector.Database. No connection outlives a snapshot or writer, so it has nothing to do.
func (db *Database) Close() {}

// connect opens the file in the mode "ro" or "rw", neither of which creates it.
func (db *Database) connect(ctx context.Context, mode string, then ...string) (*sqlbase.Session, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(db.path), "/"), RawQuery: "mode=" + mode}
	source, err := sqlite.NewConnector(uri.String())
	if err != nil {
		return nil, err
	}
	s, err := sqlbase.Connect(ctx, source, append([]string{patience}, then...)...)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", db.path, err)
	}
	return s, nil
}

func (db *Database) beginRead(ctx context.Context) (*sqlbase.Session, error) {
	s, err := db.connect(ctx, "ro", "BEGIN", look)
	if errorCode(err) == codes.SQLITE_READONLY_ROLLBACK {
		// A writer died and left its journal. Undoing that takes the right to write, as it would for any program.
		return db.connect(ctx, "rw", "PRAGMA query_only = ON", "BEGIN", look)
	}
	return s, err
}

// Catalog implements connector.Database.
func (db *Database) Catalog(ctx context.Context) (connector.Catalog, error) {
	s, err := db.beginRead(ctx)
	if err != nil {
		return connector.Catalog{}, err
	}
	defer s.Close()
	db.latest.Store(nil) // for fresh counts of rows
	tables, err := sqlbase.Catalog(ctx, &db.engine, s)
	host, _ := os.Hostname() // without it the path alone must do
	return connector.Catalog{Engine: "sqlite", Tables: tables, Instance: connector.InstanceOf(host, db.path)}, err
}

// Snapshot implements connector.Database. The result is also a connector.Pager.
// Unless the file is in WAL mode, no writer can commit until the snapshot is closed.
func (db *Database) Snapshot(ctx context.Context, _ ...*connector.Table) (connector.Snapshot, error) {
	s, err := db.beginRead(ctx)
	if err != nil {
		return nil, err
	}
	return sqlbase.NewSnapshot(&db.engine, s, sqlbase.SnapshotHooks{}), nil
}

// Await implements connector.Database. Nothing is known to feed a file.
func (*Database) Await(context.Context, string) (bool, error) { return false, nil }

func (*engine) Position(context.Context, *sqlbase.Session) (string, error) { return "", nil }

func (*engine) Dialect() sqlbase.Dialect { return sqlbase.Dialect{Is: " IS ", RowsPerStatement: 1} }

// errorCode is SQLite's extended code for an error, or 0 for any other error.
func errorCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}
