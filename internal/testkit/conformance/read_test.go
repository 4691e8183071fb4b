package conformance_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/conformance"
	"sverka/internal/testkit/enginetest"
)

const shop = `
	CREATE TABLE customer (id integer PRIMARY KEY, code varchar(10) UNIQUE, name varchar(40) NOT NULL);
	CREATE TABLE purchase (
		shop varchar(10), number integer, customer integer, payer varchar(10), total decimal(12,2), weight double precision,
		paid boolean, due date, placed {clock}, seen {instant}, token {uuid}, extra {json}, photo {bytes},
		PRIMARY KEY (shop, number),
		FOREIGN KEY (customer) REFERENCES customer (id), FOREIGN KEY (payer) REFERENCES customer (code));
	CREATE TABLE tag (label varchar(20) NOT NULL UNIQUE, note varchar(20) UNIQUE);
	CREATE TABLE log (line varchar(20), level integer);
	CREATE VIEW names AS SELECT name FROM customer;
	INSERT INTO customer VALUES (1, 'ann', 'Анна'), (2, 'bob', ''), (-3, NULL, 'O''Neil 😀');
	INSERT INTO purchase VALUES
		('a,b', 1, 1, 'bob', 12.50, 0.1, true, '2026-09-15', '2026-09-15 10:00:00.25', '2026-09-15 07:00:00',
			'0b9ef4a6-51c1-4b0e-9f3d-6a1f4f0c2d7e', '{"b": [1, null], "a": "x"}', NULL),
		('', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
		('z', 1, -3, 'ann', -0.01, 1e300, false, '1999-12-31', '1969-12-31 23:59:59', '2001-01-01 00:00:00.000001', NULL, 'null', NULL);
	INSERT INTO tag VALUES ('red', NULL), ('green', NULL);
	INSERT INTO log VALUES ('start', 1), ('start', 1), (NULL, 1), ('', 1);`

func TestReading(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		conformance.Reading(t, engine.New(t, shop).Open(t), map[string]int{"customer": 3, "purchase": 3, "tag": 2, "log": 4})
	})
}

func TestCatalogHasKeysAndReferences(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		side := enginetest.Alone(t, engine.New(t, shop).Open(t))
		keys := map[string][]string{}
		for name, view := range side.Views {
			keys[name] = view.Table.Key
		}
		require.Equal(t, map[string][]string{"customer": {"id"}, "purchase": {"shop", "number"}, "tag": {"label"}, "log": nil}, keys)
		customer := side.Views["customer"].Table.Entity()
		require.ElementsMatch(t, []connector.ForeignKey{
			{Columns: []string{"customer"}, Parent: customer, ParentColumns: []string{"id"}},
			{Columns: []string{"payer"}, Parent: customer, ParentColumns: []string{"code"}},
		}, side.Views["purchase"].Table.ForeignKeys)

		purchases := side.Rows(t, "purchase")
		require.ElementsMatch(t, [][]row.Value{{{Text: "1"}}, {{Text: "2"}}}, purchases[`"a,b",1`].Parents, "a code leads to its id")
		require.Equal(t, [][]row.Value{nil, nil}, purchases[`"",2`].Parents)
	})
}

func TestEveryEngineReadsTheSameRowsAlike(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		other := engine.New(t, shop)
		pair := enginetest.NewPair(t, enginetest.Postgres.New(t, shop), other)
		require.Empty(t, pair.Differences(t))
		other.Exec(t, "UPDATE customer SET name = 'АННА' WHERE id = 1; UPDATE tag SET note = '' WHERE label = 'red'")
		require.Equal(t, []string{"customer 1", "tag red"}, pair.Differences(t))
	})
}

func TestSnapshotSeesNoLaterWrite(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		db := engine.New(t, shop)
		side := enginetest.Alone(t, db.Open(t))
		snapshot := side.Begin(t)
		db.Exec(t, "DELETE FROM tag; INSERT INTO customer VALUES (9, NULL, 'late')")
		require.Len(t, enginetest.Read(t, snapshot, side.Views["tag"], nil), 2)
		require.Len(t, enginetest.Read(t, snapshot, side.Views["customer"], nil), 3)
		require.Len(t, side.Rows(t, "customer"), 4)
	})
}

func TestWhereNarrowsAScanButNotALookup(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		side := enginetest.Alone(t, engine.New(t, shop).Open(t))
		view := side.Views["purchase"]
		view.Where = "purchase.total < 0 OR number = 2 -- a comment"
		require.ElementsMatch(t, []string{"z,1", `"",2`}, slices.Collect(maps.Keys(side.Rows(t, "purchase"))))

		found := 0
		require.NoError(t, connector.Lookup(t.Context(), side.Begin(t), view, []string{`"a,b",1`}, func(string, connector.Row) error {
			found++
			return nil
		}))
		require.Equal(t, 1, found)

		view.Where = ""
		month := connector.Filter{{{Column: 8, From: "2026-09-01", To: "2026-10-01"}}}
		require.Contains(t, enginetest.Read(t, side.Begin(t), view, month), `"a,b",1`)
	})
}

func TestDanglingFindsAnUndeclaredReferenceToNothing(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		side := enginetest.Alone(t, engine.New(t, shop+"INSERT INTO log VALUES ('lost', 7), ('none', NULL)").Open(t))
		view := side.Views["log"]
		view.Refs = []connector.Ref{{Columns: []int{1}, Parent: side.Views["customer"], ParentColumns: []string{"id"}}}
		var lines []string
		require.NoError(t, side.Begin(t).Dangling(t.Context(), view, 0, func(r connector.Row) error {
			lines = append(lines, r.Values[0].Text)
			return nil
		}))
		require.Equal(t, []string{"lost"}, lines)
	})
}

func TestAColumnThatHasGoneIsAnError(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		db := engine.New(t, shop)
		side := enginetest.Alone(t, db.Open(t))
		db.Exec(t, "ALTER TABLE log DROP COLUMN level")
		err := side.Begin(t).Stream(t.Context(), side.Views["log"], nil, func(connector.Row) error { return nil })
		require.ErrorContains(t, err, "level")
	})
}

func TestNothingFeedsAPlainDatabase(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair := enginetest.NewPair(t, engine.New(t, shop), engine.New(t, shop))
		position, err := pair.Source.Begin(t).Position(t.Context())
		require.NoError(t, err)
		fed, err := pair.Target.Await(t.Context(), position)
		require.NoError(t, err)
		require.False(t, fed)
	})
}

func TestPagesMissNoRowAmongTies(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		var rows, want []string
		for i := range 24 {
			rows = append(rows, fmt.Sprintf("('%c', %d, '2026-01-01 10:00:0%d.5')", 'a'+i%8/4, i/8*4+i%4+5, i/8))
			want = append(want, fmt.Sprintf("%c,%d", 'a'+i%8/4, i/8*4+i%4+5))
		}
		slices.Reverse(rows)
		db := engine.New(t, "CREATE TABLE event (shop varchar(5), n integer, changed {clock}, PRIMARY KEY (shop, n));"+
			"INSERT INTO event VALUES "+strings.Join(rows, ", "))
		side := enginetest.Alone(t, db.Open(t))
		view, pager := side.Views["event"], side.Begin(t).Pager()
		read := func(page connector.Page) (uids []string, last []row.Value) {
			require.NoError(t, pager.Page(t.Context(), view, page, func(r connector.Row) error {
				uids, last = append(uids, view.UID(r.Values)), []row.Value{r.Values[2], r.Values[0], r.Values[1]}
				return nil
			}))
			return uids, last
		}
		newest, err := pager.Newest(t.Context(), view, 2)
		require.NoError(t, err)
		require.Equal(t, "b,16", view.KeyUID(newest[1:]))

		var got []string
		for uids, after := read(connector.Page{Cursor: 2, Until: newest, Limit: 5}); uids != nil; {
			got = append(got, uids...)
			uids, after = read(connector.Page{Cursor: 2, After: after, Until: newest, Limit: 5})
		}
		require.Equal(t, want, got)

		_, tenth := read(connector.Page{Cursor: 2, Limit: 10})
		got, _ = read(connector.Page{Cursor: 2, Until: tenth, Limit: 100})
		require.Equal(t, want[:10], got)
		got, _ = read(connector.Page{Cursor: 2, After: newest, Overlap: time.Second, Until: newest, Limit: 100})
		require.Equal(t, want[8:], got)
	})
}

func TestPagerProposesAnIndexAndRefusesNull(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		db := engine.New(t, "CREATE TABLE event (id integer PRIMARY KEY, changed {clock})")
		ask := func() (index string, newest []row.Value, err error) {
			side := enginetest.Alone(t, db.Open(t))
			snapshot, err := side.Snapshot(t.Context())
			require.NoError(t, err)
			defer snapshot.Close()
			index, err = snapshot.Pager().MissingIndex(t.Context(), side.Views["event"], 1)
			require.NoError(t, err)
			newest, err = snapshot.Pager().Newest(t.Context(), side.Views["event"], 1)
			return index, newest, err
		}
		index, newest, err := ask()
		require.NoError(t, err)
		require.Nil(t, newest)

		db.Exec(t, strings.Replace(index, " CONCURRENTLY", "", 1))
		db.Exec(t, "INSERT INTO event VALUES (1, '2026-01-01 00:00:00'), (2, NULL)")
		index, _, err = ask()
		require.Empty(t, index)
		require.ErrorContains(t, err, "changed is NULL")
	})
}
