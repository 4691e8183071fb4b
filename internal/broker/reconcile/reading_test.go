package reconcile_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

type states = map[protocol.PartitionState]int64

// equalPartitions reports n partitions that match.
func (l *link) equalPartitions(n int, name string) {
	var reports []m
	for i := range n {
		reports = append(reports, l.body(source, empty, in(fmt.Sprintf(name, i))), l.body(target, empty, in(fmt.Sprintf(name, i))))
	}
	post[m](l, "/reconcile/reports", m{"reports": reports})
}

func (l *link) forget(prefix string) int64 {
	return brokertest.Call[protocol.Forgotten](l.t, l.server, http.MethodDelete, l.address("/reconcile/partitions", "prefix", prefix), nil).Forgotten
}

func TestStatus(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"no partitions give no ratio": func(t *testing.T, l *link) {
			require.Equal(t, protocol.Status{Partitions: states{}, ByKind: map[protocol.Kind]int64{}, Threshold: 0.99}, l.status())
		},
		"the ratio passes at the threshold": func(t *testing.T, l *link) {
			l.equalPartitions(99, "p/%d")
			l.audit(rows{"a": "", "b": "", "c": "", "d": "", "e": "", "f": "", "g": ""}, rows{})
			for threshold, consistent := range map[float64]bool{0.93: true, 0.931: false} {
				l.set(m{"threshold": threshold})
				require.Equal(t, consistent, l.status().Consistent, threshold)
			}
			require.Equal(t, map[protocol.Kind]int64{protocol.KindMissing: 7}, l.status().ByKind)
			require.Zero(t, *l.status("prefix", "documents/").ConsistencyRatio)
			require.True(t, l.status("prefix", "p/").Consistent)
		},
		"consistent needs coverage, and no partition_mismatch": func(t *testing.T, l *link) {
			l.set(m{"threshold": 0})
			l.report(source, empty)
			require.False(t, l.status().Consistent)
			l.report(source, m{"count": 1, "body_hash": "x:1", "items": []m{{"uid": "a"}}})
			l.report(target, m{"count": 1, "body_hash": "x:2", "items": []m{{"uid": "a"}}})
			require.Equal(t, []any{1.0, false}, []any{l.status().Coverage, l.status().Consistent})
		},
		"a result stops counting once it is due for longer than the time-out": func(t *testing.T, l *link) {
			l.set(m{"report_timeout_seconds": 7200})
			l.both(empty)
			l.age(25)
			require.True(t, l.status().Consistent)
			l.age(2)
			require.Zero(t, l.status().Coverage)
		},
		"cut-offs are exact within a slot of the totals": func(t *testing.T, l *link) {
			l.both(empty)
			l.report(source, empty, in("shops/2026-09-16"))
			l.outlast("report_timeout_seconds", "audit_period_seconds")
			require.Equal(t, states{protocol.StateMatch: 1, protocol.StateOverdue: 1}, l.status().Partitions)
			require.Zero(t, l.status().Coverage)
			require.Equal(t, states{protocol.StateOverdue: 1}, all[protocol.Branch](l, "/reconcile/tree")[1].Partitions)
			require.Len(t, l.partitions("state", "overdue"), 1)
			require.Empty(t, l.partitions("state", "waiting"))
		},
		"the summary goes by entity": func(t *testing.T, l *link) {
			l.set(m{"extra": "keep"})
			l.drift()
			l.both(m{"count": 5}, in("other"))
			l.report(source, m{"count": 1, "entity": "A"})
			items := get[protocol.Summary](l, "/reconcile/summary").Items
			require.Equal(t, "A", items[0].Entity)
			require.Equal(t, protocol.EntitySummary{
				Entity: "E", Partitions: states{protocol.StateMatch: 1, protocol.StateMismatch: 1}, SourceCount: 7, TargetCount: 7, Accepted: 1,
				Open:    map[protocol.Kind]int64{protocol.KindMissing: 1, protocol.KindVersionMismatch: 1},
				Actions: map[protocol.Action]int64{protocol.ActionActualize: 1, protocol.ActionRepair: 1},
			}, items[1])
		},
		"the overview has a point for each audit": func(t *testing.T, l *link) {
			l.report(source, empty)
			o := get[protocol.Overview](l, "/reconcile/overview")
			require.NotNil(t, o.SourceHeardAt)
			require.Nil(t, o.TargetHeardAt)
			l.audit(rows{}, rows{}, run("1"))
			l.drift(run("2"))
			o = get[protocol.Overview](l, "/reconcile/overview")
			require.EqualValues(t, 1, o.ByAction[protocol.ActionDecide])
			require.Len(t, o.Trend, 2)
			require.Equal(t, []float64{1, 0}, []float64{o.Trend[0].ConsistencyRatio, o.Trend[1].ConsistencyRatio})
		},
		"the tree and the days count what lies under them": func(t *testing.T, l *link) {
			l.drift(in("docs/shop1/2026-09-15"))
			l.both(empty, in("docs/shop2/2026-09-15"))
			l.report(source, empty, in("docs/shop2/2026-09-16"))
			l.both(empty, in("docs/2026-13-45"))
			require.Equal(t, []protocol.Branch{
				{Name: "2026-13-45", Prefix: "docs/2026-13-45", Partitions: states{protocol.StateMatch: 1}},
				{Name: "shop1", Prefix: "docs/shop1/", Partitions: states{protocol.StateMismatch: 1}, Unresolved: 3},
				{Name: "shop2", Prefix: "docs/shop2/", Partitions: states{protocol.StateMatch: 1, protocol.StateWaiting: 1}},
			}, all[protocol.Branch](l, "/reconcile/tree", "prefix", "docs/", "limit", "2"))
			for _, prefix := range []string{"", "docs/"} {
				days, err := l.server.Services.Reconcile.Days(t.Context(), protocol.Scope{LinkKey: l.key(), Prefix: prefix})
				require.NoError(t, err)
				require.Equal(t, []protocol.PartitionDay{
					{Date: "2026-09-15", Partitions: states{protocol.StateMatch: 1, protocol.StateMismatch: 1}, Unresolved: 3},
					{Date: "2026-09-16", Partitions: states{protocol.StateWaiting: 1}},
				}, days.Items)
			}
		},
	})
}

func TestListing(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"filters": func(t *testing.T, l *link) {
			l.drift(run("1"))
			l.report(source, m{"count": 1, "items": []m{{"uid": "z", "label": "Заказ (ЗК-001)"}}, "entity": "F"}, in("100%/a_b"))
			l.report(target, empty, m{"entity": "F"}, in("100%/a_b"))
			for filter, want := range map[[2]string]int{
				{"kind", "missing"}: 2, {"action", "decide"}: 1, {"entity", "F"}: 1, {"entity", "G"}: 0, {"run_id", "1"}: 3,
				{"partition_id", day}: 3, {"partition_id", "documents"}: 0, {"prefix", "documents/"}: 3, {"prefix", "100%"}: 1, {"prefix", "%"}: 0,
				{"path", "*/store_001/*"}: 3, {"path", "*/a_b"}: 1, {"path", "*/___"}: 0, {"path", "store_001"}: 0,
				{"source_uid", "m"}: 1, {"search", "заказ (зк"}: 1, {"search", "X"}: 1, {"search", "."}: 0, {"status", "resolved"}: 0,
			} {
				require.Len(t, l.found(filter[0], filter[1], "limit", "2"), want, filter)
			}
			require.Empty(t, l.found("source_uid", "m", "prefix", "100"))
			for filter, want := range map[[2]string]int{
				{"entity", "F"}: 1, {"entity", "G"}: 0, {"run_id", "1"}: 1, {"prefix", "1"}: 1, {"path", "*/*"}: 2, {"state", "match"}: 0, {"state", "mismatch"}: 2,
			} {
				require.Len(t, l.partitions(filter[0], filter[1], "limit", "1"), want, filter)
			}
		},
		"a prefix of many partitions": func(t *testing.T, l *link) {
			l.drift(in("a"))
			l.equalPartitions(300, "p/%d")
			l.drift(in("p/7"), m{"entity": "F"})
			require.Len(t, l.found("prefix", "p/"), 3)
		},
		"a row that stays is seen once, whatever changes between pages": func(t *testing.T, l *link) {
			l.audit(rows{"a": "1", "b": "1", "c": "1", "d": "1"}, rows{})
			first := get[protocol.Page[protocol.Discrepancy]](l, "/reconcile/discrepancies", "limit", "2")
			l.audit(rows{"0": "1", "b": "1", "c": "1", "d": "1"}, rows{})
			var uids string
			for _, d := range append(first.Items, l.found("cursor", *first.NextCursor)...) {
				uids += *d.SourceUID
			}
			require.Equal(t, "abcd0", uids)
		},
		"bad filters and cursors are named": func(t *testing.T, l *link) {
			for _, bad := range [][3]string{
				{"discrepancies", "kind", "lost"}, {"discrepancies", "action", "fix"}, {"discrepancies", "search", "a\x00"}, {"discrepancies", "cursor", "x"},
				{"partitions", "prefix", "\xff"}, {"partitions", "cursor", "!"}, {"changes", "cursor", "1"}, {"tree", "cursor", "AA"}, {"status", "prefix", "\x00"},
			} {
				require.Contains(t, l.server.Refused(t, http.StatusUnprocessableEntity, http.MethodGet, l.address("/reconcile/"+bad[0], bad[1], bad[2]), nil), bad[1])
			}
		},
	})
}

func TestForgettingAndPruning(t *testing.T) {
	prune := func(l *link, keep protocol.Retention) {
		require.NoError(l.t, l.server.Services.Reconcile.Prune(l.t.Context(), keep))
	}
	rules(t, map[string]func(*testing.T, *link){
		"a forgotten partition leaves every list, and its moves end": func(t *testing.T, l *link) {
			l.move()
			l.differ(in("tuesday/late"))
			l.server.Refused(t, http.StatusUnprocessableEntity, http.MethodDelete, l.address("/reconcile/partitions"), nil)
			require.EqualValues(t, 2, l.forget("tuesday"))
			l.mustStand("extra m decide")
			require.Len(t, l.partitions(), 1)
			require.EqualValues(t, 1, l.status().TotalPartitions)
			require.Empty(t, l.tasks(source))
			require.Zero(t, l.stored("round_parts"))

			prune(l, protocol.Retention{})
			require.Equal(t, 1, l.stored("partitions"))
			l.move()
			l.mustStand("missing m repair", "extra m none")
		},
		"retention spares what stands and what was decided": func(t *testing.T, l *link) {
			l.drift()
			l.decide(protocol.Approve, "kind", "extra")
			post[m](l, "/reconcile/bodies", m{"ids": []string{l.one("kind", "missing").ID}})
			l.answer(l.task(source, protocol.TaskBodies), m{"objects": []m{{"uid": "m", "body": 1}}})
			l.audit(rows{"m": "1"}, rows{})

			prune(l, protocol.Retention{Bodies: time.Hour, History: time.Hour})
			require.Equal(t, []int{3, 1}, []int{l.stored("discrepancies"), l.stored("object_bodies")})
			prune(l, protocol.Retention{History: time.Hour})
			require.Equal(t, []int{3, 0}, []int{l.stored("discrepancies"), l.stored("object_bodies")})
			prune(l, protocol.Retention{})
			l.mustStand("missing m actualize")
			require.Equal(t, protocol.KindExtra, l.one("status", "resolved").Kind)
		},
		"a steady load stops the tables growing": func(t *testing.T, l *link) {
			sizes := func() (n []int) {
				prune(l, protocol.Retention{})
				for _, table := range []string{"discrepancies", "discrepancy_totals", "partitions", "partition_totals", "round_parts", "trend_points"} {
					n = append(n, l.stored(table))
				}
				return n
			}
			load := func(from, to int) {
				var reports []m
				for n := from; n < to; n++ {
					audit := run(fmt.Sprint(n))
					reports = []m{l.body(source, rows{fmt.Sprint(n): "1"}.listed(), audit), l.body(target, empty, audit)}
					post[m](l, "/reconcile/reports", m{"reports": reports})
				}
			}
			load(0, 65)
			before := sizes()
			load(65, 75)
			require.Equal(t, before, sizes())
		},
	})
}

func TestAccess(t *testing.T) {
	t.Parallel()
	l := newLink(t, brokertest.Start(t))
	other := newLink(t, l.server)
	as := func(role string) *link {
		return &link{t, l.server.As(post[protocol.IssuedToken](l, "/tokens", m{"name": role, "role": role, "source_id": l.id}).Token), l.id}
	}
	viewer, ours, operator := as("viewer"), as("source"), as("operator")
	for _, each := range []*link{l, other} {
		each.drift()
		each.differ()
	}
	own, foreign := []string{l.one("kind", "extra").ID}, other.one("kind", "extra").ID
	for _, call := range []struct {
		by   *link
		path string
		body m
	}{
		{viewer, "/reconcile/report", l.body(source, empty)},
		{viewer, "/reconcile/bodies", m{"ids": own}},
		{ours, "/reconcile/report", l.body(target, empty)},
		{ours, "/reconcile/reports", m{"reports": []m{l.body(source, empty), l.body(target, empty)}}},
		{ours, "/reconcile/reports", m{"reports": []m{l.body(source, empty), other.body(source, empty)}}},
		{ours, answerPath(l.task(target, protocol.TaskItems)), m{"total": 0}},
		{ours, answerPath(other.task(source, protocol.TaskItems)), m{"total": 0}},
		{ours, "/reconcile/answers", m{"source_id": l.id, "side": target, "answers": []m{}}},
		{ours, "/reconcile/tasks", m{"source_id": l.id}},
		{ours, "/reconcile/decisions", m{"ids": own, "decision": "approve"}},
		{operator, "/reconcile/decisions", m{"ids": append(own, foreign), "decision": "approve"}},
		{operator, "/reconcile/decisions", m{"source_id": other.id, "filter": m{}, "expected_count": 4, "decision": "approve"}},
		{operator, "/reconcile/decisions/preview", m{"ids": []string{foreign}, "decision": "approve"}},
		{operator, "/reconcile/bodies", m{"ids": []string{foreign}}},
	} {
		call.by.refused(http.StatusForbidden, call.path, call.body)
	}
	viewer.server.Refused(t, http.StatusForbidden, http.MethodGet, "/reconcile/discrepancies/"+foreign, nil)
	viewer.server.Refused(t, http.StatusForbidden, http.MethodDelete, l.address("/reconcile/partitions", "prefix", "d"), nil)
	require.Equal(t, own[0], viewer.detail(own[0]).ID)
	post[m](ours, "/reconcile/bodies", m{"ids": own})
	ours.list(source, []m{})
}
