package e2e

import (
	"bytes"
	"math/rand/v2"
	"sync"
)

// event is something about to cross a wire: a call, its answer or, with no call, a message to or from a database.
type event struct {
	call     *call
	answered bool

	wire    string // the database
	message []byte
}

// moment picks an event. It sees them all, one at a time, until it has picked.
type moment func(event) bool

// randomMoment lies a few events after one of a run's writes. Unlike time or polls, writes are as many on a busy
// machine as on an idle one, so that each phase keeps its share. At the latest it is the order that ends the session.
func randomMoment(random *rand.Rand, writes int) moment {
	before, further := 1+random.IntN(writes), random.IntN(1+random.IntN(120))
	return func(e event) bool {
		writing := e.call != nil && !e.answered && e.call.writes()
		if writing {
			before--
		}
		if before <= 0 {
			further--
		}
		return further < 0 || writing && bytes.Contains(e.call.body, []byte(`"step":"idle"`))
	}
}

// brake holds every wire still from a moment on, so that a test can do its harm at that very point. It works once.
type brake struct {
	mu       sync.Mutex
	at       moment
	holding  bool
	released chan struct{}
	release  func()
}

func newBrake() *brake {
	b := &brake{released: make(chan struct{})}
	b.release = sync.OnceFunc(func() { close(b.released) })
	return b
}

func (b *brake) set(at moment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.at = at
}

// pass returns when the event may go on.
func (b *brake) pass(e event) {
	b.mu.Lock()
	if !b.holding && b.at != nil && b.at(e) {
		b.holding = true
	}
	holding := b.holding
	b.mu.Unlock()
	if holding {
		<-b.released
	}
}

func (b *brake) reached() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.holding
}
