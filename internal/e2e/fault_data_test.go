package e2e

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"sverka/internal/agent/plan"
)

// league has a cycle of foreign keys, a table large enough to be narrowed by digests, and one with no key.
const league = `
	create table team (id int primary key, captain int);
	create table player (id int primary key, team int references team, shirt int not null unique deferrable);
	alter table team add foreign key (captain) references player;
	create table score (id int primary key, player int not null references player, points int);
	create table medal (id int primary key, player int references player);
	create table visit (town text, fans int);
	create table memo (id int primary key, text text);
	insert into team select n from generate_series(1, 5) n;
	insert into player select n, (n + 1) / 2, n from generate_series(1, 10) n;
	update team set captain = id * 2;
	insert into score select n, case when n < 5 then 10 else 1 + n % 8 end, n from generate_series(1, 1500) n;
	insert into medal select n, n from generate_series(1, 10) n;
	insert into visit values ('Ely', 1), ('Ely', 1), ('Ely', 1), ('Тверь', 2), ('Тверь', 2)`

// leagueDrift leaves the target with a table to fill, a missing cycle and an extra one, changed rows, two rows that
// swap a unique value, and too few and too many copies of a keyless row. From then on, the target notes each delete.
const leagueDrift = `
	delete from medal;
	delete from score where player = 10 or id % 300 = 0;
	update team set captain = null where id = 5; delete from player where team = 5; delete from team where id = 5;
	update score set points = -1 where id % 401 = 0;
	update player set shirt = 0 where id = 1; update player set shirt = 1 where id = 2; update player set shirt = 2 where id = 1;
	insert into team values (90); insert into player values (90, 90, 90); update team set captain = 90 where id = 90;
	insert into score values (9002, 90, 0), (9003, 1, 0);
	delete from visit where town = 'Ely'; insert into visit values ('Ely', 1), ('Тверь', 2);
	insert into memo values (1, 'ours');

	create table deleted (row_text text);
	create function note_delete() returns trigger language plpgsql as
		$$ begin insert into deleted values (tg_table_name || ' ' || old::text); return null; end $$;
	do $$ declare name text; begin
		foreach name in array '{team, player, score, medal, visit, memo}'::text[] loop
			execute format('create trigger note after delete on %I for each row execute function note_delete()', name);
		end loop;
	end $$`

const (
	acceptedExtra = "insert into score values (9001, 1, 0)"

	// returningRow is one of the doomed, which giveBack gives to the source.
	returningRow = "score (9003,1,0)"
	giveBack     = "insert into score values (9003, 1, 0)"

	freshDrift = "update score set points = -2 where id = 7"
)

var (
	// stayingRows are the extras that nothing may delete: an operator accepted one, and the other's table keeps its extras.
	stayingRows = []string{"score (9001,1,0)", "memo (1,ours)"}

	// doomedRows are the extras that go if there is leave to delete.
	doomedRows = []string{"team (90,90)", "player (90,90,90)", "score (9002,90,0)", returningRow, "visit (Тверь,2)"}
)

// leagueRows reads a database without Sverka.
func (p *pair) leagueRows(url string) []string {
	p.t.Helper()
	var selects []string
	for _, table := range []string{"team", "player", "score", "medal", "visit", "memo"} {
		selects = append(selects, "select '"+table+" ' || t::text from "+table+" t")
	}
	return column(p.t, url, strings.Join(selects, " union all "))
}

// unlike lists the rows that the target lacks, and those that it has beyond the source's and these extras.
func (p *pair) unlike(extras []string) []string {
	p.t.Helper()
	want, got := slices.Concat(p.leagueRows(p.source), extras), p.leagueRows(p.target)
	return slices.Concat(without(want, got), without(got, want))
}

// takeDeleted answers the rows that the target has deleted since the last call, and requires that they were allowed to go.
func (p *pair) takeDeleted(allowed []string) []string {
	p.t.Helper()
	deleted := column(p.t, p.target, "delete from deleted returning row_text")
	require.Empty(p.t, without(deleted, allowed), "rows were deleted that should have stayed")
	return deleted
}

// writtenSince counts how the target has changed since it had these rows.
func (p *pair) writtenSince(before []string) plan.Counts {
	p.t.Helper()
	keys := func(rows []string) []string {
		for i := range rows {
			rows[i], _, _ = strings.Cut(rows[i], ",")
		}
		return rows
	}
	now := p.leagueRows(p.target)
	come, gone := keys(without(now, before)), keys(without(before, now))
	inserted, deleted := len(without(come, gone)), len(without(gone, come))
	return plan.Counts{Inserted: int64(inserted), Updated: int64(len(come) - inserted), Deleted: int64(deleted)}
}

// without subtracts multisets.
func without(rows, others []string) (rest []string) {
	copies := map[string]int{}
	for _, row := range others {
		copies[row]++
	}
	for _, row := range rows {
		if copies[row]--; copies[row] < 0 {
			rest = append(rest, row)
		}
	}
	return rest
}
