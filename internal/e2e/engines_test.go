package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
)

const (
	portableSchema = `
		CREATE TABLE city (code varchar(10) PRIMARY KEY, name varchar(40) UNIQUE);
		CREATE TABLE person (id integer PRIMARY KEY, city varchar(10), boss integer, token {uuid}, active boolean, born date,
			FOREIGN KEY (city) REFERENCES city (code), FOREIGN KEY (boss) REFERENCES person (id));
		CREATE TABLE sale (person integer, n integer, total decimal(12,2), weight double precision, placed {clock}, seen {instant},
			extra {json}, photo {bytes}, PRIMARY KEY (person, n), FOREIGN KEY (person) REFERENCES person (id) ON DELETE CASCADE);
		CREATE TABLE log (line varchar(20));`

	portableSource = `
		INSERT INTO city VALUES ('Osl', 'Oslo'), ('mal', 'Malmö 😀'), ('a', 'first'), ('b', 'second');
		INSERT INTO person VALUES (1, 'Osl', NULL, '0b9ef4a6-51c1-4b0e-9f3d-6a1f4f0c2d7e', true, '1969-07-20'), (2, 'mal', 1, NULL, false, NULL),
			(3, NULL, 2, NULL, NULL, NULL);
		UPDATE person SET boss = 3 WHERE id = 2;
		INSERT INTO sale VALUES (1, 1, 19.90, 0.1, '2026-09-15 10:00:00.25', '2026-09-15 07:00:00', '{"b": [1, null], "a": "é"}', NULL),
			(3, 1, -0.01, 1e300, NULL, NULL, 'null', NULL);
		INSERT INTO log VALUES ('same'), ('same'), (''), (NULL);`

	// The target has extras with children, one of which holds a unique value, swapped unique values, and too many copies.
	portableTarget = `
		INSERT INTO city VALUES ('old', 'Oslo'), ('mal', 'Malmo'), ('a', 'second'), ('b', 'first');
		INSERT INTO person VALUES (1, 'old', NULL, NULL, false, '1969-07-20'), (9, 'mal', 1, NULL, true, NULL);
		INSERT INTO sale (person, n, total) VALUES (1, 1, 19.9), (9, 1, 5);
		INSERT INTO log VALUES ('same'), (''), ('');`
)

func eachOrderedPair(t *testing.T, test func(t *testing.T, from, to enginetest.Engine)) {
	enginetest.Each(t, func(t *testing.T, from enginetest.Engine) {
		for _, to := range enginetest.All {
			t.Run(to.Name, func(t *testing.T) { test(t, from, to) })
		}
	})
}

func TestSyncBetweenAnyTwoEngines(t *testing.T) {
	eachOrderedPair(t, func(t *testing.T, from, to enginetest.Engine) {
		source, target := from.New(t, portableSchema+portableSource), to.New(t, portableSchema+portableTarget)
		p := pairOf(t, source.URL, target.URL)
		require.EqualValues(t, 15, p.run(1, "audit").DiscrepanciesOpen, "%q", p.open())
		p.run(0, "sync", "--extra", "delete")
		require.Zero(t, p.run(0, "sync").Applied)

		// The judge is the target's own engine, which has run the source's script itself.
		wanted := to.New(t, portableSchema+portableSource)
		for _, query := range []string{
			"SELECT * FROM city", "SELECT * FROM person", "SELECT * FROM log",
			"SELECT person, n, total, weight, placed, seen, photo, replace(concat(extra), ' ', '') LIKE '%[1,null]%' FROM sale",
		} {
			require.ElementsMatch(t, wanted.Query(t, query), target.Query(t, query))
		}
	})
}

func TestADatabaseComparedWithItselfIsNamed(t *testing.T) {
	const tables, warning = "CREATE TABLE a (id integer PRIMARY KEY); CREATE TABLE b (id integer PRIMARY KEY)", "are one database"
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		url := engine.New(t, tables).URL
		alias := strings.NewReplacer("postgres:", "postgresql:", "mysql:", "mariadb:", "sqlite:/", "sqlite:/./").Replace(url)
		p := pairOf(t, url, alias)
		require.Contains(t, p.run(0, "audit").stderr, warning)

		config := configFile(t, "tables: {a: {target: {table: b}}}")
		require.NotContains(t, p.run(0, "audit", "--table", "a", "--config", config).stderr, warning)
		require.NotContains(t, pairOf(t, url, engine.New(t, tables).URL).run(0, "audit").stderr, warning)
	})
}

func TestIncrementalBetweenAnyTwoEngines(t *testing.T) {
	const table = "CREATE TABLE item (id integer PRIMARY KEY, n integer, updated_at {clock} NOT NULL);"
	eachOrderedPair(t, func(t *testing.T, from, to enginetest.Engine) {
		source := from.New(t, table+"INSERT INTO item VALUES (1, 0, '2026-01-01 10:00:00'), (2, 0, '2026-01-01 10:00:00'), (3, 0, '2026-01-01 10:00:00')")
		target := to.New(t, table)
		p := pairOf(t, source.URL, target.URL)
		p.run(0, "sync", "--incremental", "--page-size", "2")
		source.Exec(t, "UPDATE item SET n = 7, updated_at = '2026-01-02 00:00:00.5' WHERE id = 1")
		p.run(0, "sync", "--incremental", "--page-size", "2")
		require.Equal(t, []string{"1|7", "2|0", "3|0"}, target.Query(t, "SELECT id, n FROM item ORDER BY id"))
	})
}

func TestAValueThatTheTargetCannotHoldIsNamed(t *testing.T) {
	source := enginetest.Postgres.New(t, "CREATE TABLE price (id int PRIMARY KEY, amount numeric); INSERT INTO price VALUES (1, 1.5), (2, 12345678901234567.891)")
	for _, engine := range []enginetest.Engine{enginetest.MySQL, enginetest.SQLite} {
		target := engine.New(t, "CREATE TABLE price (id integer PRIMARY KEY, amount decimal(30,2))")
		done := pairOf(t, source.URL, target.URL).run(1, "sync")
		require.Contains(t, done.stderr, `cannot hold "12345678901234567.891"`)
		require.Contains(t, done.stderr, "public.price: 1 row not written\n  2: column amount ")
		require.Equal(t, []string{"1"}, target.Query(t, "SELECT id FROM price"))
	}
}

func TestKeysThatMySQLStoresInAnotherFormAreFoundAgain(t *testing.T) {
	const schema = "CREATE TABLE spot (lat %s PRIMARY KEY, n integer); CREATE TABLE page (title %s PRIMARY KEY, n integer);"
	const rows = "INSERT INTO spot VALUES (47.606209, 1), (1234.567749, 1), (0.1, 1); INSERT INTO page VALUES ('Ёж', 1), ('ёж', 1), ('a', 1);"
	const drift = "UPDATE spot SET n = 2; UPDATE page SET n = 2; DELETE FROM page WHERE title = 'a'; DELETE FROM spot WHERE lat > 1000"
	my := enginetest.MySQL.New(t, fmt.Sprintf(schema, "float(10,6)", "varbinary(9)")+rows)
	pg := enginetest.Postgres.New(t, fmt.Sprintf(schema, "numeric(10,6)", "text")+rows)

	pg.Exec(t, drift)
	require.EqualValues(t, 6, pairOf(t, my.URL, pg.URL).run(0, "sync", "--extra", "delete").Applied)
	my.Exec(t, drift)
	require.EqualValues(t, 6, pairOf(t, pg.URL, my.URL).run(0, "sync", "--extra", "delete").Applied)
	require.Equal(t, []string{"0.100000|1", "47.606209|1", "1234.567749|1"}, pg.Query(t, "SELECT lat, n FROM spot ORDER BY lat"))
	require.Equal(t, []string{"1", "1", "1", "1", "1", "1"}, my.Query(t, "SELECT n FROM spot UNION ALL SELECT n FROM page"))
}
