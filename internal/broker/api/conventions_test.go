package api_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

func gzipped(t *testing.T, data []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	require.NoError(t, err)
	_, err = w.Write(data)
	require.NoError(t, errors.Join(err, w.Close()))
	return packed.Bytes()
}

func TestConventions(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	const link, patch = "/links/erp/dwh", `{"threshold": 0.5}`
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+s.Token))

	t.Run("a refused body changes nothing", func(t *testing.T) {
		const encoding = "Content-Encoding"
		tooLong := append([]byte(patch), bytes.Repeat([]byte(" "), protocol.MaxBodyBytes+1-len(patch))...)
		whole := gzipped(t, []byte(patch))
		require.Contains(t, s.Refused(t, 413, "PATCH", link, tooLong), "64 MiB")
		require.Contains(t, s.Refused(t, 413, "PATCH", link, gzipped(t, tooLong), encoding, "gzip"), "64 MiB")
		require.Contains(t, s.Refused(t, 400, "PATCH", link, patch, encoding, "gzip"), "not gzip")
		require.Contains(t, s.Refused(t, 400, "PATCH", link, whole[:len(whole)-4], encoding, "gzip"), "to its end")
		require.Contains(t, s.Refused(t, 415, "PATCH", link, patch, encoding, "br"), `"br"`)
		require.Contains(t, s.Refused(t, 400, "PATCH", link, patch+"x"), "not JSON")
		require.Contains(t, s.Refused(t, 403, "PATCH", link, patch, "Authorization", basic, "Sec-Fetch-Site", "cross-site"), "another site")
		s.Refused(t, 404, "GET", link, nil)

		require.Equal(t, 200, s.Do(t, "PATCH", link, tooLong[:protocol.MaxBodyBytes]).Status, "the limit itself is allowed")
	})

	t.Run("bodies are taken as clients really send them", func(t *testing.T) {
		for name, c := range map[string]struct {
			body    any
			headers []string
		}{
			"bom":   {"\uFEFF" + patch, nil},
			"gzip":  {gzipped(t, []byte("\uFEFF"+patch)), []string{"Content-Encoding", "GZIP"}},
			"form":  {patch, []string{"Content-Type", "application/x-www-form-urlencoded"}},
			"basic": {patch, []string{"Authorization", basic}},
			"lower": {patch, []string{"Authorization", "bearer  " + s.Token}},
		} {
			require.Equal(t, 0.5, brokertest.Call[protocol.LinkInfo](t, s, "PATCH", "/links/"+name+"/dwh", c.body, c.headers...).Threshold, name)
		}
	})

	t.Run("any name survives the path", func(t *testing.T) {
		for _, name := range []string{"a/b", "100%", "%41", "%2F/", "Заказы 1+1", "a?b#c", "a:b;c,d"} {
			escaped := url.PathEscape(name)
			got := brokertest.Call[protocol.LinkInfo](t, s, "PATCH", "/links/"+escaped+"/"+escaped, patch)
			require.Equal(t, protocol.LinkKey{SourceID: name, TargetID: name}, got.LinkKey)
		}
	})

	t.Run("a bad query is refused by name", func(t *testing.T) {
		for query, detail := range map[string]string{
			"limt=5":                     `unknown query parameter "limt"; this route takes cursor, limit`,
			"limit=0":                    "limit must be at least 1",
			"limit=10001":                "limit must be at most 10000",
			"limit=ten":                  "limit must be a whole number",
			"limit=99999999999999999999": "limit must be a whole number",
			"limit=1&limit=2":            "limit is given 2 times",
			"cursor=%00":                 "cursor cannot hold a NUL",
			"cursor=%C7%E0":              "cursor is not valid UTF-8",
		} {
			require.Contains(t, s.Refused(t, 422, "GET", "/links?"+query, nil), detail)
		}
		s.Refused(t, 400, "GET", "/links?cursor=%zz", nil)
		require.Equal(t, 200, s.Do(t, "GET", "/links?cursor=&limit=", nil).Status)
	})

	t.Run("the router's own refusals are problems", func(t *testing.T) {
		require.Contains(t, s.Refused(t, 404, "GET", "/nowhere", nil), "/nowhere")
		require.Contains(t, s.Refused(t, 405, "DELETE", "/links", nil), "GET")
	})

	t.Run("a caller without a token is challenged", func(t *testing.T) {
		answer := s.As("").Do(t, "GET", "/links", nil)
		require.Equal(t, 401, answer.Status)
		require.Contains(t, answer.Header.Values("WWW-Authenticate")[1], "Basic")
	})

	t.Run("a request keeps a sound id, and gets one otherwise", func(t *testing.T) {
		const header = "X-Request-Id"
		require.Equal(t, "from-proxy", s.Do(t, "GET", "/healthz", nil, header, "from-proxy").Header.Get(header))
		require.Regexp(t, `^\w{16}$`, s.Do(t, "GET", "/healthz", nil, header, `x" level=ERROR`).Header.Get(header))
	})
}

func TestAFailureShowsItsRequestIDAndNotItsCause(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t, func(e *echo.Echo, _ *broker.Services) {
		e.GET("/bug", func(echo.Context) error { panic("a row of the user's") })
	})
	detail := s.Refused(t, 500, "GET", "/bug", nil, "X-Request-Id", "r-17")
	require.Contains(t, detail, "r-17")
	require.NotContains(t, detail, "row")
}

func TestWithoutItsDatabaseTheBrokerSays503AndRecovers(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	admin, name := pgtest.Shared(t).Admin, s.Pool.Config().ConnConfig.Database
	require.Equal(t, 200, s.As("").Do(t, "GET", "/readyz", nil).Status)

	pgtest.Exec(t, admin, `ALTER DATABASE `+name+` ALLOW_CONNECTIONS false`)
	pgtest.Exec(t, admin, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '`+name+`'`)
	for _, path := range []string{"/links", "/links", "/readyz"} { // on the broken connection, then on none
		require.Contains(t, s.Refused(t, http.StatusServiceUnavailable, "GET", path, nil), "database")
	}
	require.Equal(t, 200, s.As("").Do(t, "GET", "/healthz", nil).Status)

	pgtest.Exec(t, admin, `ALTER DATABASE `+name+` ALLOW_CONNECTIONS true`)
	require.Equal(t, 200, s.Do(t, "GET", "/links", nil).Status)
}
