package e2e

import (
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

const (
	sales       = "create table sale (id int primary key, shop text, at timestamptz, seen text)"
	salesByDays = "tables:\n  public.sale:\n    partition: sales/{shop}/{at:day}\n    label: Sale {id} at {shop}\n    ignore: [seen]\n"
)

func (p *pair) partitions() map[string]protocol.Partition {
	p.t.Helper()
	byID := map[string]protocol.Partition{}
	for _, partition := range brokertest.Call[protocol.Page[protocol.Partition]](p.t, p.broker, http.MethodGet, "/reconcile/partitions?limit=10000&source_id="+link, nil).Items {
		byID[partition.PartitionID] = partition
	}
	return byID
}

func (p *pair) states() map[string]protocol.PartitionState {
	p.t.Helper()
	states := map[string]protocol.PartitionState{}
	for id, partition := range p.partitions() {
		states[id] = partition.State
	}
	return states
}

func TestPartitionsThatOneSideLacksMovesAndVanishings(t *testing.T) {
	t.Parallel()
	p := newPair(t, sales,
		`insert into sale values (1, 'a', '2026-09-15 23:59Z', 'x'), (2, 'b/c', '2026-09-15Z', 'x'), (3, null, '2026-09-16Z', 'x')`,
		`insert into sale values (1, 'a', '2026-09-16 02:59+03', 'y'), (3, 'a', '2026-09-14Z', 'x')`)
	config := configFile(t, salesByDays)
	require.Regexp(t, `moved +3 .*to sales/\(null\)/2026-09-16`, p.text(1, "audit", "--config", config))
	require.Equal(t, map[string]protocol.PartitionState{
		"sales/a/2026-09-14": "mismatch", "sales/a/2026-09-15": "match", "sales/b%2Fc/2026-09-15": "mismatch", "sales/(null)/2026-09-16": "mismatch",
	}, p.states())
	require.Equal(t, "Sale 2 at b/c", *p.discrepancies("source_uid=2")[0].Label)

	done := p.run(0, "sync", "--config", config)
	require.Zero(t, done.Tables[0].Written.Deleted, "a moved row is updated in place")
	require.Equal(t, "y NULL x", value(t, p.target, "select seen from sale order by id"), "an ignored column is never written")
	require.Equal(t, protocol.StateMatch, p.states()["sales/a/2026-09-14"], "a partition that has vanished")
}

func TestThousandsOfPartitionsAreOneScan(t *testing.T) {
	t.Parallel()
	p := newPair(t, sales+"; insert into sale select n, n % 25, timestamptz '2026-01-01Z' + n / 50 * interval '1 day' from generate_series(0, 4999) n",
		"", "delete from sale where id % 100 < 50 and id >= 2500 or id % 4 = 0 and id < 2500")
	done := p.run(1, "audit", "--config", configFile(t, salesByDays))
	require.EqualValues(t, 2500, done.TotalPartitions)
	require.EqualValues(t, 1875, done.ByKind[protocol.KindMissing])
	eventually(t, "the statistics of the scan", func() bool {
		return value(t, p.source, "select seq_tup_read >= 5000 from pg_stat_user_tables") == "t"
	})
	scans, err := strconv.Atoi(value(t, p.source, "select seq_scan from pg_stat_user_tables"))
	require.NoError(t, err)
	require.Less(t, scans, 25, "one to compare, and a few to confirm")
	p.run(0, "sync", "--config", configFile(t, salesByDays))
}

func TestLargePartitionsAreReportedApart(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t as select n as id, n % 3 as shop from generate_series(1, 180000) n", "", "")
	var calls atomic.Int64
	p.intercept(func(r *http.Request) bool {
		if r.URL.Path == "/reconcile/reports" {
			calls.Add(1)
		}
		return true
	})
	require.EqualValues(t, 3, p.run(0, "audit", "--config", configFile(t, "tables: {t: {partition: 'shops/{shop}'}}")).TotalPartitions)
	require.EqualValues(t, 6, calls.Load(), "or the broker would hold all their discrepancies at once")
}

func TestRenamesFiltersAndVersions(t *testing.T) {
	t.Parallel()
	p := newPair(t, "", `create table orders (id int primary key, "Number" text, created date, row_version int);
		insert into orders values (1, 'old', '2025-01-01', 1), (2, 'b', '2026-02-01', 5), (3, 'c', '2026-03-01', 1), (4, 'left', '2025-06-01', 2)`,
		`create schema dwh; create table dwh.sales (id bigint primary key, order_no varchar(10), day timestamp, "RowVersion" numeric, loaded bool default true);
		insert into dwh.sales values (2, 'b0', '2026-02-01', 4), (4, 'left', '2026-06-01', 1), (9, 'archive', '2020-01-01', 1)`)
	config := configFile(t, `
tables:
  orders:
    version: row_version
    where: created >= '2026-01-01'
    target:
      table: dwh.sales
      columns: {Number: order_no, created: day}
      where: day >= '2026-01-01'
`)
	p.run(1, "audit", "--config", config)
	require.Equal(t, []string{"missing public.orders 3", "version_mismatch public.orders 2", "version_mismatch public.orders 4"}, p.open())
	p.run(0, "sync", "--config", config, "--extra", "delete")
	require.Equal(t, "2b 3c 4left 9archive", value(t, p.target, "select id || order_no from dwh.sales where loaded order by id"),
		"a row outside the filter on the source is not an extra")
}

func TestARowThatLeftTheFilterAndItsPartitionIsChanged(t *testing.T) {
	t.Parallel()
	p := newPair(t, sales, "insert into sale values (1, 'a', '2026-02-01Z'), (2, 'a', '2020-01-01Z')", "insert into sale values (1, 'a', '2020-01-01Z'), (2, 'a', '2026-03-01Z')")
	config := configFile(t, salesByDays+"    where: at >= '2026-01-01'\n")
	p.run(1, "audit", "--config", config)
	require.Equal(t, []string{"body_mismatch public.sale 1", "body_mismatch public.sale 2"}, p.open())
	p.run(0, "sync", "--config", config)
	p.requireEqual()
}

func TestRowsThatMoveDuringAnAudit(t *testing.T) {
	t.Parallel()
	p := newPair(t, sales, "insert into sale values (1, 'a', '2026-02-01Z'), (2, 'b', '2026-02-01Z')", "insert into sale values (2, 'late', '2026-02-01Z')")
	var scanned sync.Once
	p.intercept(func(r *http.Request) bool {
		if r.URL.Path == "/reconcile/answers" {
			scanned.Do(func() {
				pgtest.Exec(t, p.source, "update sale set shop = 'moved' where id = 1")
				pgtest.Exec(t, p.target, "update sale set shop = 'b' where id = 2")
			})
		}
		return true
	})
	p.run(1, "audit", "--config", configFile(t, salesByDays))
	require.Equal(t, []string{"missing public.sale 1"}, p.open(), "1 is missing wherever it lies, and the move of 2 has arrived")
}

func TestUndeclaredReferences(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table customer (id int primary key); create table purchase (id int primary key, customer int); insert into purchase values (1, 7)",
		"insert into customer values (7), (8); insert into purchase values (2, 8)", "")
	config := configFile(t, "tables:\n  purchase:\n    references: {customer: customer}\n")
	p.run(1, "audit", "--config", config, "--table", "purchase")
	require.Equal(t, []string{"missing public.purchase 2", "ref_broken public.purchase 1"}, p.open())
	p.run(0, "sync", "--config", config, "--table", "purchase")
	p.requireEqual()

	pgtest.Exec(t, p.source, "insert into purchase values (3, 99)")
	done := p.run(1, "sync", "--config", config)
	require.Contains(t, done.stderr, "absent from the source")
	require.EqualValues(t, 1, done.Refused, "the purchase, and not its absent customer too")
	require.Equal(t, protocol.Source, p.discrepancies("kind=ref_broken")[0].Details.Side)
	p.configure(`{"on_unavailable": "deliver"}`)
	p.run(1, "sync", "--config", config)
	p.requireEqual()
}

func TestAMistakeInTheConfigNamesItsLine(t *testing.T) {
	t.Parallel()
	p := newPair(t, sales, "", "")
	require.Contains(t, p.run(2, "audit", "--config", configFile(t, "tables:\n  sale:\n    ignore: [sean]\n")).stderr,
		`line 3: public.sale has no column "sean"; did you mean "seen"?`)
}
