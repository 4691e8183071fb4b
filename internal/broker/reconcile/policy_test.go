package reconcile_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

type reasons = map[string]string

// drift leaves a conflict c, a missing m and an extra x.
func (l *link) drift(fields ...m) {
	l.audit(rows{"c": "2", "m": "1"}, rows{"c": "1", "x": "1"}, fields...)
}

func TestPolicies(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"a change applies at once to what has no decision": func(t *testing.T, l *link) {
			l.drift()
			l.mustStand("version_mismatch c repair", "missing m actualize", "extra x decide")
			l.set(m{"conflict": "target_wins", "extra": "delete"})
			l.mustStand("version_mismatch c accepted", "missing m actualize", "extra x delete")
			require.EqualValues(t, 2, l.partitions()[0].DiscrepanciesOpen)
			l.decide(protocol.Accept, "kind", "extra")
			l.set(m{"entities": m{"E": m{"conflict": "manual", "extra": "manual"}, "F": m{"extra": "delete"}}})
			l.mustStand("version_mismatch c decide", "missing m actualize", "extra x accepted")
		},
		"what is accepted is still a mismatch": func(t *testing.T, l *link) {
			l.set(m{"extra": "keep"})
			require.Equal(t, protocol.StateMismatch, l.audit(rows{}, rows{"x": "1"}).State)
			require.True(t, l.status().Consistent)
		},
		"nothing is deleted for an empty source": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete"})
			l.audit(rows{"k": "1"}, rows{"k": "1", "x": "1"})
			l.report(source, empty)
			l.report(target, m{"count": 2})
			l.mustStand("extra x decide empty_source", "partition_mismatch - none")

			l.differ()
			l.list(source, []m{})
			l.list(target, rows{"x": "1"}.items())
			l.mustStand("extra x decide empty_source")
			l.audit(rows{"k": "1"}, rows{"k": "1", "x": "1"})
			l.mustStand("extra x delete")
		},
		"past max_auto_delete all extras of the link wait": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete", "max_auto_delete": 2})
			l.audit(rows{"k": "1"}, rows{"k": "1", "a": "1", "b": "1"})
			l.mustStand("extra a delete", "extra b delete")
			l.audit(rows{"k": "1"}, rows{"k": "1", "c": "1"}, m{"entity": "F"})
			l.mustStand("extra a decide max_auto_delete", "extra b decide max_auto_delete", "extra c decide max_auto_delete")
			l.decide(protocol.Accept, "source_uid", "c")
			l.mustStand("extra a delete", "extra b delete", "extra c accepted")
		},
		"an extra that looks like a missing waits while that stands": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete"})
			const ours, theirs = " ЁЖ", "ёж "
			l.audit(rows{ours: "1"}, rows{theirs: "1", "уж": "1"})
			l.mustStand("missing "+ours+" actualize", "extra "+theirs+" decide similar_uid", "extra уж delete")
			l.audit(rows{ours: "1"}, rows{ours: "1", theirs: "1"})
			l.mustStand("extra " + theirs + " delete")
		},
	})
}

func TestDecisions(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"approve, accept and reset": func(t *testing.T, l *link) {
			l.set(m{"conflict": "manual"})
			l.drift()
			l.decide(protocol.Approve)
			l.drift()
			l.mustStand("version_mismatch c repair", "missing m actualize", "extra x delete")
			l.decide(protocol.Accept)
			l.mustStand("version_mismatch c accepted", "missing m accepted", "extra x accepted")
			l.decide(protocol.Reset)
			l.mustStand("version_mismatch c decide", "missing m actualize", "extra x decide")
			require.Nil(t, l.one("kind", "extra").Decision)
		},
		"it is on record": func(t *testing.T, l *link) {
			l.drift()
			token := post[protocol.IssuedToken](l, "/tokens", m{"name": "night-shift", "role": "operator"}).Token
			operator, id := &link{t, l.server.As(token), l.id}, l.one("kind", "extra").ID
			decided := post[protocol.Decided](operator, "/reconcile/decisions", m{"ids": []string{id, id}, "decision": "approve", "comment": "test data"})
			require.EqualValues(t, 1, decided.Decided)
			detail := l.detail(id)
			require.Equal(t, protocol.Decision{Value: protocol.Approve, By: "night-shift", At: detail.History[1].At, Comment: new("test data")}, *detail.Decision)
			log, err := l.server.Services.Links.Log(t.Context(), l.key(), protocol.Paging{})
			require.NoError(t, err)
			require.Equal(t, []string{"night-shift", "approve: extra E x. test data"}, []string{log.Items[0].Actor, log.Items[0].Detail})
		},
		"it is all or none": func(t *testing.T, l *link) {
			l.drift()
			extra, missing := l.one("kind", "extra").ID, l.one("kind", "missing").ID
			l.audit(rows{"k": "1"}, rows{"k": "1", "x": "1"})
			l.refused(http.StatusConflict, "/reconcile/decisions", m{"ids": []string{extra, missing}, "decision": "approve"})
			l.refused(http.StatusNotFound, "/reconcile/decisions", m{"ids": []string{extra, missing + "0"}, "decision": "approve"})
			for _, bad := range []m{{"ids": []string{extra}, "decision": "maybe"}, {"decision": "approve"}, {"source_id": l.id, "filter": m{}, "decision": "approve"}} {
				l.refused(http.StatusUnprocessableEntity, "/reconcile/decisions", bad)
			}
			l.mustStand("extra x decide")
		},
		"a filter needs the count that its preview gives": func(t *testing.T, l *link) {
			l.set(m{"conflict": "manual"})
			l.drift()
			request := m{"source_id": l.id, "filter": m{"action": "decide"}, "decision": "approve"}
			require.Equal(t, protocol.Writes{Overwritten: 1, Deleted: 1}, l.preview(request).Writes)
			require.EqualValues(t, 2, l.preview(request).Count)
			require.Contains(t, l.refused(http.StatusConflict, "/reconcile/decisions", request.with(m{"expected_count": 3})), "but 2")
			require.EqualValues(t, 2, post[protocol.Decided](l, "/reconcile/decisions", request.with(m{"expected_count": 2})).Decided)
			l.mustStand("version_mismatch c repair", "missing m actualize", "extra x delete")
		},
		"an approval lapses to the policy": func(t *testing.T, l *link) {
			l.set(m{"conflict": "manual"})
			l.drift()
			l.decide(protocol.Approve)
			l.audit(rows{"c": "3"}, rows{"c": "1", "x": "2"})
			l.mustStand("version_mismatch c decide", "extra x decide")
		},
		"an acceptance lapses to a decision, whatever the policy": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete"})
			l.drift()
			l.decide(protocol.Accept)
			l.both(m{"count": 2})
			l.drift()
			require.Empty(t, l.found())
			l.audit(rows{"c": "2"}, rows{"c": "3", "x": "2"})
			l.mustStand("version_mismatch c decide acceptance_lapsed", "extra x decide acceptance_lapsed")
			l.decide(protocol.Reset)
			l.mustStand("version_mismatch c repair", "extra x delete")
		},
		"an acceptance lapses when the fault becomes another": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete"})
			l.drift()
			l.decide(protocol.Accept)
			l.audit(rows{"m": "1"}, rows{"m": "1", "c": "1"})
			l.audit(rows{"k": "1"}, rows{"k": "1", "x": "1"}, in("elsewhere"))
			l.mustStand("extra c decide acceptance_lapsed", "extra x decide acceptance_lapsed")
		},
		"a fault returns without its decision": func(t *testing.T, l *link) {
			l.drift()
			l.decide(protocol.Accept)
			l.both(empty)
			l.drift()
			l.mustStand("version_mismatch c repair", "missing m actualize", "extra x decide")
			require.Nil(t, l.one("kind", "extra").Decision)
		},
	})
}

// move leaves m in the target's monday and the source's tuesday.
func (l *link) move() {
	l.audit(rows{"k": "1"}, rows{"k": "1", "m": "1"}, in("monday"))
	l.audit(rows{"m": "2"}, rows{}, in("tuesday"))
}

func TestMoves(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"a missing and an extra are one conflict": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete"})
			l.move()
			l.mustStand("missing m repair", "extra m none")
			missing := l.one("kind", "missing").Details
			require.Equal(t, []string{"monday", "2", "1"}, []string{missing.MovedFrom, *missing.Source.Version, *missing.Target.Version})
			require.Equal(t, "tuesday", l.one("kind", "extra").Details.MovedTo)
			l.set(m{"conflict": "target_wins"})
			l.mustStand("missing m accepted", "extra m accepted")
		},
		"the same uid of another entity is no move": func(t *testing.T, l *link) {
			l.audit(rows{"k": "1"}, rows{"k": "1", "m": "1"})
			l.audit(rows{"m": "1"}, rows{}, m{"entity": "F"})
			l.mustStand("missing m actualize", "extra m decide")
		},
		"a decision on either is on both, and lapses on both": func(t *testing.T, l *link) {
			l.move()
			l.decide(protocol.Accept, "kind", "extra")
			l.move()
			l.mustStand("missing m accepted", "extra m accepted")
			l.audit(rows{"k": "1"}, rows{"k": "1", "m": "5"}, in("monday"))
			l.mustStand("missing m decide acceptance_lapsed", "extra m none")
			request := m{"source_id": l.id, "filter": m{}, "decision": "approve"}
			require.Equal(t, protocol.Writes{Overwritten: 1}, l.preview(request).Writes)
			require.EqualValues(t, 2, l.preview(request).Count)
		},
		"an approved repair never becomes an approved delete": func(t *testing.T, l *link) {
			l.move()
			l.decide(protocol.Approve, "kind", "missing")
			l.audit(rows{"m": "2"}, rows{"m": "2"}, in("tuesday"))
			l.mustStand("extra m decide")
			require.Empty(t, l.one().Details.MovedTo)
		},
		"an approved delete ends when the object turns up elsewhere": func(t *testing.T, l *link) {
			l.set(m{"conflict": "manual"})
			l.audit(rows{"k": "1"}, rows{"k": "1", "m": "1"}, in("monday"))
			l.decide(protocol.Approve)
			l.audit(rows{"m": "2"}, rows{}, in("tuesday"))
			l.mustStand("missing m decide", "extra m none")
		},
	})
}

func TestHolds(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"they follow the actions": func(t *testing.T, l *link) {
			l.drift()
			require.Equal(t, reasons{"x": "undecided"}, l.held(nil, "c", "m", "-x", "-unknown"))
			l.decide(protocol.Accept)
			require.Equal(t, reasons{"c": "accepted", "m": "accepted", "x": "accepted"}, l.held(nil, "c", "m", "-x"))
			l.decide(protocol.Approve)
			require.Empty(t, l.held(nil, "c", "m", "-x"))
		},
		"a moved object may be repaired and never deleted": func(t *testing.T, l *link) {
			l.move()
			l.decide(protocol.Approve)
			require.Empty(t, l.held(nil, "m"))
			require.Equal(t, reasons{"m": "moved"}, l.held(m{"extra": "delete"}, "-m"))
		},
		"a packet's policy stands in, and changes nothing": func(t *testing.T, l *link) {
			l.drift()
			require.Equal(t, reasons{"c": "accepted"}, l.held(m{"extra": "delete", "conflict": "target_wins"}, "c", "-x"))
			l.mustStand("version_mismatch c repair", "missing m actualize", "extra x decide")
		},
		"guards, decisions and an entity's protection outlast it": func(t *testing.T, l *link) {
			l.audit(rows{"A": "1"}, rows{"a": "1", "x": "1", "kept": "1"})
			l.audit(rows{}, rows{"e": "1"}, in("emptied"))
			l.decide(protocol.Accept, "source_uid", "kept")
			policy := m{"extra": "delete"}
			require.Equal(t, reasons{"a": "similar_uid", "e": "empty_source", "kept": "accepted"}, l.held(policy, "-a", "-e", "-kept", "-x"))
			require.Equal(t, reasons{"x": "max_auto_delete"}, l.held(policy.with(m{"max_auto_delete": 2}), "-x"))
			l.set(m{"entities": m{"E": m{"extra": "keep"}}})
			require.Equal(t, reasons{"x": "accepted"}, l.held(policy, "-x"))
		},
	})
}
