package mysqltest

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"time"
)

const startTimeout = time.Minute

// supervisor runs a server until its own input ends, as it does however the test binary dies, and then removes a folder.
const supervisor = `folder=$1; shift; "$@" & read -r _; kill -9 $!; wait; rm -rf "$folder"`

// launch starts the installed MariaDB on a new folder. Its zone is not UTC, so that a test notices a session that keeps it.
func launch(options ...string) (*Server, error) {
	account, err := user.Current()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "sverka-test-mariadb-")
	if err != nil {
		return nil, err
	}
	common := []string{
		"--no-defaults", "--datadir=" + filepath.Join(folder, "data"), "--tmpdir=" + folder, "--user=" + account.Username,
		"--innodb-log-file-size=16M", "--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=0", "--skip-name-resolve",
	}
	install := exec.Command("mariadb-install-db", slices.Concat(common, []string{"--auth-root-authentication-method=normal", "--skip-test-db"})...)
	if output, err := install.CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("install MariaDB, or set %s: %w\n%s", Variable, err, output), os.RemoveAll(folder))
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	log := filepath.Join(folder, "log")
	command := exec.Command("sh", slices.Concat([]string{"-c", supervisor, "sh", folder, serverProgram()}, common, []string{
		"--bind-address=127.0.0.1", "--port=" + port, "--socket=" + filepath.Join(folder, "socket"), "--log-error=" + log,
		"--default-time-zone=+05:45", "--debug-no-sync", "--max-connections=500",
	}, options)...)
	lifeline, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	admin := &url.URL{Scheme: "mysql", User: url.User("root"), Host: "127.0.0.1:" + port}
	server := &Server{Admin: admin.String(), stop: func() error { return errors.Join(lifeline.Close(), command.Wait()) }}
	if err := awaitStart(admin); err != nil {
		output, _ := os.ReadFile(log)
		return nil, errors.Join(fmt.Errorf("MariaDB did not start: %w\n%s", err, output), server.stop())
	}
	return server, nil
}

// serverProgram also looks where Debian has it, which is not on an ordinary user's PATH.
func serverProgram() string {
	if path, err := exec.LookPath("mariadbd"); err == nil {
		return path
	}
	return "/usr/sbin/mariadbd"
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

func awaitStart(admin *url.URL) error {
	db, err := open(admin)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(startTimeout)
	for err = db.Ping(); err != nil && time.Now().Before(deadline); err = db.Ping() {
		time.Sleep(50 * time.Millisecond)
	}
	return errors.Join(err, db.Close())
}
