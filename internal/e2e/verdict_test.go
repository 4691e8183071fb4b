package e2e

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

const twentyRows = "create table t (id int primary key, v text); insert into t select n, 'a' from generate_series(1, 20) n"

// Calls that mark a stage of a run.
const (
	afterScans = "/reconcile/answers"
	afterAudit = "/reconcile/discrepancies"
	afterCheck = "/packet"
)

// once runs a script on a database just before the first call to a path.
func (p *pair) once(path, url, script string) {
	p.t.Helper()
	var done sync.Once
	p.intercept(func(r *http.Request) bool {
		if r.URL.Path == path {
			done.Do(func() { pgtest.Exec(p.t, url, script) })
		}
		return true
	})
}

func TestANarrowerFilterLeavesTheRestOpen(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		schema, settings string
		unread           int64
	}{
		"keyed":       {twentyRows, "", 3},
		"partitioned": {twentyRows + "; alter table t add ten int generated always as (id / 11) stored", ", partition: 'tens/{ten}'", 3},
		"keyless":     {twentyRows + "; alter table t drop constraint t_pkey", "", 4},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t, c.schema, "", "update t set v = 'b' where id in (1, 15); delete from t where id = 2; insert into t values (0, 'x')")
			whole := configFile(t, "tables: {t: {label: '{id}'"+c.settings+"}}")
			narrow := configFile(t, "tables: {t: {where: id > 10"+c.settings+"}}")
			p.run(1, "audit", "--config", whole)

			audit := p.run(1, "audit", "--config", narrow).Tables[0]
			require.Equal(t, c.unread, audit.Unread)
			require.EqualValues(t, audit.Differences(), len(audit.Rows))

			synced := p.run(0, "sync", "--config", narrow, "--extra", "delete")
			require.Equal(t, c.unread, synced.DiscrepanciesOpen)
			require.Equal(t, "0x 1b 15a", value(t, p.target, "select id || v from t where id in (0, 1, 2, 15) order by id"))
			require.Contains(t, p.text(0, "audit", "--config", narrow), "Left unread")

			require.Zero(t, p.run(0, "sync", "--config", whole, "--extra", "delete").DiscrepanciesOpen)
			p.requireEqual()
		})
	}
}

func TestAnIgnoredColumnIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	p := newPair(t, twentyRows, "", "update t set v = 'b' where id = 1")
	id := p.run(1, "audit").Tables[0].Rows[0].ID
	p.run(0, "audit", "--config", configFile(t, "tables: {t: {ignore: [v]}}"))
	history := brokertest.Call[protocol.DiscrepancyDetail](t, p.broker, http.MethodGet, "/reconcile/discrepancies/"+id, nil).History
	require.Equal(t, []string{"ignore v"}, history[len(history)-1].Cause)
}

func TestAFilterThatAdmitsNothingDrawsAWarning(t *testing.T) {
	t.Parallel()
	p := newPair(t, twentyRows, "", "")
	require.Contains(t, p.run(0, "audit", "--config", configFile(t, "tables: {t: {where: id > 20}}")).stderr, "admits no row")
	require.NotContains(t, p.run(0, "audit", "--config", configFile(t, "tables: {t: {where: id > 19}}")).stderr, "admits no row")
}

func TestASyncThatReadsNothingLeavesEarlierDifferencesUnread(t *testing.T) {
	t.Parallel()
	p := newPair(t, twentyRows, "", "delete from t where id = 1")
	p.run(1, "audit")
	synced := p.run(0, "sync", "--config", configFile(t, "tables: {t: {where: id > 20}}"))
	require.EqualValues(t, 1, synced.Tables[0].Unread)
	require.Zero(t, synced.Applied)
}

func TestCountsThatNothingExplainsAreNotEqual(t *testing.T) {
	t.Parallel()
	p := newPair(t, twentyRows, "", "")
	// Of all the statements that read rows, only a lookup asks for their xmin.
	hidesFromScans := configFile(t, `tables: {t: {target: {where: "id > 1 or current_query() like '%xm' || 'in%'"}}}`)
	require.Contains(t, p.run(2, "audit", "--config", hidesFromScans).Tables[0].Error, "counts 20 rows and the target 19")
}

func TestARowThatGoesAfterItsScanIsNoFailure(t *testing.T) {
	t.Parallel()
	p := newPair(t, twentyRows, "insert into t values (21, 'a')", "")
	p.once(afterScans, p.source, "delete from t where id = 21")
	table := p.run(0, "audit").Tables[0]
	require.Equal(t, []int64{20, 20, 0}, []int64{table.SourceRows, table.TargetRows, table.InFlight})
}

func TestASourceEmptiedInMidRunLosesNoRowOfTheTarget(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ when, drift, settings, harm string }{
		"every row differs":     {afterScans, "update t set v = 'b'", "", "delete from t"},
		"a few rows differ":     {afterScans, "update t set v = 'b' where id < 4", "", "delete from t"},
		"after the recheck":     {afterAudit, "insert into t values (0, 'a')", "", "delete from t"},
		"with no key":           {afterAudit, "insert into t values (0, 'a')", "", "delete from t"},
		"as the filter sees it": {afterAudit, "insert into t values (0, 'a')", "where: v = 'a'", "update t set v = 'z'"},
		"in one partition":      {afterAudit, "insert into t values (0, 'a')", "partition: 'by/{v}'", "delete from t; insert into t values (30, 'z')"},
	} {
		t.Run(name, func(t *testing.T) {
			schema := twentyRows
			if name == "with no key" {
				schema += "; alter table t drop constraint t_pkey"
			}
			p := newPair(t, schema, "", c.drift)
			before := value(t, p.target, "select count(*) from t")
			p.once(c.when, p.source, c.harm)
			done := p.run(1, "sync", "--extra", "delete", "--config", configFile(t, "tables: {t: {"+c.settings+"}}"))
			require.Contains(t, done.stderr, "the source has no rows")
			require.Equal(t, before, value(t, p.target, "select count(*) from t"))
		})
	}
}

func TestASourceThatHasOnlyTurnedOverStillDeletes(t *testing.T) {
	t.Parallel()
	p := newPair(t, twentyRows, "", "insert into t values (0, 'a')")
	p.once(afterAudit, p.source, "delete from t; insert into t values (30, 'a')")
	p.run(0, "sync", "--extra", "delete")
	p.requireEqual()
}

func TestAnExtraThatTurnsIntoAMissingIsRepaired(t *testing.T) {
	t.Parallel()
	p := newPair(t, twentyRows, "", "insert into t values (0, 'a')")
	p.once(afterCheck, p.source, "insert into t values (0, 'back')")
	require.EqualValues(t, 2, p.run(0, "sync", "--extra", "delete").Applied)
	p.requireEqual()
}

func TestASchemaThatChangesInMidRunIsReadAgain(t *testing.T) {
	t.Parallel()
	const drift = "update t set v = 'b' where id = 1"
	t.Run("a column during a sync", func(t *testing.T) {
		p := newPair(t, twentyRows, "", drift)
		p.once(afterCheck, p.source, "alter table t add price int default 7")
		require.Contains(t, p.run(2, "sync").Tables[0].Error, "price")
	})
	t.Run("a column during an audit", func(t *testing.T) {
		p := newPair(t, twentyRows+"; alter table t add price int", "", "")
		p.once("/reconcile/summary", p.target, "alter table t drop price")
		require.Contains(t, p.run(2, "audit").Tables[0].Error, "price")
	})
	t.Run("a table on both sides", func(t *testing.T) {
		p := newPair(t, twentyRows, "", drift+"; create table late (id int primary key)")
		p.once(afterCheck, p.source, "create table late (id int primary key); insert into late values (1)")
		require.Len(t, p.run(0, "sync").Tables, 2)
		p.requireEqual()
	})
}
