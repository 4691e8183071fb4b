package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
)

const hundredMegabits = 12.5e6

var roundTrips = []time.Duration{0, 40 * time.Millisecond}

// timeRunOver is timeRun with both databases behind a line of 100 Mbit/s. It reports what the run cost besides time.
func timeRunOver(b *testing.B, roundTrip time.Duration, source, target string, status int, verb string, flags ...string) (float64, finished) {
	b.Helper()
	l := &line{bytesPerSecond: hundredMegabits, roundTrip: roundTrip}
	seconds, done := timeRun(b, l.to(b, source), l.to(b, target), status, verb, flags...)
	b.ReportMetric(float64(l.bytes.Load())/1e6, "MB")
	b.ReportMetric(float64(l.turns.Load()), "round-trips")
	b.ReportMetric(done.mebibytes, "agent-MiB")
	return seconds, done
}

// The yardstick of the distant benchmarks is a local COPY, as for the others. The agent must notice the line by itself.
func BenchmarkDistantAudit(b *testing.B) {
	source := ledger(b, benchRows(b))
	for _, differences := range []int{0, 100, 10_000} {
		b.Run(fmt.Sprintf("differences=%d", differences), func(b *testing.B) {
			target := ledger(b, benchRows(b))
			drift(b, target, differences)
			measure := func(name string, roundTrip time.Duration, rounds int, flags ...string) {
				b.Run(name, func(b *testing.B) {
					reportRatio(b, "x-COPY", rounds, func() (float64, float64) {
						seconds, done := timeRunOver(b, roundTrip, source, target, min(differences, 1), "audit", flags...)
						require.EqualValues(b, differences, done.DiscrepanciesOpen)
						return seconds, timed(func() { readBoth(b, source, target) })
					})
				})
			}
			for _, roundTrip := range roundTrips {
				measure(fmt.Sprint("delay=", roundTrip), roundTrip, 3)
			}
			if differences == 0 {
				measure("hash-in=agent", 0, 1, "--hash-in", "agent")
			}
		})
	}
}

func BenchmarkDistantSync(b *testing.B) {
	source := ledger(b, benchRows(b))
	target := ledger(b, benchRows(b))
	for _, differences := range []int{100, 10_000} {
		for _, roundTrip := range roundTrips {
			b.Run(fmt.Sprintf("differences=%d/delay=%s", differences, roundTrip), func(b *testing.B) {
				reportRatio(b, "x-COPY", 3, func() (float64, float64) {
					drift(b, target, differences)
					yardstick := timed(func() { readBoth(b, source, target) })
					seconds, done := timeRunOver(b, roundTrip, source, target, 0, "sync", "--extra", "delete", "--max-delete", "10000")
					require.EqualValues(b, differences, done.Applied)
					return seconds, yardstick
				})
			})
		}
	}
}

// MySQL has no COPY, so the yardstick is an audit beside the databases.
func BenchmarkDistantMySQL(b *testing.B) {
	script := fmt.Sprintf(`CREATE TABLE digit (d int); INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
		CREATE TABLE entry (id bigint PRIMARY KEY, guid char(32) NOT NULL, title varchar(40) NOT NULL, comment varchar(40),
			total decimal(14, 2) NOT NULL, posted_at datetime(6) NOT NULL, cleared boolean NOT NULL, store int);
		INSERT INTO entry SELECT n, MD5(n), CONCAT('Entry ', n), NULLIF(LEFT(MD5(-n), n %% 33), ''), n * 104729 %% 99999989 / 100,
			'2025-01-01' + INTERVAL n * 17 SECOND, n %% 2, n %% 500
		FROM (SELECT (((((a.d * 10 + b.d) * 10 + c.d) * 10 + d.d) * 10 + e.d) * 10 + f.d) * 10 + g.d AS n
			FROM digit a, digit b, digit c, digit d, digit e, digit f, digit g) numbers WHERE n < %d ORDER BY n;
		DROP TABLE digit; ANALYZE TABLE entry`, benchRows(b))
	source := enginetest.MySQL.New(b, script)
	target := enginetest.MySQL.New(b, script)
	for _, verb := range []string{"audit", "sync"} {
		for _, roundTrip := range roundTrips {
			b.Run(fmt.Sprintf("%s/differences=100/delay=%s", verb, roundTrip), func(b *testing.B) {
				reportRatio(b, "x-local", 1, func() (float64, float64) {
					target.Exec(b, fmt.Sprintf("UPDATE entry SET total = total + 1 WHERE id %% %d = 0", benchRows(b)/100))
					yardstick, _ := timeRun(b, source.URL, target.URL, 1, "audit", "--hash-in", "agent")
					seconds, done := timeRunOver(b, roundTrip, source.URL, target.URL, map[string]int{"audit": 1}[verb], verb)
					require.EqualValues(b, 100, done.DiscrepanciesOpen+done.Applied)
					return seconds, yardstick
				})
			})
		}
	}
}
