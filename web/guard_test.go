package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/web"
)

// routes lists the console's own routes of a method, aimed at the sample's rows, so that a new route is tested unasked.
func (s *sample) routes(method string) []string {
	e := echo.New()
	web.Mount(e, s.Services)
	open := []string{"", "/sign-in", "/sign-out", "/preferences", "/static/:name"}
	aim := strings.NewReplacer("/discrepancies/:id", "/discrepancies/"+s.conflict.ID, "/packets/:id", "/packets/"+s.large, "/log/:id", "/log/"+s.decision)
	var paths []string
	for _, route := range e.Routes() {
		if path, ours := strings.CutPrefix(route.Path, web.Root); ours && route.Method == method && !slices.Contains(open, path) {
			paths = append(paths, aim.Replace(path)+"?dataset=sales&date="+daysAgo(3)+"&"+link)
		}
	}
	require.NotEmpty(s.t, paths)
	return paths
}

func TestGuards(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	s.call("POST", "/reconcile/decisions", object{"ids": []string{s.extra.ID}, "decision": "accept"})
	s.decision = brokertest.Call[protocol.Page[protocol.LinkLogEntry]](t, s.Server, "GET", "/links/shop-erp/warehouse/log", nil).Items[0].DecisionID

	t.Run("nothing opens without a sign-in", func(t *testing.T) {
		stranger := s.anonymous()
		for _, path := range s.routes("GET") {
			require.Contains(t, stranger.get(path).header.Get("Location"), "/console/sign-in?back=", path)
		}
		for _, path := range s.routes("POST") {
			refused := stranger.post(path)
			require.Equal(t, http.StatusUnauthorized, refused.status, path)
			require.Contains(t, refused.text(), "Sign in to Sverka", path)
		}
		stranger.header.Set("HX-Request-Type", "partial")
		lapsed := stranger.get("/")
		require.Equal(t, http.StatusUnauthorized, lapsed.status)
		require.Contains(t, lapsed.header.Get("HX-Redirect"), "/console/sign-in")
	})

	t.Run("a form needs this sign-in's token", func(t *testing.T) {
		admin, other := s.admin(), fieldIn(t, s.admin().page("/"), "csrf")
		for _, path := range append(s.routes("POST"), "/sign-in", "/sign-out", "/preferences") {
			for _, form := range []url.Values{nil, {"csrf": {other}}} {
				refused := admin.send("POST", path, form)
				require.Equal(t, http.StatusForbidden, refused.status, path)
				require.Contains(t, refused.text(), "This form is out of date", path)
			}
		}
	})

	t.Run("a viewer can change nothing and is offered nothing", func(t *testing.T) {
		viewer := s.holderOf(object{"role": "viewer"})
		for _, path := range s.routes("POST") {
			refused := viewer.post(path)
			require.Equal(t, http.StatusForbidden, refused.status, path)
			require.NotContains(t, refused.text(), "This form is out of date", path)
		}
		for name, path := range s.pages() {
			if slices.Contains([]string{"confirm", "delete", "users", "tokens"}, name) {
				require.Equal(t, http.StatusForbidden, viewer.get(path).status, name)
				continue
			}
			_, main, _ := strings.Cut(viewer.page(path), "<main")
			for _, button := range regexp.MustCompile(`<button.*?</button>`).FindAllString(main, -1) {
				require.Contains(t, []string{"Filter", "Show"}, textOf(button), name)
			}
		}
	})

	t.Run("a scope hides every other link and dataset", func(t *testing.T) {
		s.call("PUT", "/datasets/stock", object{})
		outsider := s.holderOf(object{"role": "admin", "source_id": "billing", "dataset": "stock"})
		for _, path := range s.routes("GET") {
			if !strings.HasPrefix(path, "/?") {
				require.Equal(t, http.StatusForbidden, outsider.get(path).status, path)
			}
		}
		for _, path := range s.routes("POST") {
			require.Equal(t, http.StatusForbidden, outsider.post(path).status, path)
		}
		foreignID := "/decisions/confirm?source_id=billing&target_id=replica&decision=accept&id=" + s.extra.ID
		require.Equal(t, http.StatusForbidden, outsider.post(foreignID, "shown", "1/0/0").status)

		require.Equal(t, http.StatusNotFound, outsider.get("/run/report?source_id=billing&target_id=replica&format=md&id="+repairRun).status)

		overview := outsider.page("/")
		require.Contains(t, overview, "billing")
		require.Contains(t, overview, "stock")
		require.NotContains(t, overview, "shop-erp")
		require.NotContains(t, overview, "sales")
	})

	t.Run("pages keep to the policy and markup stays text", func(t *testing.T) {
		admin := s.admin()
		for name, path := range s.pages() {
			page := admin.get(path)
			require.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'", name)
			require.NotContains(t, page.header.Get("Content-Security-Policy"), "unsafe-", name)
			require.NotContains(t, page.body, "<img src=x", name)
		}
		for _, name := range []string{"packet", "day", "no-match", "decisions", "runs", "run"} {
			require.Contains(t, admin.get(s.pages()[name]).text(), markup, name)
		}
	})
}

func TestSignIn(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	s.addUser("analyst", "viewer")

	for back, want := range map[string]string{
		"/console/log?" + link:     "/console/log?" + link,
		"//example.test/console/x": "/console/", "https://example.test/console/x": "/console/", "/console/../links": "/console/", "": "/console/",
	} {
		signedIn := s.anonymous().post("/sign-in?back="+url.QueryEscape(back), "name", "analyst", "password", password)
		require.Equal(t, want, signedIn.header.Get("Location"), back)
		require.Regexp(t, `^sverka_session=\w+; Path=/console; .*HttpOnly; SameSite=Lax`, signedIn.header.Get("Set-Cookie"))
	}

	analyst := s.signedIn("analyst", password)
	require.Equal(t, http.StatusUnauthorized, analyst.post("/password", "password", "not mine", "new_password", "another phrase").status)
	require.Equal(t, http.StatusSeeOther, analyst.post("/password", "password", password, "new_password", "another phrase").status)
	require.Equal(t, http.StatusSeeOther, analyst.get("/").status, "the old sign-in has ended")

	known := s.signedIn("analyst", "another phrase")
	guesser := s.anonymous()
	for range 10 {
		wrong := guesser.post("/sign-in", "name", "analyst", "password", "a wrong guess")
		require.Equal(t, http.StatusUnauthorized, wrong.status)
		require.Equal(t, "analyst", fieldIn(t, wrong.body, "name"))
		require.NotContains(t, wrong.body, "a wrong guess")
	}
	limited := guesser.post("/sign-in", "name", "analyst", "password", "another phrase")
	require.Equal(t, http.StatusTooManyRequests, limited.status)
	require.NotEmpty(t, limited.header.Get("Retry-After"))
	require.Equal(t, http.StatusSeeOther, known.post("/sign-in", "name", "analyst", "password", "another phrase").status, "a known browser is not locked out")
}
