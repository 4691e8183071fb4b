package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/api"
	"sverka/internal/protocol"
	"sverka/web"
)

// Config is how a broker faces the network.
type Config struct {
	Listen          string
	TLSCert, TLSKey string
	// ShutdownTimeout is how long running calls may take to finish.
	ShutdownTimeout time.Duration
	// CallMemoryMiB is what all running calls share.
	CallMemoryMiB uint32
	Retention     protocol.Retention
	PruneEvery    time.Duration
	Log           *slog.Logger
}

// DefaultConfig is what `sverka serve` runs with when given no flags.
func DefaultConfig() Config {
	return Config{
		Listen: "127.0.0.1:8080", ShutdownTimeout: 30 * time.Second, CallMemoryMiB: admission.DefaultMemory >> 20,
		Retention: DefaultRetention(), PruneEvery: 10 * time.Minute, Log: slog.Default(),
	}
}

// Serve runs the API, the console and retention until ctx ends. Then it answers the long polls at once and lets
// the other calls finish. It calls listening with the broker's address when the port is its own.
func (b *Broker) Serve(ctx context.Context, config Config, listening func(url string) error) error {
	if err := checkRetention(config.Retention); err != nil {
		return err
	}
	b.LimitMemory(int64(config.CallMemoryMiB) << 20)
	handler := api.New(b.Services, config.Log)
	web.Mount(handler, b.Services)
	server := newHTTPServer(handler, config.Log)
	server.RegisterOnShutdown(b.EndLongPolls)
	scheme := "http"
	serve := server.Serve
	if config.TLSCert != "" || config.TLSKey != "" {
		tlsConfig, err := serverTLS(config.TLSCert, config.TLSKey)
		if err != nil {
			return err
		}
		server.TLSConfig = tlsConfig
		scheme = "https"
		serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	if err := listening(scheme + "://" + listener.Addr().String()); err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := serve(listener); ctx.Err() == nil {
			return fmt.Errorf("serve: %w", err)
		}
		return nil
	})
	group.Go(func() error {
		b.pruneForLife(ctx, config)
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		return shutDown(server, config)
	})
	return group.Wait()
}

func shutDown(server *http.Server, config Config) error {
	config.Log.Info("finishing the running calls")
	ctx, cancel := context.WithTimeout(context.Background(), config.ShutdownTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		config.Log.Warn("cutting off the calls that are left; each is rolled back", "after", config.ShutdownTimeout.String())
		return server.Close()
	}
	return nil
}

// newHTTPServer bounds what a slow or silent client can hold. The times allow for 64 MiB over a slow line, and for a long poll.
func newHTTPServer(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       10 * time.Minute,
		WriteTimeout:      20 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}
