package postgres

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/row"
)

// BenchmarkScan sets reading and hashing a table against a binary COPY of it that is thrown away.
func BenchmarkScan(b *testing.B) {
	const rows = 200_000
	f := newFixture(b, fmt.Sprintf(`
		CREATE UNLOGGED TABLE t AS SELECT n::int8 AS id, gen_random_uuid() AS token, 'customer ' || n AS name,
			nullif(left(md5(n::text), n %% 30), '') AS note,
			(n * 0.37)::numeric(12, 2) AS total, now() - n * interval '7.3 s' AS at,
			n %% 2 = 0 AS paid FROM generate_series(1, %d) n`, rows))
	f.exec("VACUUM FREEZE t")
	view, r := f.views()["t"], f.reader()
	plain, err := pgx.Connect(b.Context(), f.url)
	require.NoError(b, err)
	defer plain.Close(b.Context())

	var sum row.Sum
	sinks := []func(*row.Builder) error{func(built *row.Builder) error {
		sum.Add(built.Hash())
		return nil
	}}
	var copying, scanning time.Duration
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		start := time.Now()
		_, err := plain.PgConn().CopyTo(b.Context(), io.Discard, "COPY t TO STDOUT (FORMAT binary)")
		require.NoError(b, err)
		copying += time.Since(start)

		start = time.Now()
		require.NoError(b, r.Scan(b.Context(), view, nil, sinks))
		scanning += time.Since(start)
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(scanning)/float64(copying), "x-copy")
	b.ReportMetric(float64(after.Mallocs-before.Mallocs)/float64(rows*b.N), "allocs/row")
}

// BenchmarkCatalog sets the catalog of 1,000 tables against that of 100.
func BenchmarkCatalog(b *testing.B) {
	schema := func(tables int) *fixture {
		var script strings.Builder
		for i := range tables {
			fmt.Fprintf(&script, "CREATE TABLE t%d (id int PRIMARY KEY, parent int REFERENCES t%d, at date); COMMIT;", i, i/2)
		}
		return newFixture(b, script.String())
	}
	var spent [2]time.Duration
	schemas := [2]*fixture{schema(100), schema(1000)}
	for b.Loop() {
		for i, f := range schemas {
			start := time.Now()
			f.catalog()
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "x-tenth")
}
