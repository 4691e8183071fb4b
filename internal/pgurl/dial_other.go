//go:build !linux

package pgurl

import (
	"errors"
	"net"
)

// setUserTimeout does nothing, as in libpq: only Linux has the option.
func setUserTimeout(*net.TCPConn, int) error { return nil }

// SetLowWater is for Linux alone.
func SetLowWater(net.Conn, int) error { return errors.ErrUnsupported }

func peerID(*net.UnixConn) (string, error) { return "", errors.New("it is supported only on Linux") }
