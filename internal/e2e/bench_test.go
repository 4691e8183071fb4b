package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

// The benchmarks time whole processes against a yardstick in the same run, and report the median ratio of a few
// rounds. Run them with -benchtime 1x, as `make bench` does. SVERKA_BENCH_ROWS sets the size.
const rounds = 5

func benchRows(b *testing.B) int {
	b.Helper()
	rows, err := strconv.Atoi(cmp.Or(os.Getenv("SVERKA_BENCH_ROWS"), "1000000"))
	require.NoError(b, err, "SVERKA_BENCH_ROWS")
	return rows
}

const ledgerSchema = `
	create table store (id int primary key);
	insert into store select generate_series(1, 500);
	create table entry (id bigint primary key, guid uuid not null, title text not null, comment text, total numeric(14, 2) not null,
		posted_at timestamptz not null, cleared boolean not null, store int references store)`

// ledger makes a database with so many entries of about 100 bytes. It adds the foreign key last, which is much quicker.
func ledger(b *testing.B, rows int) string {
	b.Helper()
	url := pgtest.URL(b)
	pgtest.Exec(b, url, fmt.Sprintf(ledgerSchema+`;
		alter table entry drop constraint entry_store_fkey;
		insert into entry select n * 10, md5(n::text)::uuid, 'Entry ' || n, nullif(left(md5(n || 'c'), n %% 33), ''), n::bigint * 104729 %% 99999989 / 100.0,
			timestamptz '2025-01-01Z' + n * interval '17.000421 s', n %% 2 = 0, n %% 500 + 1 from generate_series(1, %d) n;
		alter table entry add foreign key (store) references store`, rows))
	settle(b, url)
	return url
}

// drift scatters differences over a ledger: half changed rows, a quarter missing and a quarter extra.
func drift(b *testing.B, url string, differences int) {
	b.Helper()
	pgtest.Exec(b, url, fmt.Sprintf(`
		with picked as materialized (select id, row_number() over () %% 4 as fate from (select id from entry order by hashint8(id) limit %d) s),
			changed as (update entry set total = -total - 1 from picked where picked.id = entry.id and fate < 2),
			lost as (delete from entry using picked where picked.id = entry.id and fate = 2)
		insert into entry select id + 1, guid, title, comment, total, posted_at, cleared, store from entry join picked using (id) where fate = 3`, differences))
	settle(b, url)
}

// settle leaves the server nothing to do in the background of a measurement.
func settle(b *testing.B, url string) {
	b.Helper()
	pgtest.Exec(b, url, "vacuum (freeze, analyze) entry")
	pgtest.Exec(b, pgtest.AdminURL(b, url), "checkpoint")
}

func psql(b *testing.B, url, command string) *exec.Cmd {
	b.Helper()
	return exec.CommandContext(b.Context(), "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-c", command, url)
}

func runTogether(b *testing.B, commands ...*exec.Cmd) {
	b.Helper()
	for _, command := range commands {
		require.NoError(b, command.Start())
	}
	for _, command := range commands {
		require.NoError(b, command.Wait())
	}
}

const copyOut = "copy entry to stdout (format binary)"

// readBoth is the yardstick of a comparison: nothing can beat reading both tables once.
func readBoth(b *testing.B, source, target string) {
	b.Helper()
	runTogether(b, psql(b, source, copyOut), psql(b, target, copyOut))
}

// copyInto is the yardstick of a fill.
func copyInto(b *testing.B, source, target string) {
	b.Helper()
	from, to := psql(b, source, copyOut), psql(b, target, "copy entry from stdin (format binary)")
	reader, writer, err := os.Pipe()
	require.NoError(b, err)
	from.Stdout, to.Stdin = writer, reader
	require.NoError(b, cmp.Or(from.Start(), to.Start(), writer.Close(), reader.Close(), from.Wait(), to.Wait()))
}

func timed(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

// reportRatio reports the medians of what each round measures.
func reportRatio(b *testing.B, unit string, rounds int, round func() (ours, yardstick float64)) {
	b.Helper()
	var ratios, times []float64
	for range rounds {
		ours, yardstick := round()
		ratios, times = append(ratios, ours/yardstick), append(times, ours)
	}
	slices.Sort(ratios)
	slices.Sort(times)
	b.ReportMetric(ratios[rounds/2], unit)
	b.ReportMetric(times[rounds/2], "seconds")
	b.ReportMetric(0, "ns/op")
}

// timeRun times a run through a broker that has never seen the link.
func timeRun(b *testing.B, source, target string, status int, verb string, flags ...string) (seconds float64, done finished) {
	b.Helper()
	p := pairOf(b, source, target)
	p.configure("{}") // opens the broker's connections, as a running one has them
	return timed(func() { done = p.run(status, verb, flags...) }), done
}

func BenchmarkAudit(b *testing.B) {
	source := ledger(b, benchRows(b))
	for _, differences := range []int{0, 100, 10_000} {
		b.Run(fmt.Sprintf("differences=%d", differences), func(b *testing.B) {
			target := ledger(b, benchRows(b))
			drift(b, target, differences)
			reportRatio(b, "x-COPY", rounds, func() (float64, float64) {
				seconds, done := timeRun(b, source, target, min(differences, 1), "audit")
				require.EqualValues(b, differences, done.DiscrepanciesOpen)
				return seconds, timed(func() { readBoth(b, source, target) })
			})
		})
	}
}

// Every row differs by less than its tolerances, in a number and in a time.
func BenchmarkAuditUnderTolerance(b *testing.B) {
	source := ledger(b, benchRows(b))
	config := configFile(b, "tables: {entry: {columns: {total: {tolerance: 0.1}, posted_at: {tolerance: 1ms}}}}")
	for _, loader := range []struct{ name, total, postedAt string }{
		{"cut", "trunc(total, 1)", "date_trunc('ms', posted_at)"},
		{"rounded", "total", "posted_at"},
	} {
		b.Run(loader.name, func(b *testing.B) {
			target := ledger(b, benchRows(b))
			pgtest.Exec(b, target, fmt.Sprintf("alter table entry alter total type numeric(14, 1) using %s, alter posted_at type timestamptz(3) using %s",
				loader.total, loader.postedAt))
			settle(b, target)
			peak := 0.0
			reportRatio(b, "x-COPY", rounds, func() (float64, float64) {
				seconds, done := timeRun(b, source, target, 0, "audit", "--config", config)
				peak = max(peak, done.mebibytes)
				return seconds, timed(func() { readBoth(b, source, target) })
			})
			b.ReportMetric(peak, "MiB")
		})
	}
}

// The broker is a process of its own here, so that its memory shows.
func BenchmarkAuditWhereEveryRowDiffers(b *testing.B) {
	p := &pair{t: b, source: ledger(b, benchRows(b)), target: ledger(b, benchRows(b)), broker: &brokertest.Server{Token: rand.Text()}}
	pgtest.Exec(b, p.target, "update entry set posted_at = posted_at + interval '3 hours'")
	settle(b, p.target)
	var broker *process
	broker, p.broker.URL = serve(b, pgtest.URL(b), p.broker.Token)
	peak := make(chan float64, 1)
	go func() { peak <- broker.watchMemory() }()

	reportRatio(b, "x-COPY", 3, func() (float64, float64) {
		var done finished
		seconds := timed(func() { done = p.run(1, "audit") })
		require.EqualValues(b, benchRows(b), done.DiscrepanciesOpen)
		b.ReportMetric(done.mebibytes, "agent-MiB")
		return seconds, timed(func() { readBoth(b, p.source, p.target) })
	})
	broker.kill()
	b.ReportMetric(<-peak, "broker-MiB")
}

func BenchmarkSyncOf10000Differences(b *testing.B) {
	source, target := ledger(b, benchRows(b)), ledger(b, benchRows(b))
	reportRatio(b, "x-COPY", rounds, func() (float64, float64) {
		drift(b, target, 10_000)
		yardstick := timed(func() { readBoth(b, source, target) })
		seconds, done := timeRun(b, source, target, 0, "sync", "--extra", "delete", "--max-delete", "10000")
		require.EqualValues(b, 10_000, done.Applied)
		return seconds, yardstick
	})
}

func BenchmarkSyncIntoAnEmptyTable(b *testing.B) {
	source, target := ledger(b, benchRows(b)), ledger(b, 0)
	reportRatio(b, "x-COPY", 3, func() (float64, float64) {
		pgtest.Exec(b, target, "truncate entry")
		yardstick := timed(func() { copyInto(b, source, target) })
		pgtest.Exec(b, target, "truncate entry")
		seconds, done := timeRun(b, source, target, 0, "sync")
		require.EqualValues(b, benchRows(b), done.Applied)
		b.ReportMetric(done.mebibytes, "agent-MiB")
		return seconds, yardstick
	})
}

func BenchmarkBytesThroughTheBroker(b *testing.B) {
	p := pairOf(b, ledger(b, benchRows(b)), ledger(b, benchRows(b)))
	drift(b, p.target, 100)
	bytes := p.meter()
	p.run(1, "audit")
	b.ReportMetric(float64(bytes.Load())/1e6, "MB")
	b.ReportMetric(0, "ns/op")
}

// tenfold reports how many times as long ten times the size takes. Prepare answers what to time.
func tenfold(b *testing.B, size, rounds int, prepare func(size int) func() float64) {
	b.Helper()
	small, large := prepare(size), prepare(10*size)
	reportRatio(b, "x-tenth", rounds, func() (float64, float64) { return large(), small() })
}

func BenchmarkTenTimesTheRows(b *testing.B) {
	tenfold(b, benchRows(b), 3, func(rows int) func() float64 {
		source, target := ledger(b, rows), ledger(b, rows)
		drift(b, target, 100)
		return func() float64 {
			seconds, done := timeRun(b, source, target, 1, "audit")
			b.ReportMetric(done.mebibytes, fmt.Sprintf("agent-MiB-at-%d", rows))
			return seconds
		}
	})
}

func BenchmarkTenTimesThePartitions(b *testing.B) {
	config := configFile(b, "tables: {t: {partition: 'shops/{shop}'}}")
	tenfold(b, 10_000, 3, func(partitions int) func() float64 {
		p := newPair(b, fmt.Sprintf("create table t (id int primary key, shop int); insert into t select n, n / 2 from generate_series(0, %d) n", 2*partitions-1),
			"", "delete from t where id % 200 = 0")
		return func() float64 {
			seconds, done := timeRun(b, p.source, p.target, 1, "audit", "--config", config)
			require.EqualValues(b, partitions, done.TotalPartitions)
			return seconds
		}
	})
}

func BenchmarkTenTimesTheTables(b *testing.B) {
	tenfold(b, 100, 3, func(tables int) func() float64 {
		p := newPair(b, "", "", "")
		for first := 0; first < tables; first += 100 { // a transaction holds a lock for each
			for _, url := range []string{p.source, p.target} {
				pgtest.Exec(b, url, fmt.Sprintf(`do $$ begin for n in %d..%d loop execute format(
					'create table t%%s (id int primary key, parent int references t%%s); insert into t%%1$s select generate_series(1, 20)', n, n / 2); end loop; end $$`, first, first+99))
			}
		}
		return func() float64 {
			seconds, done := timeRun(b, p.source, p.target, 0, "audit")
			require.Len(b, done.Tables, tables)
			return seconds
		}
	})
}
