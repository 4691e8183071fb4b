package postgres

import (
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/testkit/pgtest"
)

func TestKeysAreOnlyThoseThatCanBeTrusted(t *testing.T) {
	f := newFixture(t, `
		CREATE TABLE primary_first (a int NOT NULL UNIQUE, b int, c int, d int, PRIMARY KEY (c, b) INCLUDE (d));
		CREATE TABLE narrowest (a int NOT NULL, z int NOT NULL UNIQUE, y int NOT NULL UNIQUE, UNIQUE (a, z));
		CREATE TABLE nullable (a int UNIQUE);
		CREATE TABLE partial (a int NOT NULL); CREATE UNIQUE INDEX ON partial (a) WHERE a > 0;
		CREATE TABLE expression (a int NOT NULL, b int NOT NULL); CREATE UNIQUE INDEX ON expression (a, abs(b));

		CREATE TABLE invalid (a int NOT NULL) PARTITION BY LIST (a);
		CREATE TABLE invalid_1 PARTITION OF invalid DEFAULT;
		CREATE UNIQUE INDEX ON ONLY invalid (a);

		CREATE TABLE by_leaves (id int, day date NOT NULL) PARTITION BY RANGE (day);
		CREATE TABLE leaf_1 PARTITION OF by_leaves (PRIMARY KEY (id)) FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
		CREATE TABLE leaf_2 PARTITION OF by_leaves (PRIMARY KEY (id)) DEFAULT;`)
	keys := map[string][]string{}
	for _, table := range f.catalog().Tables {
		keys[table.Name] = table.Key
	}
	require.Equal(t, map[string][]string{
		"primary_first": {"c", "b"}, "narrowest": {"y"}, "by_leaves": {"id", "day"},
		"nullable": nil, "partial": nil, "expression": nil, "invalid": nil,
	}, keys)
}

func TestEachRowBelongsToOneEntity(t *testing.T) {
	f := newFixture(t, `
		CREATE TABLE shop (id int PRIMARY KEY) PARTITION BY HASH (id);
		CREATE TABLE shop_0 PARTITION OF shop FOR VALUES WITH (MODULUS 1, REMAINDER 0);
		CREATE TABLE sale (id int PRIMARY KEY, shop int, via int) PARTITION BY RANGE (id);
		CREATE TABLE sale_1 PARTITION OF sale (FOREIGN KEY (shop) REFERENCES shop) FOR VALUES FROM (0) TO (10);
		CREATE TABLE sale_2 PARTITION OF sale DEFAULT PARTITION BY LIST (id);
		CREATE TABLE sale_2a (via int REFERENCES shop, shop int REFERENCES shop, id int NOT NULL);
		ALTER TABLE sale_2 ATTACH PARTITION sale_2a DEFAULT;
		INSERT INTO sale VALUES (1), (11);

		CREATE TABLE city (name text); CREATE TABLE capital () INHERITS (city);
		INSERT INTO city VALUES ('Tver'); INSERT INTO capital VALUES ('Riga');`)
	views, r := f.views(), f.reader()
	require.Len(t, views, 4)
	require.ElementsMatch(t, []connector.ForeignKey{
		{Columns: []string{"shop"}, Parent: "public.shop", ParentColumns: []string{"id"}},
		{Columns: []string{"via"}, Parent: "public.shop", ParentColumns: []string{"id"}},
	}, views["sale"].Table.ForeignKeys)
	require.Len(t, r.scan(views["sale"]), 2)
	require.Equal(t, []string{"11|NULL|NULL"}, spellAll(r.fetch(views["sale"], keyOf("11"))))
	require.Equal(t, []string{"Tver"}, spellAll(r.stream(views["city"])))
	require.Equal(t, []string{"Riga"}, spellAll(r.stream(views["capital"])))
}

func TestOnlyTheUsersOwnTablesAreListed(t *testing.T) {
	f := newFixture(t, `
		CREATE SCHEMA "Учёт"; CREATE TABLE "Учёт"."a; ""b"" \ 'c'" ("select" int PRIMARY KEY, gone int, "x.y" int GENERATED ALWAYS AS (2) STORED);
		ALTER TABLE "Учёт"."a; ""b"" \ 'c'" DROP gone; INSERT INTO "Учёт"."a; ""b"" \ 'c'" VALUES (1);
		CREATE TABLE no_columns (); INSERT INTO no_columns DEFAULT VALUES;
		CREATE VIEW v AS SELECT 1; CREATE MATERIALIZED VIEW m AS SELECT 1;
		CREATE EXTENSION citext; CREATE TABLE owned (id int); ALTER EXTENSION citext ADD TABLE owned;`)
	session, err := pgx.Connect(t.Context(), f.url)
	require.NoError(t, err)
	defer session.Close(t.Context())
	_, err = session.Exec(t.Context(), "CREATE TEMP TABLE passing (id int)")
	require.NoError(t, err)

	views, r := f.views(), f.reader()
	require.Len(t, views, 2)
	odd := views[`a; "b" \ 'c'`]
	require.True(t, odd.Columns[1].Generated)
	require.Equal(t, []string{"1|2"}, spellAll(r.fetch(odd, keyOf("1"))))
	require.Len(t, r.scan(views["no_columns"]), 1)
	require.False(t, f.catalog().Fed)
}

func TestFailuresToOpenNameTheCauseAndNotThePassword(t *testing.T) {
	server, err := url.Parse(pgtest.Shared(t).Admin)
	require.NoError(t, err)
	for address, cause := range map[string]string{
		"postgres://nobody_here:s3cret@" + server.Host + "/postgres":               "nobody_here",
		"postgres://" + server.Host + "/postgres?user=nobody_here&password=s3cret": "nobody_here",
		"postgres://u:s3cret@" + server.Host + "/postgres?sslmode=maybe":           "sslmode",
		"postgres://u:s3cret/x@" + server.Host + "/postgres":                       "%2F",
		"postgres://u:1/s3cret@" + server.Host + "/postgres":                       "%2F",
		"postgres://u:s3cret%@" + server.Host + "/postgres":                        "%25",
	} {
		_, err := Open(t.Context(), address)
		require.ErrorContains(t, err, cause, address)
		require.NotContains(t, err.Error(), "s3cret")
	}
}
