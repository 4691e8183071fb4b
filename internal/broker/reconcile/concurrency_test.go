package reconcile_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestReportsAtTheSameInstantCompareOnce(t *testing.T) {
	t.Parallel()
	first := brokertest.Start(t)
	second := first.Replica(t)
	// The link is new, so the two brokers race to create it too.
	ours, theirs := &link{t, first, "race"}, &link{t, second, "race"}
	const partitions = 40
	for n := range partitions {
		var answers [2]protocol.Partition
		var sides sync.WaitGroup
		sides.Go(func() { answers[0] = ours.report(source, rows{"a": "1"}.listed(), in(fmt.Sprint(n))) })
		sides.Go(func() { answers[1] = theirs.report(target, empty, in(fmt.Sprint(n))) })
		sides.Wait()
		require.ElementsMatch(t, []protocol.PartitionState{protocol.StateWaiting, protocol.StateMismatch},
			[]protocol.PartitionState{answers[0].State, answers[1].State})
	}
	found := ours.found()
	require.Len(t, found, partitions)
	for _, d := range found {
		require.EqualValues(t, 1, d.TimesSeen)
	}
}

// follower keeps the latest state of every discrepancy from the changes feed alone.
type follower struct {
	cursor string
	latest map[string]protocol.Discrepancy
}

func (f *follower) catchUp(l *link) {
	for {
		page := get[protocol.Page[protocol.Discrepancy]](l, "/reconcile/changes", "cursor", f.cursor, "limit", "25")
		for _, d := range page.Items {
			f.latest[d.ID] = d
		}
		if f.cursor = *page.NextCursor; len(page.Items) == 0 {
			return
		}
	}
}

// mustAddUp claims that the feed, the totals, the partitions and the list all tell the same.
func (f *follower) mustAddUp(l *link) {
	l.t.Helper()
	f.catchUp(l)
	listed, open, unresolved := map[string]protocol.Discrepancy{}, map[string]int64{}, map[string]int64{}
	want := protocol.Status{Partitions: states{}, ByKind: map[protocol.Kind]int64{}}
	for _, d := range l.found("status", "all") {
		listed[d.ID] = d
		switch d.Status {
		case protocol.DiscrepancyOpen:
			want.DiscrepanciesOpen++
			want.ByKind[d.Kind]++
			open[d.PartitionID]++
			unresolved[d.PartitionID]++
		case protocol.DiscrepancyAccepted:
			want.DiscrepanciesAccepted++
			unresolved[d.PartitionID]++
		}
	}
	require.Equal(l.t, listed, f.latest)
	for _, p := range l.partitions() {
		want.Partitions[p.State]++
		require.Equal(l.t, open[p.PartitionID], p.DiscrepanciesOpen)
		if p.State == protocol.StateMatch || p.State == protocol.StateMismatch {
			require.Equal(l.t, unresolved[p.PartitionID] == 0, p.State == protocol.StateMatch)
		}
	}
	for _, branch := range all[protocol.Branch](l, "/reconcile/tree", "prefix", "p/") {
		require.Equal(l.t, unresolved[branch.Prefix], branch.Unresolved)
	}
	got := l.status()
	require.Equal(l.t, got, l.status("prefix", "p/"))
	require.Equal(l.t, []any{want.Partitions, want.ByKind, want.DiscrepanciesOpen, want.DiscrepanciesAccepted},
		[]any{got.Partitions, got.ByKind, got.DiscrepanciesOpen, got.DiscrepanciesAccepted})
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// stir makes one call of any sort that writes. The few uids and partitions make moves, guards and races common.
func stir(r *rand.Rand, l, other *link) brokertest.Response {
	some := func() rows {
		some := rows{}
		for range r.IntN(4) {
			some[pick(r, "a", "A", "b", "c", "d", "e")] = pick(r, "1", "2")
		}
		return some
	}
	report := func(l *link, side protocol.Side, partition m) m {
		return l.body(side, partition, pick(r, some().listed(), some().listed(), some().listed(), m{"count": r.IntN(3)}))
	}
	partition := in(fmt.Sprint("p/", r.IntN(4)))
	send := func(path string, body m) brokertest.Response { return l.server.Do(l.t, http.MethodPost, path, body) }
	switch r.IntN(12) {
	case 0:
		return l.server.Do(l.t, http.MethodPatch, "/links/"+l.id+"/default", m{
			"conflict": pick(r, "source_wins", "target_wins", "manual"), "extra": pick(r, "manual", "keep", "delete"), "max_auto_delete": r.IntN(4),
		})
	case 1, 2:
		if found := l.found("status", "unresolved"); len(found) > 0 {
			return send("/reconcile/decisions", m{"ids": []string{pick(r, found...).ID}, "decision": pick(r, "approve", "accept", "reset")})
		}
	case 3, 4:
		if tasks := l.tasks(pick(r, source, target), "kind", "items"); len(tasks) > 0 {
			items := some().items()
			return send(answerPath(pick(r, tasks...)), m{"total": len(items), "items": items})
		}
	case 5:
		return pick(r,
			func() brokertest.Response { return send("/reconcile/report", l.body(source, failed, partition)) },
			func() brokertest.Response { return send("/reconcile/tasks", m{"source_id": l.id}) },
			func() brokertest.Response {
				return l.server.Do(l.t, http.MethodDelete, l.address("/reconcile/partitions", "prefix", fmt.Sprint(partition["partition_id"])), nil)
			})()
	}
	return send("/reconcile/reports", m{"reports": []m{report(l, source, partition), report(other, source, partition), report(l, target, partition)}})
}

func TestEverythingAddsUpAfterEveryCall(t *testing.T) {
	t.Parallel()
	server, r := brokertest.Start(t), rand.New(rand.NewPCG(1, 2))
	l, other, feed := newLink(t, server), newLink(t, server), follower{latest: map[string]protocol.Discrepancy{}}
	for range 120 {
		answer := stir(r, l, other)
		require.Equal(t, http.StatusOK, answer.Status, "%s", answer.Body)
		feed.mustAddUp(l)
	}
}

func TestManyClientsMeetNoErrorAndNoDeadlock(t *testing.T) {
	t.Parallel()
	servers := []*brokertest.Server{brokertest.Start(t), nil}
	servers[1] = servers[0].Replica(t)
	both := []*link{newLink(t, servers[0]), newLink(t, servers[1])}
	feed := follower{latest: map[string]protocol.Discrepancy{}}
	var clients sync.WaitGroup
	for n := range 32 {
		clients.Go(func() {
			r := rand.New(rand.NewPCG(3, uint64(n)))
			l := &link{t, servers[n/2%2], both[n%2].id}
			for range 10 {
				// Another client may have ended the task or resolved the discrepancy meanwhile.
				if answer := stir(r, l, both[1-n%2]); answer.Status != http.StatusOK && answer.Status != http.StatusConflict {
					t.Errorf("%d: %s", answer.Status, answer.Body)
				}
				if n == 0 {
					feed.catchUp(l)
				}
			}
		})
	}
	clients.Wait()
	feed.mustAddUp(both[0])
}
