package e2e

import (
	"io"
	"net"
	"strings"
	"sync"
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

// relay passes TCP connections on to an address.
type relay struct {
	address string

	mu    sync.Mutex
	conns []net.Conn
}

// newRelay shows watch each piece, in either direction, before it passes. opening marks a direction's first.
func newRelay(t testing.TB, behind string, watch func(piece []byte, opening bool)) *relay {
	t.Helper()
	listener := listen(t)
	r := &relay{address: listener.Addr().String()}
	t.Cleanup(r.cut)
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(io.MultiWriter(&watcher{watch: watch}, to), from)
		_ = to.Close()
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(t.Context(), "tcp", behind)
			if err != nil {
				_ = near.Close()
				continue
			}
			r.mu.Lock()
			r.conns = append(r.conns, near, far)
			r.mu.Unlock()
			go pump(far, near)
			go pump(near, far)
		}
	}()
	return r
}

// cut closes every connection, and loses what has not passed yet.
func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		_ = conn.Close()
	}
	r.conns = nil
}

type watcher struct {
	watch func(piece []byte, opening bool)
	begun bool
}

func (w *watcher) Write(p []byte) (int, error) {
	w.watch(p, !w.begun)
	w.begun = true
	return len(p), nil
}

// meter puts a relay before the pair's broker, which counts the bytes that pass either way.
func (p *pair) meter() *atomic.Int64 {
	p.t.Helper()
	bytes := new(atomic.Int64)
	r := newRelay(p.t, strings.TrimPrefix(p.broker.URL, "http://"), func(piece []byte, _ bool) { bytes.Add(int64(len(piece))) })
	p.broker = p.broker.As(p.broker.Token)
	p.broker.URL = "http://" + r.address
	return bytes
}
