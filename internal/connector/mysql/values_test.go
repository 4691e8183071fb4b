package mysql_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/mysqltest"
)

type (
	values = enginetest.Values
	pairs  = [][2]string
)

// lax lets in what only an old or careless application would store.
const lax = "SET sql_mode = '', time_zone = '+03:00'; "

const uuid = "0b9ef4a6-51c1-4b0e-9f3d-6a1f4f0c2d7e"

func TestValuesGoingToPostgres(t *testing.T) {
	t.Parallel()
	enginetest.CheckValues(t, enginetest.MySQL, enginetest.Postgres, lax, []values{
		{Source: "boolean", Target: "boolean", Equal: pairs{{"1", "true"}, {"0", "false"}}, Refused: []string{"2"}},
		{Source: "tinyint(1)", Target: "smallint", Equal: pairs{{"2", "2"}}, Differ: pairs{{"2", "1"}}},
		{Source: "bigint unsigned", Target: "numeric(20)", Equal: pairs{{"18446744073709551615", "18446744073709551615"}},
			Differ: pairs{{"18446744073709551615", "18446744073709551614"}, {"18446744073709551615", "-1"}}},
		{Source: "int unsigned", Target: "integer", Refused: []string{"4294967295"}},
		{Source: "int(6) zerofill", Target: "integer", Equal: pairs{{"42", "42"}}},
		{Source: "int(5) zerofill", Target: "text", Equal: pairs{{"501", "'00501'"}, {"90210", "'90210'"}, {"0", "'00000'"}}, Differ: pairs{{"501", "'501'"}}},
		{Source: "decimal(5,2) zerofill", Target: "text", Equal: pairs{{"0.5", "'000.50'"}, {"123", "'123.00'"}}},
		{Source: "decimal(8,2) zerofill", Target: "numeric", Equal: pairs{{"12.5", "12.5"}}},
		{Source: "decimal(40,4)", Target: "numeric(38,2)", Equal: pairs{{"1.5", "1.50"}},
			Differ: pairs{{"123456789012345678901234567890.01", "123456789012345678901234567890.02"}}, Refused: []string{"1.005"}},
		{Source: "float", Target: "real", Equal: pairs{{"0.1", "0.1"}, {"16777215", "16777215"}}, Differ: pairs{{"1.2345678", "1.2345679"}}},
		{Source: "float", Target: "double precision", Equal: pairs{{"0.1", "0.1"}}},
		{Source: "float(7,2)", Target: "numeric(7,2)", Equal: pairs{{"19.99", "19.99"}, {"-0.07", "-0.07"}}},
		{Source: "float(10,6)", Target: "numeric(10,6)", Equal: pairs{{"47.606209", "47.606209"}}, Differ: pairs{{"47.606209", "47.606210"}}},
		{Source: "double(7,2)", Target: "numeric(7,2)", Equal: pairs{{"1.14", "1.14"}, {"-0.07", "-0.07"}}},
		{Source: "double", Target: "double precision", Equal: pairs{{"1e300", "1e300"}}, Differ: pairs{{"0.30000000000000004e0", "0.3"}}},
		{Source: "year", Target: "smallint", Equal: pairs{{"2026", "2026"}, {"0", "0"}}},
		{Source: "bit(1)", Target: "boolean", Equal: pairs{{"1", "true"}, {"0", "false"}}},
		{Source: "bit(10)", Target: "bit(10)", Equal: pairs{{"5", "B'0000000101'"}}},
		{Source: "bit(64)", Target: "numeric", Equal: pairs{{"5", "5"}, {"~0", "18446744073709551615"}}, Differ: pairs{{"5", "101"}}},
		{Source: "bit(10)", Target: "bytea", Equal: pairs{{"261", `'\x0105'`}}},
		{Source: "date", Target: "date", Equal: pairs{{"'1000-01-01'", "'1000-01-01'"}}, Refused: []string{"'0000-00-00'", "'2026-00-15'"}},
		{Source: "datetime(6)", Target: "timestamp(3)", Equal: pairs{{"'2026-03-29 02:30:00.25'", "'2026-03-29 02:30:00.25'"}},
			Refused: []string{"'0000-00-00 00:00:00'", "'2026-01-01 00:00:00.000001'"}},
		{Source: "datetime", Target: "timestamptz", Equal: pairs{{"'2026-01-01 12:00:00'", "'2026-01-01 12:00:00Z'"}}},
		{Source: "timestamp(3) NULL", Target: "timestamptz", Equal: pairs{{"'2026-01-01 01:00:00.5'", "'2025-12-31 22:00:00.5Z'"}},
			Differ: pairs{{"'2026-01-01 12:00:00'", "'2026-01-01 12:00:00Z'"}}, Refused: []string{"'0000-00-00 00:00:00'"}},
		{Source: "time(1)", Target: "time", Equal: pairs{{"'10:00:00.5'", "'10:00:00.5'"}}, Refused: []string{"'-01:00:00'", "'100:00:00'"}},
		{Source: "time", Target: "interval", Equal: pairs{{"'-838:59:59'", "'-838:59:59'"}, {"'01:00:00'", "'1 hour'"}}},
		{Source: "char(5)", Target: "char(8)", Equal: pairs{{"'ab '", "'ab'"}}},
		{Source: "varchar(5)", Target: "text", Equal: pairs{{"'😀'", "'😀'"}, {"''", "''"}},
			Differ: pairs{{"'a '", "'a'"}, {"'ß'", "'ss'"}, {"'😀'", "'😁'"}}, Refused: []string{`'a\0b'`}},
		{Source: "varchar(5) CHARACTER SET latin1", Target: "text", Equal: pairs{{"'é€'", "'é€'"}}, Differ: pairs{{"'é'", "'Ã©'"}}},
		{Source: "text CHARACTER SET cp1251", Target: "text", Equal: pairs{{"'Ёж?'", "'Ёж?'"}}, Refused: []string{"x'98'", "x'd098'"}},
		{Source: "varchar(5) CHARACTER SET sjis", Target: "text", Equal: pairs{{"'表?'", "'表?'"}}, Refused: []string{"x'f040'"}},
		{Source: "varchar(5) CHARACTER SET utf16", Target: "text", Equal: pairs{{"'ё😀'", "'ё😀'"}}},
		{Source: "varchar(5) COLLATE utf8mb4_bin", Target: "text", Equal: pairs{{"'ё'", "'ё'"}}},
		{Source: "enum('small','2')", Target: "text", Equal: pairs{{"1", "'small'"}, {"2", "'2'"}, {"'huge'", "''"}}},
		{Source: "set('a','b c')", Target: "text", Equal: pairs{{"'b c,a'", "'a,b c'"}}},
		{Source: "set('a','b c')", Target: "text[]", Equal: pairs{{"'b c,a'", "ARRAY['a', 'b c']"}, {"''", "'{}'"}}},
		{Source: "json", Target: "jsonb", Equal: pairs{{`'{"b": 1.0, "aa": ["\\u00e9"]}'`, `'{"aa": ["é"], "b": 1}'`}, {"'null'", "'null'"}},
			Differ: pairs{{"'[1, 2]'", "'[2, 1]'"}, {"'9007199254740993'", "'9007199254740992'"}}},
		{Source: "binary(3)", Target: "bytea", Equal: pairs{{"x'ff'", `'\xff0000'`}}, Differ: pairs{{"x'ff'", `'\xff'`}}},
		{Source: "blob", Target: "bytea", Equal: pairs{{"x'00ff'", `'\x00ff'`}, {"''", "''"}}},
		{Source: "varbinary(9)", Target: "text", Equal: pairs{{"'Ёж'", "'Ёж'"}, {"''", "''"}, {`'\\x41'`, `'\x41'`}},
			Differ: pairs{{"'A'", `'\x41'`}, {"'a '", "'a'"}}, Refused: []string{"x'ff'", "x'00'"}},
		{Source: "blob", Target: "jsonb", Equal: pairs{{`'{"b":1,"a":2}'`, `'{"a": 2, "b": 1}'`}}, Refused: []string{"'{'"}},
		{Source: "text CHARACTER SET latin1", Target: "bytea", Equal: pairs{{"'é'", `'\xc3a9'`}, {"''", "''"}}, Differ: pairs{{`'\\x41'`, "'A'"}}},
		{Source: "point", Target: "point", Equal: pairs{{"point(-122.33, 0)", "'(-122.33,0)'"}, {"point(1e15, 1e-5)", "'(1e15,1e-5)'"}},
			Differ: pairs{{"point(1, 2)", "'(2,1)'"}}, Refused: []string{"ST_GeomFromText('POINT(1 2)', 4326)"}},
		{Source: "binary(16)", Target: "uuid", Equal: pairs{{"unhex(replace('" + uuid + "', '-', ''))", "'" + uuid + "'"}}},
		{Source: "char(36)", Target: "uuid", Equal: pairs{{"upper('" + uuid + "')", "'" + uuid + "'"}}, Refused: []string{"'none'"}},
	})
}

func TestValuesComingFromPostgres(t *testing.T) {
	t.Parallel()
	cases := []values{
		{Source: "boolean", Target: "boolean", Equal: pairs{{"true", "1"}, {"false", "0"}}, Differ: pairs{{"true", "2"}}},
		{Source: "boolean", Target: "bit(1)", Equal: pairs{{"true", "1"}, {"false", "0"}}},
		{Source: "numeric", Target: "tinyint", Equal: pairs{{"5.00", "5"}}, Refused: []string{"128", "1.5", "'NaN'", "1e30"}},
		{Source: "numeric", Target: "bigint unsigned", Equal: pairs{{"18446744073709551615", "~0"}}, Refused: []string{"-1"}},
		{Source: "numeric", Target: "bit(64)", Equal: pairs{{"18446744073709551615", "~0"}}, Refused: []string{"-1"}},
		{Source: "text", Target: "int", Equal: pairs{{"'7'", "7"}}, Refused: []string{"'007'", "'7 up'", "''"}},
		{Source: "text", Target: "int(5) zerofill", Equal: pairs{{"'00501'", "501"}, {"'00000'", "0"}, {"'123456'", "123456"}}, Refused: []string{"'501'", "'0501'"}},
		{Source: "text[]", Target: "json", Equal: pairs{{`ARRAY['a"b', NULL, 'NULL']`, `'["a\\"b", null, "NULL"]'`}, {"'{{a},{b}}'", `'[["a"],["b"]]'`}},
			Differ: pairs{{"'{}'", "'{}'"}, {"'{1}'", "'[1]'"}}},
		{Source: "timestamptz[]", Target: "json", Equal: pairs{{"'{2026-01-01 15:00+03}'", `'["2026-01-01T12:00:00Z"]'`}}},
		{Source: "boolean", Target: "char(1)", Equal: pairs{{"true", "'1'"}}},
		{Source: "numeric", Target: "decimal(5,2)", Equal: pairs{{"-0.500", "-0.5"}}, Refused: []string{"1.005", "1000", "'Infinity'"}},
		{Source: "double precision", Target: "float", Equal: pairs{{"0.1", "0.1"}}, Refused: []string{"0.123456789012", "1e300", "'NaN'"}},
		{Source: "double precision", Target: "double(6,2)", Equal: pairs{{"0.25", "0.25"}, {"1.14", "1.14"}, {"19.99", "19.99"}, {"-0.07", "-0.07"}}, Refused: []string{"0.125"}},
		{Source: "integer", Target: "year", Equal: pairs{{"2026", "2026"}, {"0", "0"}}, Refused: []string{"26", "1900"}},
		{Source: "varbit", Target: "bit(4)", Equal: pairs{{"B'0101'", "5"}}, Refused: []string{"B'101'", "B'10101'"}},
		{Source: "timestamp", Target: "date", Equal: pairs{{"'2026-01-01'", "'2026-01-01'"}}, Refused: []string{"'2026-01-01 10:00'"}},
		{Source: "timestamp", Target: "datetime(2)", Equal: pairs{{"'2026-01-01 10:00:00.25'", "'2026-01-01 10:00:00.25'"}},
			Refused: []string{"'2026-01-01 10:00:00.255'", "'infinity'", "'0044-03-15 BC'", "'10000-01-01'"}},
		{Source: "timestamptz", Target: "timestamp NULL", Equal: pairs{{"'2026-01-01 15:00+03'", "'2026-01-01 12:00:00'"}},
			Refused: []string{"'1969-01-01Z'", "'2200-01-01Z'"}},
		{Source: "time", Target: "time", Equal: pairs{{"'24:00'", "'24:00:00'"}}, Refused: []string{"'10:00:00.5'"}},
		{Source: "text", Target: "varchar(3)", Equal: pairs{{"'ёж😀'", "'ёж😀'"}}, Refused: []string{"'abcd'", "'abc '"}},
		{Source: "char(9)", Target: "varchar(3)", Equal: pairs{{"'abc'", "'abc'"}}},
		{Source: "text", Target: "tinytext", Refused: []string{"repeat('ё', 128)", "repeat(' ', 256)"}},
		{Source: "text", Target: "varchar(3) CHARACTER SET utf8mb3", Refused: []string{"'😀'"}},
		{Source: "text", Target: "varchar(3) CHARACTER SET latin1", Equal: pairs{{"'é'", "'é'"}}, Refused: []string{"'ё'"}},
		{Source: "text", Target: `enum('it''s','b\\c')`, Equal: pairs{{"'it''s'", "1"}, {`'b\c'`, "2"}}, Refused: []string{"'IT''S'", "'1'", "''"}},
		{Source: "text", Target: "set('a','b')", Equal: pairs{{"'a,b'", "3"}, {"''", "0"}}, Refused: []string{"'b,a'", "'a,a'", "'c'"}},
		{Source: "text[]", Target: "set('a','b c')", Equal: pairs{{"ARRAY['a', 'b c']", "3"}}, Refused: []string{"ARRAY['a,b c']"}},
		{Source: "bytea", Target: "binary(2)", Equal: pairs{{`'\xff00'`, "x'ff00'"}}, Refused: []string{`'\xff'`, `'\xff0000'`}},
		{Source: "bytea", Target: "blob", Equal: pairs{{"''", "''"}, {`'\x80005c27'`, "x'80005c27'"}}},
		{Source: "text", Target: "varbinary(4)", Equal: pairs{{"'Ёж'", "'Ёж'"}, {"''", "''"}}, Differ: pairs{{`'\x41'`, "'A'"}}, Refused: []string{"'Ёжи'"}},
		{Source: "bytea", Target: "text", Equal: pairs{{`'\xc3a9'`, "'é'"}}, Refused: []string{`'\xff'`}},
		{Source: "point", Target: "point", Equal: pairs{{"'(1.5,-2e20)'", "point(1.5, -2e20)"}}},
		{Source: "numeric", Target: "float(10,6)", Equal: pairs{{"47.606209", "47.606209"}}, Refused: []string{"47.606210"}},
		{Source: "uuid", Target: "binary(16)", Equal: pairs{{"'" + uuid + "'", "unhex(replace('" + uuid + "', '-', ''))"}}},
		{Source: "uuid", Target: "char(32)", Equal: pairs{{"'" + uuid + "'", "replace('" + uuid + "', '-', '')"}}},
		{Source: "text", Target: "json", Equal: pairs{{`'{"b":0.1,"a":"é"}'`, `'{"a": "é", "b": 0.1}'`}}, Refused: []string{"'{'"}},
	}
	if mysqltest.Shared(t).IsMariaDB(t) {
		cases = append(cases,
			values{Source: "uuid", Target: "uuid", Equal: pairs{{"'" + uuid + "'", "'" + uuid + "'"}}},
			values{Source: "inet", Target: "inet6", Equal: pairs{{"'2001:db8::1'", "'2001:db8::1'"}}})
	} else {
		cases = append(cases, values{Source: "jsonb", Target: "json", Refused: []string{"'[0.12345678901234567890123]'"}})
	}
	enginetest.CheckValues(t, enginetest.Postgres, enginetest.MySQL, "", cases)
}

func TestValuesBetweenTwoServers(t *testing.T) {
	t.Parallel()
	same := func(columnType string, literals ...string) values {
		c := values{Source: columnType, Target: columnType}
		for _, literal := range literals {
			c.Differ = append(c.Differ, [2]string{literal, "NULL"})
		}
		return c
	}
	enginetest.CheckValues(t, enginetest.MySQL, enginetest.MySQL, lax, []values{
		same("datetime(3)", "'0000-00-00 00:00:00'", "'2026-00-00 10:00:00.5'"),
		same("date", "'0000-00-00'", "'0000-01-01'"),
		same("timestamp(2) NULL", "'0000-00-00 00:00:00'"),
		same("time(6)", "'-00:00:00.5'", "'838:59:59'", "'100:00:00'", "'10:10:10'"),
		same("bit(64)", "~0", "0"),
		same("float", "1.17549435e-38", "16777215"),
		same("point", "point(1, 2.5)"),
	})
}

// In UTF-8 these texts are longer than max_allowed_packet, at which several of the server's functions give NULL.
func TestALongLegacyTextIsReadOrFailsButIsNeverNull(t *testing.T) {
	t.Parallel()
	db := enginetest.MySQL.New(t, `CREATE TABLE t (id int PRIMARY KEY, v longtext CHARACTER SET cp1251);
		INSERT INTO t VALUES (1, concat(repeat(_cp1251 x'b9', @@max_allowed_packet DIV 3), '?abc')), (2, NULL)`)
	letters, err := strconv.Atoi(db.Query(t, "SELECT @@max_allowed_packet DIV 3")[0])
	require.NoError(t, err)
	side := enginetest.Alone(t, db.Open(t))
	read := func() (values []row.Value, err error) {
		snapshot, err := side.Snapshot(t.Context())
		require.NoError(t, err)
		defer snapshot.Close()
		err = snapshot.Stream(t.Context(), side.Views["t"], nil, func(r connector.Row) error {
			values = append(values, r.Values[1])
			return nil
		})
		return values, err
	}
	values, err := read()
	if err == nil || mysqltest.Shared(t).IsMariaDB(t) { // MySQL converts no text past the limit
		require.NoError(t, err)
		require.True(t, slices.Equal(values, []row.Value{{Text: strings.Repeat("№", letters) + "?abc"}, {Null: true}}))
	}

	db.Exec(t, "UPDATE t SET v = repeat(_cp1251 x'98', @@max_allowed_packet) WHERE id = 1") // a code that Unicode lacks
	_, err = read()
	require.ErrorContains(t, err, "max_allowed_packet")
}
