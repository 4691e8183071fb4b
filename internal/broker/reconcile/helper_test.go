package reconcile_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

const (
	source = protocol.Source
	target = protocol.Target
	day    = "documents/company_1/store_001/2026-09-15"
)

// m is a JSON object, written as a client would.
type m map[string]any

func (a m) with(more ...m) m {
	merged := maps.Clone(a)
	for _, fields := range more {
		maps.Copy(merged, fields)
	}
	return merged
}

// rows is a side's data: the version of each uid.
type rows map[string]string

func (r rows) items() []m {
	items := []m{}
	for _, uid := range slices.Sorted(maps.Keys(r)) {
		items = append(items, m{"uid": uid, "version": r[uid]})
	}
	return items
}

func (r rows) listed() m { return m{"count": len(r), "items": r.items(), "versioning_enabled": true} }

// link is a fresh link on a real broker, with a short word for each call.
type link struct {
	t      testing.TB
	server *brokertest.Server
	id     string
}

// rules runs each rule on a link of its own; they share one broker.
func rules(t *testing.T, cases map[string]func(*testing.T, *link)) {
	t.Parallel()
	server := brokertest.Start(t)
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		t.Run(name, func(t *testing.T) { cases[name](t, newLink(t, server)) })
	}
}

func newLink(t testing.TB, server *brokertest.Server) *link {
	l := &link{t: t, server: server, id: rand.Text()}
	l.set(m{})
	return l
}

func (l *link) key() protocol.LinkKey { return protocol.LinkKey{SourceID: l.id} }

func (l *link) set(settings m) {
	l.t.Helper()
	brokertest.Call[m](l.t, l.server, http.MethodPatch, "/links/"+l.id+"/default", settings)
}

// outlast sets a time-out of 1 ms, and returns once everything so far has passed it by the database's clock.
func (l *link) outlast(settings ...string) {
	for _, name := range settings {
		l.set(m{name: 0.001})
	}
	_, err := l.server.Pool.Exec(l.t.Context(), `SELECT pg_sleep_until(max(since) + interval '2 ms') FROM partitions
		WHERE link_id = (SELECT id FROM links WHERE source_id = $1)`, l.id)
	require.NoError(l.t, err)
}

// age moves all that the link's partitions have done into the past, totals included, by a whole number of hours.
func (l *link) age(hours int) {
	l.t.Helper()
	const linkID = `(SELECT id FROM links WHERE source_id = $1)`
	for _, statement := range []string{
		`UPDATE partitions SET since = since - make_interval(hours => $2),
			round = regexp_replace(round, '"at":"[^"]*"', '"at":' || to_json(since - make_interval(hours => $2)), 'g') WHERE link_id = ` + linkID,
		`UPDATE partition_totals SET slot = slot - 3600 * $2 WHERE slot <> 0 AND link_id = ` + linkID,
	} {
		_, err := l.server.Pool.Exec(l.t.Context(), statement, l.id, hours)
		require.NoError(l.t, err)
	}
}

// address adds the link and the query, given as names and values in turn.
func (l *link) address(path string, query ...string) string {
	values := url.Values{"source_id": {l.id}}
	for pair := range slices.Chunk(query, 2) {
		values.Add(pair[0], pair[1])
	}
	return path + "?" + values.Encode()
}

func get[T any](l *link, path string, query ...string) T {
	l.t.Helper()
	return brokertest.Call[T](l.t, l.server, http.MethodGet, l.address(path, query...), nil)
}

// all follows a list to its end.
func all[T any](l *link, path string, query ...string) []T {
	l.t.Helper()
	page := get[protocol.Page[T]](l, path, query...)
	items := page.Items
	for page.NextCursor != nil {
		page = get[protocol.Page[T]](l, path, append(slices.Clip(query), "cursor", *page.NextCursor)...)
		items = append(items, page.Items...)
	}
	return items
}

func post[T any](l *link, path string, body m) T {
	l.t.Helper()
	return brokertest.Call[T](l.t, l.server, http.MethodPost, path, body)
}

func (l *link) refused(status int, path string, body m) string {
	l.t.Helper()
	return l.server.Refused(l.t, status, http.MethodPost, path, body)
}

func (l *link) body(side protocol.Side, fields ...m) m {
	return m{"source_id": l.id, "side": side, "partition_id": day, "entity": "E"}.with(fields...)
}

func (l *link) report(side protocol.Side, fields ...m) protocol.Partition {
	l.t.Helper()
	return post[protocol.Partition](l, "/reconcile/report", l.body(side, fields...))
}

// both sends the same report from each side.
func (l *link) both(fields ...m) protocol.Partition {
	l.t.Helper()
	l.report(source, fields...)
	return l.report(target, fields...)
}

// audit reports both sides' whole lists.
func (l *link) audit(ours, theirs rows, fields ...m) protocol.Partition {
	l.t.Helper()
	l.report(source, ours.listed().with(fields...))
	return l.report(target, theirs.listed().with(fields...))
}

func in(partition string) m { return m{"partition_id": partition} }

func run(id string) m { return m{"run_id": id} }

func (l *link) tasks(side protocol.Side, query ...string) []protocol.Task {
	l.t.Helper()
	return all[protocol.Task](l, "/reconcile/tasks", append([]string{"side", string(side)}, query...)...)
}

func (l *link) task(side protocol.Side, kind protocol.TaskKind) protocol.Task {
	l.t.Helper()
	tasks := l.tasks(side, "kind", string(kind))
	require.Len(l.t, tasks, 1, "%s tasks of the %s", kind, side)
	return tasks[0]
}

func answerPath(task protocol.Task) string {
	return "/reconcile/tasks/" + task.ID + "/" + string(task.Kind)
}

func (l *link) answer(task protocol.Task, body m) protocol.Partition {
	l.t.Helper()
	return post[protocol.Partition](l, answerPath(task), body)
}

func (l *link) list(side protocol.Side, items []m) protocol.Partition {
	l.t.Helper()
	return l.answer(l.task(side, protocol.TaskItems), m{"total": len(items), "items": items})
}

func (l *link) status(query ...string) protocol.Status {
	l.t.Helper()
	return get[protocol.Status](l, "/reconcile/status", query...)
}

func (l *link) partitions(query ...string) []protocol.Partition {
	l.t.Helper()
	return all[protocol.Partition](l, "/reconcile/partitions", query...)
}

func (l *link) found(query ...string) []protocol.Discrepancy {
	l.t.Helper()
	return all[protocol.Discrepancy](l, "/reconcile/discrepancies", query...)
}

func (l *link) one(query ...string) protocol.Discrepancy {
	l.t.Helper()
	found := l.found(query...)
	require.Len(l.t, found, 1)
	return found[0]
}

func (l *link) detail(id string) protocol.DiscrepancyDetail {
	l.t.Helper()
	return brokertest.Call[protocol.DiscrepancyDetail](l.t, l.server, http.MethodGet, "/reconcile/discrepancies/"+id, nil)
}

// describe reads "kind uid action", with "accepted" for the action of what is accepted, and any reason last.
func describe(d protocol.Discrepancy) string {
	text := fmt.Sprintf("%s %s %s", d.Kind, *cmp.Or(d.SourceUID, new("-")), d.Action)
	if d.Status == protocol.DiscrepancyAccepted {
		text = fmt.Sprintf("%s %s accepted", d.Kind, *cmp.Or(d.SourceUID, new("-")))
	}
	if d.Details.Reason != "" {
		text += " " + d.Details.Reason
	}
	return text
}

// mustStand claims that exactly these discrepancies are unresolved.
func (l *link) mustStand(want ...string) {
	l.t.Helper()
	var got []string
	for _, d := range l.found("status", "unresolved") {
		got = append(got, describe(d))
	}
	require.ElementsMatch(l.t, want, got)
}

func (l *link) decide(decision protocol.DecisionValue, query ...string) {
	l.t.Helper()
	ids := []string{}
	for _, d := range l.found(append([]string{"status", "unresolved"}, query...)...) {
		ids = append(ids, d.ID)
	}
	require.NotEmpty(l.t, ids)
	post[protocol.Decided](l, "/reconcile/decisions", m{"ids": ids, "decision": decision})
}

// held gives the reason why each root is held. A uid that starts with "-" is a delete.
func (l *link) held(policy m, uids ...string) map[string]string {
	l.t.Helper()
	var roots []m
	for _, uid := range uids {
		if uid[0] == '-' {
			roots = append(roots, m{"entity": "E", "uid": uid[1:], "deleted": true})
		} else {
			roots = append(roots, m{"entity": "E", "uid": uid})
		}
	}
	reasons := map[string]string{}
	for _, h := range post[protocol.Holds](l, "/packet/holds", m{"source_id": l.id, "policy": policy, "objects": roots}).Held {
		reasons[string(h.UID)] = h.Reason
	}
	return reasons
}

// stored counts the link's rows in a table.
func (l *link) stored(table string) (n int) {
	l.t.Helper()
	query := `SELECT count(*) FROM ` + table + ` WHERE link_id = (SELECT id FROM links WHERE source_id = $1)`
	require.NoError(l.t, l.server.Pool.QueryRow(l.t.Context(), query, l.id).Scan(&n))
	return n
}

func (l *link) preview(request m) protocol.DecisionPreview {
	l.t.Helper()
	return post[protocol.DecisionPreview](l, "/reconcile/decisions/preview", request)
}
