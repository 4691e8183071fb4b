package replication_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

type (
	fields = map[string]any
	counts = map[protocol.ObjectState]int
)

// link is a client of one link, with a short word for each call.
type link struct {
	*brokertest.Server
	t  testing.TB
	id string
}

// newLink starts a broker for a parallel test, and makes a link with these settings on it.
func newLink(t *testing.T, settings fields) link {
	t.Helper()
	t.Parallel()
	return linkOn(t, brokertest.Start(t), "shop", settings)
}

func linkOn(t testing.TB, server *brokertest.Server, id string, settings fields) link {
	t.Helper()
	l := link{Server: server, t: t, id: id}
	l.configure(settings)
	return l
}

func (l link) through(server *brokertest.Server) link { return link{Server: server, t: l.t, id: l.id} }

func (l link) key() protocol.LinkKey { return protocol.LinkKey{SourceID: l.id} }

func (l link) configure(settings fields) {
	l.t.Helper()
	if settings == nil {
		settings = fields{}
	}
	brokertest.Call[any](l.t, l.Server, http.MethodPatch, "/links/"+l.id+"/default", settings)
}

// path names the link in a route's query, after any parameters that the route has already.
func (l link) path(route string) string {
	if strings.Contains(route, "?") {
		return route + "&source_id=" + l.id
	}
	return route + "?source_id=" + l.id
}

func get[T any](l link, path string) T {
	l.t.Helper()
	return brokertest.Call[T](l.t, l.Server, http.MethodGet, path, nil)
}

func post[T any](l link, path string, body any, headers ...string) T {
	l.t.Helper()
	return brokertest.Call[T](l.t, l.Server, http.MethodPost, path, body, headers...)
}

// list reads every page of a path that has a query.
func list[T any](l link, path string) []T {
	l.t.Helper()
	page := get[protocol.Page[T]](l, path)
	items := page.Items
	for page.NextCursor != nil {
		page = get[protocol.Page[T]](l, path+"&cursor="+url.QueryEscape(*page.NextCursor))
		items = append(items, page.Items...)
	}
	return items
}

func (l link) call(call protocol.PacketCall) protocol.Packet {
	l.t.Helper()
	if call.PacketID == "" {
		call.LinkKey = l.key()
	}
	return post[protocol.Packet](l, "/packet", call)
}

func (l link) actualize(objects ...protocol.Object) protocol.Packet {
	l.t.Helper()
	return l.call(protocol.PacketCall{Phase: protocol.PhaseActualization, Objects: objects})
}

func (l link) repair(objects ...protocol.Object) protocol.Packet {
	l.t.Helper()
	return l.call(protocol.PacketCall{Phase: protocol.PhaseRepair, Objects: objects})
}

func (l link) supply(p protocol.Packet, objects ...protocol.Object) protocol.Packet {
	l.t.Helper()
	return l.call(protocol.PacketCall{PacketID: p.PacketID, Objects: objects})
}

func (l link) lacks(p protocol.Packet, uids ...string) protocol.Packet {
	l.t.Helper()
	return l.call(protocol.PacketCall{PacketID: p.PacketID, Unavailable: keys(uids...)})
}

func (l link) read(p protocol.Packet) protocol.Packet {
	l.t.Helper()
	return get[protocol.Packet](l, "/packet/"+p.PacketID)
}

func (l link) cancel(p protocol.Packet) protocol.Packet {
	l.t.Helper()
	return brokertest.Call[protocol.Packet](l.t, l.Server, http.MethodDelete, "/packet/"+p.PacketID, nil)
}

func (l link) outcomes(p protocol.Packet) []protocol.Outcome {
	l.t.Helper()
	return list[protocol.Outcome](l, "/packet/"+p.PacketID+"/outcomes?limit=2")
}

func (l link) graph(p protocol.Packet) protocol.Graph {
	l.t.Helper()
	return get[protocol.Graph](l, "/packet/"+p.PacketID+"/graph")
}

// states gives the state of each object of a packet by its uid.
func (l link) states(p protocol.Packet) map[protocol.Text]protocol.ObjectState {
	l.t.Helper()
	states := map[protocol.Text]protocol.ObjectState{}
	for _, n := range l.graph(p).Nodes {
		states[n.UID] = n.State
	}
	return states
}

// missing gives the uids that the link's packets ask for, sorted and joined by spaces.
func (l link) missing() string {
	l.t.Helper()
	var uids []string
	for _, m := range list[protocol.MissingObject](l, l.path("/missing")) {
		uids = append(uids, string(m.UID))
	}
	slices.Sort(uids)
	return strings.Join(uids, " ")
}

func (l link) inventory(present, absent []protocol.ObjectKey) {
	l.t.Helper()
	post[any](l, "/inventory", protocol.Inventory{LinkKey: l.key(), Present: present, Absent: absent})
}

// next is nil when there is no batch.
func (l link) next(query ...string) *protocol.Batch {
	l.t.Helper()
	return get[*protocol.Batch](l, l.path("/export/next?"+strings.Join(query, "&")))
}

func (l link) ack(batch *protocol.Batch, failures ...protocol.AckFailure) protocol.Packet {
	l.t.Helper()
	require.NotNil(l.t, batch, "there is no batch to acknowledge")
	return post[protocol.Packet](l, "/export/ack", protocol.Ack{BatchID: batch.BatchID, Failures: failures})
}

// drain takes and acknowledges batches until there is none.
func (l link) drain(query ...string) []protocol.BatchObject {
	l.t.Helper()
	var sent []protocol.BatchObject
	for batch := l.next(query...); batch != nil; batch = l.next(query...) {
		sent = append(sent, batch.Objects...)
		l.ack(batch)
	}
	return sent
}

// audit has both sides report one partition as whole lists of uid and version.
func (l link) audit(source, target map[string]string) {
	l.t.Helper()
	for side, versions := range map[protocol.Side]map[string]string{protocol.Source: source, protocol.Target: target} {
		items := []fields{}
		for uid, version := range versions {
			items = append(items, fields{"uid": uid, "version": version})
		}
		post[any](l, l.path("/reconcile/report"), fields{
			"side": side, "partition_id": "all", "entity": "E", "count": len(items), "items": items, "versioning_enabled": true,
		})
	}
}

func (l link) discrepancy(uid string) protocol.Discrepancy {
	l.t.Helper()
	found := list[protocol.Discrepancy](l, l.path("/reconcile/discrepancies?status=all&source_uid="+uid))
	require.Len(l.t, found, 1)
	return found[0]
}

func (l link) lastDelivery(uid string) *protocol.LastDelivery {
	l.t.Helper()
	return get[protocol.DiscrepancyDetail](l, "/reconcile/discrepancies/"+l.discrepancy(uid).ID).LastDelivery
}

func (l link) decide(uid, decision string) {
	l.t.Helper()
	post[any](l, "/reconcile/decisions", fields{"ids": []string{l.discrepancy(uid).ID}, "decision": decision})
}

// rewind moves the link's packets and lease into the past, as if an hour had gone by.
func (l link) rewind() {
	l.t.Helper()
	_, err := l.Pool.Exec(l.t.Context(), `
		UPDATE packets SET created_at = created_at - interval '1 h', heard_at = heard_at - interval '1 h', updated_at = updated_at - interval '1 h';
		UPDATE lanes SET handed_at = handed_at - interval '1 h', renewed_at = renewed_at - interval '1 h'`)
	require.NoError(l.t, err)
}

func key(uid string) protocol.ObjectKey {
	return protocol.ObjectKey{Entity: "E", UID: protocol.Text(uid)}
}

func keys(uids ...string) []protocol.ObjectKey {
	var all []protocol.ObjectKey
	for _, uid := range uids {
		all = append(all, key(uid))
	}
	return all
}

func object(uid string, refs ...string) protocol.Object {
	return protocol.Object{Entity: "E", UID: protocol.Text(uid), Body: jsontext.Value(`{}`), Refs: keys(refs...)}
}

func versioned(version string, o protocol.Object) protocol.Object {
	o.Version = protocol.Text(version)
	return o
}

func grouped(group string, o protocol.Object) protocol.Object {
	o.Group = protocol.Text(group)
	return o
}

func deletion(uid string) protocol.Object {
	return protocol.Object{Entity: "E", UID: protocol.Text(uid), Deleted: true}
}

func refBroken(uid, ref string) protocol.AckFailure {
	return protocol.AckFailure{Entity: "E", UID: protocol.Text(uid), Reason: protocol.ReasonRefBroken, Ref: new(key(ref))}
}

func refused(uid, message string) protocol.AckFailure {
	return protocol.AckFailure{Entity: "E", UID: protocol.Text(uid), Reason: protocol.ReasonError, Message: message}
}

// spell writes objects in order: "+a" for an insert, "-a" for a delete, and "a@2" for one that has a version.
func spell(objects []protocol.BatchObject) string {
	signs := map[protocol.Mode]string{protocol.ModeInsert: "+", protocol.ModeDelete: "-"}
	words := make([]string, len(objects))
	for i, o := range objects {
		words[i] = signs[o.Mode] + string(o.UID)
		if o.Version != "" {
			words[i] += "@" + string(o.Version)
		}
	}
	return strings.Join(words, " ")
}
