package e2e

import (
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// freeAddress is a loopback address where nothing listens.
func freeAddress(t testing.TB) string {
	t.Helper()
	listener := listen(t)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

// meter puts a relay before the pair's broker, which counts the bytes that pass either way.
func (p *pair) meter() *atomic.Int64 {
	p.t.Helper()
	listener, behind, bytes := listen(p.t), strings.TrimPrefix(p.broker.URL, "http://"), new(atomic.Int64)
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(io.MultiWriter(counter{bytes}, to), from)
		_ = to.Close()
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := new(net.Dialer).DialContext(p.t.Context(), "tcp", behind); err == nil {
				go pump(far, near)
				go pump(near, far)
			}
		}
	}()
	p.broker = p.broker.As(p.broker.Token)
	p.broker.URL = "http://" + listener.Addr().String()
	return bytes
}

type counter struct{ bytes *atomic.Int64 }

func (c counter) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return len(p), nil
}
