package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

// holderOf is a client with a new token; grant is the members of its role and scope.
func holderOf(t *testing.T, s *brokertest.Server, grant string) *brokertest.Server {
	t.Helper()
	return s.As(brokertest.Call[protocol.IssuedToken](t, s, "POST", "/tokens", `{"name": "test", `+grant+`}`).Token)
}

const (
	readLinks = "viewer source target operator"
	readAll   = readLinks + " producer"
	day       = "/datasets/{name}/days/{date}"
)

// rights is the contract's table of roles, written apart from the routes. A route that takes a side is tried
// with the source's. Any other GET is a read, and anything else is the admin's alone.
var rights = map[string]string{
	"POST /reconcile/report":             "source",
	"POST /reconcile/reports":            "source",
	"POST /reconcile/answers":            "source",
	"POST /reconcile/tasks/{id}/items":   "source",
	"POST /reconcile/tasks/{id}/digests": "source",
	"POST /reconcile/tasks/{id}/recheck": "source",
	"POST /reconcile/tasks/{id}/bodies":  "source",
	"POST /reconcile/tasks":              "operator",
	"POST /reconcile/bodies":             "operator source",
	"POST /reconcile/decisions":          "operator",
	"POST /reconcile/decisions/preview":  readLinks,
	"DELETE /reconcile/partitions":       "operator",

	"POST /packet":            "source",
	"POST /packet/holds":      readLinks,
	"DELETE /packet/{id}":     "source operator",
	"PUT /checkpoints/{name}": "source",
	"POST /inventory":         "target",
	"GET /export/next":        "target",
	"POST /export/ack":        "target",

	"PATCH /links/{source_id}/{target_id}":                   "operator",
	"POST /links/{source_id}/{target_id}/preview":            readLinks,
	"PUT /links/{source_id}/{target_id}/notes/{side}/{name}": "source",

	"PUT /runs/{id}": "source target",
	"POST /links/{source_id}/{target_id}/stricter":          "source target",
	"PUT /links/{source_id}/{target_id}/agents/{side}":      "source",
	"DELETE /links/{source_id}/{target_id}/agents/{side}":   "operator",
	"DELETE /links/{source_id}/{target_id}/tables/{entity}": "operator",

	"PUT /datasets/{name}":                         "operator",
	"PUT /datasets/{name}/roster":                  "operator",
	"POST /datasets/{name}/roster/edits":           "operator",
	"PUT /datasets/{name}/roster/plan":             "operator",
	"POST /datasets/{name}/roster/plan/preview":    readAll,
	"POST " + day + "/parts/{delivery_id}/restore": "producer operator",
	"DELETE " + day + "/manifest":                  "operator",
	"POST " + day + "/parts":                       "producer",
	"PUT " + day + "/parts":                        "producer",
	"PUT " + day + "/manifest":                     "producer",
	"DELETE " + day + "/parts/{delivery_id}":       "producer operator",
	"POST " + day + "/publish":                     "producer operator",
	"PUT " + day + "/waivers/{key}":                "operator",
	"DELETE " + day + "/waivers/{key}":             "operator",

	"GET /metrics": readAll,
	"GET /tokens":  "",
	"GET /users":   "",
}

func (o operation) allowed() []string {
	names, listed := rights[o.String()]
	if !listed && o.method == http.MethodGet {
		names = readLinks
		if strings.HasPrefix(o.path, "/datasets") {
			names = readAll
		}
	}
	return append(strings.Fields(names), "admin")
}

func (o operation) open() bool {
	return slices.Contains([]string{"/healthz", "/readyz", "/openapi.json"}, o.path)
}

// furnish makes the link and the dataset that the examples name, and gives a call of any route on them.
func furnish(t *testing.T, s *brokertest.Server) func(as *brokertest.Server, o operation) brokertest.Response {
	t.Helper()
	const report = `{"source_id": "src-1c-prod", "partition_id": "p", "entity": "E", `
	brokertest.Call[any](t, s, "POST", "/reconcile/report", report+`"side": "target", "count": 0}`)
	task := brokertest.Call[protocol.Partition](t, s, "POST", "/reconcile/report", report+`"side": "source", "count": 1}`).Tasks[0]
	discrepancy := brokertest.Call[protocol.Page[protocol.Discrepancy]](t, s, "GET", "/reconcile/discrepancies?source_id=src-1c-prod", nil).Items[0]
	packet := brokertest.Call[protocol.Packet](t, s, "POST", "/packet", `{"source_id": "src-1c-prod", "phase": "repair", "objects": [{"entity": "E", "uid": 1, "body": {}}]}`)
	const run = `{"source_id": "src-1c-prod", "command": "audit", "outcome": "running", "started_at": "2026-09-15T10:00:00Z"}`
	brokertest.Call[any](t, s, "PUT", "/runs/x", run)
	brokertest.Call[any](t, s, "POST", "/reconcile/decisions", protocol.DecisionRequest{IDs: []string{discrepancy.ID}, Decision: protocol.Reset})
	decision := brokertest.Call[protocol.Page[protocol.LinkLogEntry]](t, s, "GET", "/links/src-1c-prod/default/log", nil).Items[0].DecisionID
	brokertest.Call[any](t, s, "PUT", "/datasets/sales", "{}")
	brokertest.Call[any](t, s, "PUT", "/datasets/sales/roster", `{"members": [{"key": "a"}]}`)

	return func(as *brokertest.Server, o operation) brokertest.Response {
		values := sampleValues()
		for folder, id := range map[string]string{"/reconcile/tasks/": task.ID, "/reconcile/discrepancies/": discrepancy.ID, "/packet/": packet.PacketID} {
			if strings.HasPrefix(o.path, folder) {
				values["id"] = id
			}
		}
		if o.String() == "DELETE /links/{source_id}/{target_id}" { // a run under way keeps the link for the other routes
			brokertest.Call[any](t, s, "PUT", "/runs/under-way", run)
		}
		if strings.HasPrefix(o.path, "/reconcile/decisions/") {
			values["id"] = decision
		}
		return as.Do(t, o.method, o.address(values), o.example())
	}
}

func TestEachRouteAdmitsExactlyItsRoles(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	try, all := furnish(t, s), operations(t, s)
	for _, o := range all {
		require.Equal(t, o.open(), o.Security == nil, o.String())
		for _, token := range []string{"", "wrong"} {
			require.Equal(t, o.open(), try(s.As(token), o).Status != http.StatusUnauthorized, o.String())
		}
	}
	for _, role := range protocol.AllRoles() {
		holder := holderOf(t, s, `"role": "`+string(role)+`"`)
		for _, o := range all {
			answer := try(holder, o)
			if want := o.open() || slices.Contains(o.allowed(), string(role)); want == (answer.Status == http.StatusForbidden) {
				t.Errorf("%s as %s: %d %.200s", o, role, answer.Status, answer.Body)
			}
		}
	}
}

func TestNoRouteReachesPastATokensScope(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	try, all := furnish(t, s), operations(t, s)
	narrowedLists := []string{"GET /links", "GET /overview", "GET /datasets", "GET /metrics"}
	for _, scope := range []string{`"source_id": "other"`, `"source_id": "src-1c-prod", "target_id": "other"`, `"dataset": "other"`} {
		outsider := holderOf(t, s, `"role": "admin", `+scope)
		for _, o := range all {
			switch answer := try(outsider, o); {
			case o.open():
			case slices.Contains(narrowedLists, o.String()):
				require.Equal(t, http.StatusOK, answer.Status, o.String())
				require.NotRegexp(t, "src-1c-prod|sales", string(answer.Body), o.String())
			case answer.Status != http.StatusForbidden:
				t.Errorf("%s with the scope %s: %d %.200s", o, scope, answer.Status, answer.Body)
			}
		}
	}
}

func TestTheQueryMayNameTheLinkOfABody(t *testing.T) {
	t.Parallel()
	erp := holderOf(t, brokertest.Start(t), `"role": "source", "source_id": "erp"`)
	const report = `"side": "source", "partition_id": "p", "entity": "E", "count": 0}`
	brokertest.Call[any](t, erp, "POST", "/reconcile/report?source_id=erp&target_id=dwh", `{`+report)
	brokertest.Call[any](t, erp, "GET", "/links/erp/dwh", nil)
	erp.Refused(t, 403, "POST", "/reconcile/report?source_id=crm", `{`+report)
	require.Contains(t, erp.Refused(t, 422, "POST", "/reconcile/report?source_id=erp", `{"source_id": "crm", `+report), "source_id differs")
}
