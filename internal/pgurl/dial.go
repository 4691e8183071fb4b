package pgurl

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/user"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// dialer opens connections with the URL's options for sockets.
type dialer struct {
	net.Dialer

	userTimeout int    // in milliseconds; 0 is the system's
	peer        string // the account that must own the other end of a Unix socket
}

func configureDialer(conn *pgconn.Config, all servers, given parameters) error {
	numbers := map[string]int{"keepalives": 1}
	for _, name := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"} {
		if given.value(name) == "" {
			continue
		}
		number, err := strconv.ParseInt(given.value(name), 10, 32)
		if err != nil || number < 0 {
			return fmt.Errorf("%s must be a whole number, 0 or more", name)
		}
		numbers[name] = int(number)
	}
	if given.inURL("requirepeer") && !slices.ContainsFunc(all, server.isSocket) {
		return errors.New("requirepeer checks only a Unix socket; over a network, use sslmode=verify-full")
	}

	// What libpq calls 0, the system's own value, Go calls negative. Go's 0 stands for a parameter that is not given.
	probe := func(name string) int {
		if number, found := numbers[name]; found && number == 0 {
			return -1
		}
		return numbers[name]
	}
	d := &dialer{userTimeout: numbers["tcp_user_timeout"], peer: given.value("requirepeer")}
	d.Timeout = conn.ConnectTimeout
	d.KeepAlive = -1 // leaves it all to KeepAliveConfig
	d.KeepAliveConfig = net.KeepAliveConfig{
		Enable:   numbers["keepalives"] != 0,
		Idle:     time.Duration(probe("keepalives_idle")) * time.Second,
		Interval: time.Duration(probe("keepalives_interval")) * time.Second,
		Count:    probe("keepalives_count"),
	}
	conn.DialFunc = d.dial
	return nil
}

func (d *dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if tcp, ok := conn.(*net.TCPConn); ok && d.userTimeout > 0 {
		err = setUserTimeout(tcp, d.userTimeout)
	}
	if socket, ok := conn.(*net.UnixConn); ok && d.peer != "" {
		err = checkPeer(socket, d.peer)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func checkPeer(socket *net.UnixConn, wanted string) error {
	id, err := peerID(socket)
	if err != nil {
		return fmt.Errorf("requirepeer: %w", err)
	}
	account, err := user.LookupId(id)
	if err != nil {
		return fmt.Errorf("requirepeer: %w", err)
	}
	if account.Username != wanted {
		return fmt.Errorf("requirepeer is %q, and the server runs as %q", wanted, account.Username)
	}
	return nil
}
