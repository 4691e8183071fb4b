package postgres

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sverka/internal/connector"
	"sverka/internal/row"
)

func TestEveryTypeSurvivesARepair(t *testing.T) {
	t.Parallel()
	samples := [][2]string{
		{"text", `E'tab\t line\n return\r \\N \\. "quoted" {NULL}'`}, {"text", "''"}, {"text", "'NULL'"}, {"text", "repeat('я', 10000000)"},
		{"char(4)", "'a'"}, {"varchar(4)", "'a  '"}, {`"char"`, "'x'"}, {"name", "'n'"}, {"bool", "false"},
		{"int2", "-32768"}, {"int8", "9223372036854775807"}, {"oid", "4294967295"}, {"money", "-1234.56"},
		{"numeric", "'NaN'"}, {"numeric", "'-Infinity'"}, {"numeric", "1.500"}, {"numeric", "1e-400"},
		{"float4", "1e-45"}, {"float8", "'NaN'"}, {"float8", "'-Infinity'"}, {"float8", "'-0'"}, {"float8", "0.1::float8 + 0.2"},
		{"date", "'0044-03-15 BC'"}, {"date", "'infinity'"}, {"timestamp", "'-infinity'"}, {"timestamptz", "'12026-01-01 00:00:00.000001+03'"},
		{"time", "'24:00'"}, {"timetz", "'10:00+05:45'"}, {"interval", "'-1 year 2 days -00:00:00.5'"},
		{"bytea", `'\x00ff5c'`}, {"bit(3)", "B'101'"}, {"varbit", "B''"}, {"uuid", "gen_random_uuid()"},
		{"json", `'{"b": 1,  "a": 1e2, "b": "\u0000"}'`}, {"jsonb", "'null'"}, {"jsonb", `'{"n": 1.10}'`}, {"jsonpath", "'$.a[*]'"},
		{"xml", `'<?xml version="1.0" standalone="yes"?><a b=''c''/>'`}, {"xml", "'text &amp; <b/>'"},
		{"inet", "'::1/64'"}, {"cidr", "'10.0.0.0/8'"}, {"macaddr", "'08:00:2b:01:02:03'"}, {"pg_lsn", "'1/A'"},
		{"point", "'(0.1,2)'"}, {"box[]", "ARRAY[box '(0,0),(1,1)', box '(0,0),(2,2)']"}, {"polygon", "'((0,0),(1,1),(2,0))'"},
		{"tsvector", "'a:1A b''s'"}, {"tsquery", "'a & !b'"}, {"regclass", "'pg_class'"}, {"regclass", "'-'"}, {"regclass", "4000000000"},
		{"int[]", "'[0:1][2:3]={{1,NULL},{3,4}}'"}, {"text[]", `ARRAY['', 'NULL', NULL, '"\']`}, {"bool[]", "'{}'"},
		{"tstzrange", "'[2026-01-01,infinity)'"}, {"int4range", "'empty'"}, {"nummultirange", "'{[1.0,2),(3,)}'"},
		{"mood", "'so so'"}, {"mood[]", "'{fine}'"}, {"short", "'abc'"}, {"short[]", "'{abc}'"},
		{"pair", "ROW(NULL, NULL)"}, {"pair[]", `ARRAY[ROW('fine', '"(,')::pair]`},
	}
	var columns, values []string
	for i, sample := range samples {
		columns, values = append(columns, fmt.Sprintf("c%d %s", i, sample[0])), append(values, sample[1])
	}
	r := newRepair(t, `CREATE TYPE mood AS ENUM ('fine', 'so so'); CREATE DOMAIN short AS varchar(3); CREATE TYPE pair AS (m mood, t text);
		CREATE TABLE origin (id int PRIMARY KEY, next int, `+strings.Join(columns, ", ")+`);
		INSERT INTO origin VALUES (0, 0, `+strings.Join(values, ", ")+`);
		CREATE TABLE copy (LIKE origin INCLUDING ALL, FOREIGN KEY (next) REFERENCES copy); INSERT INTO copy VALUES (2), (3)`)
	sent := r.reader().stream(r.paired["origin"])[0].Values

	// Row 1 goes by COPY, row 2 by UPDATE, and row 4 by an INSERT tied to the update of row 3.
	change := func(id, next string) connector.Change {
		c := r.put("copy", id)
		c.Values = append(unspell(id+"|"+next), sent[2:]...)
		return c
	}
	r.exec("ALTER TABLE copy ADD UNIQUE (next); UPDATE copy SET next = 2 WHERE id = 3")
	require.Empty(t, r.apply(change("1", "NULL"), change("2", "NULL"), change("3", "4"), change("4", "2")))
	for i, sample := range samples {
		r.mustHold(fmt.Sprintf("SELECT count(*) /* %s */ FROM copy, origin WHERE ROW(copy.c%d)::record *= ROW(origin.c%[2]d)::record", sample[0], i), "4")
	}
}

func TestValueThatWouldBeCutOrRoundedIsRefused(t *testing.T) {
	t.Parallel()
	cases := []struct{ sqlType, value string }{
		{"varchar(3)", "abcd"}, {"varchar(3)", "abc "}, {"char(3)", "abcd"}, {"short", "abcd"}, {"varchar(3)[]", "{abcd}"},
		{"name", strings.Repeat("n", 64)}, {`"char"`, "ab"}, {"bit(3)", "1010"}, {"text", "a\x00b"}, {"text", "\xff"},
		{"int", "1.5"}, {"int2", "32768"}, {"numeric(4,1)", "1.25"}, {"numeric(4,1)", "1000"}, {"money", "0.001"}, {"numeric(4,1)[]", "{1.25}"},
		{"timestamp(0)", "2026-01-01 10:00:00.5"}, {"timestamptz", "2026-01-01 10:00:00.0000005+00"}, {"time(1)", "10:00:00.25"},
		{"date", "0000-00-00"}, {"interval day", "1 day 10:00:00"},
	}
	script := "CREATE DOMAIN short AS varchar(3); CREATE TABLE keyed (id numeric(4,1) PRIMARY KEY);"
	for i, c := range cases {
		script += fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY, held %s); INSERT INTO t%[1]d VALUES (1);", i, c.sqlType)
	}
	r := newRepair(t, script)
	for i, c := range cases {
		table := fmt.Sprint("t", i)
		says := "held"
		if c.sqlType == "text" {
			says = "encoding"
		}
		r.mustAnswer(r.apply(r.put(table, "1|"+c.value)), verdict{reason: connector.Refused, says: says})
		r.mustAnswer(r.apply(r.add(table, "2|"+c.value), r.add(table, "3|NULL")), verdict{reason: connector.Refused, says: says})
		r.mustHold("TABLE "+table, "1|NULL", "3|NULL")
	}
	r.mustAnswer(r.apply(r.add("keyed", "1.25")), verdict{reason: connector.Refused, says: "round its value of id"})
	r.mustHold("TABLE keyed")
}

func TestValuesOfAnotherTypeAreRespelt(t *testing.T) {
	t.Parallel()
	r := newRepair(t, "CREATE TABLE mixed (id int PRIMARY KEY, flag int2, raw bytea, ref uuid, yes bool, day date)")
	for i, kind := range []row.Kind{row.Number, row.Bool, row.UUID, row.UUID, row.Bool, row.Timestamp} {
		r.paired["mixed"].Columns[i].As = row.Type{Kind: kind}
	}
	const id, raw = "00112233-4455-6677-8899-aabbccddeeff", `\x00112233445566778899aabbccddeeff`
	r.mustAnswer(r.apply(r.add("mixed", "1.00|true|"+id+"|"+raw+"|1|2026-01-01 00:00:00"), r.add("mixed", "2|NULL|NULL|NULL|NULL|2026-01-01 10:00:00")),
		verdict{change: 1, reason: connector.Refused, says: "day"})
	r.mustHold("TABLE mixed", "1|1|"+raw+"|"+id+"|t|2026-01-01")
}

// The server is the judge of what Exact promises: a value that it calls exact is stored with its meaning, or refused.
func TestExactValuesNeedNoReadingBack(t *testing.T) {
	t.Parallel()
	const (
		number = `[ +-]?0?[0-9]{0,17}(\.[0-9]{0,4})?(e1)?`
		moment = `(0000|0001|2026)-(00|02|12)-(01|29|31)( (00|23|24):(00|59):(00|59|60)(\.[0-9]{1,7})?(\+00|\+03)?)?`
		uuid   = `[0-9a-fA-F]{8}(-[0-9a-f]{4}){3}-[0-9A-F]{12}`
	)
	patterns := [][2]string{
		{"int8", number}, {"numeric", number}, {"numeric(20,2)", number}, {"float8", number},
		{"date", moment}, {"timestamp", moment}, {"timestamptz(2)", moment},
		{"varchar(2)", "[aя ]{0,4}"}, {"char(2)", "[aя ]{0,4}"}, {"uuid", uuid}, {"bytea", `(\\x)?[0aF ]{0,4}`}, {"bool", "true|false|t|1|yes"},
	}
	var script string
	for i, p := range patterns {
		script += fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY, v %s);", i, p[0])
	}
	r := newRepair(t, script)
	for i, p := range patterns {
		table := fmt.Sprint("t", i)
		view, texts := r.paired[table], rapid.StringMatching(p[1])
		var changes []connector.Change
		for seed := range 100 {
			changes = append(changes, r.add(table, fmt.Sprint(seed, "|", texts.Example(seed))))
		}
		refused := r.apply(changes...)
		stored := r.reader().stream(view)
		require.NotEmpty(t, stored, p[0])
		require.Len(t, stored, len(changes)-len(refused))
		for _, s := range stored {
			sent := changes[integer([]byte(s.Values[0].Text))].Values
			require.Equal(t, view.Hash(sent), view.Hash(s.Values), "%s stored %q as %q", p[0], sent[1].Text, s.Values[1].Text)
		}
	}
}
