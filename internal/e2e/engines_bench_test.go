package e2e

import (
	"sync"
	"testing"

	"sverka/internal/testkit/enginetest"
)

// BenchmarkAuditOnEachEngine sets a whole audit against a plain read of both tables, side by side, through the driver.
func BenchmarkAuditOnEachEngine(b *testing.B) {
	for _, engine := range enginetest.All {
		b.Run(engine.Name, func(b *testing.B) {
			source, target := engine.New(b, enginetest.Orders(benchRows(b))), engine.New(b, enginetest.Orders(benchRows(b)))
			reportRatio(b, "x-driver", rounds, func() (float64, float64) {
				seconds, _ := timeRun(b, source.URL, target.URL, 0, "audit")
				return seconds, timed(func() {
					var both sync.WaitGroup
					both.Go(func() { source.ReadPlainly(b, "orders") })
					both.Go(func() { target.ReadPlainly(b, "orders") })
					both.Wait()
				})
			})
		})
	}
}
