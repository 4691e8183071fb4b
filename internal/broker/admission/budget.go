package admission

import (
	"context"
	"net/http"
	"sync"
	"time"

	"sverka/internal/protocol"
)

const (
	// freeBytes is what any call may hold without asking, so that small calls never queue behind large ones.
	freeBytes = 256 << 10
	// RetrySeconds is the Retry-After of a call that found no room.
	RetrySeconds = 2
)

// Budget is memory that calls share. A call learns its size as it goes, so calls that each hold a part could wait for
// each other for ever. One of them at a time is therefore let outside the budget, to finish whatever its size.
// Together they hold at most the budget and the largest call.
type Budget struct {
	maxWait time.Duration

	mu      sync.Mutex
	left    int64
	outside *Share
	freed   chan struct{} // closed when there may be room again
}

// NewBudget makes a budget of so many bytes, for which a call waits up to maxWait.
func NewBudget(bytes int64, maxWait time.Duration) *Budget {
	return &Budget{maxWait: maxWait, left: bytes, freed: make(chan struct{})}
}

// Share is one call's part of a budget, and belongs to one goroutine. A nil Share is unlimited.
type Share struct {
	budget *Budget
	held   int64
}

// NewShare returns an empty share, which the caller must release.
func (b *Budget) NewShare() *Share { return &Share{budget: b} }

// GrowTo makes the share at least so large. If no room comes in time, it returns a 503 problem with RetryAfter.
func (s *Share) GrowTo(ctx context.Context, bytes int64) error {
	if s == nil || bytes <= max(s.held, freeBytes) {
		return nil
	}
	bytes += freeBytes // ahead, so that a call which grows by small steps seldom takes the lock
	var deadline <-chan time.Time
	for {
		freed := s.tryGrowTo(bytes)
		if freed == nil {
			return nil
		}
		if deadline == nil {
			deadline = time.After(s.budget.maxWait)
		}
		select {
		case <-freed:
		case <-deadline:
			return busy()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tryGrowTo returns nil if it succeeds, and otherwise what to wait on before trying again.
func (s *Share) tryGrowTo(bytes int64) <-chan struct{} {
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.outside == s:
	case bytes-s.held <= b.left:
		b.left -= bytes - s.held
	case b.outside == nil:
		b.outside = s
		b.giveBack(s.held)
	default:
		return b.freed
	}
	s.held = bytes
	return nil
}

// Release empties the share, which may then grow again.
func (s *Share) Release() {
	if s == nil || s.held == 0 {
		return
	}
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.outside == s {
		b.outside = nil
		s.held = 0
	}
	b.giveBack(s.held)
	s.held = 0
}

func (b *Budget) giveBack(bytes int64) {
	b.left += bytes
	close(b.freed)
	b.freed = make(chan struct{})
}

func busy() error {
	problem := protocol.NewProblem(http.StatusServiceUnavailable, "the broker's memory is taken by other large calls; try again")
	problem.RetryAfter = RetrySeconds
	problem.Busy = true
	return problem
}
