package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/pgtest"
)

const (
	events   = "create table events (id int primary key, updated_at timestamptz, payload text)"
	eventIDs = "select id from events order by 1"
)

func (p *pair) load(status int, flags ...string) finished {
	p.t.Helper()
	return p.run(status, "sync", append(flags, "--incremental")...)
}

func TestAPageMayEndInsideOneTimestamp(t *testing.T) {
	t.Parallel()
	p := newPair(t, events, "insert into events select n, '2026-11-03 10:00Z' from generate_series(11, 13) n", "")
	flags := []string{"--page-size", "2", "--overlap", "0s"}
	require.Contains(t, p.load(0, flags...).stderr, "CREATE INDEX")
	require.Equal(t, "11 12 13", value(t, p.target, eventIDs))

	pgtest.Exec(t, p.source, "create index on events (updated_at, id); insert into events values (100, '2026-11-03 10:00Z')")
	done := p.load(0, flags...)
	require.NotContains(t, done.stderr, "CREATE INDEX")
	require.EqualValues(t, 1, done.Applied, "only what is past the cursor, and 100 is past 13")
}

func TestTheCursorTakesACompositeKey(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table line (doc text, n int, changed timestamp, primary key (doc, n))",
		"insert into line select d, n, '2026-11-03' from unnest(array['a', 'B', 'я']) d, generate_series(8, 11) n", "")
	config := configFile(t, "tables: {line: {cursor: changed}}")
	require.EqualValues(t, 12, p.load(0, "--page-size", "5", "--config", config).Applied)
	p.requireEqual()
}

func TestALateCommitArrivesThroughTheOverlap(t *testing.T) {
	t.Parallel()
	p := newPair(t, events, "insert into events values (1, now())", "")
	slow, err := pgx.Connect(t.Context(), p.source)
	require.NoError(t, err)
	defer slow.Close(t.Context())
	_, err = slow.Exec(t.Context(), "begin; insert into events values (2, now())")
	require.NoError(t, err)
	pgtest.Exec(t, p.source, "insert into events values (3, now())")
	p.load(0)
	_, err = slow.Exec(t.Context(), "commit")
	require.NoError(t, err)

	p.load(0, "--overlap", "0s")
	require.Equal(t, "1 3", value(t, p.target, eventIDs), "it lies behind the cursor")
	p.load(0)
	require.Equal(t, "1 2 3", value(t, p.target, eventIDs))
}

func savesCursor(r *http.Request) bool {
	return r.Method == http.MethodPut && strings.HasPrefix(r.URL.Path, "/checkpoints/")
}

func TestAKillBetweenTheWriteAndTheCursorLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	p := newPair(t, events, "insert into events select n, '2026-11-03 10:00Z' from generate_series(1, 5) n",
		`create table writes (id int);
		 create function note() returns trigger language plpgsql as 'begin insert into writes values (new.id); return new; end';
		 create trigger note after insert or update on events for each row execute function note()`)
	direct, saving := p.broker, make(chan struct{}, 100)
	p.intercept(func(r *http.Request) bool {
		if savesCursor(r) {
			saving <- struct{}{}
		}
		return !savesCursor(r)
	})
	doomed := p.start("sync", "--incremental", "--page-size", "2")
	<-saving
	doomed.kill()
	require.Equal(t, "1 2", value(t, p.target, eventIDs))

	p.broker = direct
	p.load(0, "--page-size", "2", "--overlap", "0s")
	p.requireEqual()
	require.Equal(t, "1 2 3 4 5", value(t, p.target, "select id from writes order by 1"))
}

func TestARunStopsAtTheNewestRowOfItsStart(t *testing.T) {
	t.Parallel()
	p := newPair(t, events+"; create sequence busy start 100", "insert into events select n, now() from generate_series(1, 4) n", "")
	p.intercept(func(r *http.Request) bool {
		if savesCursor(r) {
			pgtest.Exec(t, p.source, "insert into events select nextval('busy'), now() from generate_series(1, 3)")
		}
		return true
	})
	p.load(0, "--page-size", "2")
	require.Equal(t, "1 2 3 4", value(t, p.target, eventIDs))
}

func TestTheCursorStaysBeforeARefusedRow(t *testing.T) {
	t.Parallel()
	p := newPair(t, events, "insert into events select n, now() + n * interval '1 hour' from generate_series(1, 5) n",
		"alter table events add constraint not_three check (id <> 3)")
	require.Contains(t, p.load(1, "--page-size", "2").stderr, "not_three")
	require.Equal(t, "1 2 4 5", value(t, p.target, eventIDs))
	pgtest.Exec(t, p.target, "alter table events drop constraint not_three")
	p.load(0, "--page-size", "2")
	p.requireEqual()
}

func TestANullCursorIsRefusedAndStopsNoOtherTable(t *testing.T) {
	t.Parallel()
	p := newPair(t, events+"; create table kind (id int primary key); create table good (id int primary key, kind int references kind, updated_at timestamptz)",
		"insert into events values (1, now()), (2, null); insert into kind values (1), (2); insert into good values (1, 1, now())", "")
	done := p.load(2)
	require.Regexp(t, "public.events was not compared: .*updated_at", done.stderr)
	require.Contains(t, done.stderr, "public.kind is skipped")
	require.Equal(t, "1", value(t, p.target, "select kind.id from kind left join good on good.kind = kind.id"), "with the row that it refers to")
}

func TestALoadNeverOverwritesWhatThePolicyProtects(t *testing.T) {
	t.Parallel()
	p := newPair(t, events, "insert into events values (1, now(), 'ours')", "insert into events values (1, now(), 'theirs')")
	require.Contains(t, p.load(2, "--conflict", "manual").stderr, "conflict policy is manual")
	p.configure(`{"conflict": "target_wins"}`)
	require.Contains(t, p.load(2).stderr, "conflict policy is target_wins")
	require.Equal(t, "theirs", value(t, p.target, "select payload from events"))
	p.load(0, "--conflict", "source_wins")
	p.requireEqual()
}
