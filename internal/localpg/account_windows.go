package localpg

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// account is always the caller's: PostgreSQL's own tools drop an administrator's rights.
type account struct{}

func accountFor(string) (account, error) { return account{}, nil }

func (account) String() string { return "this user" }

// detached gives a child a console of its own, unseen, out of the reach of Ctrl-C.
func (account) detached() *syscall.SysProcAttr {
	const createNoWindow = 0x08000000
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP | createNoWindow}
}

// privateFolder inherits the permissions of the data folder.
func (account) privateFolder(dir string) error { return os.MkdirAll(dir, 0o700) }

func (account) writeFile(dir, name string, data []byte) error {
	return os.WriteFile(filepath.Join(dir, name), data, 0o600)
}

func (s *Server) serverCommand(ctx context.Context, bin string) *exec.Cmd {
	return s.command(ctx, bin, "pg_ctl", "start", "--wait")
}

// interrupt asks for a fast shutdown. Windows has no signals, so pg_ctl carries the request.
func (s *Server) interrupt(ctx context.Context, _ int) error {
	bin, err := s.binaries(ctx)
	if err != nil {
		return err
	}
	if out, err := s.command(ctx, bin, "pg_ctl", "stop", "--mode=fast", "--no-wait").CombinedOutput(); err != nil {
		return fmt.Errorf("pg_ctl stop: %w: %s", err, bytes.TrimSpace(out))
	}
	return nil
}
