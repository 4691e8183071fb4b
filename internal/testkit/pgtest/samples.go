package pgtest

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// sampleTypes makes the types and objects that the samples need.
const sampleTypes = `
	CREATE SCHEMA other;
	CREATE EXTENSION citext;
	CREATE EXTENSION hstore SCHEMA other;
	CREATE TYPE mood AS ENUM ('sad', 'NULL', 'so, so');
	CREATE DOMAIN feeling AS mood;
	CREATE DOMAIN price AS numeric CHECK (VALUE > 0);
	CREATE DOMAIN prices AS price[];
	CREATE TYPE pair AS (amount numeric, gone int, note text);
	ALTER TYPE pair DROP ATTRIBUTE gone;
	CREATE TYPE nest AS (inside pair, doc jsonb, flags bool[]);
	CREATE TYPE floatrange AS RANGE (subtype = float8);
	CREATE TABLE other.named (id int);
	CREATE FUNCTION other.answer(int) RETURNS int RETURN 42;`

// Samples has values of each type, parted by " | ". Those joined by " == " mean the same, and no others do.
var Samples = map[string]string{
	"bool":   "true == yes | false",
	"int2":   "0 | -32768 | 32767 | 10",
	"int4":   "-2147483648 | 2147483647 | 1000",
	"int8":   "-9223372036854775808 | 9223372036854775807 | 9000000000000000000 | 9007199254740992 | 9007199254740993",
	"oid":    "0 | 4294967295",
	"float4": "0 == -0 | 0.1 | 0.10000001 | 1e-45 | 3.4028235e38 | 3e10 | NaN | Infinity | -Infinity",
	"float8": "0 == -0 | 0.1 | 0.10000000000000002 | 1e23 | 5e-324 | 1.7976931348623157e308 | NaN | Infinity | -Infinity",
	"numeric": "0 == 0.000 | 12.5 == 12.5000 | -12.5 | 10000 | 0.00001 | 9999999999999999 | 99999999999999999 | 0.1 | 0.10000000000000000001 | " +
		"-100000000000000000001.000100 | 1e131071 | 1e-16383 | NaN | Infinity | -Infinity",
	"money":   "0 | 1234.5 == $1,234.50 | -92233720368547758.08",
	"text":    ` |   | a | a  | A | NULL | \N | "{,}" | я😀 | ` + "a\n\tb",
	"varchar": " | a | a ",
	"char(4)": " ==    | a == a  |  a",
	"bpchar":  "a == a   | b",
	"name":    " | a",
	`"char"`:  ` | a | \377`,
	"bytea":   `\x | \x00 | \x00ff5c27 | \x5c78`,
	"uuid":    "00000000-0000-0000-0000-000000000000 | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11",
	"date":    "2026-09-15 | 1999-12-31 | 0001-01-01 | 0001-12-31 BC | 0005-02-29 BC | 4713-01-01 BC | 5874897-12-31 | infinity | -infinity",
	"time":    "00:00 | 24:00 | 10:00:00.25 | 10:00:00.000001",
	"timetz":  "10:00+03 | 07:00+00",
	"timestamp": "2026-09-15 10:00:00.25 | 2000-01-01 | 1999-12-31 23:59:59.999999 | 1969-12-31 23:59:59.5 | 0044-03-15 10:00:00.1 BC | " +
		"294276-12-31 23:59:59.999999 | infinity | -infinity",
	"timestamptz":     "2026-09-15 10:00Z == 2026-09-15 13:00+03 | 2026-09-15 10:00:00.000001Z | 1800-01-01 Europe/Moscow | 0044-03-15 10:00Z BC | infinity | -infinity",
	"interval":        "0 | 1 day | 24 hours == 1440 minutes | 1 year == 12 months | -1 day +02:00 | -1 day -02:00",
	"json":            `null | "null" | {"a":1,"b":[1.0]} == { "b":[1], "\u0061":1} | 9007199254740993 | 9007199254740992`,
	"jsonb":           `null | {"a":1.0} == {"a":1} | {"a":null} | {} | 1e30 | "\n\"" | [1,2] | [2,1]`,
	"jsonpath":        "$.a | $.b",
	"xml":             `<a/> | <?xml version="1.0" encoding="UTF-8"?><a/> | a<b/> |  | <a> </a>`,
	"bit(3)":          "001 | 100",
	"varbit":          " | 0 | 00",
	"inet":            "10.0.0.1 == 10.0.0.1/32 | 10.0.0.1/8 | ::1",
	"cidr":            "10.0.0.0/8 | 10.0.0.0/16",
	"macaddr":         "08:00:2b:01:02:03",
	"macaddr8":        "08:00:2b:01:02:03:04:05",
	"point":           "(0.1,2) | (0.10000000000000002,2)",
	"line":            "{1,2,3}",
	"lseg":            "[(0,0),(1,1)]",
	"box":             "(2,1),(0,0) | (1,2),(0,0)",
	"box[]":           "{(1,1),(0,0);(2,2),(0,0)} | {}",
	"path":            "[(0,0),(1,1)] | ((0,0),(1,1))",
	"polygon":         "((0,0),(1,1),(1,0))",
	"circle":          "<(0,0),1> | <(1,1),1>",
	"tsvector":        "a:1 b == b a:1 | a",
	"tsquery":         "a & b | a & !b",
	"pg_lsn":          "0/0 | FF/1",
	"pg_snapshot":     "10:20:10,14",
	"xid8":            "1",
	"tid":             "(0,1)",
	"int2vector":      "1 2 | 2 1",
	"aclitem":         "=r/pg_monitor",
	"regclass":        "other.named | pg_class | -",
	"regtype":         "int == int4 | mood",
	"regproc":         "other.answer",
	"regprocedure":    "other.answer(int)",
	"regconfig":       "english | russian",
	"regnamespace":    "other",
	"mood":            "sad | NULL | so, so",
	"feeling":         "sad | NULL",
	"price":           "1 == 1.0 | 2",
	"citext":          "Ada | ada",
	"other.hstore":    "a=>1,b=>NULL == b=>NULL,a=>1 | a=>1,b=>\"NULL\"",
	"int[]":           "{} | {NULL} | {1,2} | {{1,2}} | {{1},{2}} | [0:1]={1,2}",
	"text[]":          `{} | {""} | {NULL} | {"NULL"} | {"a,b"} | {a,b} | {"\\\""} | {"(a)"} | {" "}`,
	"char(3)[]":       "{a} | {b}",
	"bytea[]":         `{"\\x00"} | {"\\x"}`,
	"float8[]":        "{0} == {-0} | {NaN,1e23}",
	"money[]":         "{1234.5} | {-1}",
	"jsonb[]":         `{"{\"a\":1.0}"} == {"{\"a\":1}"} | {"null"} | {NULL}`,
	"timestamptz[]":   `{"2026-09-15 10:00Z"} | {"0044-03-15 10:00Z BC",infinity}`,
	"mood[]":          `{"NULL"} | {NULL} | {"so, so"}`,
	"prices":          "{1.50} == {1.5} | {2}",
	"pair":            `(,) | (,"") | (1.0,a) == (1,a) | (1,"a"",\\")`,
	"pair[]":          `{"(,)"} | {NULL} | {"(1.0,a)"} == {"(1,a)"}`,
	"nest":            `(,,) | ("(,)",,) | ("(1.0,a)","{""a"": 1}",{t}) == ("(1,a)","{""a"":1}",{t})`,
	"int4range":       "empty | (,) | [1,2] == [1,3)",
	"numrange":        "[1.0,2) == [1,2.00) | [1,2] | (,2)",
	"tstzrange":       `["2026-09-15 10:00Z",) | ["2026-09-15 10:00Z",infinity)`,
	"daterange":       "[2026-09-15,2026-09-16)",
	"floatrange":      "[0,1] == [-0,1] | [0,1)",
	"nummultirange":   "{} | {[1.0,2),[3,)} == {[1,2),[3.0,)} | {[1,2)}",
	"floatmultirange": "{[0,1]} == {[-0,1]}",
}

// SampleTable is the quoted name of a type's table: "of int4".
func SampleTable(sqlType string) string { return pgx.Identifier{"of " + sqlType}.Sanitize() }

// SampleTables makes a table for each type, with no key: each value v, and a number for its meaning. Meaning 0 is NULL.
func SampleTables() string {
	var script strings.Builder
	script.WriteString("SET lc_monetary = 'C';" + sampleTypes)
	for sqlType, values := range Samples {
		fmt.Fprintf(&script, "CREATE TABLE %s (v %s, meaning int); INSERT INTO %[1]s VALUES (NULL, 0)", SampleTable(sqlType), sqlType)
		for meaning, group := range strings.Split(values, " | ") {
			for value := range strings.SplitSeq(group, " == ") {
				fmt.Fprintf(&script, ", ($value$%s$value$, %d)", value, meaning+1)
			}
		}
		script.WriteString(";")
	}
	return script.String()
}
