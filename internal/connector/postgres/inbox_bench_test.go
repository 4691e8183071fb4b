//go:build unix

package postgres

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// BenchmarkInbox sets the processor time that pgx alone takes to receive rows against that with an inbox.
// The clock would show only the server's time.
func BenchmarkInbox(b *testing.B) {
	const rows = 500_000
	f := newFixture(b, fmt.Sprintf(`
		CREATE UNLOGGED TABLE t AS SELECT n AS id, 'customer ' || n AS name, left(md5(n::text), n %% 30) AS note,
			n %% 2 = 0 AS paid, n %% 1000 AS shop FROM generate_series(1, %d) n`, rows))
	sel, err := f.db.selection(b.Context(), f.views()["t"])
	require.NoError(b, err)
	opened, err := f.db.Snapshot(b.Context())
	require.NoError(b, err)
	defer opened.Close()
	plain, err := f.db.connect(b.Context(), pgx.QueryExecModeExec)
	require.NoError(b, err)
	defer plain.Close(b.Context())

	q := query{table: sel.table, sql: "SELECT * FROM t"}
	var withInbox, alone time.Duration
	for range 10 * b.N {
		start := userTime(b)
		given, err := opened.(*snapshot).read(b.Context(), q, func([][]byte) error { return nil })
		require.NoError(b, err)
		require.EqualValues(b, rows, given)
		withInbox += userTime(b) - start

		start = userTime(b)
		result := plain.PgConn().ExecParams(b.Context(), q.sql, nil, nil, nil, nil)
		for result.NextRow() {
			result.Values()
		}
		_, err = result.Close()
		require.NoError(b, err)
		alone += userTime(b) - start
	}
	b.ReportMetric(float64(alone)/float64(withInbox), "x-by-library")
}

func userTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano())
}
