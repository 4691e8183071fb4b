package e2e

import (
	"crypto/rand"
	"flag"
	"net/http"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

var soakRounds = flag.Int("soak-rounds", 120, "how many rounds BenchmarkSoak runs")

// soakTempo keeps the load steady, since retention goes by the clock.
const soakTempo = 2 * time.Second

// BenchmarkSoak audits and syncs fresh drift round after round. Each metric is the mean of the last fifth of the rounds
// over that of the middle fifth: 1 is level, and 1.8 is growth in step with the work, which "unpruned" shows.
// The others mean little unless "pace" is near 1: a machine that falls behind the tempo changes the load.
func BenchmarkSoak(b *testing.B) {
	b.Run("pruned", func(b *testing.B) { soak(b, "--keep-bodies", "3s", "--keep-history", "15s", "--prune-every", "1s") })
	b.Run("unpruned", func(b *testing.B) { soak(b, "--prune-every", "0") })
}

func soak(b *testing.B, flags ...string) {
	b.Helper()
	require.GreaterOrEqual(b, *soakRounds, 5)
	server := pgtest.Private(b, "")
	// Autovacuum's minute shrinks along with the days of retention.
	pgtest.Exec(b, server.Admin, "alter system set autovacuum_naptime = '2s'")
	pgtest.Exec(b, server.Admin, "select pg_reload_conf()")
	storage := server.URL(b)
	p := &pair{t: b, source: pgtest.URL(b), target: pgtest.URL(b), broker: &brokertest.Server{Token: rand.Text()}}
	_, p.broker.URL = serve(b, storage, p.broker.Token, flags...)
	const stock = `create table item (id serial primary key, text text); insert into item (text) select md5(n::text) from generate_series(1, 1000) n`
	pgtest.Exec(b, p.source, stock)
	pgtest.Exec(b, p.target, stock)

	samples := map[string][]float64{}
	tempo := time.NewTicker(soakTempo)
	defer tempo.Stop()
	for range *soakRounds {
		began := time.Now()
		// The keys move on, so that each round's discrepancies are new to the broker.
		pgtest.Exec(b, p.source, `delete from item where id in (select id from item order by id limit 100);
			update item set text = md5(text) where id in (select id from item order by id limit 50);
			insert into item (text) select md5(random()::text) from generate_series(1, 100)`)
		p.run(1, "audit")
		require.EqualValues(b, 250, p.run(0, "sync", "--extra", "delete").Applied)

		const tables = ` from pg_class where relkind = 'r' and relnamespace = 'public'::regnamespace`
		resident := regexp.MustCompile(`(?m)^process_resident_memory_bytes (.+)$`).FindSubmatch(p.broker.Do(b, http.MethodGet, "/metrics", nil).Body)
		require.NotNil(b, resident, "the broker does not report its memory")
		for name, text := range map[string]string{
			"rows":   value(b, storage, `select sum((xpath('//n/text()', query_to_xml('select count(*) n from ' || relname, true, true, '')))[1]::text::int)`+tables),
			"bytes":  value(b, storage, `select sum(pg_total_relation_size(oid))`+tables),
			"memory": string(resident[1]),
		} {
			sample, err := strconv.ParseFloat(text, 64)
			require.NoError(b, err)
			samples[name] = append(samples[name], sample)
		}
		<-tempo.C
		samples["pace"] = append(samples["pace"], float64(time.Since(began).Milliseconds()))
	}
	p.requireEqual()

	for name, series := range samples {
		means := fifths(series)
		b.ReportMetric(means[4]/means[2], name+"-late/middle")
		b.Logf("%s by fifths: %.0f", name, means)
	}
	b.ReportMetric(0, "ns/op")
}

// fifths answers the mean of each.
func fifths(series []float64) (means [5]float64) {
	for i := range means {
		part := series[i*len(series)/5 : (i+1)*len(series)/5]
		for _, sample := range part {
			means[i] += sample / float64(len(part))
		}
	}
	return means
}
