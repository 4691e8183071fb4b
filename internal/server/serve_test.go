package server_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/server"
	"sverka/internal/testkit/pgtest"
)

const adminToken = "the-admin-token-of-this-test"

type running struct {
	url, database, logFile string
	stop                   func() error
}

func serve(t *testing.T, adjust func(*server.Config)) running {
	t.Helper()
	r := running{database: pgtest.BrokerURL(t), logFile: filepath.Join(t.TempDir(), "log")}
	b, err := server.Open(t.Context(), server.Storage{DatabaseURL: r.database}, adminToken)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	log, err := os.Create(r.logFile)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, log.Close()) })

	config := server.DefaultConfig()
	config.Listen, config.Log = "127.0.0.1:0", slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	adjust(&config)
	ctx, cancel := context.WithCancel(t.Context())
	urls, ended := make(chan string, 1), make(chan error, 1)
	go func() { ended <- b.Serve(ctx, config, func(url string) error { urls <- url; return nil }) }()
	select {
	case r.url = <-urls:
	case err := <-ended:
		require.FailNow(t, "the broker did not start", err)
	}
	r.stop = sync.OnceValue(func() error { cancel(); return <-ended })
	t.Cleanup(func() { require.NoError(t, r.stop()) })
	return r
}

func (r running) log(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(r.logFile)
	require.NoError(t, err)
	return string(text)
}

// status makes a call on a connection of its own.
func status(ctx context.Context, to *server.Connection, method, path string, body io.Reader) (int, error) {
	request, err := http.NewRequestWithContext(ctx, method, to.URL+path, body)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+to.Token)
	answer, err := (&http.Transport{TLSClientConfig: to.TLS, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return answer.StatusCode, answer.Body.Close()
}

func TestShutdownEndsLongPollsAndFinishesRunningCalls(t *testing.T) {
	t.Parallel()
	r := serve(t, func(c *server.Config) { c.PruneEvery = 0 })
	to := &server.Connection{URL: r.url, Token: adminToken}
	call := func(method, path string, body io.Reader) chan int {
		answered := make(chan int, 1)
		go func() {
			code, _ := status(t.Context(), to, method, path, body)
			answered <- code
		}()
		return answered
	}
	pool := pgtest.Pool(t, r.database)
	awaitSession := func(condition string) {
		require.Eventually(t, func() (found bool) {
			err := pool.QueryRow(t.Context(), `SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND `+condition).Scan(&found)
			return err == nil && found
		}, time.Minute, 10*time.Millisecond)
	}

	poll := call("GET", "/export/next?source_id=erp&wait=60", nil)
	awaitSession(`query LIKE 'LISTEN%'`)
	obstacle, err := pool.Begin(t.Context())
	require.NoError(t, err)
	_, err = obstacle.Exec(t.Context(), `LOCK links`)
	require.NoError(t, err)
	write := call("PATCH", "/links/erp/default", strings.NewReader(`{"extra": "keep"}`))
	awaitSession(`wait_event_type = 'Lock' AND query NOT LIKE '%SELECT count%'`)

	stopped := make(chan error, 1)
	go func() { stopped <- r.stop() }()
	require.Eventually(t, func() bool {
		_, err := status(t.Context(), to, "GET", "/healthz", nil)
		return err != nil
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, obstacle.Rollback(t.Context()))

	require.Equal(t, http.StatusNoContent, <-poll, "a poll left to wait would have been cut off")
	require.Equal(t, http.StatusOK, <-write)
	require.NoError(t, <-stopped)
}

func TestTheLogHasRequestsAndRetentionButNoSecrets(t *testing.T) {
	t.Parallel()
	r := serve(t, func(c *server.Config) { c.PruneEvery = 20 * time.Millisecond })
	to := &server.Connection{URL: r.url, Token: adminToken}
	code, err := status(t.Context(), to, "POST", "/users?token=hunter2", strings.NewReader(`{"password": "hunter2"}`))
	require.NoError(t, err)
	require.Equal(t, http.StatusUnprocessableEntity, code)
	require.Eventually(t, func() bool { return strings.Count(r.log(t), `"msg":"pruned"`) >= 2 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, r.stop())

	require.Regexp(t, `"request_id":"\w+","method":"POST","path":"/users","status":422,.*"caller":"admin"`, r.log(t))
	require.NotRegexp(t, "hunter2|ERROR|"+adminToken, r.log(t))
}

// writeCertificate makes a certificate for the loopback address that is its own authority.
func writeCertificate(t *testing.T, certFile, keyFile string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

func TestTLSWithAPrivateAuthorityAndARenewal(t *testing.T) {
	t.Parallel()
	cert, key := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	writeCertificate(t, cert, key)
	r := serve(t, func(c *server.Config) { c.TLSCert, c.TLSKey = cert, key })
	trusting := func(caFile string) func() error {
		to, err := server.Connect(t.Context(), server.Choice{URL: r.url, Token: adminToken, CAFile: caFile})
		require.NoError(t, err)
		return func() error {
			_, err := status(t.Context(), to, "GET", "/links", nil)
			return err
		}
	}
	first := trusting(cert)
	require.NoError(t, first())
	require.ErrorContains(t, trusting("")(), "certificate")

	require.NoError(t, os.WriteFile(key, []byte("half written"), 0o600))
	require.NoError(t, first())
	writeCertificate(t, cert, key)
	require.NoError(t, trusting(cert)())
	require.ErrorContains(t, first(), "certificate")
}

func TestACommandsOwnBrokerIsClosedToOthersAndEndsWithIt(t *testing.T) {
	t.Parallel()
	to, err := server.Connect(t.Context(), server.Choice{Storage: server.Storage{DatabaseURL: pgtest.URL(t)}})
	require.NoError(t, err)
	for token, want := range map[string]int{to.Token: http.StatusOK, "": http.StatusUnauthorized} {
		code, err := status(t.Context(), &server.Connection{URL: to.URL, Token: token}, "GET", "/links", nil)
		require.NoError(t, err)
		require.Equal(t, want, code)
	}
	require.NoError(t, to.Close())
	_, err = status(t.Context(), to, "GET", "/links", nil)
	require.Error(t, err)
}

func TestABadChoiceOfBrokerIsNamed(t *testing.T) {
	for want, choice := range map[string]server.Choice{
		"must read http":     {URL: "127.0.0.1:8080", Token: "t"},
		"cannot hold a user": {URL: "http://me:hunter2@127.0.0.1:8080"},
		"needs a token":      {URL: "http://127.0.0.1:8080"},
		"holds no PEM":       {URL: "https://127.0.0.1:8080", Token: "t", CAFile: "serve_test.go"},
	} {
		_, err := server.Connect(t.Context(), choice)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
