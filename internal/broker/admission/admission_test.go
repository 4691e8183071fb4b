package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

const mebibyte = 1 << 20

func TestACallWaitsForRoomAndIsThenToldToComeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(10*mebibyte, time.Minute)
		inside, outside, late := budget.NewShare(), budget.NewShare(), budget.NewShare()
		require.NoError(t, inside.GrowTo(t.Context(), 9*mebibyte))
		require.NoError(t, outside.GrowTo(t.Context(), 100*mebibyte), "one call may be of any size")
		require.NoError(t, late.GrowTo(t.Context(), freeBytes), "a small call never waits")

		problem, _ := errors.AsType[*protocol.Problem](late.GrowTo(t.Context(), 5*mebibyte))
		require.Equal(t, 503, problem.Status)
		require.Positive(t, problem.RetryAfter)

		time.AfterFunc(time.Second, inside.Release)
		require.NoError(t, late.GrowTo(t.Context(), 5*mebibyte))
	})
}

func TestCallsThatGrowAtOnceAllFinishWithinTheBudgetAndOneCall(t *testing.T) {
	const size, largest = 10 * mebibyte, 16 * mebibyte
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			budget := NewBudget(size, 24*time.Hour)
			var held atomic.Int64
			var calls sync.WaitGroup
			for call := range uint64(30) {
				calls.Go(func() {
					random := rand.New(rand.NewPCG(seed, call))
					share := budget.NewShare()
					defer share.Release()
					steps := 1 + random.Int64N(largest/mebibyte)
					for step := range steps {
						assert.NoError(t, share.GrowTo(t.Context(), (step+1)*mebibyte))
						assert.LessOrEqual(t, held.Add(mebibyte), int64(size+largest))
						time.Sleep(time.Duration(random.IntN(1000)))
					}
					held.Add(-steps * mebibyte)
				})
			}
			calls.Wait()
			require.EqualValues(t, size, budget.left)
			require.Nil(t, budget.outside)
		})
	}
}

func TestAQueueHoldsBackOnlyItsOwnKind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queues Queues
		var leaves []func()
		enters := func(enter func(context.Context, any) (func(), error), subject string) bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			leave, err := enter(ctx, subject)
			if err == nil {
				leaves = append(leaves, leave)
			}
			return err == nil
		}
		require.True(t, enters(queues.Write, "busy"))
		require.False(t, enters(queues.Write, "busy"))
		for range readersAtOnce {
			require.True(t, enters(queues.Read, "busy"))
		}
		require.False(t, enters(queues.Read, "busy"))
		require.True(t, enters(queues.Write, "quiet"))
		require.True(t, enters(queues.Read, "quiet"))
		for _, leave := range leaves {
			leave()
		}
		require.Empty(t, queues.queues)
	})
}
