// Package admission bounds what calls take of one broker process, each alone and all together: memory, and
// connections to the database. A call that does not fit waits its turn, or is told to come again.
//
// A call's shares travel in its context. Work that has none, such as retention, is not bounded here.
package admission

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

// DefaultMemory is the bytes that all calls share, unless the broker is told otherwise.
const DefaultMemory = 256 << 20

// Limits is what the calls of one process share. Requests and answers have a budget each, so that writers
// who queue for a link leave room for readers.
type Limits struct {
	Requests *Budget
	Answers  *Budget
	writers  *semaphore.Weighted
}

// NewLimits divides so many bytes between requests and answers, and keeps a quarter of a pool's connections from writers.
func NewLimits(memory int64, connections int) *Limits {
	const (
		requestWait = 30 * time.Second
		answerWait  = 2 * time.Second // short, since a connection waits with it
	)
	return &Limits{
		Requests: NewBudget(memory/2, requestWait),
		Answers:  NewBudget(memory/2, answerWait),
		writers:  semaphore.NewWeighted(int64(max(1, connections*3/4))),
	}
}

type call struct {
	request *Share
	answer  *Share
	writers *semaphore.Weighted
}

type callKey struct{}

func callOf(ctx context.Context) call {
	c, _ := ctx.Value(callKey{}).(call)
	return c
}

// Begin returns the context of one call, and the function that releases all that the call has taken.
func (l *Limits) Begin(ctx context.Context) (_ context.Context, end func()) {
	c := call{request: l.Requests.NewShare(), answer: l.Answers.NewShare(), writers: l.writers}
	return context.WithValue(ctx, callKey{}, c), func() {
		c.request.Release()
		c.answer.Release()
	}
}

// Request is the call's memory for its body and for the work on it. Grow it before any lock or connection is taken.
func Request(ctx context.Context) *Share { return callOf(ctx).request }

// Answer is the call's memory for what it reads. Growing it can fail, so never grow it after a commit.
func Answer(ctx context.Context) *Share { return callOf(ctx).answer }

// Writer waits until the call may take a connection to write with.
func Writer(ctx context.Context) (leave func(), err error) {
	writers := callOf(ctx).writers
	if writers == nil {
		return func() {}, nil
	}
	if err := writers.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { writers.Release(1) }, nil
}
