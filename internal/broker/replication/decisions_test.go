package replication_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

const decisions = "/reconcile/decisions"

func (l link) decision(value string, uids ...string) fields {
	l.t.Helper()
	var ids []string
	for _, uid := range uids {
		ids = append(ids, l.discrepancy(uid).ID)
	}
	return fields{"ids": ids, "decision": value}
}

func (l link) tooLate(value string, uids ...string) string {
	l.t.Helper()
	return l.Refused(l.t, http.StatusConflict, http.MethodPost, decisions, l.decision(value, uids...))
}

func TestDecisionsAndWrites(t *testing.T) {
	t.Parallel()
	server := brokertest.Start(t)
	run := func(name string, settings fields, test func(*testing.T, link)) {
		t.Run(name, func(t *testing.T) { test(t, linkOn(t, server, name, settings)) })
	}
	kept := map[string]string{"k": "1"}
	withExtras := map[string]string{"k": "1", "x": "1", "y": "1", "z": "1"}

	run("a-reset-stops-the-write-or-is-too-late", nil, func(t *testing.T, l link) {
		l.audit(kept, withExtras)
		post[any](l, decisions, l.decision("approve", "x", "y", "z"))
		l.repair(deletion("x"), deletion("y"), deletion("z"))
		l.ack(l.next("max_objects=1"))
		out := l.next("max_objects=1")

		require.Contains(t, l.tooLate("reset", "x", "y", "z"), fmt.Sprintf(`E "x" (%s), E "y" (%[1]s). Nothing`, out.PacketID))
		require.Contains(t, l.tooLate("accept", "y"), `E "y"`)
		require.Equal(t, protocol.ActionDelete, l.discrepancy("z").Action, "it is all or none")

		others := l.decision("reset", "x", "y", "z")
		others["skip_too_late"] = true
		decided := post[protocol.Decided](l, decisions, others)
		require.EqualValues(t, 1, decided.Decided)
		require.Equal(t, protocol.TooLate{Count: 2, First: []protocol.LateRow{
			{ID: l.discrepancy("x").ID, Entity: "E", UID: "x", PacketID: out.PacketID, Written: true},
			{ID: l.discrepancy("y").ID, Entity: "E", UID: "y", PacketID: out.PacketID},
		}}, decided.TooLate)
		require.NotNil(t, l.discrepancy("y").Decision)

		l.ack(out, refused("y", "it is still referred to"))
		require.Empty(t, l.drain(), "the reset has stopped z")
		l.decide("y", "reset")

		l.audit(kept, withExtras) // a trigger has put x back
		l.decide("x", "accept")
	})

	run("a-cancelled-batch-may-still-be-written", nil, func(t *testing.T, l link) {
		l.audit(kept, withExtras)
		post[any](l, decisions, l.decision("approve", "x", "y"))
		p := l.repair(deletion("x"))
		out := l.next()
		l.cancel(p)
		require.Contains(t, l.tooLate("reset", "x"), `E "x"`)
		l.ack(out, refused("x", "stopped"))
		l.decide("x", "reset")

		p = l.repair(deletion("y"))
		l.next()
		l.cancel(p)
		_, err := l.Pool.Exec(t.Context(), `UPDATE batches_out SET expires_at = expires_at - interval '1 h'`)
		require.NoError(t, err)
		l.decide("y", "reset")
	})

	run("a-refused-write-is-marked-until-it-arrives", fields{"extra": "delete"}, func(t *testing.T, l link) {
		l.audit(kept, withExtras)
		refusals := func() (messages []string) {
			for _, d := range list[protocol.Discrepancy](l, l.path("/reconcile/discrepancies?include=refused")) {
				if d.Refused != nil {
					messages = append(messages, *d.SourceUID+": "+d.Refused.Message)
				}
			}
			return messages
		}
		l.repair(deletion("x"), deletion("y"))
		l.ack(l.next(), refused("x", "it is still referred to"))
		require.Equal(t, []string{"x: it is still referred to"}, refusals())
		l.repair(deletion("x"))
		l.drain()
		require.Empty(t, refusals())
	})

	manual := fields{"missing": "manual"}
	run("inserts-wait-and-a-held-parent-holds-its-children", manual, func(t *testing.T, l link) {
		l.audit(map[string]string{"k": "2", "parent": "1", "child": "1", "grandchild": "1", "other": "1"}, kept)
		require.Equal(t, protocol.ActionDecide, l.discrepancy("parent").Action)
		post[any](l, decisions, l.decision("approve", "child", "grandchild", "other"))

		p := l.actualize(object("grandchild", "child"), object("child", "parent"), object("other"), object("k"), object("never audited"))
		l.supply(p, object("parent"))
		require.Equal(t, "other k", spell(l.drain("max_objects=1")))
		reasons := map[protocol.Text]string{}
		for _, outcome := range l.outcomes(p) {
			reasons[outcome.UID] = outcome.Message
		}
		require.Equal(t, map[protocol.Text]string{
			"parent": protocol.HoldUndecided, "child": protocol.HoldParent, "grandchild": protocol.HoldParent, "never audited": protocol.HoldUnaudited,
		}, reasons)

		l.actualize(object("child", "parent"), object("parent"))
		require.Empty(t, l.drain(), "a held root holds its children too")
		l.decide("parent", "approve")
		l.actualize(object("child", "parent"), object("parent"))
		require.Equal(t, "parent child", spell(l.drain()))
	})

	run("a-parent-that-nobody-has-audited-is-never-inserted", manual, func(t *testing.T, l link) {
		l.audit(map[string]string{"k": "1", "a": "1", "b": "1"}, kept)
		post[any](l, decisions, l.decision("approve", "a", "b"))
		p := l.actualize(object("a", "there"), object("b", "lost"))
		l.supply(p, object("there"), object("lost"))
		out := l.next()
		require.Equal(t, "a b", spell(out.Objects))

		l.ack(out, refBroken("b", "lost"))
		l.supply(p, object("lost"))
		require.Empty(t, l.drain())
		require.ElementsMatch(t, keys("b", "lost"), l.read(p).Held)
		require.Equal(t, protocol.PacketDelivered, l.read(p).Status)
	})

	run("an-accepted-absence-holds-under-any-policy", nil, func(t *testing.T, l link) {
		l.audit(map[string]string{"k": "1", "parent": "1", "child": "1"}, kept)
		l.decide("parent", "accept")
		l.supply(l.actualize(object("child", "parent")), object("parent"))
		require.Empty(t, l.drain())
	})
}
