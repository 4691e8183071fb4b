package pgurl

import (
	"errors"
	"net"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func setUserTimeout(conn *net.TCPConn, milliseconds int) error {
	return withDescriptor(conn, func(fd int) error {
		return unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, milliseconds)
	})
}

// SetLowWater has the kernel announce a TCP connection's data only once there are so many bytes.
func SetLowWater(conn net.Conn, bytes int) error {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return errors.ErrUnsupported
	}
	return withDescriptor(tcp, func(fd int) error {
		return unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVLOWAT, bytes)
	})
}

// peerID returns the id of the account at the other end.
func peerID(socket *net.UnixConn) (string, error) {
	var peer *unix.Ucred
	err := withDescriptor(socket, func(fd int) (err error) {
		peer, err = unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
		return err
	})
	if err != nil {
		return "", err
	}
	return strconv.FormatUint(uint64(peer.Uid), 10), nil
}

func withDescriptor(conn syscall.Conn, use func(fd int) error) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = raw.Control(func(fd uintptr) { failure = use(int(fd)) })
	return errors.Join(err, failure)
}
