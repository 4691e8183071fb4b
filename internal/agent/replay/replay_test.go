package replay_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent/journal"
	"sverka/internal/agent/planfile"
	"sverka/internal/agent/replay"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/pgtest"
)

type quiet struct{}

func (quiet) Step(string, int64) {}
func (quiet) Add(int64)          {}
func (quiet) Warn(string)        {}

func newJournal(t *testing.T, mode journal.Mode, warn func(string)) (*journal.Journal, journal.Folder) {
	t.Helper()
	dir := t.TempDir()
	folder := journal.Folder{DataDir: func() (string, error) { return dir, nil }}
	j := journal.New(journal.Options{Mode: mode, Folder: folder}, nil, warn)
	j.Begin("run", protocol.LinkKey{})
	t.Cleanup(j.Close)
	return j, folder
}

func undo(t *testing.T, db connector.Database, folder journal.Folder, skipChanged bool) *replay.Result {
	t.Helper()
	data, _, err := folder.Open("run")
	require.NoError(t, err)
	defer data.Close()
	file, err := planfile.Open(data)
	require.NoError(t, err)
	writer, err := db.Writer(t.Context(), connector.WriteOptions{})
	require.NoError(t, err)
	defer writer.Close()
	result, err := replay.Run(t.Context(), db, writer, file, replay.Options{SkipChanged: skipChanged, Progress: quiet{}})
	require.NoError(t, err)
	return result
}

func TestARowThatOneRunWroteSeveralTimes(t *testing.T) {
	const schema = "create table t (id int primary key, v int);"
	source := enginetest.SQLite.New(t, schema)
	target := enginetest.SQLite.New(t, schema+"insert into t values (1, 0), (3, 0)")
	pair := enginetest.NewPair(t, source, target)
	j, folder := newJournal(t, journal.Required, nil)
	for _, rows := range []string{"(1, 1), (2, 1)", "(1, 2), (3, 2)"} {
		source.Exec(t, "delete from t; insert into t values "+rows)
		require.Empty(t, pair.Target.Apply(t, connector.WriteOptions{Journal: j}, pair.Changes(t)))
	}
	original := []string{"1|0", "3|0"}
	rows := func() []string { return target.Query(t, "select * from t order by 1") }

	// As the run left it, as half an undo leaves it, and as a whole one does.
	for _, state := range []string{"(1, 2), (3, 2)", "(1, 1), (2, 1)", "(1, 0), (3, 0)"} {
		target.Exec(t, "delete from t; insert into t values "+state)
		result := undo(t, pair.Target, folder, false)
		require.Empty(t, result.Changed, state)
		require.Empty(t, result.Refused, state)
		require.Equal(t, original, rows(), state)
	}

	target.Exec(t, "delete from t; insert into t values (1, 9), (3, 2)")
	require.Len(t, undo(t, pair.Target, folder, false).Changed, 1)
	require.Equal(t, []string{"1|9", "3|2"}, rows())
	require.Len(t, undo(t, pair.Target, folder, true).Changed, 1)
	require.Equal(t, []string{"1|9", "3|0"}, rows())
}

func TestEveryKindOfValueComesBack(t *testing.T) {
	t.Parallel()
	source := enginetest.Postgres.New(t, "create table t (id int primary key, v int); insert into t values (1, 1)")
	target := enginetest.Postgres.New(t, `create type mood as enum ('ok'); create type pair as (a int, b text);
		create table t (id int primary key, v int, twice int generated always as (v * 2) stored, n int generated always as identity,
			a numeric, b float8, c json, d text[], e int4range, f pair, g mood, h interval, i xml, j char(4), k point, l money, m timetz, touched int);
		insert into t (id, v, a, b, c, d, e, f, g, h, i, j, k, l, m, touched)
		select id, 0, 1.500, '-0', '{"b":  1, "b": 2}', '[0:1]={"a b",NULL}', '[1,3)', '(,"")', 'ok', '1 mon -3 days', '<a/>', 'x', '(1.5,2)', 1.25, '10:00+03', 0
		from generate_series(1, 2) id;
		create function touch() returns trigger language plpgsql as $$ begin
			if new.v = 1 then new.touched = 1; end if; return new; end $$;
		create trigger touch before update on t for each row execute function touch()`)
	rows := func() []string { return target.Query(t, "select t::text from t order by id") }
	original := rows()
	pair := enginetest.NewPair(t, source, target)
	j, folder := newJournal(t, journal.Required, nil)
	require.Empty(t, pair.Target.Apply(t, connector.WriteOptions{Journal: j}, pair.Changes(t)))
	require.Equal(t, []string{"1|1"}, target.Query(t, "select id, touched from t"))

	result := undo(t, pair.Target, folder, false)
	require.Empty(t, result.Refused)
	require.Equal(t, original, rows())
}

func TestAColumnThatTheWriterMayNotRead(t *testing.T) {
	t.Parallel()
	source := enginetest.Postgres.New(t, "create table t (id int primary key, v int); insert into t values (1, 1)")
	target := enginetest.Postgres.New(t, "create table t (id int primary key, v int, secret text); insert into t values (1, 0, 'x')")
	pgtest.Exec(t, target.URL, "revoke select on t from current_user; grant select (id, v) on t to current_user")
	pair := enginetest.NewPair(t, source, target)
	changes := pair.Changes(t)

	required, _ := newJournal(t, journal.Required, nil)
	writer, err := pair.Target.Writer(t.Context(), connector.WriteOptions{Journal: required})
	require.NoError(t, err)
	_, err = writer.Apply(t.Context(), nil, changes)
	writer.Close()
	require.ErrorContains(t, err, "the rows of public.t cannot be kept whole")
	require.Equal(t, []string{"0"}, target.Query(t, "select v from t"))

	var warnings []string
	optional, _ := newJournal(t, journal.On, func(text string) { warnings = append(warnings, text) })
	require.Empty(t, pair.Target.Apply(t, connector.WriteOptions{Journal: optional}, changes))
	require.Len(t, warnings, 1)
	require.False(t, optional.Kept())
	require.Equal(t, []string{"1"}, target.Query(t, "select v from t"))
}
