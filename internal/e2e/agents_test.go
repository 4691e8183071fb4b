package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

// awaitSessions waits until a source agent has finished so many sessions.
func awaitSessions(source *process, n int) {
	source.t.Helper()
	eventually(source.t, "the agents to finish", func() bool { return strings.Count(source.stderr.String(), "msg=finished") >= n })
}

func (p *pair) auditAgain(prefix string) {
	p.t.Helper()
	brokertest.Call[protocol.Requested](p.t, p.broker, http.MethodPost, "/reconcile/tasks", map[string]string{"source_id": link, "prefix": prefix})
}

func TestAgentsTryARefusedDeleteAgain(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", `insert into address values (9, 'Ely');
		create table depot (address int references address); insert into depot values (9)`)
	p.configure(`{"extra": "delete"}`)
	p.agent(protocol.Target, "--repair")
	source := p.agent(protocol.Source, "--repair")
	awaitSessions(source, 1)
	require.Equal(t, []string{"extra public.address 9"}, p.open())

	pgtest.Exec(t, p.target, "delete from depot")
	eventually(t, "the delete", func() bool { return len(p.open()) == 0 })
	require.Equal(t, "1", value(t, p.target, "select count(*) from address"))
}

func TestTwoAgentsRepairThenFollowDecisionsAndPolicies(t *testing.T) {
	t.Parallel()
	p := driftedShop(t)
	source := p.agent(protocol.Source, "--repair")
	p.agent(protocol.Target, "--repair")
	awaitSessions(source, 1)
	require.Equal(t, []string{"extra public.customer 9", "extra public.purchase 9"}, p.open())

	p.decide("entity=public.purchase", protocol.Approve)
	awaitSessions(source, 2)
	require.Equal(t, []string{"extra public.customer 9"}, p.open())

	p.configure(`{"extra": "delete"}`)
	awaitSessions(source, 3)
	p.requireEqual()
}

func TestAgentsWithoutRepairAuditWhenDueAndGiveBodies(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "")
	p.configure(`{"audit_period_seconds": 2}`)
	p.agent(protocol.Target)
	awaitSessions(p.agent(protocol.Source, "--repair"), 1)

	pgtest.Exec(t, p.target, "update customer set name = 'Bob' where id = 2")
	eventually(t, "the next audit", func() bool { return len(p.discrepancies("kind=body_mismatch")) == 1 })
	brokertest.Call[protocol.Requested](t, p.broker, http.MethodPost, "/reconcile/bodies", protocol.BodyRequest{IDs: []string{p.discrepancies("kind=body_mismatch")[0].ID}})
	eventually(t, "both bodies", func() bool { return len(p.discrepancies("kind=body_mismatch&include=diff")[0].Diff) == 1 })
	require.Equal(t, "Bob", value(t, p.target, "select name from customer where id = 2"))
}

func TestATaskForOnePartitionReadsOnlyItsRows(t *testing.T) {
	t.Parallel()
	p := newPair(t, sales+`; create index on sale (shop, at);
		insert into sale select n, n % 10, timestamptz '2026-01-01Z' + n / 1000 * interval '1 day' from generate_series(0, 19999) n; analyze sale`, "", "")
	config := configFile(t, salesByDays)
	source := p.agent(protocol.Source, "--config", config)
	p.agent(protocol.Target, "--config", config)
	awaitSessions(source, 1)

	pgtest.Exec(t, p.target, "delete from sale where id in (3, 4)")
	p.auditAgain("sales/3/2026-01-01")
	awaitSessions(source, 2)
	require.Equal(t, []string{"missing public.sale 3"}, p.open())

	source.kill() // a backend gives up its statistics when it ends
	const fetched = "select idx_tup_fetch from pg_stat_user_tables"
	eventually(t, "the statistics of the second audit", func() bool { return value(t, p.source, "select ("+fetched+") >= 100") == "t" })
	require.Equal(t, "t", value(t, p.source, "select seq_tup_read + idx_tup_fetch < 21000 from pg_stat_user_tables"))
}

func TestAgentsLoadWhatChangedBetweenAudits(t *testing.T) {
	t.Parallel()
	p := newPair(t, events, "insert into events values (1, now())", "insert into events values (9, now())")
	p.agent(protocol.Target, "--repair")
	awaitSessions(p.agent(protocol.Source, "--repair", "--incremental", "--load-every", "1ms"), 2)
	audited := p.partitions()["public.events"].RunID

	pgtest.Exec(t, p.source, "insert into events values (2, now())")
	eventually(t, "the load", func() bool { return value(t, p.target, eventIDs) == "1 2 9" })
	require.Equal(t, audited, p.partitions()["public.events"].RunID, "it took no audit")

	p.decide("kind=extra", protocol.Approve)
	eventually(t, "the approval", func() bool { return value(t, p.target, eventIDs) == "1 2" })
}

func TestAgentsRideOutEachOthersRestart(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "")
	source, target := p.agent(protocol.Source, "--repair"), p.agent(protocol.Target, "--repair")
	awaitSessions(source, 1)

	target.kill()
	pgtest.Exec(t, p.target, "delete from purchase where id = 1")
	p.auditAgain("")
	p.agent(protocol.Target, "--repair")
	awaitSessions(source, 2)
	p.requireEqual()

	source.kill()
	pgtest.Exec(t, p.target, "delete from purchase")
	awaitSessions(p.agent(protocol.Source, "--repair"), 1)
	p.requireEqual()
}

func TestAgentsRefuseToWorkFromDifferentConfigs(t *testing.T) {
	t.Parallel()
	p := newPair(t, sales, "", "")
	source := p.agent(protocol.Source, "--config", configFile(t, salesByDays))
	p.agent(protocol.Target)
	eventually(t, "the complaint", func() bool { return strings.Contains(source.stderr.String(), "different --config files") })
	require.Empty(t, p.partitions())
}

func TestAnAgentWithTheOtherSidesTokenEnds(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "")
	wrong := start(t, []string{"SVERKA_TOKEN=" + p.token(protocol.Target)}, "agent", "--side", "source", "--db", p.source, "--broker", p.broker.URL, "--source-id", link)
	require.Equal(t, 2, wrong.wait())
	require.Contains(t, wrong.stderr.String(), "source")
}
