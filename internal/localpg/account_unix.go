//go:build unix

package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// account is the user that PostgreSQL runs as.
type account struct{ uid, gid int }

// accountFor is the caller's own, except for root, who takes the cluster's owner, else postgres, else nobody.
func accountFor(cluster string) (account, error) {
	if os.Geteuid() != 0 {
		return account{os.Geteuid(), os.Getegid()}, nil
	}
	if info, err := os.Stat(cluster); err == nil && ownerOf(info).uid != 0 {
		return ownerOf(info), nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if found, err := user.Lookup(name); err == nil {
			uid, errUID := strconv.Atoi(found.Uid)
			gid, errGID := strconv.Atoi(found.Gid)
			return account{uid, gid}, errors.Join(errUID, errGID)
		}
	}
	return account{}, errors.New("PostgreSQL refuses to run as root, and there is no user postgres or nobody; run sverka as an ordinary user")
}

func ownerOf(info os.FileInfo) account {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return account{int(stat.Uid), int(stat.Gid)}
}

func (a account) String() string {
	if found, err := user.LookupId(strconv.Itoa(a.uid)); err == nil {
		return "the user " + found.Username
	}
	return "the user " + strconv.Itoa(a.uid)
}

// detached puts a child in a session of its own, out of the reach of Ctrl-C.
func (a account) detached() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setsid: true}
	if a.uid != os.Geteuid() {
		attributes.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	}
	return attributes
}

// privateFolder makes a folder that only the account can enter, and refuses any other thing in its place.
func (a account) privateFolder(dir string) error {
	err := os.Mkdir(dir, 0o700)
	if err == nil {
		return os.Lchown(dir, a.uid, a.gid)
	}
	info, statErr := os.Lstat(dir)
	if statErr != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || ownerOf(info).uid != a.uid {
		return fmt.Errorf("%s is in the way: it is not a private folder of %s", dir, a)
	}
	return nil
}

// writeFile writes a file of the account's. Root does so in another user's folder, so it follows no link out of it.
func (a account) writeFile(dir, name string, data []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.WriteFile(name, data, 0o600); err != nil {
		return err
	}
	return root.Lchown(name, a.uid, a.gid)
}

func (s *Server) serverCommand(ctx context.Context, bin string) *exec.Cmd {
	return s.command(ctx, bin, "postgres", "-D", s.cluster)
}

// interrupt asks for a fast shutdown.
func (*Server) interrupt(_ context.Context, pid int) error { return syscall.Kill(pid, syscall.SIGINT) }
