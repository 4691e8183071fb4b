package reconcile_test

import (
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

// A partition that bears the name of its entity, "E", is stored in fewer indexes than any other. Nothing else may differ.
func TestAWholePartitionIsLikeAnyOther(t *testing.T) {
	t.Parallel()
	const whole, ordinary, beside = "E", "Ea", "Eb"
	server := slicingBroker(t)
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 16))
		links := map[string]*link{whole: newLink(t, server), ordinary: newLink(t, server)}
		onBoth := func(what string, do func(l *link, partition string)) {
			shown := map[string]string{}
			for partition, l := range links {
				do(l, partition)
				l.mustFindByEachFilter(partition, beside)
				holds := l.held(nil, slices.Concat(numbered("k%d", 20), numbered("-k%d", 20))...)
				shown[partition] = strings.ReplaceAll(fmt.Sprintln(strings.Join(l.everything(), ""), holds), ordinary, whole)
			}
			require.Equal(t, shown[ordinary], shown[whole], "seed %d, after %s", seed, what)
		}
		onBoth("the settings", func(l *link, _ string) { l.set(m{"extra": "delete", "max_auto_delete": 12}) })
		for n := range 4 {
			s := randomSides(r, beside)
			onBoth(fmt.Sprint("audit ", n), func(l *link, partition string) {
				if n%2 == 0 {
					s.partition = partition
				}
				s.audit(l, fmt.Sprint("run-", n))
			})
			search := fmt.Sprint(r.IntN(4))
			decision := []protocol.DecisionValue{protocol.Approve, protocol.Accept}[r.IntN(2)]
			onBoth(string(decision), func(l *link, _ string) {
				if len(l.found("status", "unresolved", "search", search)) > 0 {
					l.decide(decision, "search", search)
				}
			})
		}
		onBoth("forgetting", func(l *link, _ string) {
			brokertest.Call[m](t, server, http.MethodDelete, l.address("/reconcile/partitions", "prefix", "E"), nil)
		})
	}
}

// mustFindByEachFilter claims that every way to a discrepancy agrees with the plain list.
func (l *link) mustFindByEachFilter(partitions ...string) {
	l.t.Helper()
	everything := l.found("status", "all", "limit", "1000")
	mustFind := func(name, value string, passes func(protocol.Discrepancy) bool) {
		want := slices.DeleteFunc(slices.Clone(everything), func(d protocol.Discrepancy) bool { return !passes(d) })
		require.Equal(l.t, want, l.found("status", "all", name, value, "limit", "17"), "%s=%s", name, value)

		counts := get[protocol.DiscrepancyCounts](l, "/reconcile/counts/discrepancies", "status", "all", name, value)
		require.EqualValues(l.t, len(want), protocol.Total(counts.ByKind), "the count of %s=%s", name, value)
	}
	for _, partition := range partitions {
		mustFind("partition_id", partition, func(d protocol.Discrepancy) bool { return d.PartitionID == partition })
	}
	mustFind("prefix", "E", func(protocol.Discrepancy) bool { return true })
	for _, uid := range numbered("k%d", 3) {
		mustFind("source_uid", uid, func(d protocol.Discrepancy) bool { return d.SourceUID != nil && *d.SourceUID == uid })
	}
	for _, d := range everything[:min(len(everything), 5)] {
		require.Equal(l.t, d.ID, l.detail(d.ID).ID)
	}
}

func TestAnIDOfAnotherPartitionNamesNothing(t *testing.T) {
	t.Parallel()
	l := newLink(t, brokertest.Start(t))
	l.audit(rows{"a": "1"}, rows{}, in("E"))
	l.audit(rows{"b": "1"}, rows{}, in("other"))
	first := strings.Split(l.one("source_uid", "a").ID, "-")
	second := strings.Split(l.one("source_uid", "b").ID, "-")

	for _, partition := range []string{second[2], "999"} {
		mixed := strings.Join([]string{first[0], first[1], partition, first[3]}, "-")
		l.server.Refused(t, http.StatusNotFound, http.MethodGet, "/reconcile/discrepancies/"+mixed, nil)
	}
}
