package database

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
)

const (
	channel = "sverka"
	// A signal only hurries a waiter, so that a lost one, or a time-out that nobody signals, costs this much at most.
	recheckEvery = time.Second
)

// Notify wakes those who wait on topic, in every replica, once tx commits.
func Notify(ctx context.Context, tx pgx.Tx, topic string) error {
	if _, err := tx.Exec(ctx, `SELECT pg_notify($1, $2)`, channel, payload(topic)); err != nil {
		return fmt.Errorf("notify: %w", err)
	}
	return nil
}

// payload keeps a topic of any length within the bounds of NOTIFY. A collision is one needless check.
func payload(topic string) string { return strconv.FormatUint(xxhash.Sum64String(topic), 36) }

// Signals serves the long polls of a process from one LISTEN connection, opened when first needed.
type Signals struct {
	config *pgx.ConnConfig
	life   context.Context
	end    context.CancelFunc
	start  sync.Once
	done   sync.WaitGroup
	asleep atomic.Int64

	mu      sync.Mutex
	waiters map[chan struct{}]string // to the payload that each waits for
}

// NewSignals makes the signals of pool's database. Close it before the pool.
func NewSignals(pool *pgxpool.Pool) *Signals {
	life, end := context.WithCancel(context.Background())
	return &Signals{config: pool.Config().ConnConfig, life: life, end: end, waiters: map[chan struct{}]string{}}
}

// Close ends every wait, present and future, as if its time had run out.
func (s *Signals) Close() {
	s.end()
	s.start.Do(func() {})
	s.done.Wait()
}

// Wait calls ready at once, at each signal on topic and about once a second, until it says true or fails, or
// wait has passed. Running out of time is no error. No connection and no share of memory is held between the calls.
func (s *Signals) Wait(ctx context.Context, topic string, wait time.Duration, ready func() (bool, error)) error {
	if wait <= 0 {
		_, err := ready()
		return err
	}
	woken := s.subscribe(topic) // before the first check, or a commit just after it would go unheard
	defer s.unsubscribe(woken)
	deadline := time.NewTimer(wait)
	defer deadline.Stop()
	for {
		if ok, err := ready(); ok || err != nil {
			return err
		}
		s.start.Do(func() { s.done.Go(s.listenForLife) })
		if !s.sleep(ctx, woken, deadline.C) {
			return ctx.Err()
		}
	}
}

// sleep returns true when it is time to check again, and false when the wait is over.
func (s *Signals) sleep(ctx context.Context, woken <-chan struct{}, deadline <-chan time.Time) bool {
	admission.Answer(ctx).Release()
	s.asleep.Add(1)
	defer s.asleep.Add(-1)
	select {
	case <-woken:
		return true
	case <-time.After(recheckEvery):
		return true
	case <-deadline:
	case <-s.life.Done():
	case <-ctx.Done():
	}
	return false
}

// Asleep counts the waits that have checked and found nothing.
func (s *Signals) Asleep() int { return int(s.asleep.Load()) }

func (s *Signals) subscribe(topic string) chan struct{} {
	woken := make(chan struct{}, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiters[woken] = payload(topic)
	return woken
}

func (s *Signals) unsubscribe(woken chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.waiters, woken)
}

// wake signals the waiters for a payload, or all of them for an empty one.
func (s *Signals) wake(heard string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for woken, wanted := range s.waiters {
		if heard == "" || heard == wanted {
			select {
			case woken <- struct{}{}:
			default:
			}
		}
	}
}

func (s *Signals) listenForLife() {
	for {
		err := s.listen(s.life)
		select {
		case <-s.life.Done():
			return
		case <-time.After(recheckEvery):
			slog.Debug("listening for signals again", "error", err)
		}
	}
}

func (s *Signals) listen(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.config)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	s.wake("") // whatever was signalled while nobody listened
	for {
		heard, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		s.wake(heard.Payload)
	}
}
