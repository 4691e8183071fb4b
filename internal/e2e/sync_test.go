package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

const shop = `
	create table address (id int primary key, town text);
	create table customer (id int primary key, name text, address int references address);
	create table purchase (id int primary key, customer int not null references customer, total numeric(10, 2));
	insert into address values (1, 'Тверь');
	insert into customer values (1, 'Ada', 1), (2, 'Bo', null);
	insert into purchase values (1, 1, 10), (2, 2, 20)`

// driftedShop has three missing rows that refer to each other, one changed row, and two extras, one under the other.
func driftedShop(t *testing.T) *pair {
	t.Helper()
	return newPair(t, shop,
		`insert into address values (2, 'Ely'); insert into customer values (3, 'Cy', 2); insert into purchase values (3, 3, 30)`,
		`update purchase set total = 21 where id = 2; insert into customer values (9, 'Nobody', 1); insert into purchase values (9, 9, 0)`)
}

func TestAuditOfEqualCopies(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "create table own (id int)")
	require.Equal(t, `TABLE            SOURCE  TARGET
public.address        1       1  equal
public.customer       2       2  equal
public.purchase       2       2  equal

Only the target has, and left alone: public.own

Equal: 3 tables, 5 rows.
`, p.text(0, "audit"))
	require.True(t, p.run(0, "audit").Consistent)
}

func TestAuditNamesEachRowAndSyncMendsIt(t *testing.T) {
	t.Parallel()
	p := driftedShop(t)
	const everything = `select (select array_agg(xmin::text || a::text) from address a)::text || (select array_agg(xmin::text || c::text) from customer c)::text
		|| (select array_agg(xmin::text || p::text) from purchase p)::text`
	source, target := value(t, p.source, everything), value(t, p.target, everything)

	text := p.text(1, "audit")
	require.Equal(t, []string{
		"body_mismatch public.purchase 2", "extra public.customer 9", "extra public.purchase 9",
		"missing public.address 2", "missing public.customer 3", "missing public.purchase 3",
	}, p.open())
	require.Regexp(t, `changed +2 +total\n`, text)
	require.Contains(t, text, "6 differences in 3 of 3 tables.")

	rehearsal := p.text(1, "sync", "--dry-run", "--extra", "delete")
	require.Regexp(t, `update +2 +total\n`, rehearsal)
	require.Contains(t, rehearsal, "A sync would insert 3 rows, update 1 and delete 2.")
	require.Contains(t, p.text(1, "sync", "--dry-run"), "A sync would insert 3 rows, update 1 and delete 0.")
	require.Equal(t, target, value(t, p.target, everything), "the target after audits and dry runs")

	require.EqualValues(t, 4, p.run(1, "sync").Applied)
	require.Equal(t, []string{"extra public.customer 9", "extra public.purchase 9"}, p.open())
	require.EqualValues(t, 2, p.run(0, "sync", "--extra", "delete").Applied)
	p.requireEqual()
	require.Zero(t, p.run(0, "sync").Applied)
	require.Equal(t, source, value(t, p.source, everything), "the source")
}

func TestWhatGivesLeaveToDelete(t *testing.T) {
	t.Parallel()
	const rows = "select id from t order by 1"
	extras := func(t *testing.T) *pair {
		t.Helper()
		t.Parallel()
		return newPair(t, "create table t (id int primary key); insert into t values (1)", "", "insert into t values (2), (3)")
	}
	t.Run("the link's policy", func(t *testing.T) {
		p := extras(t)
		p.configure(`{"extra": "delete"}`)
		p.run(1, "sync", "--extra", "manual")
		p.run(0, "sync", "--extra", "keep")
		require.Equal(t, "1 2 3", value(t, p.target, rows), "a run's policy stands in for the link's")
		p.run(0, "sync")
		require.Equal(t, "1", value(t, p.target, rows))
	})
	t.Run("an approval, for that row alone", func(t *testing.T) {
		p := extras(t)
		p.run(1, "sync")
		p.decide("source_uid=2", protocol.Approve)
		p.run(1, "sync")
		require.Equal(t, "1 3", value(t, p.target, rows))
	})
	t.Run("no flag overrules an acceptance", func(t *testing.T) {
		p := extras(t)
		p.run(1, "audit")
		p.decide("source_uid=2", protocol.Accept)
		p.run(0, "sync", "--extra", "delete")
		require.Equal(t, "1 2", value(t, p.target, rows))
	})
	t.Run("not past the limit", func(t *testing.T) {
		p := extras(t)
		require.Contains(t, p.run(1, "sync", "--extra", "delete", "--max-delete", "1").stderr, "--max-delete")
		require.Equal(t, "1 2 3", value(t, p.target, rows))
		p.run(0, "sync", "--extra", "delete", "--max-delete", "2")
	})
	t.Run("not from an empty source", func(t *testing.T) {
		p := extras(t)
		pgtest.Exec(t, p.source, "truncate t")
		require.Contains(t, p.run(1, "sync", "--extra", "delete").stderr, "the source has no rows")
		require.Equal(t, "1 2 3", value(t, p.target, rows))
	})
}

func TestConflictPolicies(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key, v text)", "insert into t values (1, 'ours'), (2, 'new')", "insert into t values (1, 'theirs')")
	const rows = "select v from t order by id"
	p.run(1, "sync", "--conflict", "manual")
	p.run(0, "sync", "--conflict", "target_wins")
	require.Equal(t, "theirs new", value(t, p.target, rows))
	p.configure(`{"conflict": "target_wins"}`)
	require.Zero(t, p.run(0, "sync").Applied)
	p.run(0, "sync", "--conflict", "source_wins")
	require.Equal(t, "ours new", value(t, p.target, rows))
}

func TestEmptyTablesAreFilledWithoutADiscrepancyARow(t *testing.T) {
	t.Parallel()
	p := newPair(t, `create table boss (id int primary key, over int references boss); create table log (boss int references boss, note text)`,
		`insert into boss select n, nullif(n + 1, 12001) from generate_series(1, 12000) n;
		 insert into log select n % 50 + 1, null from generate_series(1, 200) n`, "")
	require.EqualValues(t, 12200, p.run(0, "sync").Applied)
	p.requireEqual()
	require.Empty(t, p.discrepancies("status=all&kind=missing"))
}

func TestAnAcceptedAbsenceSurvivesAFill(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key)", "insert into t values (1), (2)", "")
	p.run(1, "audit")
	p.decide("source_uid=2", protocol.Accept)
	p.run(0, "sync")
	require.Equal(t, "1", value(t, p.target, "select id from t"))
}

func TestASelectedTableBringsOnlyTheRowsItRefersTo(t *testing.T) {
	t.Parallel()
	p := driftedShop(t)
	pgtest.Exec(t, p.source, "insert into customer values (4, 'Unwanted', null)")
	done := p.run(1, "sync", "--table", "purchase", "--exclude", "address")
	require.Contains(t, done.stderr, "customer_address_fkey")
	require.Equal(t, "1", value(t, p.target, "select id from address"), "an excluded table is never written")

	p.run(0, "sync", "--table", "purchase", "--extra", "delete")
	require.Equal(t, "1 2 3 9", value(t, p.target, "select id from customer order by 1"))
	require.Contains(t, p.run(2, "audit", "--table", "purchases").stderr, `did you mean "purchase"?`)
}

func TestAnOrphanNeverLandsWhereNoForeignKeyWouldStopIt(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table node (id int primary key, parent int); insert into node values (1, null)",
		"insert into node values (2, 1), (3, 2), (4, 3), (5, 1); alter table node add foreign key (parent) references node",
		"alter table node add constraint not_two check (id <> 2)")
	require.Contains(t, p.run(1, "sync").stderr, "not_two")
	require.Equal(t, "1 5", value(t, p.target, "select id from node order by 1"))
}

func TestFailuresAreNamedAndStopNothingElse(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table note (id int primary key, body text); create table wide (id int primary key)",
		`insert into note values (1, 'fine'), (2, 'bad'), (3, 'fine'); create table lonely (id int primary key); alter table wide add extra_column int`,
		"alter table note add constraint no_bad_notes check (body <> 'bad')")
	done := p.run(2, "sync")
	for _, cause := range []string{"public.lonely was not compared", "has no column extra_column", "no_bad_notes"} {
		require.Contains(t, done.stderr, cause)
	}
	require.Equal(t, "1 3", value(t, p.target, "select id from note order by 1"))
	require.False(t, done.Consistent)
	require.EqualValues(t, 1, p.run(1, "sync", "--table", "note").Refused)

	pgtest.Exec(t, p.target, "alter table note drop constraint no_bad_notes; create table lonely (id int primary key); alter table wide add extra_column int")
	require.True(t, p.run(0, "sync").Consistent, "the errors are resolved with their causes")
}

func TestADatabaseThatCannotBeReachedIsNamed(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "")
	address, err := url.Parse(p.target)
	require.NoError(t, err)
	address.User, address.Host = url.UserPassword("app", "hunter2"), freeAddress(t)
	p.target = address.String()
	done := p.run(2, "sync")
	require.Contains(t, done.stderr, "connect to the target")
	require.Contains(t, done.stderr, "refused")
	require.NotContains(t, done.stderr, "hunter2")
}

func TestAWrongPasswordIsNamed(t *testing.T) {
	t.Parallel()
	server := pgtest.Private(t, "")
	p := pairOf(t, server.URL(t), server.URL(t))
	address, err := url.Parse(p.source)
	require.NoError(t, err)
	user := address.User.Username()
	rules := value(t, server.Admin, "show hba_file")
	trusting, err := os.ReadFile(rules)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(rules, append([]byte("local all "+user+" scram-sha-256\nhost all "+user+" all scram-sha-256\n"), trusting...), 0o600))
	pgtest.Exec(t, server.Admin, "alter role "+user+" password 'right'; select pg_reload_conf()")
	address.User = url.UserPassword(user, "hunter2")
	p.source = address.String()

	done := p.run(2, "audit")
	require.Contains(t, done.stderr, "password authentication failed")
	require.NotContains(t, done.stderr, "hunter2")
}

func TestRowsThatCanOnlyChangeTogether(t *testing.T) {
	t.Parallel()
	p := newPair(t, `create table account (id int primary key, email text not null unique);
		create table post (id int primary key, account int not null references account)`,
		`insert into account values (1, 'a'), (3, 'left'), (4, 'right'); insert into post values (1, 1)`,
		`insert into account values (2, 'a'), (3, 'right'), (4, 'left'); insert into post values (1, 2)`)
	require.Contains(t, p.run(1, "sync").stderr, "account_email_key", "with no leave to delete, the holder stays")
	require.Equal(t, "2a 3left 4right", value(t, p.target, "select id || email from account order by id"))
	p.run(0, "sync", "--extra", "delete")
	p.requireEqual()
}

func TestARowThatATriggerRewritesIsWrittenOnce(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key, v text, touched int); insert into t values (1, 'a', 0)",
		"update t set v = 'b'; insert into t values (2, 'c', 0)",
		`create function touch() returns trigger language plpgsql as 'begin new.touched = old.touched + 1; return new; end';
		 create trigger touch before update on t for each row execute function touch()`)
	require.Contains(t, p.run(1, "sync").stderr, "touched")
	require.Equal(t, "b1 c0", value(t, p.target, "select v || touched from t order by id"))
	p.run(0, "sync", "--triggers", "off")
	p.requireEqual()
}

func TestAHugeValueArrivesAndATooLargeRowFailsAlone(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table file (id int primary key, data bytea); insert into file values (0, '')",
		`insert into file values (1, convert_to(repeat('ab', 10 << 20), 'UTF8')), (2, convert_to(repeat('ab', 17 << 20), 'UTF8')), (3, 'small')`, "")
	require.Regexp(t, `2: the row is too large`, p.run(1, "sync").stderr)
	const digests = "select md5(data) from file where id <> 2 order by id"
	require.Equal(t, value(t, p.source, digests), value(t, p.target, digests))
}

func TestOnlyDifferingBucketsCrossTheBroker(t *testing.T) {
	t.Parallel()
	p := newPair(t, `create table t (id int primary key, v int); insert into t select n, n from generate_series(1, 150000) n; analyze t;
		create table bag (v int); insert into bag select n % 20000 from generate_series(1, 60000) n`, "",
		"update t set v = -v where id = 777; delete from t where id = 150000; insert into t values (0, 0); insert into bag values (5)")
	meter := p.meter()
	done := p.run(1, "audit", "--jobs", "3")
	require.Equal(t, map[protocol.Kind]int64{protocol.KindExtra: 1}, done.Tables[0].Open)
	require.Equal(t, []string{"body_mismatch public.t 777", "extra public.t 0", "missing public.t 150000"},
		slices.DeleteFunc(p.open(), func(line string) bool { return strings.Contains(line, "bag") }))
	require.Less(t, meter.Load(), int64(500_000))
	p.run(0, "sync", "--extra", "delete")
}

func TestEveryRowOfALargeTableMayDiffer(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key, v int)",
		"insert into t select n, 1 from generate_series(1, 60000) n", "insert into t select n, 2 from generate_series(1, 60000) n")
	done := p.run(0, "sync")
	require.Equal(t, protocol.Written{Updated: 60000}, done.Tables[0].Written)
	require.Equal(t, "60000", value(t, p.target, "select sum(v) from t"))
}

func TestASampleOfBodiesIsUploadedUnlessForbidden(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key, price numeric, note text)", "insert into t values (1, 12.5, null)", "insert into t values (1, 12.50, '')")
	p.run(1, "audit", "--no-bodies")
	require.Nil(t, p.discrepancies("include=diff")[0].Diff)
	p.run(1, "audit")
	detail := brokertest.Call[protocol.Discrepancy](t, p.broker, http.MethodGet, "/reconcile/discrepancies/"+p.discrepancies("")[0].ID, nil)
	require.Equal(t, []protocol.FieldDiff{{Path: "/note", Source: []byte("null"), Target: []byte(`""`)}}, detail.Diff)
}

func TestWithoutABrokerTheLinkDerivesFromTheDatabases(t *testing.T) {
	t.Parallel()
	p := driftedShop(t)
	env := []string{"SVERKA_DATABASE_URL=" + pgtest.BrokerURL(t)}
	links := map[protocol.LinkKey]bool{}
	for _, target := range []string{p.target, p.source} {
		process := start(t, env, "audit", "--source", p.source, "--target", target, "--json")
		process.wait()
		var result agent.Result
		require.NoError(t, json.Unmarshal([]byte(process.stdout.String()), &result))
		require.Equal(t, target == p.source, result.Consistent)
		links[result.LinkKey] = true
	}
	require.Len(t, links, 2)
}
