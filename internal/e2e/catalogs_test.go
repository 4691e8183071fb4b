package e2e

import (
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/pgtest"
)

const readings = "create table reading (id int primary key, v int);"

func TestRowsInHeirsWithNoCounterpartAreTheParents(t *testing.T) {
	t.Parallel()
	const own = readings + "create table own (note text) inherits (reading);"
	p := newPair(t, own, `
		create table early () inherits (reading); create table earliest () inherits (early);
		insert into earliest values (1, 1); insert into early values (2, 2); insert into reading values (3, 3), (4, 4);
		insert into own values (4, 40, 'a')`, `
		create schema chunks; create table chunks.c1 (primary key (id)) inherits (reading);
		insert into chunks.c1 values (1, 1), (2, 0), (8, 8), (9, 9); insert into own values (4, 40, 'a');
		create table remark (id int references chunks.c1 on delete cascade); insert into remark values (8)`)

	p.run(1, "audit")
	require.Equal(t, []string{
		"body_mismatch public.reading 2", "extra public.reading 8", "extra public.reading 9", "missing public.reading 3", "missing public.reading 4",
	}, p.open())
	require.Contains(t, p.run(1, "sync", "--extra", "delete").stderr, "public.remark")
	const rows = "select format('%s:%s=%s', tableoid::regclass, id, v) from reading order by id, v"
	require.Equal(t, "chunks.c1:1=1 chunks.c1:2=2 reading:3=3 reading:4=4 own:4=40 chunks.c1:8=8", value(t, p.target, rows))

	require.Contains(t, p.run(1, "audit", "--exclude", "chunks.*").stderr, "heirs that are excluded (chunks.c1)")
}

func TestTimescaleChunksOfOneNameAreNotPaired(t *testing.T) {
	t.Parallel()
	const chunk = "_timescaledb_internal._hyper_1_1_chunk"
	p := newPair(t, readings+"create schema _timescaledb_internal; create table "+chunk+" () inherits (reading)",
		"insert into "+chunk+" values (1, 1), (2, 2)", "insert into reading values (1, 1); insert into "+chunk+" values (2, 0)")
	p.run(1, "audit")
	require.Equal(t, []string{"body_mismatch public.reading 2"}, p.open())
	require.EqualValues(t, 1, p.run(0, "sync").Applied)
}

func TestAnInvisibleCounterIsNoKey(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE t (my_row_id bigint unsigned NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY, n int);"
	source := enginetest.MySQL.New(t, table+"INSERT INTO t (n) VALUES (1), (2), (3), (4)")
	target := enginetest.MySQL.New(t, table+"INSERT INTO t (n) VALUES (0), (3), (2), (1); DELETE FROM t WHERE n = 0")
	require.EqualValues(t, 1, pairOf(t, source.URL, target.URL).run(0, "sync").Applied)
	require.Equal(t, []string{"1", "2", "3", "4"}, target.Query(t, "SELECT n FROM t ORDER BY n"))

	without := enginetest.Postgres.New(t, "CREATE TABLE t (n int)")
	require.EqualValues(t, 4, pairOf(t, source.URL, without.URL).run(0, "sync").Applied)

	// A copy that has the counter as a plain column holds the source's numbers.
	with := enginetest.Postgres.New(t, "CREATE TABLE t (my_row_id bigint PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0)")
	pairOf(t, source.URL, with.URL).run(0, "sync")
	require.Equal(t, []string{"1|1", "2|2", "3|3", "4|4"}, with.Query(t, "SELECT * FROM t ORDER BY 1"))
}

func TestTheSearchPathChoosesAmongNamesakes(t *testing.T) {
	t.Parallel()
	db := pgtest.URL(t)
	pgtest.Exec(t, db, `create schema live; create table live.t (id int primary key); insert into live.t values (1);
		create schema copy; create table copy.t (id int primary key)`)
	p := pairOf(t, withParameter(t, db, "search_path", "live"), withParameter(t, db, "search_path", "copy"))
	require.Contains(t, p.run(0, "sync").stderr, "copy.t is not compared")
	require.Equal(t, "1", value(t, db, "select id from copy.t"))
}

func TestTheKeysOfPostgreSQL18(t *testing.T) {
	t.Parallel()
	server := pgtest.Private(t, os.Getenv("SVERKA_TEST_PG18_BIN"))
	if version := value(t, server.Admin, "show server_version_num"); version < "180000" {
		t.Skip("the server is " + version)
	}
	pairOn := func(t *testing.T, schema, source, target string) *pair {
		p := pairOf(t, server.URL(t), server.URL(t))
		pgtest.Exec(t, p.source, schema+source)
		pgtest.Exec(t, p.target, schema+target)
		return p
	}

	t.Run("a column that is not null, but not validated, is no key", func(t *testing.T) {
		const unvalidated = "; alter table t add not null code not valid"
		p := pairOn(t, "create table t (code int unique, v int);",
			"insert into t values (null, 1), (null, 2), (1, 1)"+unvalidated, "insert into t values (null, 1), (null, 2), (null, 3)"+unvalidated)
		p.run(0, "sync", "--extra", "delete")
		p.requireEqual()
	})

	t.Run("periods are split and joined under their referrers", func(t *testing.T) {
		p := pairOn(t, `create extension btree_gist;
			create table rate (id int, during int4range, v int, primary key (id, during without overlaps));
			create table stay (n int primary key, id int, during int4range, foreign key (id, period during) references rate);`,
			`insert into rate values (1, '[1,5)', 1), (1, '[5,9)', 2), (2, '[1,9)', 1), (3, '[1,5)', 1), (3, '[5,9)', 1), (4, '[1,5)', 1);
			insert into stay values (1, 1, '[3,7)'), (2, 2, '[3,7)'), (3, 3, '[3,7)'), (4, 4, '[2,4)')`,
			`insert into rate values (1, '[1,9)', 1), (2, '[1,5)', 1), (2, '[5,9)', 2), (4, '[1,9)', 1), (5, '[1,9)', 1);
			insert into stay values (1, 1, '[3,7)'), (2, 2, '[3,7)'), (4, 4, '[2,8)'), (5, 4, '[8,9)'), (6, 5, '[2,3)')`)
		p.run(0, "sync", "--extra", "delete")
		p.requireEqual()
	})
}

func withParameter(t *testing.T, address, name, value string) string {
	t.Helper()
	u, err := url.Parse(address)
	require.NoError(t, err)
	query := u.Query()
	query.Set(name, value)
	u.RawQuery = query.Encode()
	return u.String()
}
