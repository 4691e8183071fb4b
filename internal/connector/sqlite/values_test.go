package sqlite_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
)

type (
	values = enginetest.Values
	pairs  = [][2]string
)

const (
	uuid     = "'0b9ef4a6-51c1-4b0e-9f3d-6a1f4f0c2d7e'"
	uuidBlob = "x'0b9ef4a651c14b0e9f3d6a1f4f0c2d7e'"
	noon     = "'2026-01-02 12:00:00'"
)

func TestValuesGoingToPostgres(t *testing.T) {
	t.Parallel()
	enginetest.CheckValues(t, enginetest.SQLite, enginetest.Postgres, "", []values{
		{Source: "boolean", Target: "boolean", Equal: pairs{{"1", "true"}, {"'f'", "false"}}, Refused: []string{"2"}},
		{Source: "integer", Target: "boolean", Equal: pairs{{"0", "false"}}},
		{Source: "integer", Target: "bigint", Equal: pairs{{"9223372036854775807", "9223372036854775807"}},
			Refused: []string{"'seven'", "1.5", "x'37'", "''"}},
		{Source: "numeric(10,2)", Target: "numeric(10,2)", Equal: pairs{{"1.98", "1.98"}, {"2.00", "2"}}, Refused: []string{"0.1 + 0.2"}},
		{Source: "real", Target: "double precision", Equal: pairs{{"9e999", "'Infinity'"}, {"1", "1"}}, Differ: pairs{{"0.1 + 0.2", "0.3"}}},
		{Source: "text", Target: "text", Equal: pairs{{"''", "''"}, {"'007'", "'007'"}, {"x'61'", "'a'"}}, Differ: pairs{{"'a '", "'a'"}, {"x'61'", "'b'"}},
			Refused: []string{"x'ff'", "x'6100'", "CAST(x'ff' AS text)", "'a' || char(0) || 'b'"}},
		{Source: "datetime", Target: "timestamp", Equal: pairs{
			{noon, noon}, {"'2026-01-02T12:00'", noon}, {"'2026-01-02T12:00:00.000Z'", noon}, {"'2026-01-02 15:00:00+03:00'", noon},
			{"'2026-01-02 15:00+03'", noon}, {"unixepoch(" + noon + ")", noon}, {"julianday(" + noon + ")", noon},
			{"julianday('2026-01-02 12:34:56.789')", "'2026-01-02 12:34:56.789'"}, {"1767355200.25", "'2026-01-02 12:00:00.25'"},
			{"'2026-01-02'", "'2026-01-02'"},
		}, Refused: []string{"'soon'", "'2026-02-30 00:00:00'", "1767355200000", "'2026-01-02 12:00:00.123456789'"}},
		{Source: "text", Target: "timestamptz", Equal: pairs{{noon, "'2026-01-02 12:00:00Z'"}}},
		{Source: "date", Target: "date", Equal: pairs{{"'2026-01-02 00:00:00'", "'2026-01-02'"}}, Refused: []string{noon}},
		{Source: "datetime", Target: "text", Equal: pairs{{"'2026-01-02T12:00'", "'2026-01-02T12:00'"}}},
		{Source: "json", Target: "jsonb", Equal: pairs{{`'{"b":1,"a":2}'`, `'{"a":2,"b":1}'`}, {"'1.50'", "'1.5'"}}},
		{Source: "uuid", Target: "uuid", Equal: pairs{{uuidBlob, uuid}, {"upper(" + uuid + ")", uuid}}},
		{Source: "blob", Target: "bytea", Equal: pairs{{"x'00ff'", `'\x00ff'`}, {"x''", "''"}, {"'ab'", "'ab'"}}, Differ: pairs{{`'\x61'`, `'\x61'`}}},
		{Source: "", Target: "numeric", Equal: pairs{{"1", "1"}, {"'1.5'", "1.5"}}},
	})
}

func TestValuesComingFromPostgres(t *testing.T) {
	t.Parallel()
	enginetest.CheckValues(t, enginetest.Postgres, enginetest.SQLite, "", []values{
		{Source: "numeric", Target: "numeric(30,2)", Equal: pairs{{"1.10", "1.1"}, {"9007199254740993.00", "9007199254740993"}},
			Refused: []string{"12345678901234567.89", "1e400", "99999999999999999999"}},
		{Source: "numeric", Target: "text", Equal: pairs{{"12345678901234567.89", "'12345678901234567.890'"}}},
		{Source: "bigint", Target: "real", Equal: pairs{{"5", "5"}}, Refused: []string{"9007199254740993"}},
		{Source: "double precision", Target: "real", Equal: pairs{{"'-Infinity'", "-9e999"}, {"'NaN'", "'NaN'"}, {"5e-324", "5e-324"}}},
		{Source: "real", Target: "real", Equal: pairs{{"0.1", "0.1"}}},
		{Source: "text", Target: "string", Equal: pairs{{"'7'", "7"}, {"'7 up'", "'7 up'"}}, Refused: []string{"'007'", "'1.50'", "' 5'", "'1e3'"}},
		{Source: "text", Target: "varchar(2)", Equal: pairs{{"'longer'", "'longer'"}, {"''", "''"}}},
		{Source: "bytea", Target: "blob", Equal: pairs{{"''", "x''"}, {`'\x0000'`, "x'0000'"}}},
		{Source: "timestamp", Target: "datetime", Equal: pairs{{"'infinity'", "'infinity'"}, {"'0044-03-15 BC'", "'0044-03-15 BC'"}}},
		{Source: "integer[]", Target: "text", Equal: pairs{{"'{1,2}'", "'{1,2}'"}}},
	})
}

func TestNewValuesAreSpeltAsTheColumnsOthers(t *testing.T) {
	t.Parallel()
	source := enginetest.Postgres.New(t, `CREATE TABLE t (id int PRIMARY KEY, at timestamptz, token uuid, flag boolean);
		INSERT INTO t VALUES (1, '2026-01-02 15:00:00+03', `+uuid+`, true)`)
	for sample, want := range map[string]string{
		"NULL, NULL, NULL":                                noon + "|" + uuid + "|1",
		"1700000000, zeroblob(16), 'f'":                   "1767355200|X'0B9EF4A651C14B0E9F3D6A1F4F0C2D7E'|'t'",
		"2460000.25, hex(unhex('ab') || zeroblob(15)), 0": "2461043|'0B9EF4A651C14B0E9F3D6A1F4F0C2D7E'|1",
		"'2020-01-01T00:00:00.000Z', NULL, 'FALSE'":       "'2026-01-02T12:00:00.000Z'|" + uuid + "|'TRUE'",
		"'2020-01-01 00:00:00+03:00', NULL, NULL":         "'2026-01-02 12:00:00+00:00'|" + uuid + "|1",
	} {
		target := newDB(t, "CREATE TABLE t (id integer PRIMARY KEY, at datetime, token uuid, flag boolean); INSERT INTO t VALUES (1, "+sample+")")
		enginetest.NewPair(t, source, target).MustMend(t)
		require.Equal(t, []string{want}, target.Query(t, "SELECT quote(at), quote(token), quote(flag) FROM t"))
	}
}

func TestBetweenTwoFilesAValueKeepsItsStorageClass(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE t (k PRIMARY KEY, a, b blob, c datetime, d text, e integer, f real, g uuid, h boolean);"
	source := newDB(t, table+`INSERT INTO t SELECT column1, column1, column1, column1, column1, column1, column1, column1, column1
		FROM (VALUES (1), ('1'), (2.0), ('2.0'), (x'31'), ('\x31'), (''), (x''), ('''1'''), (9e999), (1e18), (1700000000),
			('2026-01-02T12:00:00+03:00'), (`+uuidBlob+`), (CAST(x'ff00' AS text)))`)
	target := newDB(t, table+"INSERT INTO t (k, a) VALUES (1, '1'), ('1', 1)")
	enginetest.NewPair(t, source, target).MustMend(t)
	const dump = "SELECT typeof(k), hex(k), typeof(a), hex(a), quote(b), quote(c), typeof(d), hex(d), quote(e), quote(f), quote(g), quote(h) FROM t"
	require.ElementsMatch(t, source.Query(t, dump), target.Query(t, dump))
}
