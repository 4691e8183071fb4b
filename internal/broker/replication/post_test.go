package replication_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestABodyReachesTheTargetByteForByte(t *testing.T) {
	l := newLink(t, nil)
	const body = `{"n": 123456789012345678901234567890.10, "n": 1E+400, "s": "<Ёж> \u0000 \ud800 😀\/"}`
	post[any](l, l.path("/packet"), `{"phase": "repair", "position": "0/16B3748", "objects": [
		{"entity": "a \"b\"\n", "uid": 9007199254740993, "version": 1.50, "if_match": {"v": 1.0}, "body": `+body+`},
		{"entity": "E", "uid": "nothing", "body": null, "version": null, "refs": null, "if_match": null, "group": null}]}`)

	batch := l.Do(t, http.MethodGet, l.path("/export/next"), nil).Body
	require.Contains(t, string(batch), `"position":"0/16B3748","objects":[`+
		`{"entity":"a \"b\"\n","uid":"9007199254740993","version":"1.50","body":`+body+`,"refs":[],"if_match":{"v": 1.0},"mode":"upsert","group":null},`+
		`{"entity":"E","uid":"nothing","version":null,"body":null,"refs":[],"if_match":null,"mode":"upsert","group":null}]}`)
	require.True(t, json.Valid(batch))
}

func TestAnIdempotencyKeyMakesARetryTheSamePacket(t *testing.T) {
	l := newLink(t, nil)
	call := protocol.PacketCall{LinkKey: l.key(), Phase: protocol.PhaseRepair, Objects: []protocol.Object{object("a")}}
	first := post[protocol.Packet](l, "/packet", call, "Idempotency-Key", "k")
	require.Equal(t, "a", spell(l.drain()))
	require.Equal(t, first.PacketID, post[protocol.Packet](l, "/packet", call, "Idempotency-Key", "k").PacketID)
	require.Empty(t, l.drain())

	for name, change := range map[string]func(*protocol.PacketCall){
		"phase":   func(c *protocol.PacketCall) { c.Phase = protocol.PhaseActualization },
		"version": func(c *protocol.PacketCall) { c.Objects = []protocol.Object{versioned("2", object("a"))} },
		"group":   func(c *protocol.PacketCall) { c.Objects = []protocol.Object{grouped("g", object("a"))} },
		"policy":  func(c *protocol.PacketCall) { c.Policy.Extra = protocol.ExtraDelete },
		"more":    func(c *protocol.PacketCall) { c.More = new(true) },
	} {
		other := call
		change(&other)
		detail := l.Refused(t, http.StatusUnprocessableEntity, http.MethodPost, "/packet", other, "Idempotency-Key", "k")
		require.Contains(t, detail, "Idempotency-Key", name)
	}
}

func TestMoreKeepsAPacketOpenForFurtherRoots(t *testing.T) {
	l := newLink(t, nil)
	p := l.call(protocol.PacketCall{Phase: protocol.PhaseActualization, Objects: []protocol.Object{object("a", "b")}, More: new(true), Position: "1", Sender: "night"})
	second := protocol.PacketCall{PacketID: p.PacketID, Roots: []protocol.Object{object("b"), versioned("1", object("c"))}}
	for range 2 {
		p = l.through(l.Replica(t)).call(second)
		require.Equal(t, protocol.PacketOpen, p.Status)
		require.Equal(t, counts{protocol.ObjectQueued: 3}, p.Counts)
	}
	require.Nil(t, l.next())

	last := protocol.PacketCall{PacketID: p.PacketID, Roots: []protocol.Object{versioned("2", object("c"))}, More: new(false), Position: "2"}
	require.Equal(t, l.call(last), l.call(last))
	require.Equal(t, "2", l.next().Position)
	require.Equal(t, "night", l.next().Sender)
	require.Equal(t, "b a c@2", spell(l.drain()))

	last.Roots = []protocol.Object{object("late")}
	require.Contains(t, l.Refused(t, http.StatusConflict, http.MethodPost, "/packet", last), `"late"`)
}

func TestARepeatedCallDoesNotMakeAnOldCopyNew(t *testing.T) {
	l := newLink(t, nil)
	p := l.call(protocol.PacketCall{Phase: protocol.PhaseRepair, More: new(true)})
	old := protocol.PacketCall{PacketID: p.PacketID, Roots: []protocol.Object{versioned("1", object("a"))}}
	l.call(old)
	l.repair(versioned("2", object("a")))
	l.call(old)
	require.Equal(t, "a@2", spell(l.drain()))
	old.More = new(false)
	require.Equal(t, counts{protocol.ObjectSuperseded: 1}, l.call(old).Counts)
}

func TestABadCallIsRefusedByNameAndChangesNothing(t *testing.T) {
	l := newLink(t, nil)
	open := l.actualize(object("a", "b"))
	const a = `{"entity": "E", "uid": "a", "body": 1}`
	start := func(phase, objects string) string {
		return `{"source_id": "shop", "phase": "` + phase + `", "objects": [` + objects + `]}`
	}
	add := func(rest string) string { return `{"packet_id": "` + open.PacketID + `", ` + rest + `}` }
	for body, want := range map[string]string{
		`{"phase": "repair", "objects": []}`:                      "source_id",
		`{"source_id": "shop", "phase": "repair"}`:                "objects is required",
		`{"source_id": "shop", "phase": "repair", "missing": []}`: "missing needs a packet_id",

		start("audit", a):                                "phase",
		start("repair", a+","+a):                         `objects[1]: E "a" is in this call twice`,
		start("repair", `{"entity": "E", "uid": "a"}`):   "objects[0].body is required",
		start("repair", `{"entity": "E", "body": 1}`):    "objects[0].uid",
		start("repair", `{"uid": "a", "body": 1}`):       "objects[0].entity",
		start("repair", `{"entity": "E", "bdoy": 1}`):    "bdoy",
		start("repair", `{"entity": "E", "uid": ["a"]}`): "objects[0].uid",

		start("repair", `{"entity": "E", "uid": "a\u0000", "body": 1}`):                             "NUL",
		start("repair", `{"entity": "E", "uid": "`+strings.Repeat("x", 1025)+`", "body": 1}`):       "1024",
		start("repair", `{"entity": "E", "uid": "a", "body": 1, "deleted": true}`):                  "body cannot be given with deleted",
		start("repair", `{"entity": "E", "uid": "a", "body": 1, "refs": [{"uid": "b"}]}`):           "objects[0].refs[0].entity",
		start("actualization", `{"entity": "E", "uid": "a", "deleted": true}`):                      "objects[0].deleted",
		start("actualization", `{"entity": "E", "uid": "a", "body": 1, "group": "g"}`):              "objects[0].group",
		add(`"objects": [{"entity": "E", "uid": "b", "deleted": true}]`):                            "objects[0].deleted",
		add(`"objects": [` + a + `], "unavailable": [{"entity": "E", "uid": "a"}]`):                 "twice",
		add(`"unavailable": [{"entity": "E"}]`):                                                     "unavailable[0].uid",
		add(`"phase": "repair"`):                                                                    "phase differs",
		add(`"source_id": "other"`):                                                                 "source_id",
		add(`"policy": {"extra": "delete"}`):                                                        "policy differs",
		add(`"assume_present": ["E"]`):                                                              "assume_present differs",
		`{"source_id": "shop", "phase": "repair", "objects": [], "policy": {"extra": "sometimes"}}`: "extra",
	} {
		require.Contains(t, l.Refused(t, http.StatusUnprocessableEntity, http.MethodPost, "/packet", body), want, body)
	}
	require.Equal(t, []protocol.Packet{open}, list[protocol.Packet](l, l.path("/packets")))
}

func TestAnUnknownPacketOrLink(t *testing.T) {
	l := newLink(t, nil)
	for _, path := range []string{
		"/packet/x", "/packet/packet-1-99", "/packet/packet-99-1/graph", "/packet/packet-1-99/outcomes",
		"/missing?packet_id=packet-1-99", "/packets?source_id=nobody", "/checkpoints/c?source_id=nobody",
	} {
		l.Refused(t, http.StatusNotFound, http.MethodGet, path, nil)
	}
	l.Refused(t, http.StatusNotFound, http.MethodPost, "/packet", fields{"packet_id": "packet-1-99"})

	nobody := link{Server: l.Server, t: t, id: "nobody"}
	require.Empty(t, nobody.missing())
	require.Nil(t, nobody.next())
}

func TestAnOpenPacketThatHearsNothingFailsForGood(t *testing.T) {
	l := newLink(t, fields{"packet_timeout_seconds": 600})
	silent, ready := l.actualize(object("a", "b")), l.repair(object("c"))
	l.rewind()
	require.Contains(t, *l.read(silent).Error, "packet_timeout_seconds")

	l.configure(fields{"packet_timeout_seconds": 86400})
	require.Empty(t, l.missing())
	require.Equal(t, protocol.PacketFailed, l.supply(silent, object("b")).Status)
	require.Equal(t, protocol.PacketReady, l.read(ready).Status, "a ready packet waits for its target however long")
}

func TestEachCallPutsOffTheTimeOut(t *testing.T) {
	l := newLink(t, fields{"packet_timeout_seconds": 5400})
	p := l.actualize(object("a", "b"))
	l.rewind()
	l.supply(p, object("b", "c"))
	l.rewind()
	require.Equal(t, protocol.PacketOpen, l.read(p).Status)
}

func TestPacketsAreListedByStatus(t *testing.T) {
	l := newLink(t, nil)
	delivered := l.repair(object("a"))
	l.drain()
	failed, open, ready := l.cancel(l.repair(object("b"))), l.actualize(object("c", "x")), l.repair(object("d"))
	for query, want := range map[string][]protocol.Packet{
		"":                  {l.read(delivered), failed, open, ready},
		"order=newest":      {ready, open, failed, l.read(delivered)},
		"status=unfinished": {open, ready},
		"status=failed":     {failed},
	} {
		require.Equal(t, want, list[protocol.Packet](l, l.path("/packets?limit=1&"+query)), query)
	}
	require.Contains(t, l.Refused(t, http.StatusUnprocessableEntity, http.MethodGet, l.path("/packets?status=lost"), nil), "status")
}

func TestRootsAreHeldAtPostingAndAgainAtBatching(t *testing.T) {
	l := newLink(t, fields{"conflict": "manual"})
	l.audit(map[string]string{"a": "2", "b": "2"}, map[string]string{"a": "1", "b": "1", "x": "1"})

	p := l.repair(object("a"), deletion("x"))
	require.Equal(t, keys("a", "x"), p.Held)
	require.Equal(t, protocol.PacketDelivered, p.Status)

	for _, uid := range []string{"a", "b", "x"} {
		l.decide(uid, "approve")
	}
	require.Empty(t, l.drain(), "approval sends nothing by itself")
	onlyB, rest := l.repair(object("b")), l.repair(object("b"), object("a"), deletion("x"))
	l.decide("b", "accept")
	require.Equal(t, "a -x", spell(l.drain("max_objects=1")))
	require.Equal(t, keys("b"), l.read(rest).Held)
	require.Equal(t, []protocol.Outcome{{Entity: "E", UID: "b", State: protocol.ObjectHeld, Message: protocol.HoldAccepted}}, l.outcomes(onlyB))
}

func TestAHeldRootPullsNothingInAndBlocksNothing(t *testing.T) {
	l := newLink(t, fields{"conflict": "target_wins"})
	l.audit(map[string]string{"held": "2", "new": "1"}, map[string]string{"held": "1"})
	l.actualize(object("new", "held"), object("held", "unknown"), object("other"))
	require.Equal(t, "+new other", spell(l.drain()), "a missing root is an insert unless the source wins")
}

func TestAPacketsPolicyStandsInForTheLinksButNotForGuardsOrDecisions(t *testing.T) {
	l := newLink(t, nil)
	l.audit(map[string]string{"k": "1"}, map[string]string{"k": "1", "x": "1", "y": "1", "kept": "1"})
	l.decide("kept", "accept")
	deletes := protocol.PacketCall{Phase: protocol.PhaseRepair, Objects: []protocol.Object{deletion("x"), deletion("y"), deletion("kept")}}

	deletes.Policy = protocol.Policy{Extra: protocol.ExtraDelete, MaxAutoDelete: new(int64(1))}
	require.Len(t, l.call(deletes).Held, 3)
	deletes.Policy.MaxAutoDelete = nil
	require.Equal(t, protocol.Holds{Held: []protocol.HeldObject{{Entity: "E", UID: "kept", Reason: protocol.HoldAccepted}}},
		post[protocol.Holds](l, "/packet/holds", protocol.HoldsQuery{LinkKey: l.key(), Policy: deletes.Policy, Objects: []protocol.HoldsRoot{
			{Entity: "E", UID: "x", Deleted: true}, {Entity: "E", UID: "kept", Deleted: true},
		}}))
	require.Empty(t, l.drain())

	l.call(deletes)
	require.Equal(t, "-x -y", spell(l.drain()))
	require.Equal(t, protocol.ActionDecide, l.discrepancy("x").Action)
}
