package client_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/client"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestAProxyInTheWayIsNamed(t *testing.T) {
	broker := brokertest.Start(t)
	address, err := url.Parse(broker.URL)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(address)
	refuse := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", status) }
	}
	decode := func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawPath = ""
		forward.ServeHTTP(w, r)
	}
	for _, proxy := range []struct {
		handler http.HandlerFunc
		ending  string
	}{
		{forward.ServeHTTP, `to target_id "default"`},
		{decode, "must pass %2F in a path as it is)"},
		{refuse(http.StatusNotFound), "must pass %2F in a path as it is)"},
		{refuse(http.StatusRequestEntityTooLarge), "bodies of 64 MiB through)"},
		{refuse(http.StatusForbidden), "a proxy's or another server's)"},
	} {
		server := httptest.NewServer(proxy.handler)
		t.Cleanup(server.Close)
		key := protocol.LinkKey{SourceID: "postgres:db:5432/shop", TargetID: "default"}
		_, err := client.New(server.URL, broker.Token, nil).Link(key).Settings(t.Context())
		require.Error(t, err)
		require.True(t, strings.HasSuffix(err.Error(), proxy.ending), err)
	}
}
