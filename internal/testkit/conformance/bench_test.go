package conformance_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/row"
	"sverka/internal/testkit/enginetest"
)

// BenchmarkScanAgainstPlainRead reports how many times longer it takes to scan and hash a table than to read it through
// the engine's driver and drop the rows.
func BenchmarkScanAgainstPlainRead(b *testing.B) {
	const rows = 200_000
	for _, engine := range enginetest.All {
		b.Run(engine.Name, func(b *testing.B) {
			db := engine.New(b, enginetest.Orders(rows))
			side := enginetest.Alone(b, db.Open(b))
			var plain, scan time.Duration
			for b.Loop() {
				start := time.Now()
				require.Equal(b, rows, db.ReadPlainly(b, "orders"))
				plain += time.Since(start)

				start = time.Now()
				var sum row.Sum
				count := 0
				snapshot, err := side.Snapshot(b.Context())
				require.NoError(b, err)
				require.NoError(b, snapshot.Scan(b.Context(), side.Views["orders"], nil, []func(*row.Builder) error{func(r *row.Builder) error {
					sum.Add(r.Hash())
					count++
					return nil
				}}))
				snapshot.Close()
				scan += time.Since(start)
				require.Equal(b, rows, count)
			}
			b.ReportMetric(float64(scan)/float64(plain), "ratio")
			b.ReportMetric(float64(scan.Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
