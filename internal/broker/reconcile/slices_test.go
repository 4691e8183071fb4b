package reconcile_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

var seeds = flag.Uint64("seeds", 2, "how many random histories to compare in slices and whole")

// tinySlices makes a partition of a few dozen objects a large one.
const tinySlices = 6

func slicingBroker(t testing.TB) *brokertest.Server {
	server := brokertest.Start(t)
	server.Services.Reconcile.SliceItems = tinySlices
	return server
}

// sides is both sides of one partition, with the way in which they report it.
type sides struct {
	partition string
	items     map[protocol.Side][]protocol.Item
	offers    m    // confirm, filter
	inline    bool // the lists come with the reports
	chunk     int
}

func (s sides) report(l *link, runID string) {
	for _, side := range []protocol.Side{source, target} {
		hashes := protocol.HashList(s.items[side])
		report := m{"count": len(s.items[side]), "uid_hash": hashes.UID, "body_hash": hashes.Body}
		if s.inline {
			report["items"] = append([]protocol.Item{}, s.items[side]...)
		}
		l.report(side, report, s.offers, in(s.partition), run(runID))
	}
}

// step answers one task, and says whether there was one.
func (s sides) step(l *link) bool {
	tasks := slices.Concat(l.tasks(target, "kind", "recheck", "kind", "items"), l.tasks(source, "kind", "recheck", "kind", "items"))
	tasks = slices.DeleteFunc(tasks, func(task protocol.Task) bool { return task.PartitionID != s.partition })
	if len(tasks) == 0 {
		return false
	}
	task := tasks[0]
	own := s.items[task.Side]
	if task.Kind == protocol.TaskItems {
		for offset := 0; offset < len(own); offset += s.chunk {
			l.answer(task, m{"total": len(own), "offset": offset, "items": own[offset:min(offset+s.chunk, len(own))]})
		}
		return true
	}
	found := []protocol.Item{}
	for _, uid := range task.UIDs {
		if i := slices.IndexFunc(own, func(item protocol.Item) bool { return string(item.UID) == uid }); i >= 0 {
			found = append(found, own[i])
		}
	}
	l.answer(task, m{"items": found})
	return true
}

func (s sides) audit(l *link, runID string) {
	s.report(l, runID)
	for s.step(l) {
	}
}

// randomSides draws on uids that differ in letter case, repeat, and turn up in both partitions.
func randomSides(r *rand.Rand, partition string) sides {
	s := sides{partition: partition, items: map[protocol.Side][]protocol.Item{}, offers: m{}, inline: r.IntN(4) == 0, chunk: 3 + r.IntN(20)}
	if r.IntN(3) > 0 {
		s.offers["confirm"] = true
		if r.IntN(3) == 0 {
			s.offers["filter"] = fmt.Sprint(r.IntN(2))
		}
	}
	for _, side := range []protocol.Side{source, target} {
		share := []int{0, 5, 8, 8, 8}[r.IntN(5)]
		for n := range 20 {
			for _, spelling := range []string{"k%d", "K%d", "k%d"} {
				if r.IntN(20) < share {
					item := protocol.Item{UID: protocol.Text(fmt.Sprintf(spelling, n)), BodyHash: fmt.Sprint("x:", r.IntN(2))}
					s.items[side] = append(s.items[side], item)
				}
			}
		}
		r.Shuffle(len(s.items[side]), func(i, j int) { s.items[side][i], s.items[side][j] = s.items[side][j], s.items[side][i] })
	}
	if r.IntN(6) == 0 {
		s.items[target] = s.items[source]
	}
	return s
}

// everything spells all that is known of the link's objects, but for ids and times.
func (l *link) everything() []string {
	var lines []string
	for _, d := range l.found("status", "all", "limit", "1000") {
		if d.Kind == protocol.KindPartitionMismatch && d.Status == protocol.DiscrepancyResolved {
			continue // a round in slices may need one where a whole round does not
		}
		decision := cmp.Or(d.Decision, &protocol.Decision{}).Value
		lines = append(lines, fmt.Sprintln(d.PartitionID, describe(d), d.Status, d.Details.Side, d.TimesSeen, d.RunID, decision,
			d.Details.MovedFrom, d.Details.MovedTo, d.Details.Unread))
	}
	slices.Sort(lines)
	return append(lines, fmt.Sprintf("%+v", get[protocol.Summary](l, "/reconcile/summary")))
}

func TestSlicesFindWhatOneComparisonFinds(t *testing.T) {
	t.Parallel()
	servers := []*brokertest.Server{brokertest.Start(t), slicingBroker(t)}
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 15))
		whole := newLink(t, servers[0])
		sliced := newLink(t, servers[1])
		onBoth := func(what string, do func(*link)) {
			do(whole)
			do(sliced)
			require.Equal(t, whole.everything(), sliced.everything(), "seed %d, after %s", seed, what)
		}
		onBoth("the settings", func(l *link) { l.set(m{"extra": "delete", "max_auto_delete": 12}) })
		for n := range 5 {
			s := randomSides(r, []string{"a", "b"}[r.IntN(2)])
			onBoth(fmt.Sprint("audit ", n), func(l *link) { s.audit(l, fmt.Sprint("run-", n)) })

			filter := m{"status": "unresolved", "search": fmt.Sprint(r.IntN(4))}
			decision := []string{"approve", "accept", "reset"}[r.IntN(3)]
			onBoth(decision, func(l *link) {
				count := len(l.found("status", "unresolved", "search", filter["search"].(string)))
				post[m](l, "/reconcile/decisions", m{"source_id": l.id, "filter": filter, "expected_count": count, "decision": decision})
			})
		}
		onBoth("forgetting", func(l *link) {
			brokertest.Call[m](t, l.server, http.MethodDelete, l.address("/reconcile/partitions", "prefix", "a"), nil)
		})
		require.Zero(t, sliced.stored("round_parts"))
	}
}

func itemsOf(hash string, uids ...string) []protocol.Item {
	items := make([]protocol.Item, len(uids))
	for i, uid := range uids {
		items[i] = protocol.Item{UID: protocol.Text(uid), BodyHash: hash}
	}
	return items
}

func numbered(format string, n int) []string {
	uids := make([]string, n)
	for i := range uids {
		uids[i] = fmt.Sprintf(format, i)
	}
	return uids
}

// withExtrasFirst is a partition whose extras, "A" and "B", lie in its first slice, and whose "a" lies in its last.
func withExtrasFirst(inline bool) sides {
	changed := numbered("M%03d", 60)
	return sides{partition: day, offers: confirm, inline: inline, chunk: 25, items: map[protocol.Side][]protocol.Item{
		source: itemsOf("x:1", append(changed, "a")...),
		target: itemsOf("x:2", append(changed, "A", "B")...),
	}}
}

func TestNoDeleteIsReleasedBeforeTheLastSlice(t *testing.T) {
	t.Parallel()
	server := slicingBroker(t)
	for _, inline := range []bool{false, true} {
		l := newLink(t, server)
		l.set(m{"extra": "delete"})
		s := withExtrasFirst(inline)
		s.report(l, "one")
		stepsWithExtras := 0
		for s.step(l) && l.partitions()[0].State == protocol.StateNeedsItems {
			require.Empty(t, l.found("action", "delete"))
			if len(l.found("kind", "extra")) > 0 {
				stepsWithExtras++
				require.Equal(t, "extra B decide partly_compared", describe(l.one("source_uid", "B")))
				require.Equal(t, protocol.GuardPartial, l.held(m{"extra": "delete", "max_auto_delete": 99}, "-B")["B"])
			}
		}
		require.Greater(t, stepsWithExtras, 10)
		require.Equal(t, "extra A decide similar_uid", describe(l.one("source_uid", "A")))
		require.Equal(t, "extra B delete", describe(l.one("source_uid", "B")))
		require.Empty(t, l.held(nil, "-B"))
		require.Empty(t, l.found("kind", "partition_mismatch"))
	}
}

func TestARoundThatEndsBetweenSlices(t *testing.T) {
	t.Parallel()
	l := newLink(t, slicingBroker(t))
	l.set(m{"extra": "delete"})
	s := withExtrasFirst(false)
	s.audit(l, "whole")
	before := len(l.found())

	// All that was changed is now missing, but the sides fall silent once the first of that has been recorded.
	s.items[target] = itemsOf("x:2", "A", "B")
	s.report(l, "cut-off")
	for len(l.found("kind", "missing", "run_id", "cut-off")) == 0 {
		require.True(t, s.step(l))
	}
	mustHoldDeletes := func() {
		require.Empty(t, l.found("action", "delete"))
		require.Len(t, l.found(), before+1, "each object keeps a discrepancy, and the partition has one")
		require.NotEmpty(t, l.found("kind", "body_mismatch"))
	}
	mustHoldDeletes()

	// A new report ends the round, but only a comparison of every object lets the deletes go.
	l.report(source, m{"count": 1}, run("next"))
	mustHoldDeletes()
	require.Zero(t, l.stored("round_parts"))
	s.audit(l, "again")
	require.Equal(t, "extra B delete", describe(l.one("action", "delete")))
	require.Empty(t, l.found("kind", "body_mismatch"))
}

func TestTheGuardsOnDeletesSpanSlices(t *testing.T) {
	t.Parallel()
	server := slicingBroker(t)
	reasons := func(l *link) []string {
		var found []string
		for _, d := range l.found("kind", "extra") {
			found = append(found, d.Details.Reason)
		}
		return slices.Compact(found)
	}
	s := sides{partition: day, offers: confirm, chunk: 100, items: map[protocol.Side][]protocol.Item{
		source: itemsOf("x:1", numbered("k%03d", 30)...),
		target: itemsOf("x:2", numbered("k%03d", 30)...),
	}}

	l := newLink(t, server)
	l.set(m{"extra": "delete"})
	s.report(l, "emptied")
	require.True(t, s.step(l))
	require.True(t, s.step(l))
	s.items[source] = nil
	for s.step(l) {
		require.Empty(t, l.found("action", "delete"))
	}
	require.Equal(t, []string{protocol.GuardEmptySource}, reasons(l), "the source lost its objects after its list")

	l = newLink(t, server)
	l.set(m{"extra": "delete", "max_auto_delete": 28})
	s.items[source] = itemsOf("x:2", "k000")
	s.report(l, "many")
	for s.step(l) {
		require.Empty(t, l.found("action", "delete"))
	}
	require.Equal(t, []string{protocol.GuardMaxAutoDelete}, reasons(l))
}

func TestOneUIDRepeatedPastASliceIsOneDuplicate(t *testing.T) {
	t.Parallel()
	l := newLink(t, slicingBroker(t))
	s := sides{partition: day, chunk: 7, items: map[protocol.Side][]protocol.Item{
		source: itemsOf("x:1", "a", "b", "c"),
		target: itemsOf("x:1", strings.Split("a"+strings.Repeat("b", 5*tinySlices), "")...),
	}}
	s.audit(l, "one")
	l.mustStand("duplicate b none", "missing c actualize")
}
