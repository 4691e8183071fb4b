package replication_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestEachRouteKeepsToItsRolesAndItsLink(t *testing.T) {
	l := newLink(t, nil)
	p := l.repair(object("a"))
	batch := l.next()
	token := func(role, sourceID string) string {
		return post[struct{ Token string }](l, "/tokens", fields{"name": role + sourceID, "role": strings.Fields(role), "source_id": sourceID}).Token
	}
	tokens := map[string]string{}
	for _, role := range []string{"viewer", "source", "target", "operator", "source operator"} {
		tokens[role] = token(role, l.id)
	}
	stranger := token("source target operator", "other")

	const readers = "viewer source target operator"
	start := fields{"source_id": l.id, "phase": "repair", "objects": []any{}}
	withPolicy := fields{"source_id": l.id, "phase": "repair", "objects": []any{}, "policy": fields{"extra": "delete"}}
	for _, c := range []struct {
		method, path string
		body         any
		roles        string // any one of them will do
	}{
		{http.MethodPost, "/packet", start, "source"},
		{http.MethodPost, "/packet", withPolicy, ""},
		{http.MethodPost, "/packet", fields{"packet_id": p.PacketID}, "source"},
		{http.MethodPost, "/packet/holds", protocol.HoldsQuery{LinkKey: l.key()}, readers},
		{http.MethodGet, "/packet/" + p.PacketID, nil, readers},
		{http.MethodGet, "/packet/" + p.PacketID + "/graph", nil, readers},
		{http.MethodGet, "/packet/" + p.PacketID + "/outcomes", nil, readers},
		{http.MethodGet, l.path("/packets"), nil, readers},
		{http.MethodGet, l.path("/missing"), nil, readers},
		{http.MethodGet, "/missing?packet_id=" + p.PacketID, nil, readers},
		{http.MethodGet, l.path("/export/next"), nil, "target"},
		{http.MethodDelete, "/packet/" + p.PacketID, nil, "source operator"},
		{http.MethodPost, "/export/ack", protocol.Ack{BatchID: batch.BatchID}, "target"},
		{http.MethodPost, l.path("/inventory"), fields{}, "target"},
		{http.MethodPut, l.path("/checkpoints/c"), fields{"value": 1}, "source"},
		{http.MethodGet, l.path("/checkpoints/c"), nil, readers},
		{http.MethodPut, "/links/shop/default/notes/source/n", fields{"value": 1}, "source"},
		{http.MethodPut, "/links/shop/default/notes/target/n", fields{"value": 1}, "target"},
		{http.MethodGet, "/links/shop/default/notes/target/n", nil, readers},
	} {
		for _, role := range strings.Fields(readers) {
			answer := l.As(tokens[role]).Do(t, c.method, c.path, c.body)
			if slices.Contains(strings.Fields(c.roles), role) {
				require.Less(t, answer.Status, 300, "%s: %s %s: %s", role, c.method, c.path, answer.Body)
			} else {
				require.Equal(t, http.StatusForbidden, answer.Status, "%s: %s %s", role, c.method, c.path)
			}
		}
		l.As(stranger).Refused(t, http.StatusForbidden, c.method, c.path, c.body)
	}
	post[any](l.through(l.As(tokens["source operator"])), "/packet", withPolicy)
}
