package limit

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"sverka/internal/agent/side"
)

// stepsPerSecond is how often a paced read pauses.
const stepsPerSecond = 20

// pacer spaces out rows. A read that pauses leaves the server's output unread, which holds the server back too.
type pacer struct {
	limiter *rate.Limiter
	step    int // the rows between two pauses
	counted atomic.Int64
}

// newPacer returns nil, which never waits, for no limit.
func newPacer(rowsPerSecond int) *pacer {
	if rowsPerSecond <= 0 {
		return nil
	}
	step := max(rowsPerSecond/stepsPerSecond, 1)
	return &pacer{limiter: rate.NewLimiter(rate.Limit(rowsPerSecond), step), step: step}
}

// count notes one row that was read, and reports whether it completes a step.
func (p *pacer) count() bool { return p != nil && p.counted.Add(1)%int64(p.step) == 0 }

// wait returns once so many rows are due. Unlike the limiter's own Wait, it does not fail ahead of the context's deadline.
func (p *pacer) wait(ctx context.Context, rows int) error {
	for p != nil && rows > 0 {
		part := min(rows, p.step)
		if err := side.Sleep(ctx, p.limiter.ReserveN(time.Now(), part).Delay()); err != nil {
			return err
		}
		rows -= part
	}
	return nil
}
