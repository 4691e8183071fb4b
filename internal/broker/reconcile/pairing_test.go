package reconcile_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

var (
	empty  = m{"count": 0}
	failed = m{"count": 0, "errors": []any{"the disk is gone"}}
)

func TestPairing(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"silence is not zero": func(t *testing.T, l *link) {
			p := l.report(target, rows{"a": "1"}.listed())
			require.Equal(t, protocol.StateWaiting, p.State)
			require.Equal(t, []protocol.Side{source}, p.WaitingFor)
			require.Nil(t, p.SourceCount)
			l.mustStand()
		},
		"a comparison uses both reports up": func(t *testing.T, l *link) {
			require.Equal(t, protocol.StateMatch, l.both(empty).State)
			require.Equal(t, protocol.StateWaiting, l.report(target, empty).State)
		},
		"only the same run, entity and target pair": func(t *testing.T, l *link) {
			for i, other := range []m{run("2"), {"run_id": nil}, {"entity": "F"}, {"target_id": "staging"}} {
				partition := in(string(rune('a' + i)))
				l.report(source, empty, partition, run("1"))
				require.Equal(t, protocol.StateWaiting, l.report(target, empty, partition, run("1"), other).State, other)
			}
		},
		"a newer report replaces the waiting one": func(t *testing.T, l *link) {
			l.report(source, rows{"old": "1"}.listed(), run("1"))
			l.report(source, rows{"new": "1"}.listed(), run("1"))
			l.report(target, empty, run("1"))
			l.mustStand("missing new actualize")
			require.Zero(t, l.stored("round_parts"))
		},
		"a newer report ends the asking for lists": func(t *testing.T, l *link) {
			l.report(source, m{"count": 1})
			l.report(target, m{"count": 2})
			task := l.task(source, protocol.TaskItems)
			require.Equal(t, protocol.StateWaiting, l.report(target, m{"count": 1}).State)
			l.refused(http.StatusConflict, answerPath(task), m{"total": 0})
		},
		"a repeat changes nothing, in any order of items": func(t *testing.T, l *link) {
			l.audit(rows{"a": "1", "b": "1"}, rows{}, run("1"))
			again := rows{"a": "1", "b": "1"}.listed().with(m{"items": []m{{"uid": "b", "version": 1}, {"uid": "a", "version": "1"}}})
			require.Equal(t, protocol.StateMismatch, l.report(source, again, run("1")).State)
			require.EqualValues(t, 1, l.one("source_uid", "a").TimesSeen)
		},
		"a different report of a compared run is refused": func(t *testing.T, l *link) {
			l.both(empty, run("1"))
			require.Contains(t, l.refused(http.StatusConflict, "/reconcile/report", l.body(source, m{"count": 1}, run("1"))), "run_id")
		},
		"a run that a later one has overtaken is refused": func(t *testing.T, l *link) {
			l.report(source, empty, run("1"))
			l.report(source, empty, run("2"))
			l.refused(http.StatusConflict, "/reconcile/report", l.body(target, empty, run("1")))
			require.Equal(t, protocol.StateMatch, l.report(target, empty, run("2")).State)
		},
		"replaying an old run resolves nothing": func(t *testing.T, l *link) {
			l.audit(rows{"a": "1"}, rows{"a": "1"}, run("1"))
			l.audit(rows{"a": "1"}, rows{}, run("2"))
			l.audit(rows{"a": "1"}, rows{"a": "1"}, run("1"))
			l.mustStand("missing a actualize")
		},
		"an overdue report pairs with nothing, and can be sent afresh": func(t *testing.T, l *link) {
			l.report(source, empty, run("1"))
			l.age(2)
			require.Equal(t, protocol.StateOverdue, l.partitions()[0].State)
			require.Equal(t, []protocol.Side{source}, l.report(target, empty, run("1")).WaitingFor)
			require.Equal(t, protocol.StateMatch, l.report(source, empty, run("1")).State)
		},
		"a failure opens one report_error and touches nothing else": func(t *testing.T, l *link) {
			l.audit(rows{"a": "1"}, rows{"x": "1"})
			l.report(target, empty)
			p := l.report(source, m{"count": 0, "errors": []any{"no disk", m{"message": "no tape"}, m{"uid": "a", "ref": m{"entity": "E", "uid": "b"}}}})
			require.Equal(t, protocol.StateError, p.State)
			require.Equal(t, "no disk; no tape", p.Error)
			l.mustStand("missing a actualize", "extra x decide", "report_error - none")
			require.Equal(t, source, l.one("kind", "report_error").Details.Side)
		},
		"the other side's report leaves a failed run so": func(t *testing.T, l *link) {
			for _, audit := range []m{run("1"), {}} {
				l.report(source, failed, audit)
				require.Equal(t, protocol.StateError, l.report(target, empty, audit).State)
				require.Empty(t, l.tasks(source))
			}
			require.Equal(t, protocol.StateMatch, l.both(empty).State)
			l.mustStand()
		},
		"a bulk call is all or none": func(t *testing.T, l *link) {
			l.both(empty, run("1"))
			reports := []m{l.body(source, empty, in("other")), l.body(source, m{"count": 1}, run("1"))}
			l.refused(http.StatusConflict, "/reconcile/reports", m{"reports": reports})
			require.Len(t, l.partitions(), 1)
		},
		"a bulk call may span links and hold several rounds of a partition": func(t *testing.T, l *link) {
			other, listed := newLink(t, l.server), rows{"a": "1"}.listed()
			answer := post[protocol.Partitions](l, "/reconcile/reports", m{"reports": []m{
				l.body(source, listed), other.body(source, empty), l.body(target, empty),
				l.body(source, listed), l.body(target, listed),
				l.body(source, listed), l.body(target, empty),
			}})
			require.Len(t, answer.Items, 7)
			require.Equal(t, protocol.StateWaiting, answer.Items[1].State)
			require.Equal(t, protocol.StateMismatch, answer.Items[6].State)
			require.EqualValues(t, 2, l.one().TimesSeen)
		},
		"bad input is named": func(t *testing.T, l *link) {
			for name, bad := range map[string]m{
				"count":            {"count": nil},
				"items has 0":      {"count": 1, "items": []m{}},
				"items[1].uid":     {"count": 2, "items": []m{{"uid": "a"}, {"uid": ""}}},
				"items[0].label":   {"count": 1, "items": []m{{"uid": "a", "label": "a\x00"}}},
				"errors[0].ref":    {"errors": []m{{"uid": "a", "ref": m{"entity": "E"}}}},
				"errors[0].messag": {"errors": []m{{}}},
				"errors[0].rfe":    {"errors": []m{{"rfe": 1}}},
			} {
				require.Contains(t, l.refused(http.StatusUnprocessableEntity, "/reconcile/report", l.body(source, empty, bad)), name)
			}
			require.Contains(t, l.refused(http.StatusUnprocessableEntity, "/reconcile/reports", m{"reports": make([]m, 1001)}), "1000")
			require.Empty(t, l.partitions())
		},
	})
}
