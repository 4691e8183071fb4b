package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// call is a request to the broker and, once it has been sent, the answer.
type call struct {
	*http.Request

	body, answer []byte
	status       int
	header       http.Header
}

func (c *call) writes() bool { return c.Method != http.MethodGet }

func (c *call) String() string {
	return fmt.Sprintf("%s %s %.90s -> %d %.200s", c.Method, c.URL.Path, c.body, c.status, bytes.TrimSpace(c.answer))
}

// fate is what the network does to a call.
type fate int

const (
	delivered fate = iota
	requestLost
	answerLost
	repeated // it arrives twice, and the caller gets the second answer
)

// gate is one address before a broker's replicas, which take calls by turns.
type gate struct {
	*httptest.Server

	brake     *brake
	transport http.Transport

	mu       sync.Mutex
	replicas []string // URLs; empty for one that is down
	turn     int
	network  func(*call) fate
	answered []*call
}

func newGate(t testing.TB, b *brake, replicas ...string) *gate {
	t.Helper()
	g := &gate{brake: b, replicas: replicas, transport: http.Transport{MaxIdleConnsPerHost: 16}}
	g.Server = httptest.NewServer(g)
	t.Cleanup(func() {
		b.release()
		g.Close()
		g.transport.CloseIdleConnections()
		if calls := g.calls(); t.Failed() {
			for _, c := range calls[max(0, len(calls)-30):] {
				t.Log(c)
			}
		}
	})
	return g
}

func (g *gate) setReplica(n int, url string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.replicas[n] = url
}

// setNetwork has each call's fate decided by a function, which may be called concurrently. With nil, all are delivered.
func (g *gate) setNetwork(network func(*call) fate) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.network = network
}

// calls are those that a replica has answered, whether or not the caller heard it.
func (g *gate) calls() []*call {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.answered)
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	c := &call{Request: r, body: body}
	if strings.HasPrefix(r.URL.Path, "/tokens") { // the test's own, as it starts an agent
		c = g.send(r.Context(), c)
	} else {
		c = g.carry(c)
	}
	maps.Copy(w.Header(), c.header)
	w.WriteHeader(c.status)
	_, _ = w.Write(c.answer)
}

func (g *gate) carry(c *call) *call {
	g.brake.pass(event{call: c})
	g.mu.Lock()
	network, ctx, fate := g.network, c.Context(), delivered
	g.mu.Unlock()
	if network != nil {
		fate = network(c)
	}
	switch fate {
	case requestLost:
		panic(http.ErrAbortHandler)
	case repeated:
		g.send(ctx, c)
	}
	c = g.send(ctx, c)
	g.brake.pass(event{call: c, answered: true})
	if fate == answerLost {
		panic(http.ErrAbortHandler)
	}
	return c
}

// send gives a call to the next replica, and answers a copy with the answer.
func (g *gate) send(ctx context.Context, c *call) *call {
	g.mu.Lock()
	g.turn++
	replica := g.replicas[g.turn%len(g.replicas)]
	g.mu.Unlock()

	failed := &call{Request: c.Request, body: c.body, status: http.StatusBadGateway}
	request, err := http.NewRequestWithContext(ctx, c.Method, replica+c.URL.RequestURI(), bytes.NewReader(c.body))
	if replica == "" || err != nil {
		return failed
	}
	request.Header = c.Header.Clone()
	response, err := g.transport.RoundTrip(request)
	if err != nil {
		return failed
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return failed
	}
	c = &call{Request: c.Request, body: c.body, answer: answer, status: response.StatusCode, header: response.Header}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.answered = append(g.answered, c)
	return c
}

// badNetwork loses or repeats a third of the calls. Now and then it also delivers a copy of an earlier write, as a
// replica does that froze with a call in hand.
func (g *gate) badNetwork(random *rand.Rand) func(*call) fate {
	var mu sync.Mutex
	var writes []*call
	return func(c *call) fate {
		mu.Lock()
		roll := random.IntN(9)
		var late *call
		if len(writes) > 0 && random.IntN(5) == 0 {
			late = writes[max(0, len(writes)-1-random.IntN(12))]
		}
		if c.writes() {
			writes = append(writes, c)
		}
		mu.Unlock()

		if late != nil {
			g.send(c.Context(), late)
		}
		if roll <= int(repeated) {
			return fate(roll)
		}
		return delivered
	}
}

// intercept puts a gate before the pair's broker, which shows each call to a function first and loses it if told to.
func (p *pair) intercept(pass func(*http.Request) bool) {
	p.t.Helper()
	p.interceptCalls(func(c *call) bool { return pass(c.Request) })
}

// interceptCalls is intercept for a test that reads the bodies.
func (p *pair) interceptCalls(pass func(*call) bool) {
	p.t.Helper()
	g := newGate(p.t, newBrake(), p.broker.URL)
	g.setNetwork(func(c *call) fate {
		if pass(c) {
			return delivered
		}
		return requestLost
	})
	p.broker = p.broker.As(p.broker.Token)
	p.broker.URL = g.URL
}
