package web_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/web"
)

// visitor is a browser without JavaScript. It keeps cookies and does not follow redirects.
type visitor struct {
	t      testing.TB
	base   string
	client *http.Client
	header http.Header
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (s *sample) anonymous() *visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(s.t, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{t: s.t, base: s.URL + web.Root, client: &http.Client{Jar: jar, CheckRedirect: stay}, header: http.Header{}}
}

func (s *sample) signedIn(name, secret string) *visitor {
	s.t.Helper()
	v := s.anonymous()
	require.Equal(s.t, http.StatusSeeOther, v.post("/sign-in", "name", name, "password", secret).status)
	return v
}

func (s *sample) admin() *visitor { return s.signedIn("", s.Token) }

// holderOf signs in with a new token of that grant.
func (s *sample) holderOf(grant object) *visitor {
	grant["name"] = "holder"
	return s.signedIn("", s.call("POST", "/tokens", grant)["token"].(string))
}

func (v *visitor) send(method, path string, form url.Values) answer {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.base+strings.TrimPrefix(path, web.Root), strings.NewReader(form.Encode()))
	require.NoError(v.t, err)
	request.Header = v.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

func (v *visitor) get(path string) answer { return v.send("GET", path, nil) }

// page is the body of a page that must open.
func (v *visitor) page(path string) string {
	v.t.Helper()
	a := v.get(path)
	require.Equal(v.t, http.StatusOK, a.status, "%s: %s", path, a.text())
	return a.body
}

// post sends a form with this visitor's token. fields are names and values in turn.
func (v *visitor) post(path string, fields ...string) answer {
	v.t.Helper()
	form := url.Values{"csrf": {fieldIn(v.t, v.page("/sign-in"), "csrf")}}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return v.send("POST", path, form)
}

func fieldIn(t testing.TB, page, name string) string {
	t.Helper()
	found := regexp.MustCompile(`name="` + name + `" value="([^"]*)"`).FindStringSubmatch(page)
	require.NotNil(t, found, "no field %s", name)
	return html.UnescapeString(found[1])
}

var tags = regexp.MustCompile(`<[^>]*>`)

func textOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(page, " "))), " ")
}

func (a answer) text() string { return textOf(a.body) }
