package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// retryEvery paces starts while a crashed server's children are still going away.
const retryEvery = 200 * time.Millisecond

func (s *Server) ensureRunning(ctx context.Context) (err error) {
	if _, err := os.Stat(filepath.Join(s.cluster, "PG_VERSION")); errors.Is(err, os.ErrNotExist) {
		if err := s.create(ctx); err != nil {
			return err
		}
	} else if err != nil {
		return fmt.Errorf("%w; it belongs to another user, so name your own with --data-dir", err)
	}
	s.address, err = s.findAddress(ctx)
	if err != nil {
		return err
	}
	return s.launch(ctx)
}

func (s *Server) ready(ctx context.Context) bool {
	return s.pidFile().status == "ready" && s.address.listens(ctx)
}

// launch returns once a server is ready, whoever started it. That only one runs is PostgreSQL's own guarantee.
func (s *Server) launch(ctx context.Context) error {
	if s.ready(ctx) {
		return nil
	}
	bin, err := s.binaries(ctx)
	if err != nil {
		return err
	}
	if err := s.writeSettings(); err != nil {
		return err
	}
	for {
		exited, err := s.spawn(ctx, bin)
		if err != nil {
			return err
		}
		if s.awaitReady(ctx, exited) {
			return nil
		}
		said := s.logTail()
		busy := bytes.Contains(said, []byte("lock file")) && bytes.Contains(said, []byte("already exists")) ||
			bytes.Contains(said, []byte("is still in use"))
		if !busy || pause(ctx, retryEvery) != nil {
			return errors.Join(ctx.Err(), fmt.Errorf("it did not become ready; %s ends:\n%s", s.logPath(), said))
		}
	}
}

func (s *Server) spawn(ctx context.Context, bin string) (exited <-chan struct{}, err error) {
	if isZombie(s.pidFile().pid) {
		// PostgreSQL would take it for a live server. Its shared memory still keeps out a second one.
		_ = os.Remove(s.pidPath())
		if s.address.socketDir != "" {
			_ = os.Remove(filepath.Join(s.address.socketDir, socketName+".lock"))
		}
	}
	log, err := os.OpenFile(s.logPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := s.serverCommand(context.WithoutCancel(ctx), bin) // it may outlive this process
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says why
		close(done)
	}()
	return done, nil
}

// awaitReady does not heed an interrupt, only the deadline: a half-started server would have nobody to stop it.
func (s *Server) awaitReady(ctx context.Context, exited <-chan struct{}) bool {
	deadline, _ := ctx.Deadline()
	ctx = context.WithoutCancel(ctx)
	for !s.ready(ctx) {
		select {
		case <-exited:
			return s.ready(ctx)
		case <-time.After(pollEvery):
			if time.Now().After(deadline) {
				return false
			}
		}
	}
	return true
}

// stop shuts down a server that answers. The pid of one that does not may be another program's by now.
func (s *Server) stop(ctx context.Context) error {
	if pid := s.pidFile().pid; pid > 0 && s.address.listens(ctx) {
		if err := s.interrupt(ctx, pid); err != nil {
			return err
		}
		for s.pidFile().pid == pid {
			if err := pause(ctx, pollEvery); err != nil {
				return fmt.Errorf("process %d is still shutting down: %w", pid, err)
			}
		}
	}
	if dir := s.address.socketDir; dir != "" && dir != s.cluster {
		return os.RemoveAll(dir)
	}
	return nil
}

func (s *Server) logPath() string { return s.cluster + ".log" }

func (s *Server) logTail() []byte {
	const most = 1500
	text, _ := os.ReadFile(s.logPath())
	return bytes.TrimSpace(text[max(0, len(text)-most):])
}
