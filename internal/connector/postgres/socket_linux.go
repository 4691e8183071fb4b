package postgres

import (
	"errors"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// setLowWater has the kernel announce a socket's data only once there are so many bytes.
func setLowWater(conn *net.TCPConn, bytes int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = raw.Control(func(fd uintptr) { failure = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVLOWAT, bytes) })
	return errors.Join(err, os.NewSyscallError("setsockopt", failure))
}
