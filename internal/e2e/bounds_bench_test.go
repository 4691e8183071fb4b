package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/pgtest"
)

// manyTables makes a database of so many tables, each with one row that holds value.
func manyTables(b *testing.B, engine enginetest.Engine, tables, value int) *enginetest.DB {
	const perScript = 100 // PostgreSQL holds a lock for each table of a transaction
	db := engine.New(b, "SELECT 1")
	for first := 0; first < tables; first += perScript {
		var script strings.Builder
		for n := first; n < first+perScript; n++ {
			fmt.Fprintf(&script, "CREATE TABLE t%d (id int PRIMARY KEY, v int); INSERT INTO t%[1]d VALUES (1, %d);", n, value)
		}
		db.Exec(b, script.String())
	}
	return db
}

func BenchmarkTenTimesTheDifferingTables(b *testing.B) {
	for _, c := range []struct {
		engine enginetest.Engine
		tables int
	}{{enginetest.Postgres, 200}, {enginetest.SQLite, 100}} {
		b.Run(c.engine.Name, func(b *testing.B) {
			tenfold(b, c.tables, 3, func(tables int) func() float64 {
				source := manyTables(b, c.engine, tables, 0)
				target := manyTables(b, c.engine, tables, 1)
				return func() float64 {
					seconds, done := timeRun(b, source.URL, target.URL, 1, "audit")
					require.EqualValues(b, tables, done.DiscrepanciesOpen)
					return seconds
				}
			})
		})
	}
}

func BenchmarkRepairOfWideRows(b *testing.B) {
	const (
		schema = "create table t (id int primary key, v text); insert into t values (0, '')"
		wide   = "insert into t select n, repeat('x', 1000000) from generate_series(1, 600) n"
	)
	for _, c := range []struct{ name, source string }{
		{"deleting", ""},
		{"shrinking", "insert into t select n, 'x' from generate_series(1, 600) n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			done := newPair(b, schema, c.source, wide).run(0, "sync", "--extra", "delete")
			require.EqualValues(b, 600, done.Applied)
			b.ReportMetric(done.mebibytes, "agent-MiB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// ownBroker runs a broker as a process, so that its memory shows. The function ends it, and returns its peak in MiB.
func ownBroker(b *testing.B) (*brokertest.Server, func() float64) {
	server := &brokertest.Server{Token: rand.Text()}
	var broker *process
	broker, server.URL = serve(b, pgtest.URL(b), server.Token)
	return server, func() float64 {
		defer broker.kill()
		return broker.peakMemory()
	}
}

func BenchmarkRefusalOfEmptyReports(b *testing.B) {
	for _, c := range []struct{ reports, calls int }{{2_000_000, 1}, {20_000_000, 32}} {
		b.Run(fmt.Sprintf("reports=%d,calls=%d", c.reports, c.calls), func(b *testing.B) {
			var body bytes.Buffer
			packer := gzip.NewWriter(&body)
			_, err := packer.Write([]byte(`{"reports":[` + strings.Repeat("{},", c.reports) + "{}]}"))
			require.NoError(b, errors.Join(err, packer.Close()))

			server, stop := ownBroker(b)
			var calls sync.WaitGroup
			for range c.calls {
				calls.Go(func() {
					answer := server.Do(b, http.MethodPost, "/reconcile/reports", body.Bytes(), "Content-Encoding", "gzip")
					assert.Contains(b, []int{http.StatusUnprocessableEntity, http.StatusServiceUnavailable}, answer.Status)
				})
			}
			calls.Wait()
			b.ReportMetric(stop(), "broker-MiB")
			b.ReportMetric(0, "ns/op")
		})
	}
}
