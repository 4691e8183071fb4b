package replication

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

func TestTheNextBatchFollowsTheLast(t *testing.T) {
	const drain = 30
	for name, c := range map[string]struct {
		pace    float64
		objects int
		took    time.Duration
		want    int
	}{
		"a slow target shrinks it":           {0, 10_000, 5 * time.Minute, 1000},
		"but never to nothing":               {0, 1, time.Hour, 1},
		"a fast one grows it":                {0.5, 60, 15 * time.Second, 120},
		"up to a bound":                      {0, 10_000, time.Millisecond, mostBatchObjects},
		"a round trip says nothing":          {0, 1, 50 * time.Millisecond, firstBatchObjects},
		"unless the target was thought slow": {30, 1, 250 * time.Millisecond, 120},
	} {
		require.InDelta(t, c.want, batchSize(nextPace(c.pace, drain, c.objects, c.took), drain, 0).Objects, float64(c.want)/200, name)
	}
}

func TestTheCacheDropsTheLeastRecentlyUsedGraphs(t *testing.T) {
	const room = cachedNodes/graphOverhead + 1 // the largest is free
	var cache graphCache
	for id := range int64(room + 2) {
		cache.put(db.Packet{ID: id}, closure.New(protocol.PhaseRepair, nil))
		if id > 0 {
			cache.put(db.Packet{}, cache.forget(db.Packet{}).graph)
		}
	}
	require.Len(t, cache.graphs, room)
	for id, kept := range []bool{true, false, false, true} {
		require.Equal(t, kept, cache.forget(db.Packet{ID: int64(id)}).graph != nil, "packet %d", id)
	}
}
