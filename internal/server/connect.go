package server

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"

	"sverka/internal/broker/api"
	"sverka/internal/protocol"
)

// Choice is the broker that a command is to use: the one at URL or, without one, its own on Storage.
type Choice struct {
	URL, Token, CAFile string
	Storage            Storage
	// Retention holds for the embedded default, which may never see a `sverka serve` to prune it.
	Retention protocol.Retention
}

// Connection is all that a client needs.
type Connection struct {
	URL, Token string
	TLS        *tls.Config
	// Close stops whatever was started for the connection.
	Close func() error
}

// Connect returns the way to the chosen broker, which it starts on a loopback port if it is the command's own.
func Connect(ctx context.Context, choice Choice) (*Connection, error) {
	if choice.URL == "" {
		return startOwn(ctx, choice)
	}
	// The messages do not repeat the URL, which may hold a secret.
	address, err := url.Parse(choice.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" || address.RawQuery != "" {
		return nil, errors.New("--broker must read http://HOST:PORT or https://HOST:PORT")
	}
	if address.User != nil {
		return nil, errors.New("--broker cannot hold a user or a password; put the token in SVERKA_TOKEN")
	}
	token := strings.TrimSpace(choice.Token)
	if token == "" {
		return nil, errors.New("--broker needs a token in SVERKA_TOKEN; `sverka token create` on the broker's machine makes one")
	}
	trust, err := clientTLS(choice.CAFile)
	if err != nil {
		return nil, err
	}
	return &Connection{URL: choice.URL, Token: token, TLS: trust, Close: func() error { return nil }}, nil
}

func startOwn(ctx context.Context, choice Choice) (*Connection, error) {
	if err := checkRetention(choice.Retention); err != nil {
		return nil, err
	}
	token := rand.Text()
	b, err := Open(ctx, choice.Storage, token)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start a broker: %w", err), b.Close())
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	server := newHTTPServer(api.New(b.Services, log), log)
	var running sync.WaitGroup
	running.Go(func() { _ = server.Serve(listener) }) // should it fail, so do the client's calls
	if b.embedded != nil {
		running.Go(func() { b.prune(ctx, choice.Retention, log) })
	}
	return &Connection{URL: "http://" + listener.Addr().String(), Token: token, Close: func() error {
		err := server.Close() // its one client has finished
		running.Wait()
		return errors.Join(err, b.Close())
	}}, nil
}
