package daycheck

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/brokertest"
)

// BenchmarkTenTimesTheRows checks a day of 300,000 rows and one of 3,000,000, with and without a business key. It reports
// how time and the peak heap grow: linear is 10, and flat is 1.
func BenchmarkTenTimesTheRows(b *testing.B) {
	const rowsAShop = 100_000
	broker := brokertest.Start(b)
	small, large := newDrop(b, broker), newDrop(b, broker)
	small.fill(rowsAShop)
	large.fill(10 * rowsAShop)
	for _, unique := range [][]string{nil, {"order_no"}} {
		b.Run(fmt.Sprint("unique=", len(unique) > 0), func(b *testing.B) {
			small.Content.Unique, large.Content.Unique = unique, unique
			for b.Loop() {
				smallTime, smallPeak := small.measure()
				largeTime, largePeak := large.measure()
				b.ReportMetric(largeTime.Seconds()/smallTime.Seconds(), "time-ratio")
				b.ReportMetric(largePeak/smallPeak, "memory-ratio")
				b.ReportMetric(largePeak/(1<<20), "peak-MiB")
				b.ReportMetric(30*rowsAShop/largeTime.Seconds(), "rows/s")
			}
		})
	}
}

func (d *drop) fill(rows int) {
	for _, shop := range []string{"A", "B", "C"} {
		file, err := os.Create(filepath.Join(d.Dir, testDay, shop+".csv"))
		require.NoError(d.t, err)
		w := bufio.NewWriter(file)
		fmt.Fprint(w, header)
		for i := range rows {
			fmt.Fprintf(w, "%s-%07d,%s,%s,%d.%02d\n", shop, i, testDay, shop, i%5000, i%100)
		}
		require.NoError(d.t, w.Flush())
		require.NoError(d.t, file.Close())
	}
}

// measure runs the check, and samples the heap that is in use meanwhile.
func (d *drop) measure() (elapsed time.Duration, peakBytes float64) {
	runtime.GC()
	done, peak := make(chan struct{}), make(chan uint64)
	go func() {
		sample, most := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for tick := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-tick:
				metrics.Read(sample)
				most = max(most, sample[0].Value.Uint64())
			case <-done:
				peak <- most
				return
			}
		}
	}()
	start := time.Now()
	d.mustFind()
	elapsed = time.Since(start)
	close(done)
	return elapsed, float64(<-peak)
}
