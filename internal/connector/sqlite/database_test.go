package sqlite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlite"
	"sverka/internal/row"
	"sverka/internal/testkit/conformance"
	"sverka/internal/testkit/enginetest"
)

func newDB(t *testing.T, script string) *enginetest.DB { return enginetest.SQLite.New(t, script) }

func pathOf(db *enginetest.DB) string { return strings.TrimPrefix(db.URL, "sqlite:") }

func TestOpenCreatesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := sqlite.Open(t.Context(), "sqlite:"+filepath.Join(dir, "typo.db"))
	require.ErrorContains(t, err, "typo.db does not exist")
	_, err = sqlite.Open(t.Context(), "sqlite:"+dir)
	require.ErrorContains(t, err, "is not a file")
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, entries)

	notes := filepath.Join(dir, "notes?.txt")
	require.NoError(t, os.WriteFile(notes, []byte(strings.Repeat("not a database\n", 100)), 0o600))
	_, err = sqlite.Open(t.Context(), "sqlite://"+notes)
	require.ErrorContains(t, err, "not a database")
}

func TestASyncLeavesTheSourceAsItWasAndNoFileBehind(t *testing.T) {
	t.Parallel()
	const table = "PRAGMA journal_mode = DELETE; CREATE TABLE t (id integer PRIMARY KEY);"
	source, target := newDB(t, table+"INSERT INTO t VALUES (1)"), newDB(t, table)
	before, err := os.ReadFile(pathOf(source))
	require.NoError(t, err)
	enginetest.NewPair(t, source, target).MustMend(t)
	after, err := os.ReadFile(pathOf(source))
	require.NoError(t, err)
	require.Equal(t, before, after)
	for _, db := range []*enginetest.DB{source, target} {
		entries, err := os.ReadDir(filepath.Dir(pathOf(db)))
		require.NoError(t, err)
		require.Len(t, entries, 1)
	}
}

func TestTheJournalOfAKilledWriterIsUndone(t *testing.T) {
	t.Parallel()
	db := newDB(t, "PRAGMA journal_mode = DELETE; CREATE TABLE t (id integer PRIMARY KEY, body); INSERT INTO t VALUES (1, '')")
	tx, err := db.SQL.Begin()
	require.NoError(t, err)
	_, err = tx.Exec("PRAGMA cache_size = 1; UPDATE t SET body = zeroblob(1000000); INSERT INTO t VALUES (2, zeroblob(1000000))")
	require.NoError(t, err)
	crashed := filepath.Join(t.TempDir(), "crashed.db")
	for _, suffix := range []string{"", "-journal"} {
		data, err := os.ReadFile(pathOf(db) + suffix)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(crashed+suffix, data, 0o600))
	}
	require.NoError(t, tx.Rollback())
	require.Empty(t, enginetest.NewPair(t, db, &enginetest.DB{URL: "sqlite:" + crashed}).Differences(t))
}

func TestCatalogOfUnusualTables(t *testing.T) {
	t.Parallel()
	db := newDB(t, `
		CREATE TABLE "Pa$rent?" (b text COLLATE NOCASE, a integer, PRIMARY KEY (a, b)) WITHOUT ROWID;
		CREATE TABLE child (id integer PRIMARY KEY AUTOINCREMENT, x text, y text, lost REFERENCES nowhere, FOREIGN KEY (X, Y) REFERENCES "PA$RENT?");
		CREATE TABLE partly (rowid text NOT NULL, v ANY) STRICT; CREATE UNIQUE INDEX some ON partly (rowid) WHERE v IS NULL;
		CREATE VIRTUAL TABLE search USING fts5(body);
		INSERT INTO "Pa$rent?" VALUES ('Osl', 1); INSERT INTO child (x, y) VALUES ('1', 'OSL'), ('2', 'none');
		INSERT INTO partly VALUES ('a', '007'), ('a', '007')`).Open(t)
	conformance.Reading(t, db, map[string]int{"Pa$rent?": 1, "child": 2, "partly": 2})
	side := enginetest.Alone(t, db)
	require.Len(t, side.Views, 3)
	require.Nil(t, side.Views["partly"].Table.Key)
	require.Equal(t, [][]row.Value{{{Text: "1"}, {Text: "Osl"}}}, side.Rows(t, "child")["1"].Parents)
}

func TestNullInAPrimaryKey(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE t (code text PRIMARY KEY, n integer);"
	source, target := newDB(t, table+"INSERT INTO t VALUES (NULL, 1), ('', 2)"), newDB(t, table)
	pair := enginetest.NewPair(t, source, target)
	pair.MustMend(t)
	target.Exec(t, "UPDATE t SET n = 0")
	pair.MustMend(t)

	target.Exec(t, "INSERT INTO t VALUES (NULL, 5)")
	require.Contains(t, pair.Mend(t)["t #null"].Message, "2 rows")

	rowID := newDB(t, "CREATE TABLE t (code integer PRIMARY KEY, n integer)")
	require.Len(t, enginetest.NewPair(t, source, rowID).Mend(t), 2)
	require.Empty(t, rowID.Query(t, "SELECT * FROM t"), "no id is made up")
}

func TestAKeyIsFoundInAnySpelling(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE t (token uuid, at timestamp, n integer, PRIMARY KEY (token, at));"
	target := newDB(t, table+`INSERT INTO t VALUES (`+uuid+`, '2026-01-01 00:00:00', 0), (upper(`+uuid+`), '2026-01-02T00:00:00Z', 0),
		(`+uuidBlob+`, unixepoch('2026-01-03'), 0), (`+uuidBlob+`, julianday('2026-01-09'), 0)`)
	source := enginetest.Postgres.New(t, table+"INSERT INTO t SELECT "+uuid+", date '2026-01-01' + n, 7 FROM generate_series(0, 3) n")
	pair := enginetest.NewPair(t, source, target)
	_, err := pair.Target.Begin(t).Pager().Newest(t.Context(), pair.Target.Views["t"], 2)
	require.ErrorContains(t, err, "spelt in more than one way")
	pair.MustMend(t)
	require.Equal(t, []string{"4|28"}, target.Query(t, "SELECT count(*), sum(n) FROM t"))
}

func TestPagesAreChronologicalWhateverTheSpelling(t *testing.T) {
	t.Parallel()
	side := enginetest.Alone(t, newDB(t, `CREATE TABLE t (id integer PRIMARY KEY, changed datetime); INSERT INTO t VALUES
		(4, unixepoch('2026-01-01 13:00')), (3, '2026-01-01 12:00:00'), (2, '2026-01-01T11:00:00'), (1, '2026-01-01 15:00:00+05:00')`).Open(t))
	pager, page, ids := side.Begin(t).Pager(), connector.Page{Cursor: 1, Limit: 1}, ""
	for range 5 {
		require.NoError(t, pager.Page(t.Context(), side.Views["t"], page, func(r connector.Row) error {
			page.After, ids = []row.Value{r.Values[1], r.Values[0]}, ids+r.Values[0].Text
			return nil
		}))
	}
	require.Equal(t, "1234", ids)
}

func TestAConflictClauseNeverDeletesOrSkipsARow(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"REPLACE", "IGNORE", "ROLLBACK"} {
		table := "CREATE TABLE t (id integer PRIMARY KEY, code text COLLATE NOCASE UNIQUE ON CONFLICT " + action + ");"
		target := newDB(t, table+"INSERT INTO t VALUES (2, 'A')")
		pair := enginetest.NewPair(t, newDB(t, table+"INSERT INTO t VALUES (1, 'a')"), target)
		require.Equal(t, "2", pair.Apply(t, pair.Changes(t)[:1])["t 1"].Needs[0].UID, action)
		require.Equal(t, []string{"2|A"}, target.Query(t, "SELECT * FROM t"))
	}
}

func TestADeferredKeyFailsItsRowAndNotTheCommit(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE t (id integer PRIMARY KEY, up integer REFERENCES t DEFERRABLE INITIALLY DEFERRED);"
	pair := enginetest.NewPair(t, newDB(t, table+"INSERT INTO t VALUES (1, NULL), (2, 404), (3, 4), (4, 3)"), newDB(t, table))
	require.Equal(t, connector.RefBroken, pair.Mend(t)["t 2"].Reason)
	require.Equal(t, []string{"t 2"}, pair.Differences(t))
}

func TestATriggerThatRollsBackWritesNothing(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE t (id integer PRIMARY KEY);"
	target := newDB(t, table+"CREATE TRIGGER veto BEFORE INSERT ON t WHEN NEW.id = 2 BEGIN SELECT RAISE(ROLLBACK, 'not two'); END")
	pair := enginetest.NewPair(t, newDB(t, table+"INSERT INTO t VALUES (1), (2), (3)"), target)
	writer, err := pair.Target.Writer(t.Context(), connector.WriteOptions{})
	require.NoError(t, err)
	defer writer.Close()
	_, err = writer.Apply(t.Context(), nil, pair.Changes(t))
	require.ErrorContains(t, err, "not two")
	require.Empty(t, target.Query(t, "SELECT * FROM t"))
}

func TestAKeyWithACollationOfTheApplicationIsStillRead(t *testing.T) {
	t.Parallel()
	const schema = `CREATE TABLE contact (name text COLLATE NOCASE PRIMARY KEY, n int);
		CREATE TABLE call (id integer PRIMARY KEY, name text COLLATE NOCASE REFERENCES contact);`
	source := newDB(t, schema+`INSERT INTO contact VALUES ('ash', 1), ('elm', 2); INSERT INTO call VALUES (1, 'elm');
		PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'PHONEBOOK')`)
	conformance.Reading(t, source.Open(t), map[string]int{"contact": 2, "call": 1})
	enginetest.NewPair(t, source, newDB(t, schema+"INSERT INTO contact VALUES ('ash', 5)")).MustMend(t)
}
