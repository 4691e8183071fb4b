package postgres

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/pgtest"
)

// fixture is a database, opened as its owner, who is no superuser.
type fixture struct {
	t   testing.TB
	url string
	db  *Database
}

func newFixture(t testing.TB, script string) *fixture {
	t.Helper()
	return openFixture(t, pgtest.URL(t), script)
}

func openFixture(t testing.TB, url, script string) *fixture {
	t.Helper()
	if script != "" {
		pgtest.Exec(t, url, script)
	}
	db, err := Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return &fixture{t: t, url: url, db: db}
}

func (f *fixture) exec(script string) {
	f.t.Helper()
	pgtest.Exec(f.t, f.url, script)
}

func (f *fixture) catalog() connector.Catalog {
	f.t.Helper()
	catalog, err := f.db.Catalog(f.t.Context())
	require.NoError(f.t, err)
	return catalog
}

// views has each table by name, with every column compared as itself, and its foreign keys.
func (f *fixture) views() map[string]*connector.View {
	f.t.Helper()
	views, byEntity := map[string]*connector.View{}, map[string]*connector.View{}
	for _, table := range f.catalog().Tables {
		view := &connector.View{Table: &table, Key: indexesOf(&table, table.Key)}
		for _, c := range table.Columns {
			view.Columns = append(view.Columns, connector.ViewColumn{Column: c, As: c.Type})
		}
		views[table.Name], byEntity[table.Entity()] = view, view
	}
	for _, view := range views {
		for _, key := range view.Table.ForeignKeys {
			view.Refs = append(view.Refs, connector.Ref{Columns: indexesOf(view.Table, key.Columns), Parent: byEntity[key.Parent], ParentColumns: key.ParentColumns})
		}
	}
	return views
}

func indexesOf(table *connector.Table, names []string) (indexes []int) {
	for _, name := range names {
		indexes = append(indexes, slices.IndexFunc(table.Columns, func(c connector.Column) bool { return c.Name == name }))
	}
	return indexes
}

// reader is a snapshot that lasts until the test ends.
type reader struct {
	*snapshot
	t testing.TB
}

func (f *fixture) reader() reader {
	f.t.Helper()
	s, err := f.db.Snapshot(f.t.Context())
	require.NoError(f.t, err)
	f.t.Cleanup(s.Close)
	return reader{s.(*snapshot), f.t}
}

func (r reader) collect(read func(yield func(connector.Row) error) error) (rows []connector.Row) {
	r.t.Helper()
	require.NoError(r.t, read(func(row connector.Row) error {
		rows = append(rows, row)
		return nil
	}))
	return rows
}

func (r reader) stream(view *connector.View, filter ...[]connector.Bound) []connector.Row {
	r.t.Helper()
	return r.collect(func(yield func(connector.Row) error) error { return r.Stream(r.t.Context(), view, filter, yield) })
}

func (r reader) fetch(view *connector.View, keys ...[]row.Value) []connector.Row {
	r.t.Helper()
	return r.collect(func(yield func(connector.Row) error) error { return r.Fetch(r.t.Context(), view, keys, yield) })
}

func (r reader) tryScan(view *connector.View) (hashes []row.Hash, err error) {
	err = r.Scan(r.t.Context(), view, nil, []func(*row.Builder) error{func(b *row.Builder) error {
		hashes = append(hashes, b.Hash())
		return nil
	}})
	return hashes, err
}

func (r reader) scan(view *connector.View) []row.Hash {
	r.t.Helper()
	hashes, err := r.tryScan(view)
	require.NoError(r.t, err)
	return hashes
}

func keyOf(texts ...string) (key []row.Value) {
	for _, text := range texts {
		key = append(key, row.Value{Text: text})
	}
	return key
}

// spell joins values with bars, for a comparison that reads well.
func spell(values []row.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		if texts[i] = v.Text; v.Null {
			texts[i] = "NULL"
		}
	}
	return strings.Join(texts, "|")
}

func spellAll(rows []connector.Row) (texts []string) {
	for _, r := range rows {
		texts = append(texts, spell(r.Values))
	}
	return texts
}
