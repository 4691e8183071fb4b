package replication_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func (l link) rows(table string) (n int) {
	l.t.Helper()
	require.NoError(l.t, l.Pool.QueryRow(l.t.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func TestPruningTakesBodiesFirstAndSparesWhatIsUnfinished(t *testing.T) {
	l := newLink(t, nil)
	done := l.supply(l.actualize(object("a", "b")), object("b"))
	l.drain()
	open := l.actualize(object("c", "d"))
	l.repair(object("e"))
	l.rewind()
	prune := func(keep protocol.Retention) { require.NoError(t, l.Services.Replication.Prune(t.Context(), keep)) }

	prune(protocol.Retention{Bodies: 2 * time.Hour, History: 2 * time.Hour})
	require.Equal(t, 4, l.rows("packet_chunks"))

	prune(protocol.Retention{History: 2 * time.Hour})
	require.Equal(t, 2, l.rows("packet_chunks"))
	require.Equal(t, protocol.ObjectApplied, l.states(done)["b"])
	require.Equal(t, 2, l.rows("presence"))

	prune(protocol.Retention{})
	l.Refused(t, http.StatusNotFound, http.MethodGet, "/packet/"+done.PacketID, nil)
	l = l.through(l.Replica(t))
	l.supply(open, object("d"))
	require.Equal(t, "+d c e", spell(l.drain()))

	prune(protocol.Retention{})
	for _, table := range []string{"packets", "packet_journals", "packet_chunks", "presence", "requests", "attempts"} {
		require.Zero(t, l.rows(table), table)
	}
	l.repair(object("f"))
	require.EqualValues(t, 4, l.next().Sequence, "the sequence outlives the packets")
}

func TestQueuesTellTheAgeOfWhatWaits(t *testing.T) {
	l := newLink(t, nil)
	abandoned := linkOn(t, l.Server, "abandoned", fields{"packet_timeout_seconds": 600})
	abandoned.actualize(object("a", "b"))
	l.repair(object("a"), object("b"))
	l.rewind()
	l.actualize(object("c", "d"))

	queues, err := l.Services.Replication.Queues(t.Context())
	require.NoError(t, err)
	require.Len(t, queues, 1)
	require.Equal(t, l.key().Link(), queues[0].Link)
	require.Equal(t, []int64{2, 3}, []int64{queues[0].Packets, queues[0].Objects})
	require.InDelta(t, 60, queues[0].Age.Minutes(), 5)
}

func TestInventoryCannotSayBothThings(t *testing.T) {
	l := newLink(t, nil)
	both := protocol.Inventory{LinkKey: l.key(), Present: keys("a", "b"), Absent: keys("b")}
	require.Contains(t, l.Refused(t, http.StatusUnprocessableEntity, http.MethodPost, "/inventory", both), "present[1]")
	require.Zero(t, l.rows("presence"))
}
