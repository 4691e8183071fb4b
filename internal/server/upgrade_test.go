package server_test

import (
	"flag"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/broker/api"
	"sverka/internal/protocol"
	"sverka/internal/server"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

// At a release: go test ./internal/server -run Stored -store. The dumps of earlier releases stay.
var store = flag.Bool("store", false, "dump a database of the present schema into testdata")

const (
	storedReport = `{"source_id": "erp", "partition_id": "orders/2026-01-15", "entity": "Order", `
	storedDay    = "/datasets/sales/days/2026-01-15"
	storedBody   = `{"total":10.50,"note":"Заказ"}`
)

// dumpSample leaves work half done in each layer, with time-outs so long that the dump does not age.
func dumpSample(t *testing.T) {
	s := brokertest.Start(t)
	call := func(method, path, body string) { brokertest.Call[any](t, s, method, path, body) }
	call("PATCH", "/links/erp/default", `{"conflict": "manual", "report_timeout_seconds": 3e9, "packet_timeout_seconds": 3e9}`)
	call("POST", "/reconcile/report", storedReport+`"side": "source", "count": 1, "items": [{"uid": "a"}]}`)
	call("POST", "/reconcile/report", storedReport+`"side": "target", "count": 1, "items": [{"uid": "b"}]}`)
	call("POST", "/reconcile/decisions", `{"source_id": "erp", "filter": {"kind": "extra"}, "expected_count": 1, "decision": "accept", "comment": "ours"}`)
	call("POST", "/reconcile/report", storedReport+`"side": "source", "count": 1, "items": [{"uid": "a"}]}`)
	call("POST", "/packet", `{"source_id": "erp", "phase": "repair", "objects": [{"entity": "Order", "uid": "a", "body": `+storedBody+`}]}`)
	call("PUT", "/datasets/sales", `{}`)
	call("PUT", "/datasets/sales/roster", `{"members": [{"key": "north"}]}`)
	call("POST", storedDay+"/parts", `{"key": "north", "snapshot_id": "night", "count": 7}`)
	call("POST", storedDay+"/publish", `{}`)

	dump, err := exec.CommandContext(t.Context(), "pg_dump", "--no-owner", "--inserts", s.DatabaseURL).Output()
	require.NoError(t, err)
	var version int
	require.NoError(t, s.Pool.QueryRow(t.Context(), `SELECT max(version_id) FROM sverka_migrations`).Scan(&version))
	forPsqlAlone := regexp.MustCompile(`(?m)^(--.*|\\.*|SET transaction_timeout.*|)\n`)
	require.NoError(t, os.WriteFile(fmt.Sprintf("testdata/schema-%d.sql", version), forPsqlAlone.ReplaceAll(dump, nil), 0o644))
}

func TestStoredDatabasesCarryOn(t *testing.T) {
	t.Parallel()
	if *store {
		dumpSample(t)
	}
	dumps, err := filepath.Glob("testdata/schema-*.sql")
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	for _, file := range dumps {
		t.Run(filepath.Base(file), func(t *testing.T) { mustCarryOn(t, restore(t, file)) })
		t.Run(filepath.Base(file)+" in slices", func(t *testing.T) {
			s := restore(t, file)
			s.Services.Reconcile.SliceItems = 1
			mustCarryOn(t, s)
		})
	}
}

// The stored partition is given its entity's name, as that of a table which is not partitioned has.
func TestTheReleasedDiscrepanciesOfAWholeTableAreFoundEveryWay(t *testing.T) {
	t.Parallel()
	s := restore(t, "testdata/schema-6.sql", "UPDATE public.partitions SET name = 'Order'")
	list := func(path string) []protocol.Discrepancy {
		return brokertest.Call[protocol.Page[protocol.Discrepancy]](t, s, "GET", path+"&source_id=erp", nil).Items
	}
	require.Len(t, list("/reconcile/changes?limit=10"), 2)
	require.Len(t, list("/reconcile/discrepancies?status=unresolved&partition_id=Order"), 2)
	require.Len(t, list("/reconcile/discrepancies?source_uid=a"), 1)

	roots := `{"source_id": "erp", "objects": [{"entity": "Order", "uid": "b", "deleted": true}]}`
	held := brokertest.Call[protocol.Holds](t, s, "POST", "/packet/holds", roots).Held
	require.Len(t, held, 1)
	require.Equal(t, protocol.HoldAccepted, held[0].Reason)

	brokertest.Call[any](t, s, "POST", "/reconcile/report",
		`{"source_id": "erp", "partition_id": "Order", "entity": "Order", "side": "target", "count": 1, "items": [{"uid": "a"}]}`)
	require.Len(t, list("/reconcile/discrepancies?status=resolved"), 2)
}

// restore opens a dump, after any further statements.
func restore(t *testing.T, file string, then ...string) *brokertest.Server {
	t.Helper()
	dump, err := os.ReadFile(file)
	require.NoError(t, err)
	database := pgtest.URL(t)
	pgtest.Exec(t, database, string(dump)+strings.Join(then, ";"))
	b, err := server.Open(t.Context(), server.Storage{DatabaseURL: database}, adminToken)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	running := httptest.NewServer(api.New(b.Services, slog.New(slog.NewTextHandler(t.Output(), nil))))
	t.Cleanup(running.Close)
	return &brokertest.Server{URL: running.URL, Token: adminToken, Services: b.Services}
}

func mustCarryOn(t *testing.T, s *brokertest.Server) {
	require.Equal(t, protocol.ConflictManual, brokertest.Call[protocol.LinkInfo](t, s, "GET", "/links/erp/default", nil).Conflict)
	require.Len(t, brokertest.Call[protocol.Publication](t, s, "GET", "/datasets/sales/current", nil).Parts, 1)

	batch := brokertest.Call[protocol.Batch](t, s, "GET", "/export/next?source_id=erp", nil)
	require.Equal(t, storedBody, string(batch.Objects[0].Body))
	brokertest.Call[any](t, s, "POST", "/export/ack", map[string]string{"batch_id": batch.BatchID})

	// It pairs with the stored report, resolves what was missing, and leaves the decision standing.
	brokertest.Call[any](t, s, "POST", "/reconcile/report", storedReport+`"side": "target", "count": 2, "items": [{"uid": "a"}, {"uid": "b"}]}`)
	left := brokertest.Call[protocol.Page[protocol.Discrepancy]](t, s, "GET", "/reconcile/discrepancies?source_id=erp&status=unresolved", nil).Items
	require.Len(t, left, 1)
	require.NotNil(t, left[0].Decision)
}
