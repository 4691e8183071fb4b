package main

import (
	"context"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/broker/auth"
	"sverka/internal/testkit/pgtest"
)

// interruptOn ends a command once it has written a text.
type interruptOn struct {
	text      string
	interrupt func()
	written   strings.Builder
}

func (w *interruptOn) Write(data []byte) (int, error) {
	if strings.Contains(string(data), w.text) {
		w.interrupt()
	}
	return w.written.Write(data)
}

func TestServeShowsItsFirstAdminOnce(t *testing.T) {
	database := pgtest.URL(t)
	defer slog.SetDefault(slog.Default())
	serve := func() (stdout, log string) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		var out strings.Builder
		logged := &interruptOn{text: "msg=pruned", interrupt: interrupt}
		args := []string{"serve", "--listen", "127.0.0.1:0", "--database-url", database, "--log-level", "debug"}
		require.Equal(t, exitClean, run(ctx, args, io.MultiReader(), &out, logged), &logged.written)
		return out.String(), logged.written.String()
	}

	stdout, log := serve()
	shown := regexp.MustCompile(`token: +(\S+)`).FindStringSubmatch(stdout)
	require.NotNil(t, shown, stdout)
	require.NotContains(t, log, shown[1])
	holder, err := auth.New(pgtest.Pool(t, database), "").Authenticate(t.Context(), shown[1])
	require.NoError(t, err)
	require.NoError(t, holder.RequireAccounts())

	stdout, _ = serve()
	require.Empty(t, stdout)
}
