package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/pgtest"
)

func TestANewRuleIsTheCauseAndLapsesNoDecision(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key, v numeric, note text)",
		"insert into t values (1, 1.001, 'a'), (2, 2.001, 'b')",
		"insert into t values (1, 1, 'a'), (2, 2, 'other'), (3, 3, 'c'); alter table t add gone boolean; update t set gone = id = 3")
	p.run(1, "audit")
	p.decide("source_uid=2", protocol.Accept)
	before := p.discrepancies("status=open")

	done := p.run(0, "sync", "--config", configFile(t, "tables: {t: {columns: {v: {tolerance: 0.01}}, target: {deleted: gone}}}"))
	require.Equal(t, []int64{0, 1}, []int64{done.Applied, done.Tables[0].Accepted})
	require.Equal(t, []string{"v: tolerance 0.01", "gone: marks the target's deleted rows"}, done.Tables[0].InForce.Rules)
	causes := map[string][]string{}
	for _, d := range before {
		history := brokertest.Call[protocol.DiscrepancyDetail](t, p.broker, http.MethodGet, "/reconcile/discrepancies/"+d.ID, nil).History
		causes[*d.SourceUID] = history[len(history)-1].Cause
	}
	require.Equal(t, map[string][]string{"1": done.Tables[0].InForce.Rules, "3": {"gone: marks the target's deleted rows"}}, causes)
}

func TestAgentsFollowRulesInPartitionsVersionsAndKeys(t *testing.T) {
	t.Parallel()
	p := newPair(t, "", `create table t (code text primary key, at timestamptz, v int);
		insert into t values ('late', '2026-01-01 23:59:59.9Z', 1), ('Wrong', '2026-01-01 10:00:00.4Z', 2), ('twin', null, 3), ('TWIN', null, 4),
			('far', '2026-01-02 10:00:00.4Z', 5)`, `create table t (code text primary key, at timestamptz(0), v int);
		insert into t values ('LATE', '2026-01-02 00:00:00Z', 1), ('wrong', '2026-01-01 10:00:01Z', 0), ('far', '2026-01-02 09:59:59Z', 5)`)
	flags := []string{"--repair", "--config", configFile(t, `tables: {t: {partition: "t/{at:day}", version: at,
		columns: {code: {ignore_case: true}, at: {tolerance: 1s}}}}`)}
	p.agent(protocol.Target, flags...)
	awaitSessions(p.agent(protocol.Source, flags...), 1)
	require.Equal(t, []string{"duplicate public.t twin", "missing public.t twin"}, p.open())
	require.Equal(t, "(LATE,00:00:00,1) (wrong,10:00:01,2) (far,10:00:00,5)", value(t, p.target, "select (code, at::time, v) from t order by v"))
}

func TestATimeMarksDeletedRowsOnEachEngineAndUndoRestoresIt(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		source := enginetest.SQLite.New(t, "create table t (id int primary key, v int); insert into t values (1, 1), (2, 2), (3, 3)")
		target := engine.New(t, `create table t (id int primary key, v int, deleted_at {clock} null);
			insert into t values (1, 1, null), (2, 0, '2026-01-01 10:00:00'), (8, 8, null), (9, 9, '2026-01-01 10:00:00')`)
		before := target.Query(t, "select * from t order by id")
		p := pairOf(t, source.URL, target.URL)
		folder := t.TempDir()
		done := p.run(0, "sync", "--extra", "delete", "--data-dir", folder, "--config", configFile(t, "tables: {t: {target: {deleted: deleted_at}}}"))
		require.Equal(t, protocol.Written{Inserted: 2, Deleted: 1}, done.Tables[0].Written)
		require.Equal(t, []string{"1|1|0", "2|2|0", "3|3|0", "8|8|1", "9|9|1"}, target.Query(t, "select id, v, count(deleted_at) from t group by id, v order by id"))

		undo := start(t, []string{"SVERKA_TOKEN=" + p.broker.Token}, "undo", done.RunID, "--target", p.target, "--data-dir", folder, "--broker", p.broker.URL)
		require.Zero(t, undo.wait())
		require.Equal(t, before, target.Query(t, "select * from t order by id"))
	})
}

// No grid suits these values, so every row is rechecked, and in more tasks than a narrow table would need.
func TestAWideTableOfScatteredValues(t *testing.T) {
	t.Parallel()
	table := func(noise string) string {
		var columns []string
		for i := range 200 {
			columns = append(columns, fmt.Sprintf("(n + %s)::float8 as c%d", noise, i))
		}
		return "create table t as select n as id, " + strings.Join(columns, ", ") + " from generate_series(1, 1000) n; alter table t add primary key (id)"
	}
	p := newPair(t, "", table("0"), table("random() - 0.5"))
	pgtest.Exec(t, p.target, "update t set c199 = id + 0.500001 where id = 999")
	p.run(1, "audit", "--config", configFile(t, "tables: {t: {types: {float: {tolerance: 0.5}}}}"))
	require.Equal(t, []string{"body_mismatch public.t 999"}, p.open())
}

// The first release compared these pairs of types as text. The hashes are those that it stored, and that decisions hold to.
func TestRowsKeepTheExactHashOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	source := enginetest.MySQL.New(t, `create table t (id int primary key, n varbinary(20), d varbinary(20), b varbinary(9), j decimal(9,2), note text);
		insert into t values (1, '5.50', '2026-01-02', 'true', 5.50, 'old'), (2, '7', null, null, 7, '')`)
	target := enginetest.Postgres.New(t, `create table t (id int primary key, n numeric(9,2), d date, b boolean, j jsonb, note text);
		insert into t values (1, 5.5, '2026-01-02', true, '5.50', 'new'), (2, 7, null, null, '7', '')`)
	p := pairOf(t, source.URL, target.URL)
	p.run(1, "audit")
	require.Equal(t, []string{"body_mismatch t 1"}, p.open())
	details := p.discrepancies("")[0].Details
	require.Equal(t, "row128:de3a38df20a7978b2624ac618c829766", *details.Source.BodyHash)
	require.Equal(t, "row128:e7d524cc3303d08b3091ceba9fc7b95b", *details.Target.BodyHash)
	require.EqualValues(t, 1, p.run(0, "sync").Applied)
}
