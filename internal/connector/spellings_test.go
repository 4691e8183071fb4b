package connector_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/testkit/enginetest"
)

func TestARefusalNamesItsTrueCause(t *testing.T) {
	t.Parallel()
	pg, my, lite := enginetest.Postgres, enginetest.MySQL, enginetest.SQLite
	for _, c := range []struct {
		from               enginetest.Engine
		source, value      string
		to                 enginetest.Engine
		target, held, says string
	}{
		{pg, "text", "'007'", pg, "integer", "1", `column v (integer) cannot hold "007": it would become "7"`},
		{pg, "text", "'24 hours'", pg, "interval", "'1 day'", `it would become "24:00:00"`},
		{pg, "text", "'yes'", pg, "boolean", "false", `it would become "true"`},
		{pg, "json", "'{}'", pg, "integer[]", "'{1}'", `it would become "[]"`},
		{pg, "json", `'["1"]'`, pg, "integer[]", "'{2}'", "setting v"},
		{pg, "numeric", "1.25", pg, "numeric(3,1)", "1", "would cut or round its value of v"},
		{lite, "text", "x'ff00'", pg, "text", "'a'", "column v: the source holds binary data there"},
		{lite, "integer", "x'37'", my, "text", "'a'", "column v: the source holds binary data there"},
		{my, "text CHARACTER SET cp1251", "x'98'", pg, "text", "'a'", "column v: the source's text has a code that stands for no character"},
		{my, "text CHARACTER SET cp1251", "x'98'", lite, "text", "'a'", "column v: the source's text has a code that stands for no character"},
		{pg, "bigint", "1767349800", lite, "datetime", "'2020-01-01 00:00:00'", "spells its values in another way"},
	} {
		t.Run(c.source+" to "+c.target, func(t *testing.T) {
			t.Parallel()
			source := c.from.New(t, "CREATE TABLE t (id integer PRIMARY KEY, v "+c.source+"); INSERT INTO t VALUES (1, "+c.value+")")
			target := c.to.New(t, "CREATE TABLE t (id integer PRIMARY KEY, v "+c.target+"); INSERT INTO t VALUES (1, "+c.held+")")
			before := target.Query(t, "SELECT v FROM t")
			outcome := enginetest.NewPair(t, source, target).Mend(t)["t 1"]
			require.Equal(t, connector.Refused, outcome.Reason)
			require.Contains(t, outcome.Message, c.says)
			require.Equal(t, before, target.Query(t, "SELECT v FROM t"))
		})
	}
}

func TestAMomentKeepsItsOffsetInAColumnWithNoZone(t *testing.T) {
	t.Parallel()
	source := enginetest.Postgres.New(t, "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, '2026-01-02T15:00:00+03:00')")
	target := enginetest.Postgres.New(t, "CREATE TABLE t (id int PRIMARY KEY, v timestamp)")
	enginetest.NewPair(t, source, target).MustMend(t)
	require.Equal(t, []string{"2026-01-02 12:00:00"}, target.Query(t, "SELECT v::text FROM t"))
}

func TestAnArrayInAKeyIsFoundByItsJSON(t *testing.T) {
	t.Parallel()
	source := enginetest.Postgres.New(t, "CREATE TABLE t (id jsonb PRIMARY KEY, v int); INSERT INTO t VALUES ('[1,2]', 1), ('[]', 2)")
	target := enginetest.Postgres.New(t, "CREATE TABLE t (id int[] PRIMARY KEY, v int); INSERT INTO t VALUES ('{1,2}', 0), ('{3}', 0)")
	enginetest.NewPair(t, source, target).MustMend(t)
	require.Equal(t, []string{"{1,2}|1", "{}|2"}, target.Query(t, "SELECT id::text, v FROM t ORDER BY v"))
}

func TestASQLiteChildSpellsItsKeyAsItsParentDoes(t *testing.T) {
	t.Parallel()
	const first, second = "0b9ef4a6-51c1-4b0e-9f3d-6a1f4f0c2d7e", "ffffffff-51c1-4b0e-9f3d-6a1f4f0c2d7e"
	for _, c := range []struct{ name, source, values, target, stored string }{
		{"with no hyphens", "uuid", "('" + first + "'), ('" + second + "')", "char(32)", "(replace('" + first + "', '-', ''))"},
		{"as bytes", "uuid", "('" + first + "'), ('" + second + "')", "uuid", "(x'" + undashed + "')"},
		{"each in its own way", "uuid", "('" + first + "'), ('" + second + "')", "text", "('" + first + "'), (upper('" + second + "'))"},
		{"moments", "timestamp", "('2026-01-02 10:30'), ('2026-01-03')", "datetime", "('2026-01-02T10:30:00Z'), (1767398400)"},
		{"numbers in text", "numeric", "(1.5), (2)", "text", "('1.50'), ('2.0')"},
		{"text in blobs", "text", "('a'), ('b')", "text", "(CAST('a' AS blob)), ('b')"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			tables := func(key string) string {
				return "CREATE TABLE parent (id " + key + " PRIMARY KEY); CREATE TABLE child (id " + key + " PRIMARY KEY REFERENCES parent, v int);"
			}
			source := enginetest.Postgres.New(t, tables(c.source)+"INSERT INTO parent VALUES "+c.values+"; INSERT INTO child SELECT id, 1 FROM parent")
			target := enginetest.SQLite.New(t, tables(c.target)+"INSERT INTO parent VALUES "+c.stored)
			pair := enginetest.NewPair(t, source, target)
			pair.MustMend(t)
			source.Exec(t, "UPDATE child SET v = 2")
			pair.MustMend(t)
			require.Equal(t, []string{"2", "2"}, target.Query(t, "SELECT v FROM child JOIN parent USING (id)"))
		})
	}
}

func TestAReferenceInTextIsSpeltAsItsParentsKey(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const tables = `CREATE TABLE parent (id %s PRIMARY KEY);
			CREATE TABLE child (id int PRIMARY KEY, parent %[1]s, FOREIGN KEY (parent) REFERENCES parent (id));`
		source := enginetest.Postgres.New(t, fmt.Sprintf(tables, "numeric(9,2)")+
			"INSERT INTO parent VALUES (1), (2), (3); INSERT INTO child VALUES (1, 1), (2, 2), (3, 3), (4, NULL)")
		target := engine.New(t, fmt.Sprintf(tables, "varchar(9)")+"INSERT INTO parent VALUES ('1'), ('2.0')")
		enginetest.NewPair(t, source, target).MustMend(t)
		require.Equal(t, []string{"1", "2.0", "3.00", "NULL"}, target.Query(t, "SELECT parent FROM child ORDER BY id"))
	})
}

func TestAPaddedReferenceFindsAParentWithNoPadding(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const tables = `CREATE TABLE parent (id %s PRIMARY KEY);
			CREATE TABLE child (id int PRIMARY KEY, parent %[1]s, FOREIGN KEY (parent) REFERENCES parent (id));`
		source := enginetest.Postgres.New(t, fmt.Sprintf(tables, "char(4)")+"INSERT INTO parent VALUES ('a'), ('b'); INSERT INTO child VALUES (1, 'a'), (2, 'b')")
		target := engine.New(t, fmt.Sprintf(tables, "varchar(9)")+"INSERT INTO parent VALUES ('a')")
		enginetest.NewPair(t, source, target).MustMend(t)
	})
}

func TestAnEmptyColumnTakesTheSpellingThatItsTypeHasRoomFor(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		source := enginetest.Postgres.New(t, "CREATE TABLE t (id uuid PRIMARY KEY, v boolean); INSERT INTO t VALUES ("+dashed+", true)")
		target := engine.New(t, "CREATE TABLE t (id char(32) PRIMARY KEY, v char(1))")
		enginetest.NewPair(t, source, target).MustMend(t)
		require.Equal(t, []string{"0b9ef4a651c14b0e9f3d6a1f4f0c2d7e|1"}, target.Query(t, "SELECT id, v FROM t"))
	})
}
