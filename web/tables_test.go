package web_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestOverviewOfManyLinksIsATableWorstFirst(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	var rows []protocol.Item
	for n := range 10 {
		rows = append(rows, item(fmt.Sprint(n), "aa", ""))
	}
	for till, lost := range []int{0, 1, 5, 0, 2} {
		s.report(compared(protocol.LinkKey{SourceID: fmt.Sprint("till-", till), TargetID: "office"}, "", "sales", "sales", rows, rows[lost:])...)
	}
	admin := s.admin()
	shown := func(path string) []string {
		return regexp.MustCompile(`till-\d → office \D+\d+%`).FindAllString(textOf(admin.page(path)), -1)
	}
	require.Equal(t, []string{
		"till-2 → office Different 50%", "till-4 → office Different 80%", "till-1 → office Different 90%",
		"till-0 → office Equal 100%", "till-3 → office Equal 100%",
	}, shown("/"))
	require.Equal(t, []string{"till-4 → office Different 80%"}, shown("/?search=LL-4+"))
}

func TestATableCanBeForgottenAndALinkDeleted(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	admin := s.admin()
	require.Regexp(t, `stock Could not be compared .* orders Different .* 15 missing`, textOf(admin.page("/tables?"+link)))

	require.Equal(t, http.StatusSeeOther, admin.post("/tables/forget?entity=orders&"+link).status)
	require.NotContains(t, admin.page("/tables?"+link), "entity=orders")
	require.Empty(t, s.list("entity=orders"))

	require.Equal(t, http.StatusForbidden, s.holderOf(object{"role": "operator"}).post("/delete?"+link, "source", "shop-erp").status)
	require.Equal(t, http.StatusUnprocessableEntity, admin.post("/delete?"+link, "source", "billing").status)
	s.connectAgents(protocol.Heartbeat{})
	require.Contains(t, admin.post("/delete?"+link, "source", "shop-erp").text(), "stop it first")
	s.connectAgents(protocol.Heartbeat{Stopped: true})
	require.Equal(t, http.StatusSeeOther, admin.post("/delete?"+link, "source", "shop-erp").status)
	require.NotContains(t, admin.page("/"), "shop-erp")
	require.Contains(t, admin.page("/"), "billing")
}

func TestNothingIsPromisedOfAgentsThatAreNotThere(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	s.report(compared(shop, "", "orders", "orders", []protocol.Item{item("1", "aa", "")}, []protocol.Item{item("1", "bb", "")})...)
	admin := s.admin()
	viewer := s.holderOf(object{"role": "viewer"})
	difference := "/discrepancies/" + s.find("").ID
	coverage := func() float64 {
		return brokertest.Call[protocol.Status](t, s.Server, "GET", "/reconcile/status?"+link, nil).Coverage
	}
	copiesAsked := func() []protocol.Task {
		return brokertest.Call[protocol.Tasks](t, s.Server, "GET", "/reconcile/tasks?kind=bodies&side=target&"+link, nil).Items
	}

	require.Contains(t, admin.page("/"), "No agents")
	refused := admin.post("/partitions/audit?" + link)
	require.Equal(t, http.StatusConflict, refused.status)
	require.Contains(t, refused.text(), "sverka audit --source URL --target URL --broker "+s.URL+" --source-id shop-erp --target-id warehouse")
	require.NotContains(t, refused.text(), "Ask anyway")
	require.EqualValues(t, 1, coverage())
	require.Contains(t, viewer.page(difference), "--bodies all")

	s.connectAgents(protocol.Heartbeat{Error: "the database is starting up"})
	require.Contains(t, admin.page("/tables?"+link), "the database is starting up")
	require.Contains(t, admin.post("/partitions/audit?"+link).text(), "Ask anyway")
	viewer.page(difference)
	require.Empty(t, copiesAsked())

	s.connectAgents(protocol.Heartbeat{})
	require.Contains(t, admin.page("/"), "Agents connected")
	require.Contains(t, viewer.page(difference), "The agents are asked for both copies.")
	s.call("GET", "/reconcile"+difference+"?fetch=true", nil)
	require.Len(t, copiesAsked(), 1)

	s.connectAgents(protocol.Heartbeat{Stopped: true})
	require.Equal(t, http.StatusSeeOther, admin.post("/partitions/audit?"+link, "anyway", "yes").status)
	require.Zero(t, coverage())
	admin.post("/agents/forget?side=target&" + link)
	require.Contains(t, textOf(admin.page("/")), "Source: agent stopped Target: no agent")
}
