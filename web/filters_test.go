package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

// linkWith is the address of the first link whose text is that.
func linkWith(t *testing.T, page, text string) string {
	t.Helper()
	for _, found := range regexp.MustCompile(`<a [^>]*href="([^"]*)"[^>]*>(.*?)</a>`).FindAllStringSubmatch(page, -1) {
		if textOf(found[2]) == text {
			return html.UnescapeString(found[1])
		}
	}
	t.Fatalf("no link reads %q in: %s", text, textOf(page))
	return ""
}

func rowsOn(page string) int { return strings.Count(page, `<th scope="row">`) }

func TestCountsFollowTheFilterAndKeepIt(t *testing.T) {
	t.Parallel()
	admin := newSample(t).admin()
	for _, c := range []struct {
		path, count string
		rows        int
	}{
		{"/partitions?path=store_002", "1 differs", 1},
		{"/partitions?path=store_002&state=mismatch", "39 match", 39},
		{"/discrepancies?path=store_002", "2 missing", 2},
		{"/discrepancies?entity=customers&kind=extra", "6 in all", 6},
		{"/discrepancies?search=C-10", "2 with other content", 2},
		{"/decisions?search=C-2001&queue=accepted", "Waiting: 1", 1},
	} {
		require.Equal(t, c.rows, rowsOn(admin.page(linkWith(t, admin.page(c.path+"&"+link), c.count))), c.path)
	}
	admin.header.Set("Accept-Language", "ru")
	require.Contains(t, textOf(admin.page("/discrepancies?"+link)), "3 лишних")
}

func TestSearchForgivesSpacesAndCase(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	s.report(compared(shop, "", "documents/station/2026-12-05", "orders", []protocol.Item{item("1", "aa", "Order SO-12651")}, nil)...)
	s.report(compared(shop, "", "documents/Гавань/2026-11-05", "orders", []protocol.Item{item("2", "aa", "Order SO-7")}, nil)...)
	admin := s.admin()
	for _, text := range []string{"Station", "station/2026-12-*", " гавань ", "*/STATION/*"} {
		for _, field := range []string{"/partitions?path=", "/discrepancies?path=", "/discrepancies?search="} {
			require.Equal(t, 1, rowsOn(admin.page(field+url.QueryEscape(text)+"&"+link)), field+text)
		}
	}
	for text, rows := range map[string]int{"SO-12651 ": 1, "so-*1": 1, "2026": 0, " ": 2} {
		require.Equal(t, rows, rowsOn(admin.page("/discrepancies?search="+url.QueryEscape(text)+"&"+link)), text)
	}
}

func TestAWholeIDIsNoPrefixOfAnother(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	for _, table := range []string{"public.order", "public.order_line"} {
		s.report(compared(shop, "", table, table, nil, nil)...)
	}
	admin := s.admin()
	tree := admin.page("/partitions/tree?" + link)
	require.Equal(t, 1, rowsOn(admin.page(linkWith(t, tree, "public.order"))))

	s.connectAgents(protocol.Heartbeat{})
	audit := regexp.MustCompile(`action="([^"]*audit[^"]*public.order&[^"]*)"`).FindStringSubmatch(tree)[1]
	require.Equal(t, http.StatusSeeOther, admin.post(html.UnescapeString(audit)).status)
	for _, view := range []string{"/partitions", "/partitions/tree", "/partitions/days"} {
		page := admin.page(view + "?" + link)
		require.Contains(t, page, "1 partition waits for the audit", view)
		require.Contains(t, page, `hx-trigger="every`, view)
	}
}

func TestHeatMapHidesNoDayThatDiffers(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	lost := []protocol.Item{item("1", "aa", "")}
	first := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	reports := compared(shop, "", "orders/2019-12-31", "orders", lost, nil)
	for n := range 400 {
		reports = append(reports, compared(shop, "", "orders/"+first.AddDate(0, 0, 4*n).Format(time.DateOnly), "orders", nil, nil)...)
	}
	s.report(reports...)
	s.report(compared(shop, "", "orders/undated", "orders", []protocol.Item{item("2", "aa", "")}, nil)...)
	admin := s.admin()
	for _, prefix := range []string{"", "orders/"} {
		page := admin.page("/partitions/days?prefix=" + prefix + "&" + link)
		require.Contains(t, page, "1 day that differs or is not compared is on another page")
		require.Contains(t, page, "1 partition that differs or is not compared has no date")
		require.Contains(t, admin.page(linkWith(t, page, "Next page")), "31 December 2019: Mismatch")
	}
}

func TestADifferingPartitionLeavesNothingResolved(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	pair := compared(shop, "night", "orders", "orders", []protocol.Item{item("1", "aa", "")}, nil)
	pair[0].Items = nil
	s.report(pair...)
	whole := s.find("kind=partition_mismatch")
	task := brokertest.Call[protocol.Tasks](t, s.Server, "GET", "/reconcile/tasks?side=source&"+link, nil).Items[0]
	s.call("POST", "/reconcile/tasks/"+task.ID+"/items", object{"total": 1, "items": []protocol.Item{item("1", "aa", "")}})

	require.Len(t, s.list("status=all&skip_replaced=true"), 1)
	require.Equal(t, protocol.DiscrepancyResolved, s.find("status=all&kind=partition_mismatch").Status)
	admin := s.admin()
	require.Contains(t, textOf(admin.page("/discrepancies?status=resolved&"+link)), "0 in all")
	require.Contains(t, textOf(admin.page("/discrepancies/"+whole.ID)), "Replaced")
}
