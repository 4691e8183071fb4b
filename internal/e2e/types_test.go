package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/pgtest"
)

// forEveryType repeats a statement, in which %[1]s is a type's sample table.
func forEveryType(statement, separator string) string {
	var statements []string
	for sqlType := range pgtest.Samples {
		statements = append(statements, fmt.Sprintf(statement, pgtest.SampleTable(sqlType)))
	}
	return strings.Join(statements, separator)
}

// requireSameSpelling is stricter than Sverka's own comparison: scale, padding, key order and the sign of zero all count.
func (p *pair) requireSameSpelling() {
	p.t.Helper()
	rows := "select * from (" + forEveryType(`select $$%[1]s $$ || r::text from %[1]s r`, " union all ") + `) rows (r) order by r collate "C"`
	require.Equal(p.t, column(p.t, p.source, rows), column(p.t, p.target, rows))
}

// everyTypeSurvives takes each sample through a fill, an update, an insert and a delete, in tables with and without a key.
func everyTypeSurvives(t *testing.T, source, target *pgtest.Server) {
	p := pairOf(t, source.URL(t), target.URL(t))
	pgtest.Exec(t, p.source, pgtest.SampleTables())
	pgtest.Exec(t, p.target, pgtest.SampleTables())
	samples := value(t, p.source, "select count(*) from ("+forEveryType("select from %s", " union all ")+") rows")
	p.run(0, "audit")

	pgtest.Exec(t, p.target, forEveryType("update %s set meaning = -1 - meaning", ";"))
	p.run(0, "sync", "--extra", "delete")
	p.requireSameSpelling()

	const addKey = `alter table %[1]s add id int; update %[1]s t set id = n
		from (select ctid, row_number() over (order by meaning, r::text collate "C") n from %[1]s r) numbered where t.ctid = numbered.ctid;
		alter table %[1]s add primary key (id)`
	pgtest.Exec(t, p.source, forEveryType(addKey, ";"))
	pgtest.Exec(t, p.target, forEveryType(addKey, ";"))
	pgtest.Exec(t, p.target, forEveryType("update %[1]s t set v = (select v from %[1]s where meaning > t.meaning order by id limit 1)", ";"))
	require.Equal(t, samples, fmt.Sprint(p.run(1, "audit", "--no-bodies").ByKind[protocol.KindBodyMismatch]), "each value differs from its neighbour")
	p.run(0, "sync")
	p.requireSameSpelling()

	pgtest.Exec(t, p.target, forEveryType("delete from %s", ";"))
	require.Equal(t, samples, fmt.Sprint(p.run(0, "sync").Applied))
	p.requireSameSpelling()
}

// Where PostgreSQL 18 is not to be had, this runs between two servers of the installed version. In CI it must be.
func TestTwoVersionsOfPostgreSQL(t *testing.T) {
	t.Parallel()
	older, newer := pgtest.Shared(t), pgtest.Private(t, os.Getenv("SVERKA_TEST_PG18_BIN"))
	const major = "select current_setting('server_version_num')::int / 10000"
	olderMajor, newerMajor := value(t, older.Admin, major), value(t, newer.Admin, major)
	if os.Getenv("CI") != "" {
		require.Less(t, olderMajor, newerMajor, "SVERKA_TEST_PG18_BIN must name a later version than the tests' usual server")
	}

	t.Run("every type from "+olderMajor+" to "+newerMajor, func(t *testing.T) { everyTypeSurvives(t, older, newer) })
	t.Run("every type from "+newerMajor+" to "+olderMajor, func(t *testing.T) { everyTypeSurvives(t, newer, older) })
	t.Run("references and generated columns", func(t *testing.T) {
		p := pairOf(t, older.URL(t), newer.URL(t))
		const taxed = shop + "; alter table purchase add taxed numeric generated always as (total * 1.2) "
		pgtest.Exec(t, p.source, taxed+"stored")
		pgtest.Exec(t, p.target, taxed+map[bool]string{true: "virtual", false: "stored"}[newerMajor >= "18"])
		for range 2 {
			pgtest.Exec(t, p.target, "delete from purchase where id = 1; delete from customer where id = 1; delete from address; update purchase set total = 0")
			require.EqualValues(t, 4, p.run(0, "sync").Applied)
			p.requireEqual()
			p.source, p.target = p.target, p.source
		}
	})
	if olderMajor < "17" && newerMajor >= "17" {
		t.Run("a value that the older cannot hold fails alone", func(t *testing.T) {
			p := pairOf(t, newer.URL(t), older.URL(t))
			const waits = "create table wait (id int primary key, span interval);"
			pgtest.Exec(t, p.source, waits+"insert into wait values (1, 'infinity'), (2, '1 day')")
			pgtest.Exec(t, p.target, waits)
			require.Contains(t, p.run(1, "sync").stderr, "infinity")
			require.Equal(t, "2", value(t, p.target, "select id from wait"))
		})
	}
}

func TestValuesOf20MBSurviveAnUpdate(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table big (id int primary key, t text, j json, x xml, a text[]); insert into big (id) select generate_series(1, 4)", `
		update big set t = repeat('я"\', 5 << 20) where id = 1;
		update big set j = ('{"b": 1.0,  "a": "' || repeat('x', 20 << 20) || '"}')::json where id = 2;
		update big set x = xmlelement(name a, repeat('x', 20 << 20)) where id = 3;
		update big set a = array[repeat('x y ', 5 << 20), null] where id = 4`, "")
	require.EqualValues(t, 4, p.run(0, "sync").Applied)
	const digests = "select md5(big::text) from big order by id"
	require.Equal(t, value(t, p.source, digests), value(t, p.target, digests))
}
