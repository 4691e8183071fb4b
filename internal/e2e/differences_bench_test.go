package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

// allDiffering returns a pair of so many rows that all differ, and the function that ends its broker and returns its peak memory.
func allDiffering(b *testing.B, rows int) (*pair, func() float64) {
	p := &pair{t: b, source: ledger(b, rows), target: ledger(b, rows)}
	pgtest.Exec(b, p.target, "update entry set posted_at = posted_at + interval '3 hours'")
	settle(b, p.target)
	var stop func() float64
	p.broker, stop = ownBroker(b)
	return p, stop
}

func BenchmarkFirstAuditWhereEveryRowDiffers(b *testing.B) {
	for _, rows := range []int{benchRows(b), 5 * benchRows(b)} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) {
			p, stop := allDiffering(b, rows)
			seconds := timed(func() { require.EqualValues(b, rows, p.run(1, "audit").DiscrepanciesOpen) })
			b.ReportMetric(seconds/timed(func() { readBoth(b, p.source, p.target) }), "x-COPY")
			b.ReportMetric(stop(), "broker-MiB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkWorkOnEveryDiscrepancy reports each piece of work as times the audit that opened them, and the broker's peak over all.
func BenchmarkWorkOnEveryDiscrepancy(b *testing.B) {
	rows := benchRows(b)
	p, stop := allDiffering(b, rows)
	audit := timed(func() { p.run(1, "audit") })
	measure := func(unit string, work func()) { b.ReportMetric(timed(work)/audit, unit) }

	measure("x-audit/again", func() { p.run(1, "audit") })
	measure("x-audit/export", func() {
		const path = "/reconcile/discrepancies?limit=10000&source_id=" + link
		page := brokertest.Call[protocol.Page[protocol.Discrepancy]](b, p.broker, http.MethodGet, path, nil)
		listed := len(page.Items)
		for page.NextCursor != nil {
			page = brokertest.Call[protocol.Page[protocol.Discrepancy]](b, p.broker, http.MethodGet, path+"&cursor="+*page.NextCursor, nil)
			listed += len(page.Items)
		}
		require.Equal(b, rows, listed)
	})
	measure("x-audit/policy", func() { p.configure(`{"conflict": "manual"}`) })
	measure("x-audit/decide", func() {
		decision := map[string]any{"source_id": link, "filter": map[string]any{}, "expected_count": rows, "decision": "approve"}
		brokertest.Call[protocol.Decided](b, p.broker, http.MethodPost, "/reconcile/decisions", decision)
	})
	measure("x-audit/sync", func() {
		done := p.run(0, "sync")
		require.EqualValues(b, rows, done.Applied)
		b.ReportMetric(done.mebibytes, "agent-MiB")
	})

	pgtest.Exec(b, p.target, "update entry set posted_at = posted_at + interval '3 hours'")
	p.run(1, "audit")
	measure("x-audit/forget", func() {
		brokertest.Call[protocol.Forgotten](b, p.broker, http.MethodDelete, "/reconcile/partitions?prefix=public.entry&source_id="+link, nil)
	})
	require.Empty(b, p.open())
	b.ReportMetric(stop(), "broker-MiB")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkPlainLists is a client that neither narrows nor confirms, with lists in which every object differs.
func BenchmarkPlainLists(b *testing.B) {
	const chunk = 25_000
	rows := benchRows(b)
	server, stop := ownBroker(b)
	var partition protocol.Partition
	for _, side := range []protocol.Side{protocol.Source, protocol.Target} {
		partition = brokertest.Call[protocol.Partition](b, server, http.MethodPost, "/reconcile/report", map[string]any{
			"source_id": link, "side": side, "partition_id": "all", "entity": "entry", "count": rows, "body_hash": "x:" + side,
		})
	}
	for _, task := range partition.Tasks {
		for offset := 0; offset < rows; offset += chunk {
			items := make([]protocol.Item, min(chunk, rows-offset))
			for i := range items {
				items[i] = protocol.Item{UID: protocol.Text(fmt.Sprint(offset + i)), BodyHash: fmt.Sprintf("sha256:%064x", task.Side)}
			}
			answer := protocol.ItemsAnswer{Total: new(int64(rows)), Offset: int64(offset), Items: items}
			partition = brokertest.Call[protocol.Partition](b, server, http.MethodPost, "/reconcile/tasks/"+task.ID+"/items", answer)
		}
	}
	require.EqualValues(b, rows, partition.DiscrepanciesOpen)
	b.ReportMetric(stop(), "broker-MiB")
	b.ReportMetric(0, "ns/op")
}
