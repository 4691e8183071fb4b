package odata_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/connector/odata"
	"sverka/internal/row"
	"sverka/internal/testkit/conformance"
	"sverka/internal/testkit/enginetest"
	onec "sverka/internal/testkit/onectest"
)

const orders = 45

func open(t *testing.T, url string) *odata.Database {
	t.Helper()
	db, err := odata.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

// setup gives a filled infobase, read in pages of ten.
func setup(t *testing.T, options string) (*onec.Server, *enginetest.Side) {
	t.Helper()
	server := onec.Start(t)
	server.Fill(orders)
	return server, enginetest.Alone(t, open(t, server.URL+"?page_size=10"+options))
}

// spelled is a row by column name.
func spelled(view *connector.View, r connector.Row) map[string]string {
	fields := map[string]string{}
	for i, value := range r.Values {
		if fields[view.Columns[i].Name] = value.Text; value.Null {
			fields[view.Columns[i].Name] = "NULL"
		}
	}
	return fields
}

func countRows(t *testing.T, side *enginetest.Side, view *connector.View) (n int, err error) {
	t.Helper()
	err = side.Begin(t).Stream(t.Context(), view, nil, func(connector.Row) error { n++; return nil })
	return n, err
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server, side := setup(t, "")
	server.Delete(onec.Counterparties, onec.Ref(onec.FirstCounterparty+2)) // 1C lets references dangle.
	conformance.Reading(t, side.Database, map[string]int{
		onec.Counterparties: 2, onec.Products: 3, onec.Orders: orders, onec.OrderLines: 2 * orders, onec.Prices: 3, onec.StockRecords: 2 * orders,
	})
}

func TestTheCatalogComesFromMetadata(t *testing.T) {
	t.Parallel()
	_, side := setup(t, "")
	described := map[string]string{}
	for name, view := range side.Views {
		described[name] = strings.Join(view.Table.Key, "+")
		for _, fk := range view.Table.ForeignKeys {
			described[name] += fmt.Sprintf(", %s to %s", fk.Columns[0], fk.Parent)
		}
	}
	require.Equal(t, map[string]string{
		onec.Counterparties: "Ref_Key, Головной_Key to " + onec.Counterparties + ", Адрес_Key to " + onec.Addresses,
		onec.Addresses:      "Ref_Key",
		onec.Units:          "Ref_Key",
		onec.Products:       "Ref_Key, Единица_Key to " + onec.Units,
		onec.Barcodes:       "Штрихкод, Номенклатура_Key to " + onec.Products,
		onec.Postings:       "Recorder_Key+LineNumber",
		onec.Orders:         "Ref_Key, Контрагент_Key to " + onec.Counterparties,
		onec.OrderLines:     "Ref_Key+LineNumber, Ref_Key to " + onec.Orders + ", Номенклатура_Key to " + onec.Products,
		onec.Prices:         "Period+Номенклатура_Key+Контрагент_Key, Номенклатура_Key to " + onec.Products + ", Контрагент_Key to " + onec.Counterparties,
		onec.StockRecords:   "Recorder+LineNumber+Recorder_Type",
	}, described)
}

func TestValuesKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	first := func(side *enginetest.Side, set string, ref int) map[string]string {
		return spelled(side.Views[set], side.Rows(t, set)[onec.Ref(ref)])
	}
	_, side := setup(t, "")
	require.Equal(t, map[string]string{
		"Ref_Key": onec.Ref(onec.FirstOrder), "DeletionMark": "false", "Number": "ЗК-000", "Date": "2026-09-01 21:40:09", "Posted": "true",
		"Контрагент_Key": "NULL", "ДатаОтгрузки": "0001-01-01 00:00:00", "Основание": "NULL", "Основание_Type": "StandardODATA.Undefined",
		"Сумма": "12345678901234567.89",
	}, first(side, onec.Orders, onec.FirstOrder))
	require.Equal(t, `\x000102ff`, first(side, onec.Products, onec.FirstProduct)["Фото_Base64Data"])
	for _, price := range side.Rows(t, onec.Prices) {
		require.Equal(t, onec.EmptyRef, spelled(side.Views[onec.Prices], price)["Контрагент_Key"], "a key is never NULL")
		require.Nil(t, price.Parents[1])
	}

	_, side = setup(t, "&null=dates")
	require.Subset(t, first(side, onec.Orders, onec.FirstOrder), map[string]string{"Контрагент_Key": onec.EmptyRef, "ДатаОтгрузки": "NULL"})
}

func TestAReferenceToAnotherColumnIsJoined(t *testing.T) {
	t.Parallel()
	server, side := setup(t, "")
	order := onec.Order(1)
	order["Number"] = "Товар 2"
	server.Put(onec.Orders, order)
	view := *side.Views[onec.Orders]
	view.Refs = []connector.Ref{{Columns: []int{2}, Parent: side.Views[onec.Products], ParentColumns: []string{"Description"}}}
	rows := enginetest.Read(t, side.Begin(t), &view, nil)
	require.Equal(t, []row.Value{{Text: onec.Ref(onec.FirstProduct + 2)}}, rows[onec.Ref(onec.FirstOrder+1)].Parents[0])
	require.Nil(t, rows[onec.Ref(onec.FirstOrder)].Parents[0])
}

// onPage returns or disturbs the list request that skips that many rows.
func onPage(skip string, act func(http.ResponseWriter) (answered bool)) onec.Quirks {
	return onec.Quirks{Intercept: func(w http.ResponseWriter, r *http.Request) bool { return r.URL.Query().Get("$skip") == skip && act(w) }}
}

func TestAFailedReadIsAnErrorAndNeverAShortList(t *testing.T) {
	t.Parallel()
	server, side := setup(t, "")
	says := func(body string) onec.Quirks {
		return onPage("18", func(w http.ResponseWriter) bool { fmt.Fprint(w, body); return true })
	}
	for _, c := range []struct {
		quirks onec.Quirks
		cause  string
	}{
		{onec.Quirks{Restricted: onec.Orders}, "Нарушение прав доступа; check the user"},
		{onec.Quirks{HeaviestPage: 1}, "Недостаточно памяти"},
		{onec.Quirks{HeaviestPage: 1, Errors: onec.AsException}, "500: Ошибка при выполнении запроса: Недостаточно памяти"},
		{onec.Quirks{HeaviestPage: 1, Errors: onec.AsPage}, "500: 1C:Enterprise 8 application error: Ошибка by reason: Недостаточно памяти"},
		{says(`<html><h2>1C:Enterprise 8 application error:</h2>Диск &laquo;C&raquo; полон`), "Диск «C» полон"},
		{says(`{"value": []}`), "no longer in its place"},
		{says(`{"value": [{"Ref_Key": "`), "cut off"},
		{says(`{}`), "no list of rows"},
		{says(`<html>Сеанс завершён</html>`), "web page"},
		{onPage("0", func(w http.ResponseWriter) bool { fmt.Fprint(w, `{"value": []}`); return true }), "counted 45 rows, gave 0"},
		{onPage("0", func(w http.ResponseWriter) bool { fmt.Fprint(w, `{"value": [{"Ref_Key": "a"}]}`); return true }), "lacks the field"},
		{onPage("0", func(w http.ResponseWriter) bool { fmt.Fprint(w, `{"value": [{}, {}]}`); return true }), "came twice"},
		{onPage("9", func(w http.ResponseWriter) bool { w.WriteHeader(http.StatusFound); return true }), "no redirect"},
	} {
		server.Behave(c.quirks)
		_, err := countRows(t, side, side.Views[onec.Orders])
		require.ErrorContains(t, err, c.cause)
	}
}

// One delete and one insert keep the count and repeat no row, yet may move a row across the edge of a page.
func TestNoWriteDuringAReadHidesARowThatStayed(t *testing.T) {
	t.Parallel()
	server, side := setup(t, "")
	const added = 700
	failures := 0
	for removed := range orders {
		server.Behave(onPage("18", func(http.ResponseWriter) bool {
			server.Delete(onec.Orders, onec.Ref(onec.FirstOrder+removed))
			server.Put(onec.Orders, onec.Order(added+removed))
			return false
		}))
		seen := map[string]bool{}
		err := side.Begin(t).Stream(t.Context(), side.Views[onec.Orders], nil, func(r connector.Row) error {
			seen[r.Values[0].Text] = true
			return nil
		})
		for i := range orders {
			require.True(t, err != nil || i == removed || seen[onec.Ref(onec.FirstOrder+i)], "order %d was lost", i)
		}
		if err != nil {
			require.ErrorContains(t, err, "changed while it was being read")
			failures++
		}
		server.Delete(onec.Orders, onec.Ref(onec.FirstOrder+added+removed))
		server.Put(onec.Orders, onec.Order(removed))
	}
	require.NotZero(t, failures)
}

func TestAHeavyPageShrinksAndAGatewayFaultIsRetried(t *testing.T) {
	t.Parallel()
	server, side := setup(t, "")
	var failed atomic.Bool
	quirks := onPage("5", func(w http.ResponseWriter) bool {
		if failed.Swap(true) {
			return false
		}
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	quirks.HeaviestPage = 3
	server.Behave(quirks)
	n, err := countRows(t, side, side.Views[onec.Orders])
	require.NoError(t, err)
	require.Equal(t, orders, n)
	require.True(t, failed.Load())
}

func TestFetchIsSureOfAnAbsence(t *testing.T) {
	t.Parallel()
	server, side := setup(t, "")
	fetch := func(set string, rest ...row.Value) (stamps []string, err error) {
		var keys [][]row.Value
		for _, ref := range []int{onec.FirstOrder, 9999} {
			keys = append(keys, append([]row.Value{{Text: strings.ToUpper(onec.Ref(ref))}}, rest...))
		}
		err = side.Begin(t).Fetch(t.Context(), side.Views[set], keys, func(r connector.Row) error {
			stamps = append(stamps, r.Stamp)
			return nil
		})
		return stamps, err
	}
	before, err := fetch(onec.Orders)
	require.NoError(t, err)
	require.Len(t, before, 1)

	server.Put(onec.Orders, onec.Order(0))
	server.Behave(onec.Quirks{BlindFilters: true})
	after, err := fetch(onec.Orders)
	require.NoError(t, err)
	require.Len(t, after, 1)
	require.NotEqual(t, before, after, "a write that alters nothing still moves the stamp")
	lines, err := fetch(onec.OrderLines, row.Value{Text: "2"})
	require.NoError(t, err)
	require.Len(t, lines, 1)

	server.Behave(onec.Quirks{RefusesFilters: true})
	again, err := fetch(onec.Orders)
	require.NoError(t, err)
	require.Equal(t, after, again)
	lines, err = fetch(onec.OrderLines, row.Value{Text: "2"})
	require.NoError(t, err)
	require.Len(t, lines, 1)

	server.Behave(onec.Quirks{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "guid") {
			http.NotFound(w, r)
		}
		return strings.Contains(r.URL.Path, "guid")
	}})
	_, err = fetch(onec.Orders)
	require.ErrorContains(t, err, "404", "a web server's 404 is not 1C's word")
}

func TestALookupTellsWhichRowsFailTheFilter(t *testing.T) {
	t.Parallel()
	_, side := setup(t, "")
	view := *side.Views[onec.Orders]
	want := map[string]bool{}
	for uid := range side.Rows(t, onec.Orders) {
		want[uid] = true
	}
	view.Where = "Date lt datetime'2026-09-03T00:00:00'"
	inScope := enginetest.Read(t, side.Begin(t), &view, nil)
	require.NotEmpty(t, inScope)
	require.Less(t, len(inScope), len(want))
	for uid := range inScope {
		want[uid] = false
	}
	outside := map[string]bool{}
	require.NoError(t, connector.Lookup(t.Context(), side.Begin(t), &view, slices.Collect(maps.Keys(want)), func(uid string, r connector.Row) error {
		outside[uid] = r.Outside
		return nil
	}))
	require.Equal(t, want, outside)
}

func TestWhereIsCheckedBeforeOneCCanMisreadIt(t *testing.T) {
	t.Parallel()
	_, side := setup(t, "")
	view := *side.Views[onec.Orders]
	view.Where = "Date lt datetime'2026-09-03T00:00:00' and Posted eq true and Number ne 'a+b c'"
	n, err := countRows(t, side, &view)
	require.NoError(t, err)
	require.Equal(t, 4, n)

	for where, cause := range map[string]string{
		"Postd eq true":                        `no field Postd; did you mean "Posted"`,
		"not(Postd)":                           "no field Postd",
		"Ref_Key gt guid'" + onec.Ref(1) + "'": "eq guid",
		"Контрагент_Key eq '" + onec.Ref(1) + "'": "eq guid",
		"Основание eq guid'" + onec.Ref(1) + "'":  "cast(",
	} {
		view.Where = where
		_, err := countRows(t, side, &view)
		require.ErrorContains(t, err, cause)
	}
}

func TestABadAddressIsNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	server := onec.Start(t)
	password := url.QueryEscape(onec.Password)
	for _, signInPage := range []bool{false, true} {
		server.Behave(onec.Quirks{SignInPage: signInPage})
		for address, cause := range map[string]string{
			strings.Replace(server.URL, password, "secret", 1):   "the password",
			strings.Replace(server.URL, password, "sec/ret", 1):  "%2F",
			strings.Replace(server.URL, "/trade", "/traders", 1): "base's name",
			server.URL + "?allowedOnly=true":                     "would look deleted",
			server.URL + "?page_size=1":                          "page_size",
		} {
			db, err := odata.Open(t.Context(), address)
			if err == nil {
				_, err = db.Catalog(t.Context())
				db.Close()
			}
			require.ErrorContains(t, err, cause)
			require.NotRegexp(t, "sec/?ret|"+password+"|"+onec.Password, err.Error())
		}
	}
}

func TestIdentityIgnoresCredentialsAndDefaults(t *testing.T) {
	for _, address := range []string{"odata+https://a:b@ERP.example/trade", "odata+https://erp.example:443/trade/odata/standard.odata/?page_size=5"} {
		identity, err := odata.Identity(address)
		require.NoError(t, err)
		require.Equal(t, "erp.example:443/trade", identity)
	}
}
