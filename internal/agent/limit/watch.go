package limit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/protocol"
)

const (
	// A call that has given no row for lookInterval has the server asked why. The pauses between further questions
	// double, up to longSilence. A server that names no lock is reported after that long.
	lookInterval = 2 * time.Second
	longSilence  = 30 * time.Second

	// answerTime is how long the server may take over that question before it counts as stalled.
	answerTime = 5 * time.Second

	// repeatInterval is how often the same wait is spoken of.
	repeatInterval = time.Minute
)

var errStalled = errors.New("--statement-timeout has passed, so Sverka waits no longer")

// watcher says what the calls to one database are waiting for.
type watcher struct {
	locking  connector.Locking // nil where the engine has no locks
	name     protocol.Side
	say      func(string)
	interval time.Duration

	// patience is how long a stalled server is waited for, or 0 for ever. Such a server enforces no timeout itself.
	patience time.Duration

	mu        sync.Mutex
	lastHeard time.Time            // in any call
	said      map[string]time.Time // by subject
}

func newWatcher(locking connector.Locking, name protocol.Side, timeouts connector.Timeouts, say func(string)) *watcher {
	w := &watcher{locking: locking, name: name, say: say, interval: lookInterval, said: map[string]time.Time{}}
	if timeouts.Lock > 0 { // the holder can be named only while the wait lasts
		w.interval = min(lookInterval, max(timeouts.Lock/3, 50*time.Millisecond))
	}
	if timeouts.Statement != nil {
		w.patience = *timeouts.Statement
	}
	return w
}

// call is one call to the database.
type call struct {
	// doing completes "while Sverka …".
	doing string

	heard  atomic.Bool  // a row has come since the watcher last looked
	paused atomic.Int32 // positive while it is Sverka that keeps the server waiting
}

// hear is called for every row, so it writes only what has changed.
func (c *call) hear() {
	if !c.heard.Load() {
		c.heard.Store(true)
	}
}

// run watches fn for as long as it takes. It ends fn's context if the server has stalled beyond all patience.
func (w *watcher) run(ctx context.Context, doing string, fn func(context.Context, *call) error) error {
	c := &call{doing: doing}
	ctx, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { stop(w.watch(ctx, c)) })
	err := fn(ctx, c)
	stop(nil)
	watching.Wait()
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, errStalled) {
		return errors.Join(cause, inDoubt(err))
	}
	w.noteHeard()
	return err
}

// inDoubt returns what a caller must still learn from the error of a call that was given up.
func inDoubt(err error) error {
	if errors.Is(err, connector.ErrInDoubt) {
		return connector.ErrInDoubt
	}
	return nil
}

// watched is watcher.run for a call that gives no rows on the way.
func watched[T any](ctx context.Context, w *watcher, doing string, fn func(context.Context) (T, error)) (result T, err error) {
	err = w.run(ctx, doing, func(ctx context.Context, _ *call) (err error) {
		result, err = fn(ctx)
		return err
	})
	return result, err
}

// watch returns nil when the context ends, and an error if the call is to be given up.
func (w *watcher) watch(ctx context.Context, c *call) error {
	silentSince := time.Now()
	var askAt time.Time
	for side.Sleep(ctx, w.interval) == nil {
		if c.heard.Swap(false) || c.paused.Load() > 0 {
			w.noteHeard()
			silentSince = time.Now()
			askAt = time.Time{}
			continue
		}
		if time.Now().Before(askAt) {
			continue
		}
		if err := w.explain(ctx, c, silentSince); err != nil {
			return err
		}
		askAt = time.Now().Add(min(time.Since(silentSince), longSilence))
	}
	return nil
}

// explain says why a call is silent, as far as that can be known.
func (w *watcher) explain(ctx context.Context, c *call, silentSince time.Time) error {
	waits, stalled := w.ask(ctx)
	if ctx.Err() != nil {
		return nil
	}
	for _, wait := range waits {
		text := w.describe(wait)
		w.sayAtTimes(text, text)
	}
	// Reads that share a connection take turns, so one is no sign of trouble while another gets its rows.
	silence := min(time.Since(silentSince), w.sinceHeard())
	text := fmt.Sprintf("the %s has sent nothing for %s while Sverka %s", w.name, silence.Round(time.Second), c.doing)
	switch {
	case stalled && silence >= answerTime:
		text += ", and does not answer on another connection"
		if w.patience > 0 && silence > w.patience {
			return fmt.Errorf("%s; %w", text, errStalled)
		}
		w.sayAtTimes("stalled", text)
	case len(waits) == 0 && silence >= longSilence:
		w.sayAtTimes("silent", text)
	}
	return nil
}

// ask has the server list the locks that Sverka waits for. A refusal leaves them unknown, but shows that it is alive.
func (w *watcher) ask(ctx context.Context) (waits []connector.LockWait, stalled bool) {
	if w.locking == nil {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	waits, err := w.locking.LockWaits(ctx)
	return waits, err != nil && ctx.Err() != nil
}

func (w *watcher) describe(wait connector.LockWait) string {
	text := fmt.Sprintf("waiting on the %s for a lock on %s", w.name, wait.On)
	if len(wait.Holders) == 0 {
		return text + "; the server does not show this user who holds it"
	}
	return text + ", behind " + strings.Join(wait.Holders, " and ")
}

func (w *watcher) noteHeard() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastHeard = time.Now()
}

func (w *watcher) sinceHeard() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Since(w.lastHeard)
}

// sayAtTimes says a text, unless its subject was spoken of within repeatInterval.
func (w *watcher) sayAtTimes(subject, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.said, func(_ string, at time.Time) bool { return time.Since(at) > repeatInterval })
	if _, recent := w.said[subject]; !recent {
		w.said[subject] = time.Now()
		w.say(text)
	}
}
