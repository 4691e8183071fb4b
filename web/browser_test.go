package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestAnalystFindsADifference(t *testing.T) {
	s := newSample(t)
	s.addUser("analyst", "viewer")
	b := openBrowser(t, s)

	b.open("/discrepancies?kind=extra&" + link)
	b.check("sign-in")
	b.signIn("analyst")
	b.sees("Test customer") // a pasted link outlives the sign-in

	b.follow("a", "Overview")
	b.follow("a", "shop-erp")
	b.follow(".tabs a", "Partitions")
	b.follow("a", "Tree")
	b.follow("a", "catalog")
	b.follow("a.figure", "")
	b.sees("Северный ветер")

	const onlyHarbour = `location.search.includes("search=harb") && document.querySelectorAll("tbody tr").length == 1`
	b.fill("search", "harb")
	b.until(onlyHarbour)
	require.True(t, evaluate[bool](b, `document.activeElement.name == "search"`), "typing keeps the focus")
	b.do(chromedp.Reload())
	b.until(onlyHarbour)
	export := evaluate[string](b, `fetch(document.getElementById("export").href).then(answer => answer.text())`)
	require.Contains(t, export, "C-1007")
	require.NotContains(t, export, "C-1012")

	b.follow("a", "Harbour Foods")
	require.ElementsMatch(t, [][]string{
		{"city", "Leith", "Leith␣␣"},
		{"credit_limit", "12500.00", "12050.00"},
		{"note", "Ring‹U+00A0›twice", "absent"},
		{"phone", "NULL", `"" empty string`},
		{"vat", "20\nnumber", "20\nstring"},
	}, evaluate[[][]string](b, `[...document.querySelectorAll(".diff tbody tr")].map(row => [...row.cells].map(cell => cell.innerText.trim()))`))

	s.call("POST", "/reconcile/decisions", object{"ids": []string{s.conflict.ID}, "decision": "accept", "comment": "known and harmless"})
	b.sees("known and harmless") // the page refreshes by itself

	b.back()
	b.until(onlyHarbour + ` && document.querySelector("[name=search]").value == "harb"`)
	b.back()
	b.sees("Северный ветер")
}

func TestOperatorSettlesTheQueueAndTheDay(t *testing.T) {
	s := newSample(t)
	s.addUser("operator", "operator")
	b := openBrowser(t, s)
	b.open("/")
	b.signIn("operator")

	b.follow(`a[href*="/decisions"]`, "5")
	b.press(`[value="`+s.extra.ID+`"]`, "", " ")
	b.follow("button", "Delete")
	b.sees("1 row will be deleted from the target.")
	b.fill("comment", "left by a test run")
	b.fill("deleting", "1")
	b.follow("#confirm", "")
	b.sees("The decision on 1 discrepancy is recorded.")
	approved := s.find("action=delete")
	require.Equal(t, []string{s.extra.ID, "operator", "left by a test run"}, []string{approved.ID, approved.Decision.By, *approved.Decision.Comment})

	b.press("[data-tick-all]", "", " ")
	b.follow("button", "Keep as it is")
	b.sees("Keep the target as it is for 4 discrepancies?")
	b.follow("#confirm", "")
	b.sees("Nothing is in this queue.")

	b.follow("a", "Kept")
	b.press("[name=which]", "", kb.ArrowRight)
	b.follow("button", "Return to the policy")
	b.follow("#confirm", "")
	require.Len(t, s.list("action=decide"), 4)

	b.follow("a", "Policies")
	b.fill("extra", "Keep")
	b.follow("button", "Save")
	b.follow("#confirm", "")
	require.Equal(t, protocol.KindExtra, s.find("status=accepted").Kind)
	b.follow("a", "Log")
	b.sees("extra: manual → keep")
	b.sees("left by a test run")

	b.follow("a", "Packets")
	b.follow("a", s.small)
	b.follow("a.box", "100301")
	require.Contains(t, evaluate[string](b, `document.getElementById("object").innerText`), "depends on couriers "+markup)

	b.follow("a", "Overview")
	b.follow(`a[href*="date=`+daysAgo(3)+`"]`, "")
	b.press("summary", "Waive", kb.Enter)
	b.fill("reason", "closed for stocktaking")
	b.check("waive")
	b.follow("button", "Waive")
	b.follow("#publish", "")
	b.sees("Revision 1")
	require.Equal(t, daysAgo(3), s.call("GET", "/datasets/sales/current", nil)["date"])

	b.press(".visitor summary", "", kb.Enter)
	b.follow("#sign-out", "")
	b.open("/")
	b.sees("Sign in to Sverka")
}

func TestEveryPageIsAccessible(t *testing.T) {
	s := newSample(t)
	s.addUser("admin", "admin")
	s.call("POST", "/tokens", object{"name": "erp-agent", "role": "source", "source_id": "shop-erp"})
	b, pages := openBrowser(t, s), s.pages()
	b.open("/")
	b.signIn("admin")
	b.choose("light")
	for name, path := range pages {
		b.open(path)
		b.check(name)
	}

	b.open("/")
	b.choose("dark")
	b.choose("ru")
	b.sees("Обзор")
	b.do(chromedp.EmulateViewport(390, 844))
	for name, path := range pages {
		b.open(path)
		b.check(name+"-dark-ru-narrow", "color-contrast", "link-name", "scrollable-region-focusable")
	}
}
