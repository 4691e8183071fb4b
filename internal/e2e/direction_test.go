package e2e

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/mysqltest"
	"sverka/internal/testkit/pgtest"
)

const directionSchema = "create table t (id int primary key, v varchar(9));"

// requireReverseRefused checks that a sync is refused, and that an audit is only warned.
func (p *pair) requireReverseRefused(evidence string) {
	p.t.Helper()
	refused := p.run(2, "sync")
	require.Contains(p.t, refused.stderr, evidence)
	require.Contains(p.t, refused.stderr, "--allow-reverse")
	require.Contains(p.t, p.run(1, "audit").stderr, "the two URLs may be swapped")
}

// subscribe makes a subscription that is switched off, and so lags for ever.
func subscribe(t *testing.T, subscriber, publisher string) {
	t.Helper()
	name := "s" + strings.ToLower(rand.Text())
	from := pgtest.AdminURL(t, publisher)
	to := pgtest.AdminURL(t, subscriber)
	pgtest.Exec(t, from, "create publication "+name+" for table t")
	pgtest.Exec(t, from, "select pg_create_logical_replication_slot('"+name+"', 'pgoutput')")
	pgtest.Exec(t, to, fmt.Sprintf("create subscription %[1]s connection '%[2]s' publication %[1]s with (create_slot = false, enabled = false)", name, from))
	t.Cleanup(func() { pgtest.Exec(t, to, "drop subscription "+name) })
}

func TestASubscriberDoesNotOverwriteItsPublisher(t *testing.T) {
	t.Parallel()
	p := newPair(t, directionSchema, "insert into t values (1, 'old')", "insert into t values (1, 'new')")
	middle := pgtest.URL(t)
	pgtest.Exec(t, middle, directionSchema)
	subscribe(t, middle, p.target)
	subscribe(t, p.source, middle)
	p.requireReverseRefused("has the subscription") // either of the two, by the order of the databases' random names
	pairOf(t, middle, p.target).requireReverseRefused("which has the subscription")
	require.Contains(t, p.run(2, "sync", "--incremental").stderr, "--allow-reverse")

	source := p.agent(protocol.Source, "--repair")
	target := p.agent(protocol.Target, "--repair")
	eventually(t, "the agents' refusal", func() bool {
		return strings.Contains(source.stderr.String()+target.stderr.String(), "--allow-reverse")
	})
	source.kill()
	target.kill()
	require.Equal(t, "new", value(t, p.target, "select v from t"))

	p.run(0, "sync", "--allow-reverse")
	require.Equal(t, "old", value(t, p.target, "select v from t"))

	subscribe(t, p.target, p.source)
	require.NotContains(t, p.run(0, "sync").stderr, "feed", "replication runs both ways")
}

func TestAStandbyDoesNotOverwriteItsPrimary(t *testing.T) {
	t.Parallel()
	primary := pgtest.Private(t, "")
	target := primary.URL(t)
	pgtest.Exec(t, target, directionSchema+"insert into t values (1, 'old')")
	restored := primary.Standby(t)
	pgtest.Exec(t, restored.Admin, "select pg_promote()")
	standby := primary.Standby(t)
	eventually(t, "the standby to connect", func() bool {
		return value(t, standby.Admin, "select count(*) from pg_stat_wal_receiver") == "1"
	})
	pgtest.Exec(t, standby.Admin, "select pg_wal_replay_pause()")
	pgtest.Exec(t, target, "update t set v = 'new'")
	source := standby.SameURL(t, target)
	pairOf(t, source, target).requireReverseRefused("is a standby")
	require.Equal(t, "new", value(t, target, "select v from t"))

	pairOf(t, source, restored.SameURL(t, target)).run(0, "sync")
}

func TestAMySQLReplicaDoesNotOverwriteItsPrimary(t *testing.T) {
	t.Parallel()
	primary := mysqltest.Private(t, "--server-id=21", "--log-bin=log")
	replica := mysqltest.Private(t, "--server-id=22", "--log-bin=log")
	target := primary.URL(t)
	mysqltest.Exec(t, target, directionSchema+"insert into t values (1, 'old')")
	address, err := url.Parse(target)
	require.NoError(t, err)
	replica.Exec(t, fmt.Sprintf(`CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %s, MASTER_USER = 'root';
		START SLAVE; DO MASTER_GTID_WAIT('0-21-3', 30); STOP SLAVE`, address.Port()))
	mysqltest.Exec(t, target, "update t set v = 'new'")

	source := replica.Admin + address.Path
	pairOf(t, source, target).requireReverseRefused("is a replica of a server with the id 21")
	pairOf(t, replica.User(t, source, "SELECT ON *"), target).requireReverseRefused("has replicated transactions")

	other := primary.URL(t)
	mysqltest.Exec(t, other, directionSchema)
	pairOf(t, source, other).run(0, "sync")
	pairOf(t, target, source).run(0, "sync")
}
