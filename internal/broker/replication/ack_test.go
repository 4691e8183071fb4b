package replication_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestRepeatingAnAcknowledgementChangesNothing(t *testing.T) {
	l := newLink(t, nil)
	l.repair(object("a"), object("b"))
	first := l.next("max_objects=1")
	after := l.ack(first)
	require.Equal(t, after, l.ack(first, refused("a", "second thoughts")))

	second := l.next()
	require.Equal(t, protocol.PacketReady, l.ack(first).Status, "an old acknowledgement is not one of the new batch")
	require.Equal(t, second, l.next())
}

func TestABadAcknowledgementLeavesTheBatchOut(t *testing.T) {
	l := newLink(t, nil)
	p := l.repair(object("a"), object("b"))
	batch := l.next("max_objects=1")
	for want, failure := range map[string]protocol.AckFailure{
		`failures[1]: E "b" is not in this batch`: refused("b", ""),
		"failures[1].reason":                      {Entity: "E", UID: "a", Reason: "tired"},
		"failures[1].ref is required":             {Entity: "E", UID: "a", Reason: protocol.ReasonRefBroken},
		"failures[1].ref.uid":                     refBroken("a", ""),
		"failures[1].message":                     refused("a", "\x00"),
	} {
		ack := protocol.Ack{BatchID: batch.BatchID, Failures: []protocol.AckFailure{refused("a", ""), failure}}
		require.Contains(t, l.Refused(t, http.StatusUnprocessableEntity, http.MethodPost, "/export/ack", ack), want)
	}
	l.Refused(t, http.StatusUnprocessableEntity, http.MethodPost, "/export/ack", fields{})
	for _, id := range []string{"x", p.PacketID, batch.BatchID + "0"} {
		l.Refused(t, http.StatusNotFound, http.MethodPost, "/export/ack", protocol.Ack{BatchID: id})
	}
	require.Equal(t, batch, l.next())
}

func TestABrokenReferenceIsAskedForAndTheObjectFollowsIt(t *testing.T) {
	for _, phase := range []protocol.Phase{protocol.PhaseRepair, protocol.PhaseActualization} {
		t.Run(string(phase), func(t *testing.T) {
			l := newLink(t, nil)
			l.inventory(keys("b"), nil)
			p := l.call(protocol.PacketCall{Phase: phase, Objects: []protocol.Object{object("fine"), object("a", "b"), object("later")}})
			require.Equal(t, protocol.PacketOpen, l.ack(l.next("max_objects=2"), refBroken("a", "b")).Status)
			require.Equal(t, []protocol.MissingObject{{PacketID: p.PacketID, Entity: "E", UID: "b", Depth: 1, RequestedBy: "E", RequestedByUID: "a"}},
				list[protocol.MissingObject](l, l.path("/missing")))
			require.Nil(t, l.next())

			l.supply(p, object("b", "c"))
			l.supply(p, object("c"))
			require.Equal(t, "+c +b a later", spell(l.drain()))
			require.Equal(t, protocol.PacketDelivered, l.read(p).Status)
			require.Empty(t, l.outcomes(p))
		})
	}
}

func TestABrokenReferenceMendsAWrongAssumption(t *testing.T) {
	l := newLink(t, nil)
	p := l.call(protocol.PacketCall{Phase: protocol.PhaseActualization, AssumePresent: []string{"E"}, Objects: []protocol.Object{object("a", "b")}})
	l.ack(l.next(), refBroken("a", "b"))
	l.supply(p, object("b"))
	require.Equal(t, "+b a", spell(l.drain()))
}

func TestABrokenReferenceThatIsYetToGoOutOnlyChangesTheOrder(t *testing.T) {
	l := newLink(t, nil)
	l.repair(object("a", "b"), object("b"))
	require.Equal(t, protocol.PacketReady, l.ack(l.next("max_objects=1"), refBroken("a", "b")).Status)
	require.Equal(t, "b a", spell(l.drain()))
}

func TestTheThirdRefusalForOneReferenceFailsTheObject(t *testing.T) {
	l := newLink(t, nil)
	p := l.repair(object("a", "b", "c"))
	for _, ref := range []string{"b", "c", "b", "c"} {
		require.Equal(t, protocol.PacketOpen, l.ack(l.next(), refBroken("a", ref), refBroken("a", ref)).Status)
		require.Equal(t, ref, l.missing())
		l.supply(p, object(ref))
	}
	require.Equal(t, protocol.PacketPartial, l.ack(l.next(), refBroken("a", "b")).Status)
	require.Equal(t, []protocol.Outcome{
		{Entity: "E", UID: "a", State: protocol.ObjectFailed, Reason: protocol.ReasonRefBroken, Message: `the target lacks E "b"`},
	}, l.outcomes(p))
}

func TestAGroupGoesOutAgainWhole(t *testing.T) {
	l := newLink(t, nil)
	p := l.repair(grouped("g", object("a")), grouped("g", object("b", "x")), object("c"))
	require.Equal(t, 1, l.ack(l.next(), refBroken("b", "x")).Counts[protocol.ObjectApplied])
	l.supply(p, object("x"))
	l.ack(l.next("max_objects=1"))
	require.Equal(t, "a b", spell(l.next("max_objects=1").Objects))
}

func TestAFailureBlocksItsGroupAndWhatHasNotGoneOut(t *testing.T) {
	l := newLink(t, nil)
	p := l.actualize(object("x", "y"), object("y", "x"), object("child", "y"), object("grandchild", "child"), object("free"))
	conflict := protocol.AckFailure{Entity: "E", UID: "x", Reason: protocol.ReasonConflict, Message: "edited meanwhile", Needs: keys("n")}
	l.ack(l.next("max_objects=1"), conflict)
	require.Equal(t, "free", spell(l.drain()))
	require.Equal(t, protocol.PacketPartial, l.read(p).Status)

	const why = `E "x" has failed`
	require.Equal(t, []protocol.Outcome{
		{Entity: "E", UID: "x", State: protocol.ObjectFailed, Reason: protocol.ReasonConflict, Message: "edited meanwhile", Needs: keys("n")},
		{Entity: "E", UID: "y", State: protocol.ObjectBlocked, Message: why},
		{Entity: "E", UID: "child", State: protocol.ObjectBlocked, Message: why},
		{Entity: "E", UID: "grandchild", State: protocol.ObjectBlocked, Message: why},
	}, l.outcomes(p))
	require.Equal(t, keys("n"), l.graph(p).Nodes[0].Needs)
}

func TestWhatWasRefusedForLackOfAFailedObjectIsBlocked(t *testing.T) {
	l := newLink(t, nil)
	l.actualize(object("parent"), object("child", "parent"))
	p := l.ack(l.next(), refBroken("child", "parent"), refused("parent", "too long"))
	require.Equal(t, protocol.PacketPartial, p.Status)
	require.Equal(t, counts{protocol.ObjectFailed: 1, protocol.ObjectBlocked: 1}, p.Counts)
}

func TestAWarningStaysWithAnAppliedObject(t *testing.T) {
	l := newLink(t, nil)
	l.repair(object("a"), object("b"))
	p := post[protocol.Packet](l, "/export/ack", protocol.Ack{
		BatchID: l.next().BatchID, Warnings: []protocol.AckWarning{{Entity: "E", UID: "b", Message: "a trigger changed it"}},
	})
	require.Equal(t, protocol.PacketDelivered, p.Status)
	require.Equal(t, 1, p.Warnings)
	require.Equal(t, []protocol.Outcome{{Entity: "E", UID: "b", State: protocol.ObjectApplied, Message: "a trigger changed it"}}, l.outcomes(p))
}

func TestADiscrepancyShowsItsLastDeliveryAndStaysOpen(t *testing.T) {
	l := newLink(t, nil)
	l.audit(map[string]string{"a": "1", "ab": "1"}, nil)
	last := l.lastDelivery
	p := l.actualize(object("ab"))
	l.ack(l.next(), refused("ab", "too long"))
	require.Nil(t, last("a"))
	require.Equal(t, protocol.LastDelivery{
		PacketID: p.PacketID, State: protocol.ObjectFailed, Reason: protocol.ReasonError, Message: "too long", At: last("ab").At,
	}, *last("ab"))

	l.actualize(object("a"), object("ab"))
	l.drain()
	require.Equal(t, protocol.ObjectApplied, last("ab").State)
	require.Equal(t, protocol.DiscrepancyOpen, l.discrepancy("ab").Status, "only a comparison resolves")
}

func TestARefusedOrWithdrawnAttemptIsTheLastDelivery(t *testing.T) {
	l := newLink(t, nil)
	l.audit(map[string]string{"a": "1"}, nil)
	p := l.repair(object("a", "b"))
	requireLast := func(state protocol.ObjectState, reason protocol.FailureReason, message string) {
		t.Helper()
		last := l.lastDelivery("a")
		require.NotNil(t, last)
		require.Equal(t, protocol.LastDelivery{PacketID: p.PacketID, State: state, Reason: reason, Message: message, At: last.At}, *last)
	}
	l.ack(l.next(), refBroken("a", "b"))
	requireLast(protocol.ObjectQueued, protocol.ReasonRefBroken, `the target lacks E "b"`)

	l.supply(p, object("b"))
	batch := l.next()
	l.cancel(p)
	requireLast(protocol.ObjectFailed, "", "cancelled by admin before the target acknowledged it")
	l.ack(batch)
	requireLast(protocol.ObjectApplied, "", "")
}
