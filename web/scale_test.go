package web_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"sverka/internal/protocol"
	"sverka/internal/testkit/pgtest"
)

// BenchmarkPagesAtScale reports, for each page, its median time with 1,000,000 discrepancies over 100,000 partitions
// divided by its median time with a hundredth of that. The two brokers are asked in turn, so both meet the same noise.
// With -short, both hold a tenth as much.
func BenchmarkPagesAtScale(b *testing.B) {
	const rounds = 30
	partitions := 100_000
	if testing.Short() {
		partitions /= 10
	}
	visitors := [2]*visitor{loadedBroker(b, partitions/100).admin(), loadedBroker(b, partitions).admin()}
	for _, page := range [][2]string{
		{"overview", "/?"},
		{"partitions", "/partitions?"},
		{"partitions_by_state", "/partitions?state=mismatch&"},
		{"partitions_by_prefix", "/partitions?prefix=orders/store_0000/&"},
		{"tree", "/partitions/tree?"},
		{"tree_branch", "/partitions/tree?prefix=orders/store_0000/&"},
		{"heat_map", "/partitions/days?"},
		{"discrepancies", "/discrepancies?"},
		{"discrepancies_by_kind", "/discrepancies?kind=body_mismatch&"},
		{"discrepancies_resolved", "/discrepancies?status=resolved&"},
		{"decisions", "/decisions?"},
		{"packets", "/packets?"},
		{"log", "/log?"},
	} {
		b.Run(page[0], func(b *testing.B) {
			var times [2][]time.Duration
			for b.Loop() {
				for range rounds {
					for i, v := range visitors {
						start := time.Now()
						v.page(page[1] + link)
						times[i] = append(times[i], time.Since(start))
					}
				}
			}
			small, large := median(times[0]), median(times[1])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(small.Seconds()*1000, "small-ms")
			b.ReportMetric(large.Seconds()*1000, "large-ms")
			b.ReportMetric(float64(large)/float64(small), "large/small")
		})
	}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

// loadedBroker has 100 days for each store, and ten discrepancies in each day: seven missing, two extra and one changed.
func loadedBroker(b *testing.B, partitions int) *sample {
	s := emptyBroker(b)
	var reports []protocol.Report
	for p := range partitions {
		var items []protocol.Item
		for n := range 10 {
			items = append(items, item(fmt.Sprint(p*10+n), "aa", ""))
		}
		target := append([]protocol.Item{item(string(items[0].UID), "bb", "")}, items[8:]...)
		name := fmt.Sprintf("orders/store_%04d/%s", p/100, daysAgo(p%100))
		reports = append(reports, compared(shop, "night", name, "orders", items[:8], target)...)
		if len(reports) == protocol.MaxReports || p == partitions-1 {
			s.report(reports...)
			reports = nil
		}
	}
	if open := s.call("GET", "/reconcile/status?"+link, nil)["discrepancies_open"]; open != float64(10*partitions) {
		b.Fatalf("%v discrepancies are open, not %d", open, 10*partitions)
	}
	pgtest.Exec(b, s.DatabaseURL, "ANALYZE")
	return s
}
