package limit

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// These tests run on a simulated clock. Those in internal/e2e have real servers and locks.

func TestJobsShareOnePace(t *testing.T) {
	for _, rowsPerSecond := range []int{1, 19, 100, 2500} {
		synctest.Test(t, func(t *testing.T) {
			db := &database{pacer: newPacer(rowsPerSecond)}
			began := time.Now()
			var jobs sync.WaitGroup
			for range 3 {
				jobs.Go(func() {
					for range 10 * rowsPerSecond {
						assert.NoError(t, db.takeRow(t.Context(), &call{}))
					}
				})
			}
			jobs.Go(func() { assert.NoError(t, db.pacer.wait(t.Context(), 10*rowsPerSecond)) })
			jobs.Wait()
			require.InDelta(t, 40, time.Since(began).Seconds(), 1.01)
		})
	}
}

// server answers the question about locks with none, or not at all.
type server struct{ stalled bool }

func (server) SetTimeouts(connector.Timeouts) {}

func (s server) LockWaits(ctx context.Context) ([]connector.LockWait, error) {
	if s.stalled {
		<-ctx.Done()
	}
	return nil, ctx.Err()
}

// waitInSilence watches a call that gives no row for 50 seconds.
func waitInSilence(t *testing.T, s server, timeouts connector.Timeouts) (said []string, err error) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatcher(s, protocol.Source, timeouts, func(text string) { said = append(said, text) })
		err = w.run(t.Context(), "reads t", func(ctx context.Context, _ *call) error {
			select {
			case <-ctx.Done():
			case <-time.After(50 * time.Second):
			}
			return ctx.Err()
		})
	})
	return said, err
}

func TestAStalledServerIsNamedAndWaitedFor(t *testing.T) {
	said, err := waitInSilence(t, server{stalled: true}, connector.Timeouts{})
	require.NoError(t, err)
	require.Equal(t, []string{"the source has sent nothing for 7s while Sverka reads t, and does not answer on another connection"}, said)
}

func TestAStalledServerIsGivenUpAtTheStatementTimeout(t *testing.T) {
	_, err := waitInSilence(t, server{stalled: true}, connector.Timeouts{Statement: new(10 * time.Second)})
	require.ErrorIs(t, err, errStalled)
}

func TestALiveServerIsLeftToEnforceItsOwnTimeout(t *testing.T) {
	said, err := waitInSilence(t, server{}, connector.Timeouts{Statement: new(10 * time.Second)})
	require.NoError(t, err)
	require.Equal(t, []string{"the source has sent nothing for 32s while Sverka reads t"}, said)
}
