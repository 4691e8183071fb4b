package replication_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestAnOrderGoesOutAfterItsAddressCounterpartyUnitAndProduct(t *testing.T) {
	l := newLink(t, nil)
	var (
		order        = protocol.ObjectKey{Entity: "Document_ЗаказКлиента", UID: "order"}
		counterparty = protocol.ObjectKey{Entity: "Контрагент", UID: "counterparty"}
		address      = protocol.ObjectKey{Entity: "Адрес", UID: "address"}
		product      = protocol.ObjectKey{Entity: "Номенклатура", UID: "product"}
		unit         = protocol.ObjectKey{Entity: "ЕдиницаИзмерения", UID: "unit"}
	)
	copyOf := func(key protocol.ObjectKey, refs ...protocol.ObjectKey) protocol.Object {
		return protocol.Object{Entity: key.Entity, UID: key.UID, Body: jsontext.Value(`{}`), Refs: refs}
	}

	p := l.actualize(copyOf(order, counterparty, product))
	require.Equal(t, protocol.PacketOpen, p.Status)
	require.Equal(t, 2, p.Missing)
	require.Nil(t, l.next(), "nothing of an open packet goes out")

	l.supply(p, copyOf(counterparty, address), copyOf(product, unit))
	require.Equal(t, []protocol.MissingObject{
		{PacketID: p.PacketID, Entity: address.Entity, UID: address.UID, Depth: 2, RequestedBy: counterparty.Entity, RequestedByUID: counterparty.UID},
		{PacketID: p.PacketID, Entity: unit.Entity, UID: unit.UID, Depth: 2, RequestedBy: product.Entity, RequestedByUID: product.UID},
	}, list[protocol.MissingObject](l, "/missing?limit=1&packet_id="+p.PacketID))

	require.Equal(t, protocol.PacketReady, l.supply(p, copyOf(unit), copyOf(address)).Status)
	require.Equal(t, "+address +counterparty +unit +product order", spell(l.drain("max_objects=2")))
	require.Equal(t, protocol.PacketDelivered, l.read(p).Status)
	require.Equal(t, counts{protocol.ObjectApplied: 5}, l.read(p).Counts)
}

func TestEmptyReferencesAreNone(t *testing.T) {
	l := newLink(t, nil)
	p := post[protocol.Packet](l, l.path("/packet"), `{"phase": "actualization", "objects": [{"entity": "E", "uid": "a", "body": 1, "refs": [
		{"entity": "E", "uid": null}, {"entity": "E", "uid": ""}, {"entity": "E"}, {"entity": "E", "uid": "00000000-0000-0000-0000-000000000000"}]}]}`)
	require.Equal(t, protocol.PacketReady, p.Status)
	require.Equal(t, []protocol.ObjectKey{}, l.next().Objects[0].Refs)
}

func TestAnObjectIsMissingOnceAPacketAtItsLeastDepth(t *testing.T) {
	l := newLink(t, nil)
	first := l.actualize(object("a", "b", "c"))
	l.supply(first, object("b", "d"))
	l.supply(first, object("d", "x"))
	l.supply(first, object("c", "x", "x"))
	second := l.actualize(object("z", "x"))

	require.Equal(t, []protocol.MissingObject{
		{PacketID: first.PacketID, Entity: "E", UID: "x", Depth: 2, RequestedBy: "E", RequestedByUID: "c"},
		{PacketID: second.PacketID, Entity: "E", UID: "x", Depth: 1, RequestedBy: "E", RequestedByUID: "z"},
	}, list[protocol.MissingObject](l, l.path("/missing?limit=1")))
}

func TestPagingWhatIsMissingSkipsNothingWhileAnswersCome(t *testing.T) {
	l := newLink(t, nil)
	p := l.actualize(object("root", "a", "b", "c", "d", "e"))
	page := get[protocol.Page[protocol.MissingObject]](l, l.path("/missing?limit=2"))
	l.supply(p, object("a"), object("b"), object("c"))

	page = get[protocol.Page[protocol.MissingObject]](l, l.path("/missing?limit=2&cursor="+*page.NextCursor))
	require.Equal(t, []protocol.Text{"d", "e"}, []protocol.Text{page.Items[0].UID, page.Items[1].UID})
	require.Nil(t, page.NextCursor)
}

func TestOnlyWhatTheClosureReachesGoesOut(t *testing.T) {
	l := newLink(t, nil)
	l.inventory(keys("had"), nil)
	p := l.actualize(object("a", "b"))
	l.supply(p, object("c", "had"), object("had", "behind"), object("behind"), object("stray"))
	l.call(protocol.PacketCall{PacketID: p.PacketID, Missing: []protocol.Object{object("b", "c")}})
	require.Equal(t, "+c +b a", spell(l.drain()))
	require.Equal(t, counts{protocol.ObjectApplied: 3, protocol.ObjectPresent: 1}, l.read(p).Counts)
}

func TestAnAnswerToAPacketThatIsNotOpenChangesNothing(t *testing.T) {
	l := newLink(t, nil)
	p := l.actualize(object("a", "b"))
	ready := l.supply(p, versioned("1", object("b")))
	require.Equal(t, ready, l.supply(p, versioned("2", object("b", "c"))))
	require.Equal(t, ready, l.lacks(p, "b"))
	require.Equal(t, "+b@1 a", spell(l.drain()))
}

func TestAReferenceBetweenRootsAlwaysOrdersThem(t *testing.T) {
	l := newLink(t, nil)
	l.inventory(keys("b"), nil)
	l.call(protocol.PacketCall{
		Phase: protocol.PhaseActualization, AssumePresent: []string{"E"},
		Objects: []protocol.Object{object("a", "b", "assumed"), object("b", "c"), object("c")},
	})
	require.Equal(t, "c b a", spell(l.drain()))
}

func TestACycleIsOneGroupThatNoBatchSplits(t *testing.T) {
	l := newLink(t, nil)
	p := l.actualize(object("a", "x", "a"))
	l.supply(p, object("x", "y"), object("y", "z"), object("z", "x"))

	cycle := l.next("max_objects=1")
	require.Equal(t, "+z +y +x", spell(cycle.Objects))
	require.NotEmpty(t, cycle.Objects[0].Group)
	for _, o := range cycle.Objects {
		require.Equal(t, cycle.Objects[0].Group, o.Group)
	}
	l.ack(cycle)
	require.Empty(t, l.next().Objects[0].Group, "an object that refers to itself needs no group")
}

func TestARepairGoesOutAsGivenWithItsGroupsTogether(t *testing.T) {
	l := newLink(t, nil)
	p := l.repair(object("c", "unknown", "a"), grouped("g", object("b")), deletion("x"), object("a"), grouped("g", deletion("y")))
	require.Equal(t, protocol.PacketReady, p.Status)
	sent := l.drain("max_objects=1")
	require.Equal(t, "c b -y -x a", spell(sent))
	require.Equal(t, []string{"", "g", "g", ""}, []string{sent[0].Group, sent[1].Group, sent[2].Group, sent[3].Group})
}

func TestWhatDependsOnAnUnavailableObject(t *testing.T) {
	for policy, want := range map[string]struct {
		sent   string
		status protocol.PacketStatus
	}{
		"block":   {"d +c", protocol.PacketPartial},
		"deliver": {"+b +c a d", protocol.PacketDelivered},
	} {
		t.Run(policy, func(t *testing.T) {
			l := newLink(t, fields{"on_unavailable": policy})
			p := l.actualize(object("a", "b", "c"), object("d"))
			l.lacks(p, "gone") // ahead of being asked
			l.supply(p, object("b", "gone"), object("c"))
			require.Equal(t, want.sent, spell(l.drain()))
			require.Equal(t, want.status, l.read(p).Status)
		})
	}
}

func TestTheGraphTellsOrderGroupsAndCauses(t *testing.T) {
	l := newLink(t, nil)
	l.inventory(keys("had"), nil)
	p := l.actualize(object("a", "b"), object("x", "y", "had", "had"))
	l.supply(p, object("b", "gone"), object("y", "x"))
	l.lacks(p, "gone")

	why, cycle := new(`E "gone" is unavailable`), l.next().Objects[0].Group
	require.Equal(t, protocol.Graph{
		Nodes: []protocol.GraphNode{
			{Entity: "E", UID: "a", State: protocol.ObjectBlocked, Message: why, BlockedBy: new(5), Obstacle: new(5)},
			{Entity: "E", UID: "b", Depth: 1, State: protocol.ObjectBlocked, Message: why, RequestedBy: new(0), BlockedBy: new(5), Obstacle: new(5)},
			{Entity: "E", UID: "x", State: protocol.ObjectQueued, Order: 2, Group: cycle},
			{Entity: "E", UID: "y", Depth: 1, State: protocol.ObjectQueued, Order: 1, Group: cycle, RequestedBy: new(2)},
			{Entity: "E", UID: "had", Depth: 1, State: protocol.ObjectPresent, RequestedBy: new(2)},
			{Entity: "E", UID: "gone", Depth: 2, State: protocol.ObjectUnavailable, Message: new("the source does not have it"), RequestedBy: new(1)},
		},
		Edges: []protocol.GraphEdge{{From: 0, To: 1}, {From: 1, To: 5}, {From: 2, To: 3}, {From: 2, To: 4}, {From: 3, To: 2}},
	}, l.through(l.Replica(t)).graph(p))
}

func TestPassingALimitFailsThePacket(t *testing.T) {
	for limit, answer := range map[string][]protocol.Object{
		"max_depth":        {object("b", "c"), object("c", "d")},
		"max_closure_size": {object("b", "c", "d", "e", "f")},
	} {
		t.Run(limit, func(t *testing.T) {
			l := newLink(t, fields{"max_depth": 2, "max_closure_size": 5})
			p := l.actualize(object("a", "b"))
			detail := l.Refused(t, http.StatusUnprocessableEntity, http.MethodPost, "/packet", protocol.PacketCall{PacketID: p.PacketID, Objects: answer})
			require.Contains(t, detail, limit)
			p = l.read(p)
			require.Equal(t, protocol.PacketFailed, p.Status)
			require.Contains(t, *p.Error, limit)
			require.Empty(t, l.missing())
			require.Nil(t, l.next())
		})
	}
}

func TestWhatTheTargetHasCountsTowardsNoLimit(t *testing.T) {
	l := newLink(t, fields{"max_depth": 1, "max_closure_size": 2})
	l.inventory(keys("c", "d"), nil)
	require.Equal(t, protocol.PacketReady, l.supply(l.actualize(object("a", "b")), object("b", "c", "d")).Status)
}

func TestALongChainOfRootsHasNoDepth(t *testing.T) {
	const length, perCall = 30_000, 10_000
	l := newLink(t, fields{"max_depth": 1, "max_closure_size": length})
	p := l.call(protocol.PacketCall{Phase: protocol.PhaseActualization, AssumePresent: []string{"E"}, More: new(true)})
	for from := 0; from < length; from += perCall {
		roots := make([]protocol.Object, perCall)
		for i := range roots {
			roots[i] = object(fmt.Sprint(from+i), fmt.Sprint(from+i+1))
		}
		l.call(protocol.PacketCall{PacketID: p.PacketID, Roots: roots, More: new(from+perCall < length)})
	}
	require.Equal(t, "29999 29998 29997", spell(l.next("max_objects=3").Objects))
}

func TestTheClosureStopsAtWhatTheTargetIsKnownToHave(t *testing.T) {
	l := newLink(t, nil)
	l.audit(map[string]string{"listed": "1"}, map[string]string{"listed": "1"})
	l.inventory(keys("told"), nil)
	l.repair(object("acknowledged"))
	l.drain()
	l.actualize(object("a", "listed", "told", "acknowledged", "other"))
	require.Equal(t, "other", l.missing())
}

func TestOpenPacketsStopAskingForWhatTheTargetGains(t *testing.T) {
	l := newLink(t, nil)
	l.actualize(object("a", "told", "sent"))
	l.inventory(keys("told"), nil)
	require.Equal(t, "sent", l.missing())
	l.repair(object("sent"))
	require.Equal(t, "sent a", spell(l.drain()))
}

func TestKnowledgeOfTheTargetIsUnsaid(t *testing.T) {
	l := newLink(t, nil)
	l.inventory(keys("absent", "broken", "deleted", "kept", "lost"), nil)
	l.inventory(nil, keys("absent"))
	l.audit(map[string]string{"lost": "1"}, nil)
	p := l.repair(deletion("deleted"), object("referrer", "broken"))
	l.ack(l.next(), refBroken("referrer", "broken"))
	l.cancel(p)

	l.actualize(object("a", "absent", "broken", "deleted", "kept", "lost"))
	require.Equal(t, "absent broken deleted lost", l.missing())
}

func TestALargePacketStillUnsaysWhatItDeletes(t *testing.T) {
	l := newLink(t, nil)
	l.inventory(keys("deleted"), nil)
	roots := []protocol.Object{deletion("deleted")}
	for i := range 3000 {
		roots = append(roots, object(fmt.Sprint(i)))
	}
	l.repair(roots...)
	l.ack(l.next())
	l.actualize(object("a", "deleted"))
	require.Equal(t, "deleted", l.missing())
}

func TestAMissingDiscrepancyTellsWhoAskedForTheObject(t *testing.T) {
	l := newLink(t, nil)
	l.audit(map[string]string{"c": "1"}, nil)
	l.supply(l.actualize(object("a", "b")), object("b", "c"))
	details := get[struct{ Details fields }](l, "/reconcile/discrepancies/"+l.discrepancy("c").ID).Details
	require.Subset(t, details, fields{"depth": 2.0, "requested_by": "E"})
}
