// Package file reads a CSV, JSON Lines, Parquet or xlsx file, or a folder of them, as a side. It never writes one.
package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sverka/internal/charset"
	"sverka/internal/connector"
	"sverka/internal/tabular"
)

// Database is a file or a folder.
type Database struct {
	path  string        // as the URL has it, since a link's own name may be the table's
	query tabular.Query // how every file is read

	mutex  sync.Mutex
	tables map[string]*table // by name, as the latest Catalog saw them
}

func parseURL(databaseURL string) (*Database, error) {
	_, rest, _ := strings.Cut(databaseURL, ":")
	path, rawParameters, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "?")
	if path == "" {
		return nil, errors.New("the URL names no file; write file:PATH")
	}
	parameters, err := url.ParseQuery(rawParameters)
	if err != nil {
		return nil, errors.New("the parameters of the file's URL are malformed")
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if name != "encoding" && name != "sheet" {
			return nil, fmt.Errorf("the file's URL has the unknown parameter %q; known are encoding and sheet", name)
		}
	}
	encoding := "utf-8"
	if parameters.Get("encoding") != "" {
		encoding = parameters.Get("encoding")
	}
	decoder, err := charset.New(encoding, nil)
	if err != nil {
		return nil, fmt.Errorf("?encoding=%s is not known; use a name such as windows-1252, windows-1251 or shift_jis", encoding)
	}
	db := &Database{query: tabular.Query{Exact: true, Charset: decoder, Sheet: parameters.Get("sheet")}}
	db.path, err = filepath.Abs(path)
	return db, err
}

// Identity is the absolute path that file:PATH names, and its sheet if it names one.
func Identity(databaseURL string) (string, error) {
	db, err := parseURL(databaseURL)
	if err != nil {
		return "", err
	}
	return db.identity(), nil
}

func (db *Database) identity() string {
	if db.query.Sheet == "" {
		return db.path
	}
	return db.path + "?sheet=" + db.query.Sheet
}

// Open checks that the path exists. Files are opened as they are read.
func Open(_ context.Context, databaseURL string) (*Database, error) {
	db, err := parseURL(databaseURL)
	if err != nil {
		return nil, err
	}
	_, err = os.Stat(db.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist", db.path)
	}
	return db, err
}

// Capabilities implements connector.Database.
func (*Database) Capabilities() connector.Capabilities {
	return connector.Capabilities{WhyReadOnly: "a file is never written. Make it the source of a sync, or use `sverka audit`"}
}

// Snapshot notes the state of each file. A read fails once its file is in another.
func (db *Database) Snapshot(ctx context.Context, _ ...*connector.Table) (connector.Snapshot, error) {
	if db.knownTables() == nil {
		if _, err := db.Catalog(ctx); err != nil {
			return nil, err
		}
	}
	s := &snapshot{query: db.query, tables: db.knownTables(), states: map[string]fs.FileInfo{}}
	for name, t := range s.tables {
		if info, err := os.Stat(t.path); err == nil { // otherwise reading it says why
			s.states[name] = info
		}
	}
	return s, nil
}

// Await returns false: nothing is known to feed a file.
func (*Database) Await(context.Context, string) (bool, error) { return false, nil }

// Writer always refuses.
func (db *Database) Writer(context.Context, connector.WriteOptions) (connector.Writer, error) {
	return nil, db.Capabilities().CheckRepair(connector.Permits{})
}

// Close implements connector.Database. No file stays open after a read.
func (*Database) Close() {}
