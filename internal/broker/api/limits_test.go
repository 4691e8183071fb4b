package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker"
	"sverka/internal/broker/admission"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

func listOf(entry string, n int) string { return "[" + strings.Repeat(entry+",", n-1) + entry + "]" }

// allocatedBy counts the whole process, so its callers are not parallel.
func allocatedBy(work func()) (mebibytes uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20
}

func TestAListIsRefusedAtItsLimitNotAtItsEnd(t *testing.T) {
	s := brokertest.Start(t)
	for _, c := range []struct{ route, field, entry, limit string }{
		{"POST /reconcile/reports", "reports", "{}", "1000"},
		{"POST /reconcile/answers", "answers", "null", "1000"},
		{"POST /reconcile/decisions/preview", "ids", `""`, "10000"},
		{"POST /reconcile/bodies", "ids", `""`, "10000"},
		{"PUT /datasets/sales/roster", "members", "{}", "100000"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		body := gzipped(t, fmt.Appendf(nil, `{%q: %s}`, c.field, listOf(c.entry, 2_000_000)))
		allocated := allocatedBy(func() {
			require.Contains(t, s.Refused(t, 422, method, path, body, "Content-Encoding", "gzip"),
				c.field+" has more entries than the limit of "+c.limit+";")
		})
		require.Less(t, allocated, uint64(100), c.route)
	}
	require.Contains(t, s.Refused(t, 413, "GET", "/healthz", bytes.Repeat([]byte(" "), 1<<20)), "takes no body")
}

// startWithBudgets runs a broker whose calls share a megabyte each way, and wait for it so long.
func startWithBudgets(t *testing.T, maxWait time.Duration) *brokertest.Server {
	return brokertest.Start(t, func(_ *echo.Echo, s *broker.Services) {
		s.Limits.Requests = admission.NewBudget(1<<20, maxWait)
		s.Limits.Answers = admission.NewBudget(1<<20, maxWait)
	})
}

// occupy leaves room for small calls alone, as one large call does.
func occupy(t *testing.T, budget *admission.Budget) (release func()) {
	share := budget.NewShare()
	require.NoError(t, share.GrowTo(t.Context(), 1<<30))
	return share.Release
}

var largeNote = `{"value": "` + strings.Repeat("x", 2<<20) + `"}`

const notePath = "/links/erp/dwh/notes/source/catalog"

func TestALargeCallWithNoRoomIsToldToComeAgain(t *testing.T) {
	t.Parallel()
	s := startWithBudgets(t, time.Millisecond)
	requireBusy := func(method, path string, body any, headers ...string) {
		t.Helper()
		answer := s.Do(t, method, path, body, headers...)
		require.Equal(t, http.StatusServiceUnavailable, answer.Status, "%s %s", method, path)
		require.Equal(t, "2", answer.Header.Get("Retry-After"))
		require.Contains(t, string(answer.Body), `"busy":true`)
	}
	largeObject := `{"source_id": "erp", "phase": "repair", "objects": [{"entity": "E", "uid": "1", "body": ` + largeNote + `}]}`

	release := occupy(t, s.Services.Limits.Requests)
	requireBusy("PUT", notePath, largeNote)
	requireBusy("PUT", notePath, gzipped(t, []byte(largeNote)), "Content-Encoding", "gzip")
	requireBusy("POST", "/inventory", `{"source_id": "erp", "present": `+listOf("{}", 10_000)+`}`)
	brokertest.Call[protocol.Note](t, s, "PUT", notePath, `{"value": "small"}`)
	release()
	brokertest.Call[protocol.Note](t, s, "PUT", notePath, largeNote)

	release = occupy(t, s.Services.Limits.Answers)
	brokertest.Call[protocol.Note](t, s, "PUT", notePath, largeNote) // what has been committed is answered
	brokertest.Call[protocol.Packet](t, s, "POST", "/packet", largeObject)
	requireBusy("GET", notePath, nil)
	requireBusy("GET", "/export/next?source_id=erp&consumer=refused", nil)
	brokertest.Call[protocol.LinkInfo](t, s, "GET", "/links/erp/dwh", nil)
	release()
	brokertest.Call[protocol.Note](t, s, "GET", notePath, nil)
	batch := brokertest.Call[protocol.Batch](t, s, "GET", "/export/next?source_id=erp&consumer=next", nil)
	require.EqualValues(t, 1, batch.Sequence, "the refused call took no batch and no lease")
}

func TestLargeCallsTakeTurns(t *testing.T) {
	t.Parallel()
	s := startWithBudgets(t, time.Minute)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			assert.Equal(t, 200, s.Do(t, "PUT", notePath, gzipped(t, []byte(largeNote)), "Content-Encoding", "gzip").Status)
			assert.Equal(t, 200, s.Do(t, "GET", notePath, nil).Status)
		})
	}
	calls.Wait()
}

func TestALongPollHoldsNoMemoryWhileItWaits(t *testing.T) {
	t.Parallel()
	s := startWithBudgets(t, time.Minute)
	packet := brokertest.Call[protocol.Packet](t, s, "POST", "/packet",
		`{"source_id": "erp", "phase": "repair", "position": "`+strings.Repeat("x", 2<<20)+`", "objects": [{"entity": "E", "uid": "1", "body": 1}]}`)
	defer s.OncePolling(t, func() {
		release := occupy(t, s.Services.Limits.Answers) // each check of the poll reads the long position
		release()
		s.Services.EndLongPolls()
	})()
	brokertest.Call[protocol.Packet](t, s, "GET", "/packet/"+packet.PacketID+"?wait=60", nil)
}

func TestTheBrokerIsReadyWhileEveryConnectionWorks(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	for range s.Pool.Config().MaxConns {
		conn, err := s.Pool.Acquire(t.Context())
		require.NoError(t, err)
		defer conn.Release()
	}
	require.Equal(t, 200, s.Do(t, "GET", "/readyz", nil).Status)
}

func TestAPageThatWouldBeTooLargeComesShorter(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	// Each diff repeats a long name in 70 paths: 7 MB from two bodies of 100 KB.
	const rows = 25
	body := func(value string) string { return `{"` + strings.Repeat("n", 100_000) + `":` + listOf(value, 70) + "}" }
	for side, value := range map[string]string{"source": "1", "target": "2"} {
		items := make([]protocol.Item, rows)
		for i := range items {
			items[i] = protocol.Item{UID: protocol.Text(fmt.Sprint(i)), BodyHash: "x:" + value}
		}
		brokertest.Call[protocol.Partition](t, s, "POST", "/reconcile/report",
			map[string]any{"source_id": "erp", "side": side, "partition_id": "p", "entity": "E", "count": rows, "items": items})
	}
	const list = "/reconcile/discrepancies?source_id=erp"
	var ids []string
	for _, d := range brokertest.Call[protocol.Page[protocol.Discrepancy]](t, s, "GET", list, nil).Items {
		ids = append(ids, d.ID)
	}
	brokertest.Call[protocol.Requested](t, s, "POST", "/reconcile/bodies", protocol.BodyRequest{IDs: ids})
	for side, value := range map[string]string{"source": "1", "target": "2"} {
		task := brokertest.Call[protocol.Tasks](t, s, "GET", "/reconcile/tasks?source_id=erp&kind=bodies&side="+side, nil).Items[0]
		var answer protocol.BodiesAnswer
		for _, uid := range task.UIDs {
			answer.Objects = append(answer.Objects, protocol.ObjectBody{UID: protocol.Text(uid), Body: []byte(body(value))})
		}
		brokertest.Call[protocol.Partition](t, s, "POST", "/reconcile/tasks/"+task.ID+"/bodies", answer)
	}

	page := brokertest.Call[protocol.Page[protocol.Discrepancy]](t, s, "GET", list+"&include=diff&limit=25", nil)
	require.Len(t, page.Items, 3)
	require.Len(t, page.Items[0].Diff, 70)
	require.NotNil(t, page.NextCursor)
}

func TestWritersThatWaitForALinkLeaveThePoolToOthers(t *testing.T) {
	t.Parallel()
	const writers = 32
	var arrived atomic.Int32
	s := brokertest.Start(t, func(e *echo.Echo, _ *broker.Services) {
		e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
			return func(c echo.Context) error {
				arrived.Add(1)
				return next(c)
			}
		})
	})
	report := func(link string, partition int) {
		body := map[string]any{"source_id": link, "side": "source", "partition_id": fmt.Sprint(partition), "entity": "E", "count": 0}
		assert.Equal(t, 200, s.Do(t, "POST", "/reconcile/report", body).Status)
	}
	report("busy", 0)

	// Another replica is in the middle of a long call on the link.
	other, err := pgtest.Pool(t, s.DatabaseURL).Begin(t.Context())
	require.NoError(t, err)
	_, err = other.Exec(t.Context(), "SELECT FROM reconcile_links FOR UPDATE")
	require.NoError(t, err)
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer func() { assert.NoError(t, other.Rollback(t.Context())) }()
	for n := range writers {
		waiting.Go(func() { report("busy", n) })
	}
	require.Eventually(t, func() bool { return arrived.Load() > writers && s.Pool.Stat().AcquiredConns() > 0 }, time.Minute, time.Millisecond)

	report("quiet", 0)
	brokertest.Call[protocol.Status](t, s, "GET", "/reconcile/status?source_id=busy", nil)
	require.EqualValues(t, 1, s.Pool.Stat().AcquiredConns())
}
