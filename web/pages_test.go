package web_test

import (
	"encoding/csv"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

var (
	hrefs  = regexp.MustCompile(`href="(/console/[^"]*)"`)
	digits = regexp.MustCompile(`\d+`)
)

func TestEveryLinkLeadsToATranslatedPage(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	for language, word := range map[string]string{"en-GB": "Overview", "de, ru;q=0.8": "Обзор"} {
		admin := s.admin()
		admin.header.Set("Accept-Language", language)
		require.Contains(t, admin.page("/"), word)
		seen := map[string]bool{} // links that differ only in their numbers count as one
		for _, path := range s.pages() {
			page := admin.page(path)
			require.NotContains(t, page, "⟦", path)
			for _, found := range hrefs.FindAllStringSubmatch(page, -1) {
				if shape := digits.ReplaceAllString(found[1], "0"); !seen[shape] {
					seen[shape] = true
					require.NotContains(t, admin.page(html.UnescapeString(found[1])), "⟦", found[1])
				}
			}
		}
	}
}

func TestEmptyPagesSayWhatToDoNext(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	admin := s.admin()
	require.Contains(t, admin.page("/"), "sverka audit --source")
	require.Contains(t, admin.page("/"), "sverka check DIR")

	s.call("POST", "/inventory", object{"source_id": shop.SourceID, "target_id": shop.TargetID, "present": []object{{"entity": "orders", "uid": "1"}}})
	s.call("PUT", "/datasets/sales", object{})
	for _, path := range []string{
		"/partitions", "/partitions/tree", "/partitions/days", "/discrepancies", "/decisions", "/decisions/confirm",
		"/tables", "/runs", "/packets", "/log", "/calendar", "/day", "/roster", "/users", "/tokens",
	} {
		require.Regexp(t, `class="card empty"><p><b>[^<⟦]+</b></p><p>[^<⟦]+</p>`, admin.page(path+"?dataset=sales&date="+daysAgo(1)+"&"+link), path)
	}
}

func TestBadAddressIsRefusedInWords(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	admin := s.admin()
	for path, status := range map[string]int{
		"/nowhere": 404, "/partitions?source_id=unknown": 404, "/discrepancies/disc-1-99999": 404, "/packets/%00": 404,
		"/calendar?dataset=unknown": 404, "/partitions": 422, "/discrepancies?kind=odd&" + link: 422,
		"/discrepancies?search=%00&" + link: 422, "/discrepancies.csv?status=odd&" + link: 422, "/log?cursor=x&" + link: 422,
		"/partitions?path=%ff&" + link: 422, "/partitions?state=odd&" + link: 422, "/packets?status=odd&" + link: 422,
		"/day?dataset=sales&date=soon": 422, "/roster?dataset=sales&cursor=-1": 422,
		"/tables?source_id=unknown": 404, "/runs?source_id=unknown": 404, "/run?id=none&" + link: 404, "/run?id=%00&" + link: 422,
		"/runs?outcome=odd&" + link: 422, "/run/report?format=exe&id=" + repairRun + "&" + link: 404,
		"/decisions/confirm?decision=odd&which=matching&" + link: 422,
	} {
		refused := admin.get(path)
		require.Equal(t, status, refused.status, path)
		require.Contains(t, refused.body, `role="alert">`, path)
	}
}

func TestOnlyAFullMatchReadsEqual(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	admin, one, two := s.admin(), []protocol.Item{item("1", "aa", "")}, []protocol.Item{item("1", "aa", ""), item("2", "aa", "")}
	reads := func(want string) {
		t.Helper()
		require.Equal(t, want, regexp.MustCompile(`class="verdict \w+">([^<]+)`).FindStringSubmatch(admin.page("/"))[1])
	}
	s.call("PATCH", "/links/shop-erp/warehouse", object{})
	reads("Not fully compared")
	s.report(compared(shop, "", "a", "orders", one, one)...)
	reads("Equal")
	for n, run := range []struct {
		outcome protocol.RunOutcome
		tables  []protocol.TableResult
		reads   string
	}{
		{protocol.RunFailed, nil, "Not fully compared"},
		{protocol.RunFailed, []protocol.TableResult{{Entity: "orders", Error: "permission denied"}}, "Not fully compared"},
		{protocol.RunEqual, []protocol.TableResult{{Entity: "units"}}, "Not fully compared"},
		{protocol.RunDiffers, []protocol.TableResult{{Entity: "orders", Schema: []protocol.SchemaDifference{{Entity: "orders", Kind: "type"}}}}, "Different"},
		{protocol.RunEqual, []protocol.TableResult{{Entity: "orders", InForce: protocol.InForce{Filters: []string{"id < 3"}}}}, "Equal as compared"},
		{protocol.RunEqual, []protocol.TableResult{{Entity: "orders"}}, "Equal"},
	} {
		s.call("PUT", fmt.Sprint("/runs/run-", n), protocol.Run{
			LinkKey: shop, Command: protocol.CommandAudit, StartedAt: time.Now(), Outcome: run.outcome, Tables: run.tables,
		})
		reads(run.reads)
	}
	s.call("PUT", "/runs/undone", protocol.Run{
		LinkKey: shop, Command: protocol.CommandUndo, StartedAt: time.Now(), Outcome: protocol.RunEqual, Applied: 1,
		Tables: []protocol.TableResult{{Entity: "orders", Unaudited: true, Written: protocol.Written{Deleted: 1}}},
	})
	reads("Not fully compared")
	require.Contains(t, textOf(admin.page("/tables?"+link)), "Not fully compared Changed since by an apply or an undo")
	s.call("PUT", "/runs/again", protocol.Run{
		LinkKey: shop, Command: protocol.CommandAudit, StartedAt: time.Now(), Outcome: protocol.RunEqual,
		Tables: []protocol.TableResult{{Entity: "orders"}},
	})
	reads("Equal")
	pair := compared(shop, "", "b", "orders", one, two)
	s.report(pair[0])
	reads("Not fully compared")
	s.report(pair[1])
	reads("Different")
	s.call("PATCH", "/links/shop-erp/warehouse", object{"extra": "keep"})
	reads("Within the threshold")
}

func TestDecisionDoesOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	admin, confirm := s.admin(), "/decisions/confirm?decision=approve&which=matching&action=decide&"+link
	page := admin.page(confirm)
	require.Contains(t, textOf(page), "2 rows will be overwritten on the target. 3 rows will be deleted from the target.")

	unconfirmed := admin.post(confirm, "shown", fieldIn(t, page, "shown"), "comment", "checked by phone")
	require.Equal(t, http.StatusUnprocessableEntity, unconfirmed.status)
	require.Contains(t, unconfirmed.body, "checked by phone")

	s.report(compared(shop, "", "catalog/couriers", "couriers", []protocol.Item{item("1", "aa", "")}, []protocol.Item{item("1", "bb", "")})...)
	overtaken := admin.post(confirm, "shown", fieldIn(t, page, "shown"), "deleting", "3")
	require.Equal(t, http.StatusConflict, overtaken.status)
	require.Len(t, s.list("action=decide"), 6)

	for range 2 { // a double click
		sent := admin.post(confirm, "shown", fieldIn(t, overtaken.body, "shown"), "once", fieldIn(t, overtaken.body, "once"), "deleting", "3")
		require.Equal(t, http.StatusSeeOther, sent.status)
		require.Contains(t, textOf(admin.page(sent.header.Get("Location"))), "The decision on 6 discrepancies is recorded.")
	}
	require.Empty(t, s.list("action=decide"))
	require.Len(t, s.list("action=delete"), 3)
}

func TestAPublicationNamesItsPartsAndItsSet(t *testing.T) {
	t.Parallel()
	require.Regexp(t, `\d parts +snapshot <code>`, newSample(t).admin().page(dayPath(5)))
}

func TestPublishTakesTheSetThatWasShown(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	admin, day := s.admin(), "/datasets/sales/days/"+daysAgo(1)
	require.Equal(t, http.StatusConflict, admin.post("/day/publish?dataset=sales&date="+daysAgo(1)).status)
	deliver := func(snapshot string) {
		for n := 1; n <= 5; n++ {
			s.call("POST", day+"/parts", object{"key": fmt.Sprintf("store_%03d", n), "snapshot_id": snapshot, "count": 1})
		}
	}
	deliver("seen")
	form := regexp.MustCompile(`action="(/console/day/publish[^"]*)"`).FindStringSubmatch(admin.page(dayPath(1)))[1]
	deliver("newer")

	require.Equal(t, http.StatusSeeOther, admin.post(html.UnescapeString(form)).status)
	require.Equal(t, "seen", s.call("GET", "/datasets/sales/current", nil)["snapshot_id"])
}

func TestFormsChangeWhatTheyName(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	admin := s.admin()
	good := func(path string, fields ...string) string {
		t.Helper()
		sent := admin.post(path, fields...)
		require.Equal(t, http.StatusSeeOther, sent.status, sent.text())
		return textOf(admin.page(sent.header.Get("Location")))
	}

	refused := admin.post("/policies?"+link, "threshold", "7")
	require.Equal(t, http.StatusUnprocessableEntity, refused.status)
	require.Equal(t, "7", fieldIn(t, refused.body, "threshold"))
	good("/policies?"+link, "threshold", "0.5")
	// confirmed returns the text of the confirmation.
	confirmed := func(path string, fields ...string) string {
		t.Helper()
		asked := admin.post(path, fields...)
		require.Equal(t, http.StatusOK, asked.status, asked.text())
		good(path, append(fields, "shown", fieldIn(t, asked.body, "shown"))...)
		return asked.text()
	}
	require.Contains(t, confirmed("/policies?"+link, "extra", "keep"), "overwrite or delete no row")
	const override = "/policies/entity?" + link
	require.Contains(t, confirmed(override, "entity", "customers", "entity_conflict", "source_wins"), "2 rows will be overwritten")
	confirmed(override, "entity", "customers", "entity_conflict", "", "entity_missing", "manual")
	require.Contains(t, confirmed(override, "entity", "products", "remove", "yes"), "conflict of products: source_wins → —")
	require.Contains(t, admin.post(override, "entity", "Orders", "entity_extra", "keep").text(), `did you mean "orders"?`)
	require.Contains(t, admin.post(override, "entity", "later", "entity_extra", "keep").text(), "protects nothing yet")
	require.Regexp(t, `value="source_wins" selected`, strings.SplitN(admin.page("/policies?entity=customers&"+link), "entity_conflict", 2)[1])
	settings := brokertest.Call[protocol.LinkInfo](t, s.Server, "GET", "/links/shop-erp/warehouse", nil)
	require.Equal(t, []any{0.5, protocol.ExtraKeep, protocol.ConflictManual}, []any{settings.Threshold, settings.Extra, settings.Conflict})
	require.Equal(t, map[string]protocol.EntityPolicy{"customers": {Conflict: protocol.SourceWins, Missing: protocol.MissingManual}}, settings.Entities)

	s.connectAgents(protocol.Heartbeat{})
	require.Contains(t, good("/partitions/audit?prefix=orders/store_002/&"+link), "report 40 partitions again")
	good("/packets/" + s.large + "/cancel")
	require.Equal(t, "failed", s.call("GET", "/packet/"+s.large, nil)["status"])

	good("/roster?dataset=sales", "keys", "store_008\r\n\r\n store_007 \r\nstore_008", "owner", "east-team")
	good("/roster/remove?dataset=sales&key=store_001")
	expected := func(ago int) string {
		return fmt.Sprint(s.call("GET", "/datasets/sales/days/"+daysAgo(ago), nil)["expected"])
	}
	require.Equal(t, "[store_002 store_003 store_004 store_005 store_006 store_007 store_008]", expected(0))
	require.Equal(t, "[store_001 store_002 store_003 store_004 store_005 store_006]", expected(1))

	issued := admin.post("/tokens", "name", "agent", "role", "source", "source_id", "shop-erp")
	secret := regexp.MustCompile(`id="secret">(\w+)`).FindStringSubmatch(issued.body)[1]
	require.NotContains(t, admin.page("/tokens"), secret)
	require.Equal(t, http.StatusOK, s.As(secret).Do(t, "GET", "/links", nil).Status)
	good("/tokens/revoke?token=tok-1")
	s.As(secret).Refused(t, http.StatusUnauthorized, "GET", "/links", nil)

	good("/users", "name", "analyst", "password", "a first phrase", "role", "viewer")
	good("/users/password?user=analyst", "password", password)
	analyst := s.signedIn("analyst", password)
	good("/users/remove?user=analyst")
	require.Equal(t, http.StatusSeeOther, analyst.get("/").status)
}

func TestExportHasEveryMatchAsText(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	many := []protocol.Item{item(formula, "aa", "Заказ; \"срочный\"\nвторая строка"), item("007", "aa", "")}
	for n := range protocol.MaxLimit {
		many = append(many, item(fmt.Sprint("u", n), "aa", ""))
	}
	s.report(compared(shop, "", "orders", "orders", many, []protocol.Item{item("only here", "aa", "")})...)

	for language, separator := range map[string]rune{"en": ',', "ru": ';'} {
		admin := s.admin()
		admin.header.Set("Accept-Language", language)
		file, marked := strings.CutPrefix(admin.page("/discrepancies.csv?kind=missing&"+link), "\uFEFF")
		require.True(t, marked)
		reader := csv.NewReader(strings.NewReader(file))
		reader.Comma = separator
		rows, err := reader.ReadAll()
		require.NoError(t, err)
		require.Equal(t, []string{"uid", "label"}, rows[0][5:7])
		labels := map[string]string{}
		for _, row := range rows[1:] {
			labels[row[5]] = row[6]
		}
		require.Equal(t, []int{len(many), len(many)}, []int{len(rows) - 1, len(labels)})
		require.Equal(t, many[0].Label, labels["'"+formula])
		require.Contains(t, labels, "'007")
	}
}
