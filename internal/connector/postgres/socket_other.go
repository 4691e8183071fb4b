//go:build !linux

package postgres

import (
	"errors"
	"net"
)

func setLowWater(*net.TCPConn, int) error { return errors.ErrUnsupported }
