package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/pgtest"
)

const accounts = `
	create table account (id int primary key, balance int not null default 0, frozen bool not null default false);
	insert into account select generate_series(1, 2000)`

// keepRunning runs statement after statement on a database, a little apart, until the answer is called or the test ends.
func keepRunning(t *testing.T, url string, statement func(n int) string) (stop func()) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		defer conn.Close(context.Background())
		for n := 0; ctx.Err() == nil; n++ {
			if _, err := conn.Exec(context.Background(), statement(n)); !assert.NoError(t, err) {
				return
			}
			time.Sleep(5 * time.Millisecond)
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

// keepWriting is a busy application. It never touches accounts 1 to 9, and never stops changing 10 to 59:
// 20 to 29 go back and forth between two values, and 30 to 59 come and go.
func keepWriting(t *testing.T, url string) (stop func()) {
	random := rand.New(rand.NewPCG(7, 4))
	return keepRunning(t, url, func(n int) string {
		return fmt.Sprintf(`
			insert into account values (10000 + %d);
			delete from account where id = 10000 + %[1]d - 100;
			update account set balance = balance + 1 where id between 10 and 19 or id = %d;
			update account set frozen = not frozen where id between 20 and 29;
			with picked as (select id from generate_series(30, 59) id where (%d >> id - 30) %% 2 = 1),
				gone as (delete from account where id in (table picked) returning id)
			insert into account table picked except table gone`, n, 100+random.IntN(1900), random.IntN(1<<30))
	})
}

// requireLag makes sure that a test of rows in flight has some.
func (p *pair) requireLag() {
	p.t.Helper()
	const newest = "select max(id) from account"
	eventually(p.t, "the target to fall behind", func() bool {
		return value(p.t, p.target, "select ("+newest+") between 10000 and "+value(p.t, p.source, newest)+" - 5") == "t"
	})
}

// rowsEverBlamed counts resolved discrepancies too, but not the partition's own, which stands while its rows are compared.
func (p *pair) rowsEverBlamed() int {
	p.t.Helper()
	return len(p.discrepancies("status=all")) - len(p.discrepancies("status=all&kind=partition_mismatch"))
}

func TestASubscriberOfABusySourceShowsOnlyItsRealFaults(t *testing.T) {
	t.Parallel()
	server := pgtest.Private(t, "")
	p := pairOf(t, server.URL(t), server.URL(t))
	pgtest.Exec(t, p.source, accounts+"; create publication feed for table account")
	pgtest.Exec(t, p.target, accounts+`;
		delete from account where id in (1, 10); update account set balance = -1 where id = 2; insert into account values (-3)`)

	publisher, subscriber := server.AdminURL(t, p.source), server.AdminURL(t, p.target)
	pgtest.Exec(t, publisher, "select pg_create_logical_replication_slot('feed', 'pgoutput')")
	pgtest.Exec(t, subscriber, "create subscription feed connection '"+publisher+"' publication feed with (create_slot = false, copy_data = false)")
	t.Cleanup(func() { pgtest.Exec(t, subscriber, "drop subscription feed") })
	stopWriting := keepWriting(t, p.source)
	stopLagging := keepRunning(t, p.target, func(int) string {
		return "begin; lock account in share mode; select pg_sleep(0.1); commit; select pg_sleep(0.1)"
	})
	p.requireLag()

	for range 5 {
		p.run(1, "audit")
		require.Equal(t, []string{
			"body_mismatch public.account 2", "extra public.account -3", "missing public.account 1", "missing public.account 10",
		}, p.open())
	}
	require.EqualValues(t, 4, p.run(0, "sync", "--extra", "delete").Applied)
	p.run(0, "audit")
	require.Equal(t, 4, p.rowsEverBlamed())

	stopLagging()
	stopWriting()
	pgtest.Exec(t, p.source, "update account set balance = -1 where id = 10")
	eventually(t, "the last write", func() bool { return value(t, p.target, "select balance from account where id = 10") == "-1" })
	p.requireEqual()
	require.Equal(t, "0", value(t, subscriber, "select apply_error_count from pg_stat_subscription_stats"))
}

func TestALaggingStandbyShowsNoDifference(t *testing.T) {
	t.Parallel()
	primary := pgtest.Private(t, "")
	source := primary.URL(t)
	pgtest.Exec(t, source, accounts)
	standby := primary.Standby(t)
	pgtest.Exec(t, standby.Admin, "alter system set recovery_min_apply_delay = '150ms'")
	pgtest.Exec(t, standby.Admin, "select pg_reload_conf()")
	p := pairOf(t, source, standby.SameURL(t, source))
	keepWriting(t, source)
	p.requireLag()

	for range 3 {
		p.run(0, "audit")
	}
	require.Zero(t, p.rowsEverBlamed())
}

func TestSettleWaitsForAFeedThatCannotBeSeen(t *testing.T) {
	t.Parallel()
	const inFlight = "insert into account values (0); update account set balance = 5 where id = 5; delete from account where id = 6"
	p := newPair(t, accounts, inFlight, "delete from account where id = 1")
	p.run(1, "audit")
	require.Len(t, p.open(), 4)

	// The feed delivers only once the target has read those rows again, so they are cleared by its second look.
	const settle = 300 * time.Millisecond
	var mu sync.Mutex
	firstRecheck := map[protocol.Side]time.Time{}
	p.interceptCalls(func(c *call) bool {
		var answers protocol.Answers
		if c.URL.Path != "/reconcile/answers" || !assert.NoError(t, json.Unmarshal(c.body, &answers)) {
			return true
		}
		isRecheck := func(a protocol.Answer) bool { return a.Items != nil && a.Total == nil }
		mu.Lock()
		defer mu.Unlock()
		if slices.ContainsFunc(answers.Answers, isRecheck) && firstRecheck[answers.Side].IsZero() {
			firstRecheck[answers.Side] = time.Now()
			if answers.Side == protocol.Target {
				pgtest.Exec(t, p.target, inFlight)
			}
		}
		return true
	})
	p.run(1, "audit", "--settle", settle.String())
	require.Equal(t, []string{"missing public.account 1"}, p.open())
	mu.Lock()
	defer mu.Unlock()
	require.GreaterOrEqual(t, firstRecheck[protocol.Target].Sub(firstRecheck[protocol.Source]), settle)
}
