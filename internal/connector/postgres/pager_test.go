package postgres

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
)

const pagedTable = `
	CREATE TABLE t (at timestamptz, shop text, id int, PRIMARY KEY (shop, id));
	INSERT INTO t VALUES ('2026-09-15 10:00Z', 'b', 1), ('2026-09-15 10:00Z', 'a', 10), ('2026-09-15 10:00Z', 'a', 9),
		('2026-09-15 09:55Z', 'z', 1), ('2026-09-15 09:54:59.999999Z', 'z', 2), ('2026-09-15 11:00Z', 'a', 1);`

func (r reader) page(view *connector.View, page connector.Page) []connector.Row {
	r.t.Helper()
	return r.collect(func(yield func(connector.Row) error) error { return r.Page(r.t.Context(), view, page, yield) })
}

func keysOf(rows []connector.Row) (keys []string) {
	for _, r := range rows {
		keys = append(keys, spell(r.Values[1:]))
	}
	return keys
}

func TestPagesLoseNoRowThatSharesATimestamp(t *testing.T) {
	f := newFixture(t, pagedTable)
	view := f.views()["t"]
	newest, err := f.reader().Newest(t.Context(), view, 0)
	require.NoError(t, err)
	f.exec("INSERT INTO t VALUES ('2026-09-15 11:00Z', 'a', 2)")

	r := f.reader()
	for limit := 1; limit <= 3; limit++ {
		var all []connector.Row
		page := connector.Page{Until: newest, Limit: limit}
		for rows := r.page(view, page); len(rows) > 0; rows = r.page(view, page) {
			all, page.After = append(all, rows...), rows[len(rows)-1].Values
		}
		require.Equal(t, []string{"z|2", "z|1", "a|9", "a|10", "b|1", "a|1"}, keysOf(all))
	}

	overlapping := connector.Page{After: keyOf("2026-09-15 10:00:00+00", "b", "1"), Overlap: 5 * time.Minute, Limit: 2}
	require.Equal(t, []string{"z|1", "a|9"}, keysOf(r.page(view, overlapping)))
}

func TestANullCursorIsRefusedByName(t *testing.T) {
	f := newFixture(t, pagedTable+"INSERT INTO t VALUES (NULL, 'n', 1)")
	view, r := f.views()["t"], f.reader()
	_, err := r.Newest(t.Context(), view, 0)
	require.ErrorContains(t, err, "public.t.at is NULL")
	require.ErrorContains(t, r.Page(t.Context(), view, connector.Page{After: []row.Value{{Null: true}, {}, {}}}, nil), "not NULL")

	view.Where = "shop = 'none'"
	newest, err := r.Newest(t.Context(), view, 0)
	require.NoError(t, err)
	require.Nil(t, newest)
}

func TestTheIndexThatIsAskedForSatisfies(t *testing.T) {
	f := newFixture(t, pagedTable+`
		CREATE INDEX ON t (at) INCLUDE (shop, id); CREATE INDEX ON t (at, shop, id) WHERE id > 0;
		CREATE INDEX ON t (at DESC, shop, id); CREATE INDEX ON t USING brin (at, shop, id);`)
	missing := func(cursor int) string {
		r := f.reader()
		defer r.Close() // a concurrent build waits for open snapshots
		statement, err := r.MissingIndex(t.Context(), f.views()["t"], cursor)
		require.NoError(t, err)
		return statement
	}
	require.Empty(t, missing(1))
	require.Equal(t, `CREATE INDEX CONCURRENTLY ON "public"."t" ("at", "shop", "id");`, missing(0))
	f.exec(missing(0))
	require.Empty(t, missing(0))
}
