package e2e

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// line stands for the network between the agent and the databases. All its connections share its rate.
type line struct {
	bytesPerSecond float64 // 0 for no limit
	roundTrip      time.Duration

	bytes atomic.Int64

	// turns counts how often a connection has spoken after listening, which is its round trips.
	turns atomic.Int64

	mu     sync.Mutex
	freeAt time.Time
}

// to returns a URL that leads over the line to the same database.
func (l *line) to(t testing.TB, database string) string {
	t.Helper()
	parsed, err := url.Parse(database)
	require.NoError(t, err)
	behind := parsed.Host
	listener := listen(t)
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
			var answered atomic.Bool
			go l.carry(near, far, func() { answered.Store(true) })
			go l.carry(far, near, func() {
				if answered.Swap(false) {
					l.turns.Add(1)
				}
			})
		}
	}()
	parsed.Host = listener.Addr().String()
	return parsed.String()
}

// carry passes one direction on, and calls heard for each piece that it takes.
func (l *line) carry(to, from net.Conn, heard func()) {
	type piece struct {
		data    []byte
		arrival time.Time
	}
	underWay := make(chan piece, 64)
	go func() {
		defer close(underWay)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			heard()
			underWay <- piece{data: bytes.Clone(buffer[:n]), arrival: l.send(n)}
		}
	}()
	for p := range underWay {
		time.Sleep(time.Until(p.arrival))
		_, _ = to.Write(p.data) // if that end has gone, the other direction closes this one
	}
	_ = to.Close()
}

// send returns when so many bytes arrive, after those that the line already carries.
func (l *line) send(size int) time.Time {
	l.bytes.Add(int64(size))
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := time.Now(); l.freeAt.Before(now) {
		l.freeAt = now
	}
	if l.bytesPerSecond > 0 {
		l.freeAt = l.freeAt.Add(time.Duration(float64(size) / l.bytesPerSecond * float64(time.Second)))
	}
	return l.freeAt.Add(l.roundTrip / 2)
}

// over returns the pair with both its databases behind the line.
func (p *pair) over(l *line) *pair {
	p.t.Helper()
	return &pair{t: p.t, source: l.to(p.t, p.source), target: l.to(p.t, p.target), broker: p.broker}
}
