package reconcile_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func (l *link) differ(fields ...m) protocol.Partition {
	l.report(source, m{"count": 3}.with(fields...))
	return l.report(target, m{"count": 1}.with(fields...))
}

// mustAskAnew claims that both sides are asked for a report under one new run, which then pairs.
func (l *link) mustAskAnew() {
	l.t.Helper()
	ours, theirs := l.task(source, protocol.TaskReport), l.task(target, protocol.TaskReport)
	require.Equal(l.t, ours.RunID, theirs.RunID)
	require.Equal(l.t, ours, l.task(source, protocol.TaskReport), "reading changes nothing")
	l.report(source, empty, run(*ours.RunID))
	require.Empty(l.t, l.tasks(source))
	require.Equal(l.t, protocol.StateMatch, l.report(target, empty, run(*theirs.RunID)).State)
}

func TestReportTasks(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"the waiting side's run is handed on": func(t *testing.T, l *link) {
			l.report(source, empty, run("night"))
			require.Equal(t, "night", *l.task(target, protocol.TaskReport).RunID)
			require.Empty(t, l.tasks(source))
			l.report(source, empty)
			require.Nil(t, l.task(target, protocol.TaskReport).RunID)
		},
		"an overdue partition is asked anew, and its lists are not": func(t *testing.T, l *link) {
			l.differ()
			task := l.task(source, protocol.TaskItems)
			l.age(2)
			require.Len(t, l.tasks(source), 1)
			l.refused(http.StatusConflict, answerPath(task), m{"total": 0})
			l.mustAskAnew()
		},
		"a partition is due after the audit period, unless that is 0": func(t *testing.T, l *link) {
			l.both(empty)
			require.Empty(t, l.tasks(source))
			l.age(25)
			l.set(m{"audit_period_seconds": 0})
			require.Empty(t, l.tasks(source))
			l.set(m{"audit_period_seconds": 86400})
			l.mustAskAnew()
			require.Empty(t, l.tasks(target))
		},
		"a request covers its prefix and entity": func(t *testing.T, l *link) {
			l.both(empty)
			l.both(empty, in("catalogs/units"))
			l.both(empty, m{"entity": "F"})
			for range 2 {
				request := m{"source_id": l.id, "prefix": "documents/", "entity": "E"}
				require.EqualValues(t, 1, post[protocol.Requested](l, "/reconcile/tasks", request).Requested)
				require.InDelta(t, 2.0/3, l.status().Coverage, 1e-9)
				l.mustAskAnew()
				require.True(t, l.status().Consistent)
			}
		},
		"a report from before a request does not satisfy it": func(t *testing.T, l *link) {
			l.report(source, empty)
			post[m](l, "/reconcile/tasks", m{"source_id": l.id})
			l.report(target, empty)
			l.mustAskAnew()
		},
		"an unknown link has no tasks, and nothing else": func(t *testing.T, l *link) {
			l.id = "unknown"
			require.Empty(t, l.tasks(source))
			for _, path := range []string{"partitions", "discrepancies", "changes", "status", "summary", "overview", "tree"} {
				l.server.Refused(t, http.StatusNotFound, http.MethodGet, l.address("/reconcile/"+path), nil)
			}
		},
		"a request for an audit is a first write": func(t *testing.T, l *link) {
			l.id = "new"
			require.Zero(t, post[protocol.Requested](l, "/reconcile/tasks", m{"source_id": l.id}).Requested)
			require.Zero(t, l.status().TotalPartitions)
		},
		"tasks are paged and filtered": func(t *testing.T, l *link) {
			for n := range 5 {
				l.differ(in(fmt.Sprint(n)), run(fmt.Sprint(n%2)))
			}
			post[m](l, "/reconcile/tasks", m{"source_id": l.id})
			require.Equal(t, l.tasks(source), l.tasks(source, "limit", "3"))
			require.Len(t, l.tasks(source), 10)
			require.Len(t, l.tasks(source, "kind", "items", "kind", "bodies", "limit", "2"), 5)
			require.Len(t, l.tasks(source, "run_id", "1"), 2)
		},
		"a long poll ends with a task, and when its run has settled": func(t *testing.T, l *link) {
			polled := make(chan protocol.Tasks)
			poll := func(side protocol.Side) {
				tasks, err := l.server.Services.Reconcile.Tasks(t.Context(), protocol.TaskQuery{LinkKey: l.key(), Side: side, RunID: "1", Wait: 60})
				if err != nil {
					t.Error(err)
				}
				polled <- tasks
			}
			go poll(target)
			l.report(source, empty, run("1"))
			tasks := <-polled
			require.Len(t, tasks.Items, 1)
			require.False(t, tasks.Settled)
			go poll(source)
			l.report(target, empty, run("1"))
			require.True(t, (<-polled).Settled)
			require.False(t, get[protocol.Tasks](l, "/reconcile/tasks", "side", "source", "run_id", "2").Settled)
		},
	})
}

func TestLists(t *testing.T) {
	chunk := func(total, offset int, uids ...string) m {
		items := []m{}
		for _, uid := range uids {
			items = append(items, m{"uid": uid})
		}
		return m{"total": total, "offset": offset, "items": items}
	}
	rules(t, map[string]func(*testing.T, *link){
		"chunks come in order, and may be repeated exactly": func(t *testing.T, l *link) {
			l.differ()
			l.list(target, []m{{"uid": "a"}})
			task, first, last := l.task(source, protocol.TaskItems), chunk(4, 0, "d", "a"), chunk(4, 2, "c", "b")
			l.refused(http.StatusConflict, answerPath(task), last)
			for range 2 {
				require.Equal(t, protocol.StateNeedsItems, l.answer(task, first).State)
			}
			l.mustStand("partition_mismatch - none")
			l.refused(http.StatusConflict, answerPath(task), chunk(4, 0, "d", "x"))
			l.refused(http.StatusConflict, answerPath(task), chunk(3, 2, "c"))
			l.refused(http.StatusUnprocessableEntity, answerPath(task), chunk(4, 2, "c", "b", "e"))
			for _, repeat := range []m{last, last, first} {
				require.Equal(t, protocol.StateMismatch, l.answer(task, repeat).State)
			}
			l.refused(http.StatusConflict, answerPath(task), chunk(4, 2, "c", "x"))
			l.mustStand("missing b actualize", "missing c actualize", "missing d actualize")
			require.Zero(t, l.stored("round_parts"))
		},
		"an answer must fit its task": func(t *testing.T, l *link) {
			l.differ()
			path := "/reconcile/tasks/" + l.task(source, protocol.TaskItems).ID
			require.Contains(t, l.refused(http.StatusUnprocessableEntity, path+"/items", m{"items": []m{}}), "total")
			require.Contains(t, l.refused(http.StatusUnprocessableEntity, path+"/items", m{"total": 1}), "items")
			require.Contains(t, l.refused(http.StatusUnprocessableEntity, path+"/digests", m{"digests": "AAAA"}), "digests")
			l.refused(http.StatusNotFound, path+"000/items", chunk(0, 0))
			l.refused(http.StatusNotFound, "/reconcile/tasks/nonsense/items", chunk(0, 0))
		},
		"answers in bulk are all or none, and of one side and link": func(t *testing.T, l *link) {
			other := newLink(t, l.server)
			other.differ()
			l.differ(in("p"))
			l.differ(in("q"))
			bulk := func(side protocol.Side, answers ...m) m {
				return m{"source_id": l.id, "side": side, "answers": answers}
			}
			to := func(task protocol.Task, chunk m) m { return chunk.with(m{"task_id": task.ID}) }
			ours, theirs := l.tasks(source), l.tasks(target)
			l.refused(http.StatusConflict, "/reconcile/answers", bulk(source, to(ours[0], chunk(0, 0)), to(ours[1], chunk(2, 1, "a"))))
			l.refused(http.StatusForbidden, "/reconcile/answers", bulk(source, to(theirs[0], chunk(0, 0))))
			l.refused(http.StatusNotFound, "/reconcile/answers", bulk(source, to(other.tasks(source)[0], chunk(0, 0))))
			require.Equal(t, ours, l.tasks(source))

			post[m](l, "/reconcile/answers", bulk(target, to(theirs[0], chunk(1, 0, "a")), to(theirs[1], chunk(1, 0, "b"))))
			after := post[protocol.Partitions](l, "/reconcile/answers",
				bulk(source, to(ours[0], chunk(2, 0, "a")), to(ours[1], chunk(1, 0, "b")), to(ours[0], chunk(2, 1, "c"))))
			require.Equal(t, protocol.StateMatch, after.Items[1].State)
			l.mustStand("missing c actualize")
		},
	})
}

func TestBodies(t *testing.T) {
	give := func(l *link, side protocol.Side, objects string) {
		l.answer(l.task(side, protocol.TaskBodies), m{"objects": jsontext.Value(objects)})
	}
	diff := func(l *link, id string) string {
		return string(brokertest.Call[map[string]jsontext.Value](l.t, l.server, http.MethodGet, "/reconcile/discrepancies/"+id, nil)["diff"])
	}
	rules(t, map[string]func(*testing.T, *link){
		"a body too deep for a diff is refused, and the deepest allowed can be shown": func(t *testing.T, l *link) {
			nested := func(depth int) string {
				return `[{"uid": "a", "body": ` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `}]`
			}
			l.audit(rows{"a": "2"}, rows{"a": "1"})
			id := l.one("source_uid", "a").ID
			post[m](l, "/reconcile/bodies", m{"ids": []string{id}})
			path := "/reconcile/tasks/" + l.task(source, protocol.TaskBodies).ID + "/bodies"
			require.Contains(t, l.server.Refused(t, http.StatusUnprocessableEntity, http.MethodPost, path, `{"objects": `+nested(9001)+`}`), "nested")
			give(l, source, nested(9000))
			give(l, target, `[{"uid": "a", "body": 1}]`)
			require.Len(t, l.one("source_uid", "a", "include", "diff").Diff, 1)
		},
		"a diff needs both bodies, and goes when a copy changes": func(t *testing.T, l *link) {
			l.audit(rows{"a": "2", "b": "1"}, rows{"a": "1"})
			a, b := l.one("source_uid", "a").ID, l.one("source_uid", "b").ID
			for range 2 {
				post[m](l, "/reconcile/bodies", m{"ids": []string{a, b}})
			}
			require.Equal(t, []string{"a", "b"}, l.task(source, protocol.TaskBodies).UIDs)
			give(l, source, `[{"uid": "a", "body": {"n": 1.50, "a/b": null, "rows": [9007199254740993]}}, {"uid": "b", "body": {"n": 1}}]`)
			require.Empty(t, diff(l, a))
			give(l, target, `[{"uid": "a", "body": {"n": 1.5, "rows": [9007199254740992]}}]`)
			require.Equal(t, `[{"path":"/a~1b","source":null},{"path":"/rows/0","source":9007199254740993,"target":9007199254740992}]`, diff(l, a))
			require.Equal(t, `[{"path":"/n","source":1}]`, diff(l, b))
			require.Len(t, l.one("source_uid", "a", "include", "diff").Diff, 2)
			require.Zero(t, l.stored("round_parts"))

			l.audit(rows{"a": "3", "b": "1"}, rows{"a": "1"})
			require.Empty(t, diff(l, a))
			require.NotEmpty(t, diff(l, b))
		},
		"the task outlives a round and takes only what it asked for": func(t *testing.T, l *link) {
			l.audit(rows{"a": "2"}, rows{"a": "1"})
			post[m](l, "/reconcile/bodies", m{"ids": []string{l.one().ID}})
			l.differ()
			path := answerPath(l.task(source, protocol.TaskBodies))
			require.Contains(t, l.refused(http.StatusUnprocessableEntity, path, m{"objects": []m{{"uid": "z", "body": 1}}}), `"z"`)
			require.Contains(t, l.refused(http.StatusUnprocessableEntity, path, m{}), "objects")
			l.refused(http.StatusUnprocessableEntity, "/reconcile/bodies", m{"ids": []string{l.one("kind", "partition_mismatch").ID}})
			give(l, source, `[]`)
		},
	})
}
