package e2e

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/pgtest"
)

// foundHashingIn audits on a new link, and spells all that the broker then holds of each discrepancy's two rows.
func (p *pair) foundHashingIn(where string, flags ...string) ([]string, finished) {
	p.t.Helper()
	targetID := rand.Text()
	done := p.run(1, "audit", append(flags, "--hash-in", where, "--target-id", targetID)...)
	path := "/reconcile/discrepancies?limit=10000&source_id=" + link + "&target_id=" + targetID
	var found []string
	for _, d := range brokertest.Call[protocol.Page[map[string]any]](p.t, p.broker, "GET", path, nil).Items {
		for name := range d {
			if name == "id" || name == "target_id" || strings.HasSuffix(name, "_at") || strings.Contains(name, "run") {
				delete(d, name)
			}
		}
		found = append(found, fmt.Sprint(d))
	}
	for _, table := range done.Tables {
		found = append(found, fmt.Sprint(table.Entity, table.SourceRows, table.TargetRows, table.Open, table.Error))
	}
	slices.Sort(found)
	return found, done
}

// requireSameFindings audits with the hashing in both places, and returns the run that hashed in the databases.
func (p *pair) requireSameFindings(flags ...string) finished {
	p.t.Helper()
	byAgent, _ := p.foundHashingIn("agent", flags...)
	byDatabase, done := p.foundHashingIn("database", flags...)
	require.Equal(p.t, byAgent, byDatabase)
	return done
}

func TestALargeTableIsHashedInRangesAndFewRowsTravel(t *testing.T) {
	t.Parallel()
	p := newPair(t, `create type mood as enum ('calm', 'glad');
		create table t (id bigint primary key, amount numeric, mood mood[], note text);
		insert into t select n * 1000, n, '{calm}', repeat('x', 200) from generate_series(1, 30000) n;
		update t set note = repeat('long', 1000) where id = 5000`, "analyze", `
		update t set amount = amount * 1.00 where id = 7000; -- stored differently, and equal
		update t set note = repeat('long', 999) || 'lone' where id = 5000;
		update t set mood = '{glad}' where id % 100000 = 0;
		delete from t where id in (1000, 1025000, 30000000);
		insert into t (id) values (-5), (99000000);
		insert into t (id) select n from generate_series(15000001, 15005000) n where n % 1000 > 0; -- too many for their range
		analyze`)
	done := p.requireSameFindings()
	require.EqualValues(t, 1+299+3+2+4995, done.DiscrepanciesOpen)
	require.NotContains(t, done.stderr, "the agent reads")

	l := &line{}
	p.over(l).run(0, "sync", "--hash-in", "database", "--extra", "delete", "--max-delete", "5000")
	require.Equal(t, []string{"7.00"}, column(t, p.target, "select amount::text from t where id = 7000"))
	pgtest.Exec(t, p.target, "update t set amount = 7 where id = 7000")
	p.requireEqual()
	l.bytes.Store(0)
	p.over(l).run(0, "audit", "--hash-in", "database")
	require.Less(t, l.bytes.Load(), int64(1e6), "both tables together are 15 MB")

	// Explaining scattered rows must not begin a scan, which could not be stopped in time.
	pgtest.Exec(t, p.target, "delete from t where id % 2000000 = 0")
	l.bytes.Store(0)
	require.Empty(t, p.over(l).run(1, "audit", "--hash-in", "database").Tables[0].Ranges)
	require.Less(t, l.bytes.Load(), int64(1.5e6))
}

func TestASlowLineIsNoticedOnEitherSide(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key); insert into t select generate_series(1, 100000); analyze t", "", "delete from t where id = 7")
	for _, distant := range []protocol.Side{protocol.Source, protocol.Target} {
		l := &line{bytesPerSecond: hundredMegabits}
		far := *p
		if distant == protocol.Source {
			far.source = l.to(t, p.source)
		} else {
			far.target = l.to(t, p.target)
		}
		far.run(1, "audit")
		require.Equal(t, []string{"missing public.t 7"}, p.open())
		require.Less(t, l.bytes.Load(), int64(1.2e6), "the table is 1.5 MB")
	}
}

func TestTheAgentHashesWhatTheDatabasesCannotAndSaysWhy(t *testing.T) {
	t.Parallel()
	p := newPair(t, `create table keyless (n int); create table split (id int primary key, shop int);
		create table mapped (id int primary key, state text); create table wider (id int primary key, n int);
		insert into keyless values (1); insert into split values (1, 1); insert into mapped values (1, 'A'); insert into wider values (1, 1)`,
		"", "alter table wider alter n type numeric")
	config := configFile(t, "tables: {split: {partition: 'shops/{shop}'}, mapped: {columns: {state: {map: {A: B}}}}}")
	done := p.requireSameFindings("--config", config)
	require.EqualValues(t, 1, done.DiscrepanciesOpen, "rows that are stored alike differ under a map")
	for _, warning := range []string{
		"public.keyless, because there is no key",
		"public.split, because the config has a partition template",
		"public.mapped, because the config has comparison rules",
		"public.wider, because column n is integer on the source and numeric on the target",
	} {
		require.Contains(t, done.stderr, "the agent reads and hashes every row of "+warning)
	}

	p.target = enginetest.SQLite.New(t, "create table wider (id integer primary key, n int); insert into wider values (1, 1)").URL
	done = p.run(0, "audit", "--hash-in", "database", "--table", "wider", "--target-id", "file")
	require.Contains(t, done.stderr, "because the two sides are different kinds of database")
	require.Contains(t, p.run(2, "audit", "--hash-in", "cloud").stderr, "--hash-in must be agent, database or auto")
}

// A source of which no row need be read is not empty, and one that is empty is not taken for full.
func TestTheGuardOnAnEmptySourceGoesByTheRowsThatWerePassed(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key); insert into t values (1)", "", "insert into t values (2)")
	require.EqualValues(t, 1, p.run(0, "sync", "--hash-in", "database", "--extra", "delete").Applied)

	pgtest.Exec(t, p.source, "delete from t")
	require.Zero(t, p.run(1, "sync", "--hash-in", "database", "--extra", "delete").Applied)
	require.Equal(t, []string{"1"}, column(t, p.target, "select id::text from t"))
}

func TestMySQLHashesASharedTableUnderAFilter(t *testing.T) {
	t.Parallel()
	var rows []string
	for n := range 300 {
		rows = append(rows, fmt.Sprintf("('k%d', %d, 'row %d')", n, n, n))
	}
	fill := "INSERT INTO t (code, n, note) VALUES " + strings.Join(rows, ", ")
	source := enginetest.MySQL.New(t, "CREATE TABLE t (code varchar(9) PRIMARY KEY, n int, note text);"+fill)
	target := enginetest.MySQL.New(t, "CREATE TABLE t (shop int DEFAULT 1, code varchar(20), n bigint, note text, PRIMARY KEY (shop, code));"+fill+`;
		UPDATE t SET note = 'ROW 10' WHERE n = 10; UPDATE t SET note = 'outside' WHERE n = 290; UPDATE t SET shop = 2 WHERE n = 20;
		INSERT INTO t VALUES (1, 'extra', 1, NULL), (2, 'k30', 30, 'another shop')`)
	p := pairOf(t, source.URL, target.URL)
	config := configFile(t, "tables: {t: {where: 'n < 250', target: {constants: {shop: 1}}}}")

	done := p.requireSameFindings("--config", config)
	require.EqualValues(t, 3, done.DiscrepanciesOpen)
	require.NotContains(t, done.stderr, "the agent reads")
	require.EqualValues(t, 3, p.run(0, "sync", "--config", config, "--hash-in", "database", "--extra", "delete").Applied)
	require.Equal(t, []string{"k20", "k30"}, target.Query(t, "SELECT code FROM t WHERE shop = 2 ORDER BY code"))
}

func TestTwoAgentsHashInTheirDatabasesUnlessOneRefuses(t *testing.T) {
	t.Parallel()
	p := driftedShop(t)
	source := p.agent(protocol.Source, "--repair", "--hash-in", "database")
	target := p.agent(protocol.Target, "--repair")
	awaitSessions(source, 1)
	require.Equal(t, []string{"extra public.customer 9", "extra public.purchase 9"}, p.open())
	require.NotContains(t, source.stderr.String(), "the agent reads")

	target.kill()
	p.agent(protocol.Target, "--repair", "--hash-in", "agent")
	p.configure(`{"extra": "delete"}`)
	awaitSessions(source, 2)
	require.Contains(t, source.stderr.String(), "because the target has --hash-in agent")
	p.requireEqual()
}

func TestAFillBringsEachRowOverTheLineOnce(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key, note text)", "insert into t select n, repeat('x', 1000) from generate_series(1, 1000) n", "")
	l := &line{}
	p.source = l.to(t, p.source)
	require.EqualValues(t, 1000, p.run(1, "audit", "--hash-in", "database").DiscrepanciesOpen)

	l.bytes.Store(0)
	done := p.run(0, "sync", "--hash-in", "database")
	require.EqualValues(t, 1000, done.Applied)
	require.Zero(t, done.DiscrepanciesOpen)
	require.Less(t, l.bytes.Load(), int64(1.5e6), "the table is 1 MB")
	p.requireEqual()
}
