package schedule

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRetriesGrowRareAndRestAfterALongAudit(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	var r Retry
	r.After(now, now, false)
	require.Zero(t, r.at)
	r.After(now, now, true)
	require.Equal(t, firstRetryPause, r.at.Sub(now))

	pauseAfter := func(took time.Duration) time.Duration {
		r.underway = true
		r.After(now.Add(-took), now, true)
		return r.at.Sub(now)
	}
	require.Equal(t, 2*firstRetryPause, pauseAfter(0))
	for range 100 {
		pauseAfter(0)
	}
	require.Equal(t, time.Hour, pauseAfter(time.Second))
	require.Equal(t, 10*time.Hour, pauseAfter(30*time.Minute))
}
