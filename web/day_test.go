package web_test

import (
	"html"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// twoShops has the dataset sales, in Berlin, which expects A and B.
func twoShops(t *testing.T) (*sample, *visitor) {
	t.Helper()
	s := emptyBroker(t)
	s.call("PUT", "/datasets/sales", object{"timezone": "Europe/Berlin"})
	s.call("PUT", "/datasets/sales/roster", object{"members": []object{{"key": "A", "owner": "north"}, {"key": "B"}}})
	return s, s.admin()
}

func TestRosterFormsLoseNoEdit(t *testing.T) {
	t.Parallel()
	s, admin := twoShops(t)
	const shown = "?dataset=sales&date=2026-03-20"
	post := func(status int, path string, fields ...string) string {
		t.Helper()
		sent := admin.post(path, fields...)
		require.Equal(t, status, sent.status, sent.text())
		return sent.text()
	}

	post(http.StatusSeeOther, "/roster"+shown, "keys", "D", "effective_from", "2026-03-28")
	post(http.StatusSeeOther, "/roster/remove"+shown+"&key=B", "effective_from", "2026-03-26")
	require.Regexp(t, `26 March 2026\s+B\s+leaves the roster.*28 March 2026\s+D\s+joins the roster`, textOf(admin.page("/roster"+shown)))
	require.Equal(t, []any{"A", "D"}, s.call("GET", "/datasets/sales/days/2026-03-28", nil)["expected"])

	require.Contains(t, post(http.StatusConflict, "/roster"+shown, "keys", "A"), "is already on the roster")
	require.Contains(t, post(http.StatusConflict, "/roster"+shown+"&key=B", "owner", "x", "effective_from", "2026-03-27"), "is not on the roster")
	post(http.StatusSeeOther, "/roster"+shown+"&key=A", "was_owner", "north", "owner", "south")
	post(http.StatusSeeOther, "/roster"+shown+"&key=A", "was_owner", "north", "owner", "north", "required", "false")
	require.Regexp(t, `A\s+south\s+Optional`, textOf(admin.page("/roster"+shown)))
}

func TestADaysPageSaysWhatIsKnown(t *testing.T) {
	t.Parallel()
	s, admin := twoShops(t)
	const day, page = "/datasets/sales/days/2026-03-20", "/day?dataset=sales&date=2026-03-20"
	deliver := func(id string, count int, problems ...object) {
		s.call("POST", day+"/parts", object{"key": "A", "delivery_id": id, "snapshot_id": "s1", "count": count, "problems": problems})
	}
	text := func() string { return textOf(admin.page(page)) }

	require.Contains(t, text(), "before the dataset began")
	deliver("first", 3)
	deliver("again", 1, object{"check": "total", "message": "not a number"})
	require.Regexp(t, `due 21 March 2026, 06:00 Europe/Berlin.*1 row .*3 rows`, text())
	require.NotContains(t, text(), "differs from the manifest")

	s.call("DELETE", day+"/parts/again", nil)
	s.call("PUT", day+"/waivers/B", object{"reason": "power cut"})
	publish := func() string {
		return html.UnescapeString(regexp.MustCompile(`action="(/console/day/publish[^"]*)"`).FindStringSubmatch(admin.page(page))[1])
	}
	stale := publish()
	deliver("first", 4)
	require.Contains(t, admin.post(stale).text(), "have changed since they were shown")
	require.Equal(t, http.StatusSeeOther, admin.post(publish()).status)
	require.Contains(t, text(), "Published in part")

	s.call("DELETE", day+"/waivers/B", nil)
	require.Regexp(t, `The deliveries are as published.*Without B, waived by \S+: power cut`, text())
	deliver("first", 5)
	require.Contains(t, text(), "Not as in revision 1: A")
}
