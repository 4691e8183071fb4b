package replication_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestReadyPacketsGoOutOldestFirstOneABatch(t *testing.T) {
	l := newLink(t, nil)
	slow := l.actualize(object("slow", "x"))
	l.repair(object("a"), object("b"))
	l.repair(object("c"))

	out := l.next("max_objects=1")
	l.supply(slow, object("x"))
	require.Equal(t, out, l.through(l.Replica(t)).next(), "the batch that is out stays as it is")
	l.ack(out)

	for _, want := range []string{"+x slow", "b", "c"} {
		batch := l.next()
		require.Equal(t, want, spell(batch.Objects))
		require.Greater(t, batch.Sequence, out.Sequence)
		l.ack(batch)
		out = batch
	}
	require.Nil(t, l.next())
}

func TestABatchBelongsToOneConsumerUntilItsLeaseEnds(t *testing.T) {
	l := newLink(t, fields{"lease_seconds": 600})
	l.repair(object("a"))
	batch := l.next("consumer=one")

	busy := l.Do(t, http.MethodGet, l.path("/export/next?consumer=two"), nil)
	require.Equal(t, http.StatusConflict, busy.Status)
	require.Regexp(t, `^(5\d\d|600)$`, busy.Header.Get("Retry-After"))

	l.rewind()
	require.Equal(t, batch, l.next("consumer=two"))
	l.Refused(t, http.StatusConflict, http.MethodGet, l.path("/export/next?consumer=one"), nil)
	l.ack(batch)
	l.repair(object("b"))
	require.NotNil(t, l.next("consumer=one"), "a lease ends with its batch")
}

func TestBatchesFollowTheTargetsPace(t *testing.T) {
	l := newLink(t, fields{"target_drain_seconds": 360})
	roots := make([]protocol.Object, 5000)
	for i := range roots {
		roots[i] = object(fmt.Sprint(i))
	}
	l.repair(roots...)
	first := l.next()
	require.Len(t, first.Objects, 5000, "a link with no history starts large")
	l.rewind()
	l.ack(first)

	l.repair(roots...)
	second := l.next()
	require.InDelta(t, 500, len(second.Objects), 10, "the target took ten times too long")
	l.ack(second)
	require.Len(t, l.next().Objects, 5000-len(second.Objects), "and has recovered")
}

func TestAHugeObjectGoesAlone(t *testing.T) {
	l := newLink(t, nil)
	huge := object("huge")
	huge.Body = jsontext.Value(`"` + strings.Repeat("x", 17<<20) + `"`)
	l.repair(object("a"), huge, object("b"))
	for _, want := range []string{"a", "huge", "b"} {
		batch := l.next()
		require.Equal(t, want, spell(batch.Objects))
		l.ack(batch)
	}
}

func TestLongPollsAnswerWhenThereIsNews(t *testing.T) {
	l := newLink(t, nil)
	l.id = "not-made-yet"
	other := l.through(l.Replica(t))
	require.Nil(t, l.next("wait=0.05"))

	wait := l.OncePolling(t, func() { other.repair(object("a", "b")) })
	batch := l.next("wait=60")
	require.Equal(t, "a", spell(batch.Objects))

	wait()
	wait = l.OncePolling(t, func() { other.ack(batch, refBroken("a", "b")) })
	p := get[protocol.Packet](l, "/packet/"+batch.PacketID+"?wait=60")
	require.Equal(t, 1, p.Missing)

	wait()
	l.supply(p, object("b"))
	defer l.OncePolling(t, func() { other.drain() })()
	require.Equal(t, protocol.PacketDelivered, get[protocol.Packet](l, "/packet/"+batch.PacketID+"?wait=60").Status)
}

func TestCancellingWithdrawsTheBatchButALateAcknowledgementCounts(t *testing.T) {
	l := newLink(t, nil)
	older := l.actualize(versioned("1", object("a", "x")))
	p := l.repair(versioned("2", object("a")), object("b", "y"), object("c"))
	batch := l.next("max_objects=2", "consumer=one")
	require.Equal(t, l.cancel(p), l.cancel(p))
	require.Nil(t, l.next("consumer=two"))

	p = l.ack(batch, refBroken("b", "y"))
	require.Equal(t, protocol.PacketFailed, p.Status)
	require.Equal(t, 1, p.Counts[protocol.ObjectApplied])
	require.Equal(t, p, l.ack(batch))
	require.Equal(t, "x", l.missing(), "a cancelled packet does not reopen")
	require.Equal(t, protocol.ObjectSuperseded, l.states(older)["a"])
	require.Nil(t, l.next())
}

func TestAPacketThatHasGoneOutCannotBeCancelled(t *testing.T) {
	l := newLink(t, nil)
	p := l.repair(object("a"))
	l.drain()
	l.Refused(t, http.StatusConflict, http.MethodDelete, "/packet/"+p.PacketID, nil)
}

func TestAnOlderCopyNeverFollowsANewerOne(t *testing.T) {
	asRoot := func(l link) { l.repair(versioned("2", object("a"))) }
	asDelete := func(l link) { l.repair(deletion("a")) }
	asDependency := func(l link) { l.supply(l.actualize(object("z", "a")), versioned("2", object("a"))) }
	for name, c := range map[string]struct {
		older protocol.Object
		newer func(link)
		want  protocol.ObjectState
		ends  protocol.PacketStatus
	}{
		"a root after a root":         {object("a"), asRoot, protocol.ObjectSuperseded, protocol.PacketDelivered},
		"a root after a delete":       {object("a"), asDelete, protocol.ObjectSuperseded, protocol.PacketDelivered},
		"a delete after a root":       {deletion("a"), asRoot, protocol.ObjectSuperseded, protocol.PacketDelivered},
		"a delete after a dependency": {deletion("a"), asDependency, protocol.ObjectSuperseded, protocol.PacketDelivered},
		"a root after a dependency":   {object("a"), asDependency, protocol.ObjectFailed, protocol.PacketPartial},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLink(t, nil)
			slow := l.call(protocol.PacketCall{Phase: protocol.PhaseRepair, Objects: []protocol.Object{c.older, object("b", "a")}, More: new(true)})
			c.newer(l)
			l.through(l.Replica(t)).drain()
			l.call(protocol.PacketCall{PacketID: slow.PacketID, More: new(false)})
			require.Equal(t, "b", spell(l.drain()))
			require.Equal(t, c.want, l.states(slow)["a"])
			require.Equal(t, c.ends, l.read(slow).Status)
		})
	}
}

func TestACopyOvertakenWhileItWasOutDoesNotGoOutAgain(t *testing.T) {
	newer := versioned("2", object("a"))
	for want, send := range map[protocol.ObjectState]func(link) protocol.Packet{
		protocol.ObjectSuperseded: func(l link) protocol.Packet { return l.repair(newer) },
		protocol.ObjectFailed:     func(l link) protocol.Packet { return l.supply(l.actualize(object("z", "a")), newer) },
	} {
		t.Run(string(want), func(t *testing.T) {
			l := newLink(t, nil)
			slow := l.call(protocol.PacketCall{Phase: protocol.PhaseRepair, Objects: []protocol.Object{object("a", "b")}, More: new(true)})
			p := send(l)
			withdrawn := l.next()
			l.cancel(p)
			l.call(protocol.PacketCall{PacketID: slow.PacketID, More: new(false)})
			out := l.next()
			l.ack(withdrawn)
			require.Equal(t, out, l.next())

			require.True(t, l.through(l.Replica(t)).ack(out, refBroken("a", "b")).Status.Ended())
			require.Equal(t, want, l.states(slow)["a"])
		})
	}
}

func TestWhatIsOlderGoesByTheCallAndNotByThePacket(t *testing.T) {
	l := newLink(t, nil)
	first := l.call(protocol.PacketCall{Phase: protocol.PhaseRepair, More: new(true)})
	l.repair(versioned("1", object("a")))
	l.call(protocol.PacketCall{PacketID: first.PacketID, Roots: []protocol.Object{versioned("2", object("a"))}, More: new(false)})
	require.Equal(t, "a@2", spell(l.drain()))
}

func TestACopySentAheadDoesNotUndoALaterDelete(t *testing.T) {
	l := newLink(t, nil)
	p := l.actualize(object("a", "b"))
	l.supply(p, object("c"))
	l.repair(deletion("c"))
	l.drain()
	l.supply(p, object("c"), object("b", "c"))
	require.Equal(t, "c", l.missing())
}

func TestANewerCopyThatWasRefusedSupersedesNothing(t *testing.T) {
	l := newLink(t, nil)
	slow := l.actualize(versioned("1", object("a", "b")))
	l.repair(versioned("2", object("a")))
	l.ack(l.next(), refused("a", "no"))
	l.supply(slow, object("b"))
	require.Equal(t, "+b a@1", spell(l.drain()))
}

func TestClientsOfTwoBrokersDeliverEveryObjectOnce(t *testing.T) {
	const sources, packets = 16, 4
	l := newLink(t, nil)
	brokers := []link{l, l.through(l.Replica(t))}
	var (
		posting, taking sync.WaitGroup
		posted          = make(chan struct{})
		mu              sync.Mutex
		batches         = map[string][]protocol.BatchObject{}
	)
	for s := range sources {
		posting.Go(func() {
			for n := range packets {
				uid := fmt.Sprint(s, "/", n)
				p := brokers[n%2].actualize(object(uid, uid+"/ref"))
				brokers[s%2].supply(p, object(uid+"/ref"))
				brokers[s%2].inventory(keys(fmt.Sprint(n), fmt.Sprint(s)), nil)
			}
		})
	}
	for _, target := range brokers {
		taking.Go(func() {
			for last := false; ; {
				if batch := target.next("wait=0.05"); batch != nil {
					mu.Lock()
					batches[batch.BatchID] = batch.Objects
					mu.Unlock()
					target.ack(batch)
				} else if last {
					return
				} else {
					select {
					case <-posted:
						last = true
					default:
					}
				}
			}
		})
	}
	posting.Wait()
	close(posted)
	taking.Wait()

	require.Len(t, batches, sources*packets)
	for _, objects := range batches {
		require.Equal(t, objects[1].UID+"/ref", objects[0].UID)
	}
	require.Len(t, list[protocol.Packet](l, l.path("/packets?status=delivered")), sources*packets)
}

func TestBodiesOfEverySizeSurviveReordering(t *testing.T) {
	l := newLink(t, nil)
	random, bodies := rand.New(rand.NewPCG(1, 0)), map[protocol.Text]jsontext.Value{}
	p := l.call(protocol.PacketCall{Phase: protocol.PhaseActualization, More: new(true)})
	for call := range 3 {
		roots := make([]protocol.Object, 60)
		for i := range roots {
			roots[i] = object(fmt.Sprint(call*len(roots)+i), fmt.Sprint(random.IntN(3*len(roots))))
			roots[i].Body = fmt.Appendf(nil, `"%s"`, strings.Repeat(fmt.Sprint(random.Int()), 1<<random.IntN(14)))
			bodies[roots[i].UID] = roots[i].Body
		}
		l.call(protocol.PacketCall{PacketID: p.PacketID, Roots: roots, More: new(call < 2)})
	}
	sent := l.drain("max_objects=25")
	require.Len(t, sent, len(bodies))
	for _, o := range sent {
		require.True(t, bytes.Equal(bodies[o.UID], o.Body), "the body of %s", o.UID)
	}
}
