package postgres

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent/connector"
	"sverka/internal/agent/row"
	"sverka/internal/testkit/pgtest"
)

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

// samples has values of each type, parted by " | ". Those joined by " == " mean the same, and no others do.
var samples = map[string]string{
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

// sampleTables makes a table for each type, named after it, with a number for each meaning, and a NULL for meaning 0.
func sampleTables() string {
	var script strings.Builder
	script.WriteString("SET lc_monetary = 'C';" + sampleTypes)
	for sqlType, values := range samples {
		fmt.Fprintf(&script, "CREATE TABLE %s (v %s, meaning int); INSERT INTO %[1]s VALUES (NULL, 0)", quote("of "+sqlType), sqlType)
		for meaning, group := range strings.Split(values, " | ") {
			for value := range strings.SplitSeq(group, " == ") {
				fmt.Fprintf(&script, ", (%s, %d)", literal(value), meaning+1)
			}
		}
		script.WriteString(";")
	}
	return script.String()
}

// only narrows a view to its first column, and makes that the key.
func only(view *connector.View) *connector.View {
	return &connector.View{Table: view.Table, Columns: view.Columns[:1:1], Key: []int{0}}
}

func TestEveryTypeComparesByMeaning(t *testing.T) {
	f := newFixture(t, sampleTables())
	views, r := f.views(), f.reader()
	for sqlType := range samples {
		t.Run(sqlType, func(t *testing.T) {
			r, view := reader{r.snapshot, t}, views["of "+sqlType]
			value := only(view)
			hashOf, meaningOf := map[string]row.Hash{}, map[row.Hash]string{}
			var hashes []row.Hash
			var uids []string
			for _, streamed := range r.stream(view) {
				hash, meaning := value.Hash(streamed.Values), streamed.Values[1].Text
				if _, seen := hashOf[meaning]; !seen {
					hashOf[meaning], meaningOf[hash] = hash, meaning
				}
				require.Equal(t, hashOf[meaning], hash, "%q differs from what means the same", spell(streamed.Values))
				hashes, uids = append(hashes, hash), append(uids, value.UID(streamed.Values))
			}
			require.Len(t, meaningOf, len(hashOf), "two meanings hash alike")
			require.Equal(t, hashes, r.scan(value), "Scan and Stream disagree")

			for _, uid := range uids {
				var found []string
				require.NoError(t, connector.Lookup(t.Context(), r, value, []string{uid}, func(uid string, _ connector.Row) error {
					found = append(found, uid)
					return nil
				}))
				require.Len(t, found, countOf(uids, uid), "the rows with uid %s", uid)
			}
		})
	}
}

func countOf(list []string, wanted string) (n int) {
	for _, item := range list {
		if item == wanted {
			n++
		}
	}
	return n
}

func TestScanAgreesWithStreamWhateverTheOtherSideHas(t *testing.T) {
	f := newFixture(t, sampleTables())
	views, r := f.views(), f.reader()
	for _, sqlType := range []string{"bool", "int8", "numeric", "float4", "float8", "text", "char(4)", "bytea", "date", "timestamp", "timestamptz", "uuid", "int[]"} {
		for _, other := range []row.Kind{row.Text, row.Char, row.Bool, row.Number, row.Float32, row.Instant, row.UUID, row.JSON} {
			view := only(views["of "+sqlType])
			view.Columns = []connector.ViewColumn{{Column: view.Columns[0].Column, As: row.Common(view.Columns[0].Type, row.Type{Kind: other})}}
			var hashes []row.Hash
			for _, streamed := range r.stream(view) {
				hashes = append(hashes, view.Hash(streamed.Values))
			}
			require.Equal(t, hashes, r.scan(view), "%s against %s", sqlType, other)
		}
	}
}

func TestVersionAndSettingsMakeNoDifference(t *testing.T) {
	plain := newFixture(t, sampleTables())
	odd := openFixture(t, pgtest.Private(t, os.Getenv("SVERKA_TEST_PG18_BIN")).URL(t), sampleTables()+`
		ALTER ROLE CURRENT_USER SET timezone = 'Asia/Kathmandu';
		ALTER ROLE CURRENT_USER SET datestyle = 'SQL, DMY';
		ALTER ROLE CURRENT_USER SET intervalstyle = sql_standard;
		ALTER ROLE CURRENT_USER SET extra_float_digits = -5;
		ALTER ROLE CURRENT_USER SET bytea_output = escape;
		ALTER ROLE CURRENT_USER SET client_encoding = WIN1251;
		ALTER ROLE CURRENT_USER SET quote_all_identifiers = on;
		ALTER ROLE CURRENT_USER SET search_path = other;`)
	plainViews, plainReader, oddViews, oddReader := plain.views(), plain.reader(), odd.views(), odd.reader()
	for name, view := range plainViews {
		require.Equal(t, view.Columns[0].Type, oddViews[name].Columns[0].Type, name)
		require.Equal(t, plainReader.stream(view), oddReader.stream(oddViews[name]), name)
		require.Equal(t, plainReader.scan(view), oddReader.scan(oddViews[name]), name)
	}
}

func TestOtherEncodingsAreRead(t *testing.T) {
	for encoding, c := range map[string]struct{ stored, want string }{
		"WIN1251":   {`\xff`, "я"},
		"SQL_ASCII": {`\xff`, "\xff"},
	} {
		admin := pgtest.Shared(t).Admin
		url := pgtest.URL(t)
		name := url[strings.LastIndex(url, "/")+1:]
		name, _, _ = strings.Cut(name, "?")
		pgtest.Exec(t, admin, "DROP DATABASE "+name)
		pgtest.Exec(t, admin, fmt.Sprintf("CREATE DATABASE %s OWNER %[1]s TEMPLATE template0 LOCALE 'C' ENCODING %s", name, encoding))
		f := openFixture(t, url, "CREATE TABLE t (id text PRIMARY KEY); INSERT INTO t VALUES (E'"+c.stored+"')")
		view, r := f.views()["t"], f.reader()
		require.Equal(t, []row.Hash{view.Hash(keyOf(c.want))}, r.scan(view), encoding)
		require.Equal(t, []string{c.want}, spellAll(r.fetch(view, keyOf("日"), keyOf(c.want))), encoding)
	}
}
