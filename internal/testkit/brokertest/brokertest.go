// Package brokertest runs the real broker for a test, on a database of its own.
package brokertest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker"
	"sverka/internal/broker/api"
	"sverka/internal/protocol"
	"sverka/internal/testkit/pgtest"
)

// Server is a running broker, and a client of it that holds Token.
type Server struct {
	URL         string
	Token       string // an admin's, unless changed by As
	DatabaseURL string
	Pool        *pgxpool.Pool
	Services    *broker.Services
}

// Mount adds routes beside the API, as the console does.
type Mount func(*echo.Echo, *broker.Services)

// Start runs a broker until the test ends. The causes of its 5xx answers go to the test's log.
func Start(t testing.TB, mounts ...Mount) *Server {
	t.Helper()
	return start(t, pgtest.BrokerURL(t), rand.Text(), mounts)
}

// Replica runs another broker on the same database, sharing nothing else.
func (s *Server) Replica(t testing.TB) *Server {
	t.Helper()
	return start(t, s.DatabaseURL, s.Token, nil)
}

func start(t testing.TB, databaseURL, token string, mounts []Mount) *Server {
	t.Helper()
	pool := pgtest.Pool(t, databaseURL)
	services := broker.New(pool, token)
	handler := api.New(services, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	for _, mount := range mounts {
		mount(handler, services)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Cleanup(services.EndLongPolls)
	return &Server{URL: server.URL, Token: token, DatabaseURL: databaseURL, Pool: pool, Services: services}
}

// As is a client of the same broker with another token, or with none.
func (s *Server) As(token string) *Server {
	other := *s
	other.Token = token
	return &other
}

// OncePolling runs act in the background as soon as a long poll waits on this broker. The returned function waits for it.
func (s *Server) OncePolling(t testing.TB, act func()) (wait func()) {
	var acting sync.WaitGroup
	acting.Go(func() {
		if assert.Eventually(t, func() bool { return s.Services.LongPolls() > 0 }, time.Minute, time.Millisecond) {
			act()
		}
	})
	t.Cleanup(acting.Wait)
	return acting.Wait
}

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do makes a call. A string or []byte body goes as it is, any other as JSON. headers are names and values in turn.
func (s *Server) Do(t testing.TB, method, path string, body any, headers ...string) Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, bytes.NewReader(marshal(t, body)))
	require.NoError(t, err)
	if s.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.Token)
	}
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer answer.Body.Close()
	data, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return Response{Status: answer.StatusCode, Header: answer.Header, Body: data}
}

// Call makes a call that must succeed, and decodes its answer. A 204 gives the zero T.
func Call[T any](t testing.TB, s *Server, method, path string, body any, headers ...string) T {
	t.Helper()
	var decoded T
	if answer := s.Do(t, method, path, body, headers...); answer.Status != http.StatusNoContent {
		require.Equal(t, http.StatusOK, answer.Status, "%s %s: %s", method, path, answer.Body)
		require.NoError(t, json.Unmarshal(answer.Body, &decoded))
	}
	return decoded
}

// Refused makes a call that must be answered with a problem of that status, and gives its detail.
func (s *Server) Refused(t testing.TB, status int, method, path string, body any, headers ...string) string {
	t.Helper()
	answer := s.Do(t, method, path, body, headers...)
	require.Equal(t, status, answer.Status, "%s %s: %s", method, path, answer.Body)
	require.Equal(t, "application/problem+json", answer.Header.Get("Content-Type"))
	var problem protocol.Problem
	require.NoError(t, json.Unmarshal(answer.Body, &problem))
	require.Equal(t, status, problem.Status)
	return problem.Detail
}

func marshal(t testing.TB, body any) []byte {
	t.Helper()
	switch body := body.(type) {
	case nil:
		return nil
	case string:
		return []byte(body)
	case []byte:
		return body
	}
	data, err := json.Marshal(body)
	require.NoError(t, err)
	return data
}
