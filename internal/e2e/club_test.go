package e2e

import (
	"slices"
	"testing"

	"sverka/internal/testkit/enginetest"
)

// club is a schema for every engine. It has a cycle of foreign keys, a table that refers to itself, a unique value, a
// cascade, and a table with no key.
const club = `
	create table team (id int primary key, name varchar(40), captain int);
	create table player (id int primary key, team int, coach int, shirt int unique, photo {bytes}, joined {clock},
		foreign key (team) references team (id), foreign key (coach) references player (id));
	create table medal (id int primary key, player int, foreign key (player) references player (id) on delete cascade);
	create table visit (town varchar(20), fans int);`

const (
	clubSource = `
		insert into team values (1, 'O''Hara $$ "x"', null), (2, 'Тверь
-- ;', null), (3, '', null);
		insert into player (id, team, shirt, joined) values (1, 1, 1, '2026-01-02 03:04:05.25'), (2, 1, 2, null), (3, 2, 3, null), (5, 3, 5, null), (4, 3, 90, null);
		update player set coach = 5 where id = 4; update player set coach = 4 where id = 5; update team set captain = 4 where id = 3;
		insert into medal values (1, 1), (2, 4);
		insert into visit values ('Ely', 1), ('Ely', 1), ('Ely', 1), ('Rye', null)`

	// clubTarget lacks a cycle and has one too many. Two of its rows have swapped a unique value, and an extra holds another
	// that a missing row needs. It has columns of its own, whose values no sync could bring back.
	clubTarget = `
		alter table player add column note varchar(20) default 'new'; alter table visit add column note varchar(20) default 'new';
		insert into team values (1, 'old', null), (2, null, null), (90, 'gone', null);
		insert into player (id, team, shirt, joined, note) values (1, 1, 2, '2020-01-01T10:00:00', 'a'), (2, 1, 1, null, 'b'), (3, 2, 3, null, null),
			(90, 90, 90, '2021-01-01T10:00:00', 'only here');
		update team set captain = 90 where id = 90; update player set coach = 90 where id = 90;
		insert into medal values (90, 90);
		insert into visit values ('Ely', 1, 'c'), ('Rye', null, 'd'), ('Rye', null, 'd'), ('Ayr', 2, 'e'), ('Ayr', 2, 'f')`
)

// newClub makes a source and a drifted target on one engine.
func newClub(t *testing.T, engine enginetest.Engine) (source, target *enginetest.DB) {
	t.Helper()
	closeCycle := "alter table team add foreign key (captain) references player (id);"
	photo := "update player set photo = x'00ff27' where id in (1, 90)"
	switch engine.Name {
	case enginetest.Postgres.Name:
		photo = `update player set photo = '\x00ff27' where id in (1, 90)`
	case enginetest.SQLite.Name:
		closeCycle = "alter table team drop column captain; alter table team add column captain int references player (id);"
	}
	return engine.New(t, club+closeCycle+clubSource+";"+photo), engine.New(t, club+closeCycle+clubTarget+";"+photo+"; update player set photo = null where id = 1")
}

// clubRows reads a club without Sverka: every column, or only those that both sides have.
func clubRows(t testing.TB, db *enginetest.DB, whole bool) []string {
	t.Helper()
	player := "id, team, coach, shirt, photo, joined"
	visit := "town, fans"
	if whole {
		player += ", cast(joined as char(30)), note"
		visit += ", note"
	}
	rows := slices.Concat(
		db.Query(t, "select 'team', id, name, captain from team"),
		db.Query(t, "select 'player', "+player+" from player"),
		db.Query(t, "select 'medal', id, player from medal"),
		db.Query(t, "select 'visit', "+visit+" from visit"),
	)
	slices.Sort(rows)
	return rows
}
