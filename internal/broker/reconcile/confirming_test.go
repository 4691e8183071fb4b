package reconcile_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

const decisions = "/reconcile/decisions"

func (l *link) settingsPath() string { return "/links/" + l.id + "/default" }

func (l *link) log() []protocol.LinkLogEntry {
	return brokertest.Call[protocol.Page[protocol.LinkLogEntry]](l.t, l.server, http.MethodGet, l.settingsPath()+"/log", nil).Items
}

func TestConfirmationsBindWhatWasShown(t *testing.T) {
	ours := rows{"k": "1", "a": "2", "b": "2"}
	theirs := rows{"k": "1", "a": "1", "b": "1", "x": "1"}
	// shown returns a decision on all that is open, bound to its preview.
	shown := func(l *link) m {
		l.set(m{"conflict": "manual"})
		l.audit(ours, theirs)
		request := m{"source_id": l.id, "filter": m{"status": "unresolved"}, "decision": "approve"}
		return request.with(m{"expected_version": l.preview(request).Version})
	}

	rules(t, map[string]func(*testing.T, *link){
		"a version outlasts an audit that finds the same": func(t *testing.T, l *link) {
			request := shown(l)
			l.audit(ours, theirs)
			require.EqualValues(t, 3, post[protocol.Decided](l, decisions, request).Decided)
		},
		"a colleague's decision ends a version": func(_ *testing.T, l *link) {
			request := shown(l)
			l.decide(protocol.Accept, "source_uid", "x")
			l.refused(http.StatusConflict, decisions, request)
		},
		"one row in place of another ends a version": func(_ *testing.T, l *link) {
			request := shown(l)
			l.audit(rows{"k": "2", "a": "1", "b": "2"}, theirs)
			l.refused(http.StatusConflict, decisions, request)
		},
		"a newer edit ends a version, of ids too": func(_ *testing.T, l *link) {
			byFilter := shown(l)
			byID := m{"ids": []string{l.one("source_uid", "a").ID}, "decision": "approve"}
			byID["expected_version"] = l.preview(byID).Version
			l.audit(ours, rows{"k": "1", "a": "3", "b": "1", "x": "1"})
			l.refused(http.StatusConflict, decisions, byFilter)
			l.refused(http.StatusConflict, decisions, byID)
		},
		"a repeat gets the first answer and undoes nothing": func(t *testing.T, l *link) {
			request := shown(l)
			click := func() int64 {
				return brokertest.Call[protocol.Decided](t, l.server, http.MethodPost, decisions, request, "Idempotency-Key", "form-1").Decided
			}
			require.EqualValues(t, 3, click())
			l.decide(protocol.Accept, "source_uid", "x")
			require.EqualValues(t, 3, click())
			require.Equal(t, "x", *l.one("status", "accepted").SourceUID)
		},
		"a preview counts the deletes that a decision releases": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete", "max_auto_delete": 2})
			l.audit(rows{"k": "1"}, rows{"k": "1", "x": "1", "y": "1", "z": "1"})
			require.Equal(t, protocol.Writes{Deleted: 2}, l.preview(m{"ids": []string{l.one("source_uid", "x").ID}, "decision": "accept"}).Writes)
		},
		"the log leads to a decision's rows": func(t *testing.T, l *link) {
			const n = 5100 // more than one stored chunk
			extras := rows{}
			for i := range n {
				extras[fmt.Sprint(i)] = "1"
			}
			l.audit(rows{"missing": "1"}, extras)
			post[any](l, decisions, m{"source_id": l.id, "filter": m{"kind": "extra"}, "expected_count": n, "decision": "accept"})
			entry := l.log()[0]
			require.Equal(t, protocol.ActorToken, entry.ActorKind)

			listed := rows{}
			for cursor := new(""); cursor != nil; {
				path := decisions + "/" + entry.DecisionID + "/discrepancies?limit=1700&cursor=" + *cursor
				page := brokertest.Call[protocol.Page[protocol.Discrepancy]](t, l.server, http.MethodGet, path, nil)
				for _, d := range page.Items {
					listed[*d.SourceUID] += "1"
				}
				cursor = page.NextCursor
			}
			require.Equal(t, extras, listed)
		},

		"a change of policy says what it will write, and is bound to that": func(t *testing.T, l *link) {
			l.set(m{"missing": "manual", "entities": m{"E": m{"conflict": "manual"}}})
			l.audit(rows{"k": "1", "a": "2", "b": "2", "new": "1"}, theirs)
			patch := m{"extra": "delete", "missing": "insert", "entities": m{"E": nil}}
			preview := post[protocol.SettingsPreview](l, l.settingsPath()+"/preview", patch)
			require.Equal(t, protocol.Writes{Inserted: 1, Overwritten: 2, Deleted: 1}, preview.Writes)
			require.Len(t, l.found("action", "decide"), 4)

			l.audit(ours, rows{"k": "1", "x": "1", "y": "1"})
			l.server.Refused(t, http.StatusConflict, http.MethodPatch, l.settingsPath(), patch.with(m{"expected_version": preview.Version}))
			patch["expected_version"] = post[protocol.SettingsPreview](l, l.settingsPath()+"/preview", patch).Version
			l.set(patch)
			l.set(patch) // a repeat finds nothing to change
			require.Empty(t, l.found("action", "decide"))
		},
		"a patch of settings that have changed is refused": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete"})
			read := brokertest.Call[protocol.LinkInfo](t, l.server, http.MethodGet, l.settingsPath(), nil)
			l.set(m{"extra": "manual"})
			l.server.Refused(t, http.StatusConflict, http.MethodPatch, l.settingsPath(), m{"extra": "delete", "expected_version": read.Version})
		},
		"an override must name its entity exactly": func(t *testing.T, l *link) {
			l.audit(ours, theirs, m{"entity": "public.purchase"})
			for _, name := range []string{"purchase", "Public.Purchase", "public.purchase ", `"public"."purchase"`} {
				patch := m{"entities": m{name: m{"extra": "keep"}}}
				require.Contains(t, l.server.Refused(t, http.StatusUnprocessableEntity, http.MethodPatch, l.settingsPath(), patch), `mean "public.purchase"`)
			}
			patch := m{"entities": m{"public.purchase": m{"extra": "keep"}, "public.later": m{"extra": "keep"}}}
			require.Equal(t, []string{"public.later"}, brokertest.Call[protocol.LinkInfo](t, l.server, http.MethodPatch, l.settingsPath(), patch).UnknownEntities)
		},
	})
}
