package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/tabular"
)

// table is a file, as it was when it was described.
type table struct {
	connector.Table
	path  string
	state fs.FileInfo // nil if it could not be described
}

func (db *Database) knownTables() map[string]*table {
	db.mutex.Lock()
	defer db.mutex.Unlock()
	return db.tables
}

// Catalog describes each file that has changed since the last call. One that cannot be read fails its own table alone.
func (db *Database) Catalog(ctx context.Context) (connector.Catalog, error) {
	paths, err := db.list()
	if err != nil {
		return connector.Catalog{}, err
	}
	known := db.knownTables()
	tables := map[string]*table{}
	for _, path := range paths {
		name := tableName(path)
		switch {
		case tables[name] != nil:
			reason := fmt.Sprintf("%s and %s would both be this table; name one of them in the URL", filepath.Base(tables[name].path), filepath.Base(path))
			tables[name] = &table{Table: connector.Table{Name: name, Kind: connector.KindFile, Unreadable: reason}, path: path}
		case known[name] != nil && known[name].path == path && isUnchanged(path, known[name].state):
			tables[name] = known[name]
		default:
			tables[name] = db.describe(path)
		}
		if err := context.Cause(ctx); err != nil {
			return connector.Catalog{}, err
		}
	}
	db.mutex.Lock()
	db.tables = tables
	db.mutex.Unlock()

	host, _ := os.Hostname() // without it the path alone must do
	catalog := connector.Catalog{Engine: "file", Instance: connector.InstanceOf(host, db.identity())}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		catalog.Tables = append(catalog.Tables, tables[name].Table)
	}
	return catalog, nil
}

// list returns the file itself, or the data files of the folder.
func (db *Database) list() ([]string, error) {
	info, err := os.Stat(db.path)
	if err != nil || !info.IsDir() {
		return []string{db.path}, err
	}
	entries, err := os.ReadDir(db.path)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if isData(entry.Name()) {
			paths = append(paths, filepath.Join(db.path, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("the folder %s has no CSV, JSON Lines, Parquet or xlsx file", db.path)
	}
	return paths, nil
}

// isData leaves out of a folder its notes, hidden files and the locks of open workbooks.
func isData(name string) bool {
	ending := strings.TrimSuffix(strings.ToLower(tabular.Extension(name)), ".gz")
	return ending != "" && ending != ".txt" && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "~$")
}

func tableName(path string) string {
	name := filepath.Base(path)
	ending := tabular.Extension(name)
	if ending == "" {
		ending = filepath.Ext(name)
	}
	return strings.TrimSuffix(name, ending)
}

func isUnchanged(path string, before fs.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && before != nil && os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

func (db *Database) describe(path string) *table {
	t := &table{Table: connector.Table{Name: tableName(path), Kind: connector.KindFile}, path: path}
	err := withFile(path, func(file *io.SectionReader, state fs.FileInfo) error {
		layout, err := tabular.Describe(path, file, db.query)
		if err != nil {
			return err
		}
		t.Columns, err = columnsOf(layout)
		t.CannotSpellNull = layout.AllQuoted
		t.state = state
		return err
	})
	if err != nil {
		t.Unreadable = err.Error()
	}
	return t
}

func columnsOf(layout tabular.Layout) ([]connector.Column, error) {
	if len(layout.Columns) == 0 {
		return nil, errors.New("it names no column")
	}
	columns := make([]connector.Column, len(layout.Columns))
	seen := map[string]bool{}
	for i, name := range layout.Columns {
		if seen[name] {
			return nil, fmt.Errorf("two columns are named %q", name)
		}
		seen[name] = true
		kind := row.Text
		if layout.Kinds != nil {
			kind = layout.Kinds[i]
		}
		columns[i] = connector.Column{Name: name, Type: row.Type{Kind: kind}, Native: string(kind), Untyped: kind == row.Text}
	}
	return columns, nil
}

// withFile opens a file for read. Its error names the file, and what to do where the URL can mend it.
func withFile(path string, read func(*io.SectionReader, fs.FileInfo) error) error {
	state, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !state.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file; a table is one file, which can be read more than once", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = read(io.NewSectionReader(file, 0, state.Size()), state)
	switch name := filepath.Base(path); {
	case err == nil:
		return nil
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return fmt.Errorf("%s is not UTF-8; name its encoding in the URL, as in ?encoding=windows-1252", name)
	case errors.Is(err, tabular.ErrSeveralSheets):
		return fmt.Errorf("%s: %w; name one in the URL, as in ?sheet=NAME", name, err)
	default:
		return fmt.Errorf("%s: %w", name, err)
	}
}
