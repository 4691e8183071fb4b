package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent/replay"
	"sverka/internal/protocol"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/pgtest"
)

func TestPlanScriptAndUndo(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		source, target := newClub(t, engine)
		p := pairOf(t, source.URL, target.URL)
		drifted := clubRows(t, target, true)
		wanted := clubRows(t, source, false)
		plan := p.review("--plan", "--extra", "delete")
		script := p.review("--sql", "--extra", "delete")
		require.Equal(t, drifted, clubRows(t, target, true))

		t.Log("a plan is applied, and that is undone, and the undo too")
		applied := p.replay(0, "apply", plan)
		require.Equal(t, wanted, clubRows(t, target, false))
		repaired := clubRows(t, target, true)
		again := p.replay(0, "apply", plan)
		require.Equal(t, [2]int64{0, applied.Applied}, [2]int64{again.Applied, again.Already})
		undone := p.replay(0, "undo", applied.Run)
		require.Equal(t, drifted, clubRows(t, target, true))
		p.replay(0, "undo", undone.Run)
		require.Equal(t, repaired, clubRows(t, target, true))

		t.Log("an undo spares later work, in a column that was never compared too")
		target.Exec(t, "update player set note = 'later' where id = 5; insert into visit values ('Ely', 1, 'new')")
		later := clubRows(t, target, true)
		require.Len(t, p.replay(1, "undo", applied.Run).Changed, 2)
		require.Equal(t, later, clubRows(t, target, true))
		target.Exec(t, "update player set note = 'new' where id = 5; delete from visit where note = 'new'")
		p.replay(0, "undo", applied.Run)
		require.Equal(t, drifted, clubRows(t, target, true))

		t.Log("neither a plan nor a script writes over a changed row, and a script lets no delete cascade")
		for _, later := range [][2]string{
			{"update team set name = 'OLD' where id = 1", "update team set name = 'old' where id = 1"},
			{"insert into medal values (91, 90)", "delete from medal where id = 91"},
		} {
			target.Exec(t, later[0])
			before := clubRows(t, target, true)
			_, err := runScript(t, target, script)
			require.Error(t, err)
			if engine.Name == enginetest.MySQL.Name {
				_, _ = runScript(t, target, script, "--force")
			}
			require.Equal(t, before, clubRows(t, target, true))
			target.Exec(t, later[1])
		}
		target.Exec(t, "update team set name = 'OLD' where id = 1")
		changed := p.replay(1, "apply", plan)
		require.Zero(t, changed.Applied)
		require.Len(t, changed.Changed, 1)
		require.Equal(t, replay.Trouble{Entity: changed.Changed[0].Entity, UID: "1", Message: "it has been changed since"}, changed.Changed[0])
		rest := p.replay(1, "apply", plan, "--skip-changed")
		require.Equal(t, applied.Applied-1, rest.Applied)
		p.replay(0, "undo", rest.Run)
		target.Exec(t, "update team set name = 'old' where id = 1")

		mustRunScript(t, target, script)
		require.Equal(t, wanted, clubRows(t, target, false))
	})
}

func TestPlanScriptAndUndoUnderRules(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		source := engine.New(t, `create table t (id int primary key, total decimal(10, 4), paid char(1), name varchar(9));
			insert into t values (1, 1.234, 'Y', 'a'), (2, 2.004, 'N', 'b'), (3, 3, 'Y', 'c'), (5, 5.678, 'N', 'e');
			create table visit (town varchar(9)); insert into visit values ('Ely'), ('Rye')`)
		target := engine.New(t, `create table t (id int primary key, total decimal(10, 2), paid int, name varchar(9), gone int);
			insert into t values (1, 9, 1, 'A', 0), (2, 2, 1, 'b', 0), (3, 0, 0, 'x', 1), (4, 4, 0, 'd', 0);
			create table visit (town varchar(9), gone int); insert into visit values ('Ely', 1), ('Ely', 0), ('Ely', 0), ('Rye', 1)`)
		flags := []string{"--extra", "delete", "--config", configFile(t, `
tables:
  t:
    target: {deleted: gone}
    columns: {total: {tolerance: 0.005}, paid: {map: {Y: 1, N: 0}}, name: {ignore_case: true}}
  visit:
    target: {deleted: gone}
`)}
		rows := func() []string {
			return append(target.Query(t, "select * from t order by id"), target.Query(t, "select * from visit order by 1, 2")...)
		}
		p := pairOf(t, source.URL, target.URL)
		drifted := rows()
		synced := p.run(0, "sync", flags...)
		repaired := rows()
		require.Len(t, repaired, 10, "a marked row stays")
		p.replay(0, "undo", synced.RunID)
		require.Equal(t, drifted, rows())

		plan := p.review("--plan", flags...)
		applied := p.replay(0, "apply", plan)
		require.Equal(t, repaired, rows())
		require.Zero(t, p.replay(0, "apply", plan).Applied)
		p.replay(0, "undo", applied.Run)
		require.Equal(t, drifted, rows())

		mustRunScript(t, target, p.review("--sql", flags...))
		require.Equal(t, repaired, rows())
	})
}

func TestReviewOnPostgres(t *testing.T) {
	t.Parallel()
	p := newPair(t, `create table a (id int generated always as identity primary key, b int not null, doc json, tags text[], price money);
		create table b (id int primary key, a int not null references a); alter table a add foreign key (b) references b;
		create table c (id int primary key, b int references b, found text)`,
		`with made as (insert into a (b, doc, tags, price) values (7, '{"b": 1, "a": 2}', '{x,"y z"}', 1.5) returning id) insert into b select 7, id from made;
		insert into c values (1, 7, E'two\nlines\\'), (2, null, 'NULL')`,
		`insert into c values (2, null, null);
		with made as (insert into a overriding system value values (9, 9, '[1,  2]', '{NULL}', 2) returning id) insert into b select 9, id from made`)
	target := &enginetest.DB{Engine: enginetest.Postgres, URL: p.target}

	t.Log("a plan brings the parents that its rows need, from tables that were not selected")
	plan := p.review("--plan", "--table", "c")
	shown := start(t, nil, "apply", plan, "--dry-run")
	require.Zero(t, shown.wait())
	for _, text := range []string{"4 changes", "update public.c 2\n  ~ found: NULL -> \"NULL\"\n", "insert public.b 7\n", `  + found: "two\nlines\\"`} {
		require.Contains(t, shown.stdout.String(), text)
	}

	t.Log("it is for one target")
	other := (&pair{t: t, target: p.source, broker: p.broker}).startReplay("apply", plan)
	require.Equal(t, 2, other.wait())
	require.Contains(t, other.stderr.String(), "--target-moved")

	t.Log("a script writes cycles of NOT NULL keys, and advances sequences")
	mustRunScript(t, target, p.review("--sql", "--extra", "delete"))
	p.requireEqual()
	require.Equal(t, "2", value(t, p.target, "select nextval('a_id_seq')"))
}

func TestJournalFlags(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table t (id int primary key, v int)", "insert into t values (1, 1)", "insert into t values (1, 0)")
	drift := func() { pgtest.Exec(t, p.target, "update t set v = 0") }
	noFolder := filepath.Join(configFile(t, ""), "under a file")

	stopped := p.run(2, "sync", "--data-dir", noFolder, "--undo", "required")
	require.Contains(t, stopped.stderr, "--undo is required")
	require.Equal(t, "0", value(t, p.target, "select v from t"))

	warned := p.run(0, "sync", "--data-dir", noFolder)
	require.Contains(t, warned.stderr, "the undo journal cannot be kept")
	require.False(t, warned.Undo)

	folder := t.TempDir()
	drift()
	require.False(t, p.run(0, "sync", "--data-dir", folder, "--undo", "off").Undo)
	require.NoDirExists(t, filepath.Join(folder, "undo"))

	drift()
	old := filepath.Join(folder, "undo", p.run(0, "sync", "--data-dir", folder).RunID+".jsonl")
	for _, path := range []string{old, filepath.Dir(old)} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Zero(t, info.Mode().Perm()&0o077, "others may read %s", path)
	}
	require.NoError(t, os.Chtimes(old, time.Time{}, time.Now().AddDate(0, 0, -31)))

	t.Log("an agent keeps a journal too, and removes those that are past their time")
	drift()
	source := p.agent(protocol.Source, "--repair")
	p.agent(protocol.Target, "--repair", "--data-dir", folder)
	awaitSessions(source, 1)
	source.kill()
	runs := journalsIn(t, folder)
	require.Len(t, runs, 1)
	require.NoFileExists(t, old)
	p.replay(0, "undo", runs[0], "--data-dir", folder)
	require.Equal(t, "0", value(t, p.target, "select v from t"))
}

// journalsIn returns the ids of the runs that have a journal in a data folder.
func journalsIn(t testing.TB, dataDir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dataDir, "undo", "*.jsonl"))
	require.NoError(t, err)
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(filepath.Base(path), ".jsonl")
	}
	return paths
}

func TestASyncWarnsOfAnotherLinksStricterPolicies(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "")
	p.run(0, "audit")
	warnings := func(flags ...string) string {
		sync := p.start("sync", append(flags, "--target-id", "other")...)
		require.Zero(t, sync.wait())
		return sync.stderr.String()
	}
	require.NotContains(t, warnings("--extra", "delete"), "stricter", "nobody has chosen a policy")

	p.configure(`{"extra": "keep", "entities": {"public.purchase": {"conflict": "manual"}}}`)
	require.Contains(t, warnings("--extra", "delete"), "has the same target and stricter policies (extra: keep, conflict: manual for public.purchase)")
	require.NotContains(t, warnings("--exclude", "purchase"), "stricter")
}

func TestUndoPutsBackWhatOnlyALaxMySQLSessionStores(t *testing.T) {
	t.Parallel()
	const schema = "create table t (id int primary key, size enum('s', 'm') not null, day date); create table bag (size enum('s'));"
	source := enginetest.MySQL.New(t, schema+"insert into t values (1, 's', '2026-01-01')")
	target := enginetest.MySQL.New(t, schema+`set sql_mode = 'ALLOW_INVALID_DATES';
		insert into t values (1, 'xl', null), (2, 'xl', null), (3, 'm', '2026-02-30'); insert into bag values ('xl'), ('s')`)
	source.Exec(t, "insert into bag values ('s')")
	rows := func() []string {
		return target.Query(t, "select concat_ws(' ', id, size + 0, day) from t union all select size + 0 from bag order by 1")
	}
	before := rows()
	p := pairOf(t, source.URL, target.URL)
	synced := p.run(0, "sync", "--extra", "delete")
	require.EqualValues(t, 4, synced.Applied)
	p.replay(0, "undo", synced.RunID)
	require.Equal(t, before, rows())
}

func TestAScriptForSQLiteTellsAnIntegerFromAnEqualReal(t *testing.T) {
	t.Parallel()
	source := enginetest.SQLite.New(t, "create table bag (n); insert into bag values (2), (3.0)")
	target := enginetest.SQLite.New(t, "create table bag (n); insert into bag values (2), (2.0), (3.0), (3)")
	mustRunScript(t, target, pairOf(t, source.URL, target.URL).review("--sql", "--extra", "delete"))
	require.Equal(t, []string{"2", "3.0"}, target.Query(t, "select quote(n) from bag order by 1"))
}
