package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

const threeTables = `
	create table a (id int primary key, n int); insert into a values (1, 1), (2, 2);
	create table b (id int primary key, n int); insert into b values (1, 1), (2, 2);
	create table c (id int primary key, n int); insert into c values (1, 1), (2, 2)`

// kept lists the tables that a run did not read again.
func (f finished) kept() []string {
	entities := []string{}
	for _, table := range f.Tables {
		if table.Resumed != nil {
			entities = append(entities, table.Entity)
		}
	}
	return entities
}

// awaitVerdicts waits until the broker has judged some partitions.
func (p *pair) awaitVerdicts(ids ...string) {
	p.t.Helper()
	eventually(p.t, "the verdicts", func() bool {
		states := p.states()
		return !slices.ContainsFunc(ids, func(id string) bool {
			return states[id] != protocol.StateMatch && states[id] != protocol.StateMismatch
		})
	})
}

// failOnC runs an audit that compares a and b, and cannot read c on the target.
func (p *pair) failOnC(flags ...string) {
	p.t.Helper()
	release := hold(p.t, p.target, "lock c")
	p.run(2, "audit", append(flags, "--lock-timeout", "50ms")...)
	release()
}

func TestAKilledAuditResumes(t *testing.T) {
	t.Parallel()
	for _, side := range []protocol.Side{protocol.Source, protocol.Target} {
		t.Run(string(side), func(t *testing.T) {
			t.Parallel()
			p := newPair(t, threeTables, "", "update b set n = 0 where id = 2; delete from c where id = 1")
			p.configure("{}")
			locked := map[protocol.Side]string{protocol.Source: p.source, protocol.Target: p.target}[side]
			release := hold(t, locked, "lock c")
			began := time.Now()
			first := p.start("audit", "--jobs", "2", "--hash-in", "agent")
			p.awaitVerdicts("public.a", "public.b")
			first.kill()
			killed := time.Now()
			release()

			release = hold(t, locked, "lock a")
			done := p.run(1, "audit", "--resume", "--lock-timeout", "30s")
			release()
			require.Equal(t, []string{"public.a", "public.b"}, done.kept())
			require.WithinRange(t, done.Tables[0].Resumed.ReadAt, began, killed)
			require.Equal(t, []string{"body_mismatch public.b 2", "missing public.c 1"}, p.open())
			require.EqualValues(t, 2, done.Tables[0].SourceRows)
			require.Len(t, done.Tables[1].Rows, 1, "a kept table's differences are listed")

			require.Empty(t, p.run(1, "audit", "--resume").kept(), "that audit has reached its end")
		})
	}
}

func TestAResumedAuditSaysHowOldItsResultsAre(t *testing.T) {
	t.Parallel()
	p := newPair(t, threeTables, "", "")
	p.failOnC()
	text := p.text(0, "audit", "--resume")
	require.Contains(t, text, "Equal when read: 3 tables")
	require.Regexp(t, `Resumed: 2 tables not read again. The oldest result is \w+ old`, text)
	require.Contains(t, p.text(0, "audit", "--resume"), "There was nothing to resume")
}

func TestResumeKeepsNoResultWhoseBasisHasChanged(t *testing.T) {
	t.Parallel()
	const differs = "update a set n = 0 where id = 2"
	config := func(t *testing.T, yaml string) []string { return []string{"--config", configFile(t, yaml)} }

	// Each case breaks off an audit, after which the link holds no difference of a. It returns the next audit's flags.
	for name, prepare := range map[string]func(*testing.T, *pair) []string{
		"a filter": func(t *testing.T, p *pair) []string {
			pgtest.Exec(t, p.target, differs)
			p.failOnC("--where", "id = 1")
			return nil
		},
		"an ignored column": func(t *testing.T, p *pair) []string {
			pgtest.Exec(t, p.target, differs)
			p.failOnC(config(t, "tables: {a: {ignore: [n]}}")...)
			return nil
		},
		"a rule": func(t *testing.T, p *pair) []string {
			pgtest.Exec(t, p.target, differs)
			p.failOnC(config(t, "tables: {a: {columns: {n: {tolerance: 5}}}}")...)
			return config(t, "tables: {a: {columns: {n: {tolerance: 1}}}}")
		},
		"a new column": func(t *testing.T, p *pair) []string {
			p.failOnC()
			pgtest.Exec(t, p.source, "alter table a add m int default 1")
			pgtest.Exec(t, p.target, "alter table a add m int default 2")
			return nil
		},
		"another database": func(t *testing.T, p *pair) []string {
			p.failOnC()
			p.target = pgtest.URL(t)
			pgtest.Exec(t, p.target, threeTables+";"+differs)
			return nil
		},
		"a parameter of the URL": func(t *testing.T, p *pair) []string {
			pgtest.Exec(t, p.target, differs)
			filter := config(t, `tables: {a: {where: "id = 1 or current_setting('application_name') = 'all'"}}`)
			p.failOnC(filter...)
			p.source += "&application_name=all"
			p.target += "&application_name=all"
			return filter
		},
		"a later run of some rows": func(t *testing.T, p *pair) []string {
			p.failOnC()
			pgtest.Exec(t, p.target, differs)
			p.run(0, "sync", "--where", "id = 1")
			return nil
		},
		"a forgotten partition": func(t *testing.T, p *pair) []string {
			pgtest.Exec(t, p.target, "insert into a values (3, 3)")
			byN := config(t, "tables: {a: {partition: 'a/{n}'}}")
			p.failOnC(byN...)
			brokertest.Call[protocol.Forgotten](t, p.broker, http.MethodDelete, "/reconcile/partitions?prefix=a/3&source_id="+link, nil)
			return byN
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t, threeTables, "", "")
			flags := prepare(t, p)
			done := p.run(1, "audit", append(flags, "--resume")...)
			require.NotContains(t, done.kept(), "public.a")
			require.NotEmpty(t, done.Tables[0].Open)
		})
	}
}

func TestAnAgentResumesOnlyTheAuditThatWasCutShort(t *testing.T) {
	t.Parallel()
	p := newPair(t, threeTables, "", "delete from c where id = 1")
	p.configure("{}")
	release := hold(t, p.source, "lock c")
	p.agent(protocol.Target)
	source := p.agent(protocol.Source, "--resume", "--hash-in", "agent")
	p.awaitVerdicts("public.a", "public.b")
	source.kill()
	release()

	source = p.agent(protocol.Source, "--resume")
	awaitSessions(source, 1)
	require.Equal(t, 2, strings.Count(source.stderr.String(), "a table was not read again"))
	require.Equal(t, []string{"missing public.c 1"}, p.open())
	source.kill()

	pgtest.Exec(t, p.target, "delete from a where id = 1")
	awaitSessions(p.agent(protocol.Source, "--resume"), 1)
	require.Equal(t, []string{"missing public.a 1", "missing public.c 1"}, p.open())
}

func TestAKeptTableIsInEveryOutput(t *testing.T) {
	t.Parallel()
	p := newPair(t, threeTables, "", "insert into a values (7, 3); alter table a alter n set not null")
	byN := configFile(t, "tables: {a: {partition: 'a/{n}'}}")
	p.failOnC("--config", byN)
	report := filepath.Join(t.TempDir(), "report.md")
	differences := filepath.Join(t.TempDir(), "differences.csv")
	done := p.run(1, "audit", "--resume", "--config", byN, "--schema", "--report", report, "--diff-out", differences)
	require.Equal(t, []string{"public.a", "public.b"}, done.kept())
	require.Len(t, done.Schema, 1)
	for path, wanted := range map[string]string{report: "Changes since an earlier run read the table", differences: `"public.a","7","extra"`} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(text), wanted)
	}
}
