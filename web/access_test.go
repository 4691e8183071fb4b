package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/pgtest"
)

func TestSendingTheTokenFormAgainMakesNoToken(t *testing.T) {
	t.Parallel()
	s := emptyBroker(t)
	admin := s.admin()
	send := func(nonce string) int {
		return admin.post("/tokens", "nonce", nonce, "name", "agent", "role", "viewer").status
	}
	nonce := fieldIn(t, admin.page("/tokens"), "nonce")
	require.Equal(t, http.StatusOK, send(nonce))
	require.Equal(t, http.StatusConflict, send(nonce))
	s.call("DELETE", "/tokens/tok-1", nil)
	require.Equal(t, http.StatusConflict, send(nonce))
	require.Empty(t, s.call("GET", "/tokens", nil)["items"])
	require.Equal(t, http.StatusOK, send(fieldIn(t, admin.page("/tokens"), "nonce")))
}

func TestEndedSignInKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	const comment = "проверено по телефону & <почтой>"
	s := newSample(t)
	s.addUser("operator", "operator")
	operator := s.signedIn("operator", password)
	confirm := "/decisions/confirm?decision=accept&id=" + s.extra.ID + "&" + link
	page := operator.page(confirm)
	form := url.Values{"comment": {comment}}
	for _, name := range []string{"csrf", "back", "shown"} {
		form.Set(name, fieldIn(t, page, name))
	}
	linkIn := func(pattern, page string) string {
		return html.UnescapeString(regexp.MustCompile(pattern).FindStringSubmatch(page)[1])
	}
	requireResumed := func(path string) {
		t.Helper()
		resumed := textOf(operator.page(path))
		require.Contains(t, resumed, "Nothing has been decided or changed yet")
		require.Contains(t, resumed, comment)
		require.Empty(t, s.list("status=accepted"))
	}

	pgtest.Exec(t, s.DatabaseURL, `UPDATE sessions SET expires_at = now()`)
	refused := operator.send("POST", confirm, form)
	require.Equal(t, http.StatusUnauthorized, refused.status)
	require.Contains(t, refused.text(), "nothing was decided or changed")
	signIn := linkIn(`action="(/console/sign-in[^"]*)"`, refused.body)
	signedIn := operator.post(signIn, "name", "operator", "password", password, "draft", fieldIn(t, refused.body, "draft"))
	requireResumed(signedIn.header.Get("Location"))

	stale := operator.send("POST", confirm, form) // from a tab of the old sign-in
	require.Equal(t, http.StatusForbidden, stale.status)
	back := linkIn(`href="([^"]*)">Back to the form`, stale.body)
	requireResumed(back)

	operator.header.Set("Sec-Fetch-Site", "cross-site")
	operator.send("POST", confirm, form)
	require.NotContains(t, textOf(operator.page(back)), comment, "a draft is shown once, and another site cannot make one")
}
