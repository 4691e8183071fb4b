// Command withpostgres runs a command with SVERKA_TEST_POSTGRES set, so that the tests of all packages share
// one throwaway server. A server that the variable already names is used as it is.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"sverka/internal/testkit/pgtest"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withpostgres:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	if len(args) == 0 {
		return errors.New("usage: withpostgres COMMAND [ARGUMENT…]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if os.Getenv(pgtest.Variable) != "" {
		return cmd.Run()
	}

	dir, err := os.MkdirTemp("", "sverka-test-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.Chmod(dir, 0o711); err != nil {
		return err
	}
	server, err := pgtest.Launch(ctx, dir, "")
	if err != nil {
		return err
	}
	cmd.Env = append(os.Environ(), pgtest.Variable+"="+server.URL("postgres"))
	return errors.Join(cmd.Run(), server.Close())
}
