package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/pgtest"
)

const (
	detailedSales = `CREATE TABLE sale (id integer PRIMARY KEY, shop varchar(9), total integer);
		INSERT INTO sale VALUES (1, 'a', 4), (2, 'a', 6), (3, 'b', 1);
		CREATE VIEW by_shop AS SELECT shop, sum(total) AS total FROM sale GROUP BY shop;`
	summaries = `CREATE TABLE by_shop (shop varchar(9) PRIMARY KEY, total integer); INSERT INTO by_shop VALUES ('a', 9), ('c', 1);
		CREATE TABLE revenue (shop varchar(9) PRIMARY KEY, total integer); INSERT INTO revenue VALUES ('a', 9);`
	salesByShop = "SELECT shop, sum(total) AS total FROM sale GROUP BY shop -- all days"
)

func TestViewsAndQueriesAreReadAndNeverWritten(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		detailed := engine.New(t, detailedSales)
		summed := engine.New(t, summaries)

		back := pairOf(t, summed.URL, detailed.URL)
		config := configFile(t, "tables: {by_shop: {key: [shop]}, revenue: {target: {query: '"+salesByShop+"'}}}")
		done := back.run(1, "sync", "--extra", "delete", "--config", config)
		require.Contains(t, done.stderr, "by_shop is a view, so it is compared and never written")
		require.Equal(t, []string{"body_mismatch by_shop a", "body_mismatch revenue a", "extra by_shop b", "extra revenue b", "missing by_shop c"}, openInAnySchema(back))
		require.Zero(t, done.Applied)
		require.True(t, strings.HasSuffix(back.text(1, "audit", "--config", config),
			" tables.\nNo sync can mend 5 differences: a view, a query or a file is never written.\n"))

		p := pairOf(t, detailed.URL, summed.URL)
		require.Contains(t, p.run(2, "audit", "--table", "by_*").stderr, "is compared only when named exactly")
		config = configFile(t, "tables: {revenue: {query: '"+salesByShop+"', key: [shop]}}")
		require.EqualValues(t, 5, p.run(0, "sync", "--extra", "delete", "--config", config, "--table", "by_shop", "--table", "revenue").Applied)
		for _, table := range []string{"by_shop", "revenue"} {
			require.Equal(t, []string{"a|10", "b|1"}, summed.Query(t, "SELECT * FROM "+table+" ORDER BY shop"))
		}

		config = configFile(t, "tables:\n  revenue:\n    query: DELETE FROM sale RETURNING shop, total")
		require.Contains(t, p.run(2, "audit", "--config", config, "--table", "revenue").Tables[0].Error, "line 3: the query cannot be read")
		require.Len(t, detailed.Query(t, "SELECT id FROM sale"), 3)
	})
}

func TestAQueryGivesEachTypeAsItsTableDoes(t *testing.T) {
	tables := map[string]string{
		"postgres": `CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN code AS char(3);
			CREATE TABLE t (id int PRIMARY KEY, a numeric(9, 2), b real, c timestamptz, d bytea, e jsonb, f mood, g code, h int[], i money, j bit(1));
			INSERT INTO t VALUES (1, 1.5, 0.1, '2026-09-15 10:00:00.25Z', '\x00ff', '{"a": 1}', 'ok', 'a', '{1}', 2, '1')`,
		"sqlite": `CREATE TABLE t (id integer PRIMARY KEY, a decimal(9, 2), b real, c datetime, d blob, e json, f boolean, g);
			INSERT INTO t VALUES (1, 1.5, 0.1, '2026-09-15T10:00:00.25', x'00ff', '{"a": 1}', 1, '1')`,
	}
	const onMySQL = `CREATE TABLE t (id bigint unsigned PRIMARY KEY, a decimal(9, 2), b float, c datetime(3), d blob, e json, f enum('ok'),
			g char(3), h set('x', 'y'), i time(2), j bit(3), k year, l varchar(9) CHARACTER SET cp1251, m timestamp NULL, n tinyint(1));
		INSERT INTO t VALUES (1, 1.5, 0.1, '2026-09-15 10:00:00.25', x'00ff', '{"a": 1}', 'ok', 'a', 'x,y', '100:00:00.5', b'001', 2026, 'я', '2026-09-15', 2)`
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		script := cmp.Or(tables[engine.Name], onMySQL)
		source := engine.New(t, script)
		target := engine.New(t, script+"; DELETE FROM t")
		p := pairOf(t, source.URL, target.URL)
		require.EqualValues(t, 1, p.run(0, "sync", "--config", configFile(t, "tables: {t: {query: 'SELECT * FROM t;', key: [id]}}")).Applied)
		p.run(0, "audit")
	})
}

func TestAgentsCompareAFileWithAView(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "v.csv")
	require.NoError(t, os.WriteFile(file, []byte("id,name\n1,caf\xe9\n2,b\n"), 0o600))
	p := newPair(t, "", "", "create view v as select 1 as id, 'café' as name")
	p.source = "file:" + file + "?encoding=windows-1252"
	config := configFile(t, "tables: {v: {key: [id]}}")
	source := p.agent(protocol.Source, "--repair", "--config", config)
	p.agent(protocol.Target, "--repair", "--config", config)
	awaitSessions(source, 1)
	require.Equal(t, []string{"missing v 2"}, p.open())
	require.Contains(t, source.stderr.String(), "never written")
}

func TestAQueryOrAFilterIsOneStatement(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const schema = "CREATE TABLE t (id integer PRIMARY KEY, v varchar(9)); INSERT INTO t VALUES (1, 'a;b')"
		p := pairOf(t, engine.New(t, schema).URL, engine.New(t, schema).URL)
		query := func(sql string) string { return configFile(t, fmt.Sprintf("tables: {t: {query: %q}}", sql)) }

		p.run(0, "audit", "--config", query("SELECT * FROM t /* ; ' */ WHERE v <> 'it''s;' -- ;\n;"), "--where", "v = 'a;b'")
		done := p.run(2, "audit", "--config", query("SELECT * FROM t) AS x; SELECT * FROM (SELECT * FROM t"))
		require.Contains(t, done.Tables[0].Error, "the query cannot be read")
		p.run(2, "audit", "--where", "1 = 1)); SELECT id, v FROM t WHERE ((1 = 1")
	})
}

func TestAQueryCannotWriteThroughAFunction(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key)", `insert into t values (1);
		create function wipe() returns int language sql as 'delete from t returning id'`, "")
	done := p.run(2, "audit", "--config", configFile(t, "tables: {t: {query: select wipe() as id}}"))
	require.Contains(t, done.Tables[0].Error, "read-only transaction")
	require.Equal(t, "1", value(t, p.source, "table t"))
}

func TestADeclaredKeyMustProveUniqueOnBothSides(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const table = "CREATE TABLE t (id integer PRIMARY KEY, code varchar(9), v integer);"
		source := engine.New(t, table+"INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2), (3, 'b', 3);")
		target := engine.New(t, table+"INSERT INTO t VALUES (7, 'a', 1), (8, 'b', 2), (9, 'b', 3);")
		p := pairOf(t, source.URL, target.URL)
		config := configFile(t, "tables: {t: {key: [code], ignore: [id]}}")
		require.Zero(t, p.run(1, "sync", "--extra", "delete", "--config", config).Applied)
		require.Equal(t, []string{"duplicate t b", "duplicate t b"}, openInAnySchema(p), "though the two sides are alike")

		source.Exec(t, "DELETE FROM t WHERE id = 2")
		target.Exec(t, "DELETE FROM t WHERE id = 9")
		p.run(0, "sync", "--config", config)
		require.Equal(t, []string{"7|a|1", "8|b|3"}, target.Query(t, "SELECT * FROM t ORDER BY id"))
		require.Empty(t, p.open())
	})
}

func TestANarrowedRunLeavesTheRestOpen(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const tables = "CREATE TABLE t (id integer PRIMARY KEY, v integer); CREATE TABLE u (id integer PRIMARY KEY); INSERT INTO u VALUES (1);"
		source := engine.New(t, tables+"INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 4);")
		target := engine.New(t, tables+"INSERT INTO t VALUES (1, 1), (2, 0), (4, 4), (9, 9);")
		p := pairOf(t, source.URL, target.URL)
		p.run(1, "audit")

		require.Contains(t, p.text(0, "sync", "--where", "id < 3"), "Equal within the filter")
		require.Equal(t, []string{"extra t 9", "missing t 3"}, openInAnySchema(p))

		target.Exec(t, "INSERT INTO t VALUES (3, 3); UPDATE t SET v = 0 WHERE id = 4; DELETE FROM u")
		done := p.run(1, "audit", "--only-open")
		require.Equal(t, []string{"extra t 9"}, openInAnySchema(p), "the new faults were not read")
		require.Len(t, done.Tables, 1)

		text := p.text(0, "sync", "--only-open", "--extra", "delete")
		require.Contains(t, text, "1 deleted", "the source is not taken for emptied")
		require.Contains(t, text, "Equal within the filter")
		require.Contains(t, p.text(0, "audit", "--only-open"), "no row was read")
		p.run(1, "audit")
		require.Equal(t, []string{"body_mismatch t 4", "missing u 1"}, openInAnySchema(p))
	})
}

func TestOnlyOpenFollowsARowToAnotherPartition(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key, shop int); insert into t values (1, 1), (2, 2), (3, 3), (4, 3)", "",
		"update t set shop = 2 where id = 1; delete from t where id = 4")
	config := configFile(t, "tables: {t: {partition: 't/{shop}'}}")
	p.run(1, "audit", "--config", config)
	before := p.open()
	p.run(1, "audit", "--only-open", "--config", config)
	require.Equal(t, before, p.open())
	p.run(0, "sync", "--only-open", "--config", config)
	p.requireEqual()
}

func schemaKinds(done finished) []string {
	var kinds []string
	for _, d := range done.Schema {
		kinds = append(kinds, string(d.Kind))
	}
	slices.Sort(kinds)
	return kinds
}

func TestSchemaNamesWhatEqualRowsHide(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const parent = "CREATE TABLE a (id integer PRIMARY KEY);"
		source := engine.New(t, parent+"CREATE TABLE b (id integer PRIMARY KEY, a integer NOT NULL, code varchar(9) UNIQUE, FOREIGN KEY (a) REFERENCES a (id));")
		target := engine.New(t, parent+"CREATE TABLE b (id integer PRIMARY KEY, a integer, code varchar(5));")
		p := pairOf(t, source.URL, target.URL)
		done := p.run(1, "audit", "--schema")
		require.Equal(t, []string{"foreign_key", "key", "nullable", "type"}, schemaKinds(done))

		p.target = source.URL
		require.Equal(t, []protocol.SchemaDifference{}, p.run(0, "audit", "--schema").Schema)
	})
}

func TestSchemaChecksSequencesAgainstTheRows(t *testing.T) {
	t.Parallel()
	p := newPair(t, `create table up (id serial primary key); insert into up select from generate_series(1, 5);
		create table down (id int generated always as identity (increment -1) primary key); insert into down select from generate_series(1, 5);
		create table unused (id serial primary key)`, "", "")
	p.run(0, "audit", "--schema")
	pgtest.Exec(t, p.target, "select setval('up_id_seq', 5, false), setval('down_id_seq', -4)")
	text := p.text(1, "audit", "--schema")
	require.Contains(t, text, "public.up_id_seq gives 5 next, and id has reached 5")
	require.Contains(t, text, "public.down_id_seq gives -5 next, and id has reached -5")
}

func TestAgentsCheckAMariaDBSequence(t *testing.T) {
	t.Parallel()
	const table = "CREATE SEQUENCE s NOCACHE; CREATE TABLE t (id int PRIMARY KEY DEFAULT nextval(s)); INSERT INTO t VALUES (5)"
	p := pairOf(t, enginetest.MySQL.New(t, table).URL, enginetest.MySQL.New(t, table).URL)
	source := p.agent(protocol.Source, "--schema")
	p.agent(protocol.Target)
	awaitSessions(source, 1)
	require.Contains(t, source.stderr.String(), "gives 1 next, and id has reached 5")
}

func TestAFolderOfFilesFillsADatabaseAndThenEqualsIt(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		folder := t.TempDir()
		for name, text := range map[string]string{
			"shop.jsonl": `{"id": 1, "code": "a", "name": ""}` + "\n" + `{"id": 2, "code": "b"}` + "\n",
			"sale.csv":   "ID,shop,total,Sale Day,note\r\n1,a,10.50,2026-09-15,\" x\r\ny\"\r\n2,b,1e1,,\"\"\r\n3,b,NA,,\r\n",
			"README.txt": "Exported every night.",
		} {
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
		}
		db := engine.New(t, `CREATE TABLE shop (id integer PRIMARY KEY, code varchar(9) NOT NULL UNIQUE, name varchar(9));
			CREATE TABLE sale (id integer PRIMARY KEY, shop varchar(9), total decimal(9, 2), sale_day date, note varchar(9), FOREIGN KEY (shop) REFERENCES shop (code));`)
		p := pairOf(t, "file:"+folder, db.URL)
		require.Contains(t, p.run(2, "audit").Tables[0].Error, `sale.csv: line 5: total is "NA", which is not a number`)

		config := configFile(t, "tables: {sale: {types: {number: {null_values: [NA]}}}}")
		require.EqualValues(t, 5, p.run(0, "sync", "--config", config).Applied)
		require.Equal(t, []string{"1| x\r\ny", "2|"}, db.Query(t, "SELECT id, note FROM sale WHERE note IS NOT NULL AND total >= 10 ORDER BY id"))

		db.Exec(t, "UPDATE shop SET name = NULL")
		back := pairOf(t, db.URL, "file:"+folder)
		back.run(1, "audit", "--config", config)
		require.Equal(t, []string{"body_mismatch shop 1"}, openInAnySchema(back))
		require.Contains(t, back.run(2, "sync").stderr, "a file is never written")
	})
}
