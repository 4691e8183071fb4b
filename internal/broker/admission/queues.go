package admission

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// readersAtOnce is how many connections the readers of one link or dataset may hold in a layer.
const readersAtOnce = 4

// Queues makes the calls on one link or dataset wait here, in the order they came, and not in the database,
// where each would hold a connection. It stands in for no lock: other processes have queues of their own.
// The zero value is ready to use.
type Queues struct {
	mu     sync.Mutex
	queues map[queueKey]*queue
}

type queueKey struct {
	subject any
	writes  bool
}

type queue struct {
	places *semaphore.Weighted
	calls  int // inside or waiting
}

// Write waits until no other call writes to the subject, which is any comparable key.
func (q *Queues) Write(ctx context.Context, subject any) (leave func(), err error) {
	return q.enter(ctx, queueKey{subject: subject, writes: true}, 1)
}

// Read waits until few other calls read the subject. It never waits for a writer.
func (q *Queues) Read(ctx context.Context, subject any) (leave func(), err error) {
	return q.enter(ctx, queueKey{subject: subject}, readersAtOnce)
}

func (q *Queues) enter(ctx context.Context, key queueKey, places int64) (leave func(), err error) {
	joined := q.join(key, places)
	if err := joined.places.Acquire(ctx, 1); err != nil {
		q.drop(key)
		return nil, err
	}
	return func() {
		joined.places.Release(1)
		q.drop(key)
	}, nil
}

func (q *Queues) join(key queueKey, places int64) *queue {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.queues == nil {
		q.queues = map[queueKey]*queue{}
	}
	if q.queues[key] == nil {
		q.queues[key] = &queue{places: semaphore.NewWeighted(places)}
	}
	q.queues[key].calls++
	return q.queues[key]
}

// drop forgets a queue with its last call, since subjects are names that callers choose.
func (q *Queues) drop(key queueKey) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.queues[key].calls--
	if q.queues[key].calls == 0 {
		delete(q.queues, key)
	}
}
