package postgres

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/pgtest"
)

// only narrows a view to its first column, and makes that the key.
func only(view *connector.View) *connector.View {
	return &connector.View{Table: view.Table, Columns: view.Columns[:1:1], Key: []int{0}}
}

func TestEveryTypeComparesByMeaning(t *testing.T) {
	f := newFixture(t, pgtest.SampleTables())
	views, r := f.views(), f.reader()
	for sqlType := range pgtest.Samples {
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
	f := newFixture(t, pgtest.SampleTables())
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
	plain := newFixture(t, pgtest.SampleTables())
	odd := openFixture(t, pgtest.Private(t, os.Getenv("SVERKA_TEST_PG18_BIN")).URL(t), pgtest.SampleTables()+`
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
