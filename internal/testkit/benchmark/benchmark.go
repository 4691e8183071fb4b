// Package benchmark measures hand-written code against the library call that could replace it.
package benchmark

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// AgainstLibrary runs a sub-benchmark of two ways to handle so many rows. It reports how many times as long
// the library takes, and the seconds that the hand-written way saves in a million rows.
func AgainstLibrary(b *testing.B, name string, rows int, byHand, byLibrary func() error) {
	b.Run(name, func(b *testing.B) {
		hand := fastest(b, byHand)
		library := fastest(b, byLibrary)
		b.ReportMetric(library/hand, "x-by-library")
		b.ReportMetric((library-hand)*1e6/float64(rows), "s-saved/million")
		b.ReportMetric(0, "ns/op")
	})
}

// fastest returns the seconds of the quickest of several rounds, which is the one least disturbed.
func fastest(b *testing.B, work func() error) float64 {
	best := time.Hour
	for range 30 {
		started := time.Now()
		require.NoError(b, work())
		best = min(best, time.Since(started))
	}
	return best.Seconds()
}
