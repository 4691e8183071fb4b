package postgres

import (
	"bufio"
	"net"
	"sync/atomic"
	"time"

	"sverka/internal/pgurl"
)

const (
	readBuffer = 256 << 10
	longResult = 1 << 20
	mutedBytes = 1 << 20
	gatherTime = time.Millisecond
)

// socket reads a long result in large pieces. The server sends 8 kB at a time, and a client that is faster than it
// wakes for each piece, which costs both sides more than the hashing does. So once a result has proved long, a read
// that emptied the socket is followed by a pause in which more gathers. It lies under TLS, where short means empty.
type socket struct {
	net.Conn
	buffer *bufio.Reader

	received atomic.Int64 // since the last request
	emptied  bool
	muted    bool
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func newSocket(conn net.Conn) *socket {
	s := &socket{Conn: conn}
	s.buffer = bufio.NewReaderSize(readerFunc(s.fill), readBuffer)
	return s
}

func (s *socket) Read(p []byte) (int, error) { return s.buffer.Read(p) }

func (s *socket) Write(p []byte) (int, error) {
	s.received.Store(0)
	return s.Conn.Write(p)
}

func (s *socket) fill(p []byte) (int, error) {
	if s.emptied && s.received.Load() > longResult {
		time.Sleep(gatherTime)
	}
	if err := s.unmute(); err != nil {
		return 0, err
	}
	n, err := s.Conn.Read(p)
	s.emptied = n < readBuffer/4
	if s.received.Add(int64(n)) > longResult {
		s.mute()
	}
	return n, err
}

// mute keeps the pieces that arrive between two reads from waking the runtime, which polls every socket, waited for or not.
func (s *socket) mute() { s.muted = pgurl.SetLowWater(s.Conn, mutedBytes) == nil }

// unmute must come before every read, which would otherwise wait for bytes that may never be sent.
func (s *socket) unmute() error {
	if !s.muted {
		return nil
	}
	s.muted = false
	return pgurl.SetLowWater(s.Conn, 1)
}
