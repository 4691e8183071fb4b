package postgres

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
)

func TestAKeyThatTheColumnsCannotHoldMatchesNothing(t *testing.T) {
	f := newFixture(t, `
		CREATE DOMAIN small AS int2 CHECK (VALUE < 9);
		CREATE TABLE t (n small, code varchar(3), tags int[], PRIMARY KEY (n, code, tags));
		INSERT INTO t VALUES (1, 'abc', '{1}'), (2, 'abc', '{1}'), (3, 'abc', '{1}');`)
	view := f.views()["t"]
	require.ElementsMatch(t, []string{"1|abc|{1}", "3|abc|{1}"}, spellAll(f.reader().fetch(view,
		keyOf("1", "abc", "{1}"), keyOf("70000", "abc", "{1}"), keyOf("9", "abc", "{1}"), keyOf("2.4", "abc", "{1}"), keyOf("2", "abcd", "{1}"),
		keyOf("2", "abc\x00", "{1}"), keyOf("2", "\xff", "{1}"), keyOf("2", "abc", "{x}"), keyOf("3", "abc", "{1}"), keyOf("1", "abc", "{1}"))))
}

func TestAStampMovesEvenWhenTheValueReturns(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1)")
	view := f.views()["t"]
	before := f.reader().fetch(view, keyOf("1"))[0]
	require.Equal(t, before, f.reader().fetch(view, keyOf("1"))[0])
	f.exec("UPDATE t SET n = 2; UPDATE t SET n = 1")
	after := f.reader().fetch(view, keyOf("1"))[0]
	require.Equal(t, before.Values, after.Values)
	require.NotEqual(t, before.Stamp, after.Stamp)
}

func TestGrantsOnTheComparedColumnsAreEnough(t *testing.T) {
	f := newFixture(t, `CREATE TABLE t (id int PRIMARY KEY, secret text); INSERT INTO t VALUES (1, 'x');
		REVOKE SELECT ON t FROM CURRENT_USER; GRANT SELECT (id) ON t TO CURRENT_USER;`)
	view, r := only(f.views()["t"]), f.reader()
	require.Len(t, r.scan(view), 1)
	require.Len(t, r.fetch(view, keyOf("1")), 1)
}

func TestParentsAreGivenByTheirOwnKeys(t *testing.T) {
	f := newFixture(t, `
		CREATE EXTENSION citext;
		CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE by_code (id int PRIMARY KEY, code text COLLATE "C" UNIQUE); INSERT INTO by_code VALUES (7, 'x');
		CREATE TABLE by_two (a int, b int, PRIMARY KEY (a, b)); INSERT INTO by_two VALUES (1, 2);
		CREATE TABLE by_citext (id citext PRIMARY KEY); INSERT INTO by_citext VALUES ('Ada');
		CREATE TABLE by_collation (id text COLLATE blind PRIMARY KEY); INSERT INTO by_collation VALUES ('Bo');
		CREATE TABLE by_varchar (id varchar PRIMARY KEY); INSERT INTO by_varchar VALUES ('v');
		CREATE TABLE t (id int PRIMARY KEY, nick int UNIQUE,
			code text COLLATE "en-x-icu" CONSTRAINT f1 REFERENCES by_code (code),
			b int, a int, CONSTRAINT f2 FOREIGN KEY (b, a) REFERENCES by_two (b, a),
			ci citext CONSTRAINT f3 REFERENCES by_citext,
			co text COLLATE blind CONSTRAINT f4 REFERENCES by_collation,
			padded char(3) CONSTRAINT f5 REFERENCES by_varchar,
			boss int CONSTRAINT f6 REFERENCES t (nick));
		INSERT INTO t (id, nick, b) VALUES (1, 100, 2);
		INSERT INTO t VALUES (2, 200, 'x', 2, 1, 'ADA', 'bo', 'v', 100);`)
	view, r := f.views()["t"], f.reader()
	view.Where = "t.id > 0 AND nick > 0"
	rows := r.stream(view)
	require.Equal(t, make([][]row.Value, 6), rows[0].Parents)
	require.Equal(t, [][]row.Value{keyOf("7"), keyOf("1", "2"), keyOf("Ada"), keyOf("Bo"), keyOf("v"), keyOf("1")}, rows[1].Parents)
	require.Equal(t, rows[1].Parents, r.fetch(view, keyOf("2"))[0].Parents)
}

func TestDanglingFindsReferencesThatNoSchemaDeclares(t *testing.T) {
	f := newFixture(t, `
		CREATE TABLE shop (id int PRIMARY KEY); INSERT INTO shop VALUES (1);
		CREATE TABLE t (id int PRIMARY KEY, wide numeric, spelt text COLLATE "en-x-icu");
		INSERT INTO t VALUES (1, 1.0, '1'), (2, NULL, NULL), (3, 1.4, '1'), (4, 1, 'one'), (5, 9, '9');`)
	views, r := f.views(), f.reader()
	view := views["t"]
	view.Where, views["shop"].Where = "id < 5", "false"
	for column := 1; column <= 2; column++ {
		view.Refs = append(view.Refs, connector.Ref{Columns: []int{column}, Parent: views["shop"], ParentColumns: []string{"id"}})
	}
	for ref, want := range []string{"3|1.4|1", "4|1|one"} {
		rows := r.collect(func(yield func(connector.Row) error) error { return r.Dangling(t.Context(), view, ref, yield) })
		require.Equal(t, []string{want}, spellAll(rows))
		require.Equal(t, rows[0].Values[ref+1:ref+2], rows[0].Parents[ref])
	}
}

func TestAFilterSparesRowsButLosesNone(t *testing.T) {
	f := newFixture(t, `CREATE TABLE t (id int, shop text, at timestamptz); ALTER ROLE CURRENT_USER SET timezone = 'Asia/Tokyo';
		INSERT INTO t VALUES (1, 'o''\', '2026-09-15 23:59Z'), (2, 'o''\', '2026-09-16 00:00Z'), (3, NULL, NULL), (4, 'b', '2026-09-15 00:00Z');`)
	view, r := f.views()["t"], f.reader()
	ids := func(filter ...[]connector.Bound) (all string) {
		for _, found := range r.stream(view, filter...) {
			all += found.Values[0].Text
		}
		return all
	}
	equal := func(column int, v row.Value) connector.Bound { return connector.Bound{Column: column, Equal: &v} }
	day := connector.Bound{Column: 2, From: "2026-09-15", To: "2026-09-16"}
	require.Equal(t, "14", ids([]connector.Bound{day}))
	require.Equal(t, "13", ids([]connector.Bound{equal(1, row.Value{Text: `o'\`}), day}, []connector.Bound{equal(1, row.Value{Null: true})}))
	require.Contains(t, ids([]connector.Bound{equal(0, row.Value{Text: "no number"})}, []connector.Bound{equal(0, row.Value{Text: "2"})}), "2")
}

func TestLookupGivesExactlyTheRowsAskedFor(t *testing.T) {
	f := newFixture(t, `
		CREATE TABLE many AS SELECT generate_series(1, 10500) id;
		CREATE TABLE long AS SELECT repeat('я', n) id FROM unnest('{1, 900, 901}'::int[]) n;
		CREATE TABLE spelt AS SELECT 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' id;
		CREATE TABLE days AS SELECT date '2026-09-15' id;
		CREATE TABLE bag AS SELECT unnest('{1, 1, 1, 2}'::int[]) n;`)
	views, r := f.views(), f.reader()
	lookUp := func(view *connector.View, uids ...string) (found []string) {
		require.NoError(t, connector.Lookup(t.Context(), r, view, uids, func(uid string, _ connector.Row) error {
			found = append(found, uid)
			return nil
		}))
		return found
	}

	var uids []string
	for id := 2; id <= 10500; id++ {
		uids = append(uids, strconv.Itoa(id))
	}
	require.Equal(t, uids, lookUp(only(views["many"]), append(uids, "2", "01", "x")...))

	long := only(views["long"])
	uids = []string{"я", long.KeyUID(keyOf(strings.Repeat("я", 900)))}
	require.Equal(t, uids, lookUp(long, uids...))

	spelt, days := only(views["spelt"]), only(views["days"])
	spelt.Columns[0].As.Kind, days.Columns[0].As.Kind = row.UUID, row.Instant
	require.Len(t, lookUp(spelt, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"), 1)
	require.Equal(t, []string{"2026-09-15 00:00:00+00"}, lookUp(days, "2026-09-15 00:00:00+00", "2026-09-15 10:00:00+00"))

	one := views["bag"].Hash(keyOf("1"))
	require.Equal(t, []string{row.CopyUID(one, 3)}, lookUp(views["bag"], row.CopyUID(one, 3), row.CopyUID(one, 4)))
}
