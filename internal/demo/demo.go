// Package demo runs all of Sverka on a sample shop: a broker, agents, and copies of a database that really differ.
//
// Nothing is put into the broker's tables from here. All that the console shows has come through the agents and the API.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"golang.org/x/sync/errgroup"

	"sverka/internal/localpg"
	"sverka/internal/server"
)

// Options say where the demo runs.
type Options struct {
	Listen string

	// Postgres.Dir is where the demo makes a folder of its own; the system's temporary folder if empty.
	Postgres localpg.Options

	// Out gets the story and the sign-in. Log gets what goes wrong while the demo runs.
	Out io.Writer
	Log *slog.Logger
}

// Run serves the demo until ctx ends, and then removes all that it made.
func Run(ctx context.Context, options Options) (err error) {
	fmt.Fprintln(options.Out, "Starting a throwaway PostgreSQL with a sample shop.")
	folder, err := makeFolder(options.Postgres.Dir)
	if err != nil {
		return fmt.Errorf("make the demo's folder: %w; name a place for it with --data-dir", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()

	options.Postgres.Dir = folder
	options.Postgres.Settings = map[string]string{"fsync": "off", "timezone": "UTC"}
	postgres, err := localpg.Start(ctx, options.Postgres)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	defer func() { err = errors.Join(err, postgres.Close()) }()
	return unlessStopped(ctx, serve(ctx, shop{postgres}, options))
}

// makeFolder makes one that PostgreSQL's account can pass through when root runs the demo.
func makeFolder(parent string) (string, error) {
	if parent != "" {
		if err := os.MkdirAll(parent, 0o711); err != nil {
			return "", err
		}
	}
	folder, err := os.MkdirTemp(parent, "sverka-demo-")
	if err != nil {
		return "", err
	}
	return folder, os.Chmod(folder, 0o711)
}

// unlessStopped drops the error of work that Ctrl-C has cut short.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// serve runs the broker for as long as the story and its agents last.
func serve(ctx context.Context, shop shop, options Options) (err error) {
	url, err := shop.Database(ctx, "sverka")
	if err != nil {
		return err
	}
	broker, err := server.Open(ctx, server.Storage{DatabaseURL: url}, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, broker.Close()) }()
	admin, err := broker.Auth.Bootstrap(ctx)
	if err != nil {
		return err
	}

	config := server.DefaultConfig()
	config.Listen = options.Listen
	config.Log = options.Log
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return broker.Serve(serving, config, func(url string) error {
			group.Go(func() error {
				defer stop()
				return (&story{Options: options, shop: shop, url: url, admin: admin}).play(ctx)
			})
			return nil
		})
	})
	return group.Wait()
}
