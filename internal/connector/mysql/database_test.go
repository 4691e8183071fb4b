package mysql_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/conformance"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/mysqltest"
)

func newDB(t *testing.T, script string) *enginetest.DB { return enginetest.MySQL.New(t, script) }

// as is the database as a new user with some grants has it.
func as(t *testing.T, db *enginetest.DB, grants ...string) *enginetest.DB {
	return &enginetest.DB{URL: mysqltest.Shared(t).User(t, db.URL, grants...)}
}

func nameOf(t *testing.T, db *enginetest.DB) string { return db.Query(t, "SELECT DATABASE()")[0] }

func TestEveryTypeOfKeyFindsItsRow(t *testing.T) {
	t.Parallel()
	var script, spoil strings.Builder
	counts := map[string]int{}
	for i, key := range [][3]string{
		{"bigint unsigned", "18446744073709551615", "18446744073709551614"},
		{"decimal(30,10)", "12345678901234567890.0000000001", "12345678901234567890.0000000002"},
		{"float", "0.1", "16777215"},
		{"double(9,2)", "1.14", "-0.07"},
		{"bit(64)", "~0", "~1"},
		{"year", "0", "2026"},
		{"datetime(6)", "'0000-00-00'", "'2026-01-01 00:00:00.000001'"},
		{"datetime", "'1000-01-01 00:00:01'", "'9999-12-31 23:59:59'"},
		{"date", "'2026-00-00'", "'2026-01-01'"},
		{"timestamp(3)", "'0000-00-00'", "'2026-01-01 00:00:00.001'"},
		{"time(1)", "'-100:00:00.5'", "'100:00:00'"},
		{"time", "'24:00:00'", "'00:00:00'"},
		{"varbinary(4)", "x'ff'", "x'ff00'"},
		{"enum('2','1')", "'1'", "'2'"},
		{"varchar(9) CHARACTER SET cp1251", "'ёж'", "'?'"},
		{"char(3)", "''", "'a'"},
	} {
		name := fmt.Sprintf("key `%d` $?", i)
		quoted := "`" + strings.ReplaceAll(name, "`", "``") + "`"
		fmt.Fprintf(&script, "CREATE TABLE %[1]s (%[1]s %[2]s PRIMARY KEY, n int); INSERT INTO %[1]s VALUES (%[3]s, 1), (%[4]s, 2);", quoted, key[0], key[1], key[2])
		fmt.Fprintf(&spoil, "UPDATE %s SET n = n + 2;", quoted)
		counts[name] = 2
	}
	source := newDB(t, lax+script.String())
	conformance.Reading(t, source.Open(t), counts)
	enginetest.NewPair(t, source, newDB(t, lax+script.String()+spoil.String())).MustMend(t)
}

func TestAKeyThatCouldNotBeWrittenIsStillFound(t *testing.T) {
	t.Parallel()
	conformance.Reading(t, newDB(t, `SET sql_mode = 'ALLOW_INVALID_DATES';
		CREATE TABLE day (k date PRIMARY KEY); INSERT INTO day VALUES ('2026-02-30');
		CREATE TABLE member (k enum('a') PRIMARY KEY); INSERT INTO member VALUES ('b');
		CREATE TABLE legacy (k varchar(3) CHARACTER SET cp1251 PRIMARY KEY); INSERT INTO legacy VALUES (x'98')`).Open(t),
		map[string]int{"day": 1, "member": 1, "legacy": 1})
}

func TestACollationNeverPicksTheWrongRow(t *testing.T) {
	t.Parallel()
	const city = "CREATE TABLE city (code varchar(9) %s PRIMARY KEY, name varchar(9));"
	target := newDB(t, fmt.Sprintf(city, "COLLATE utf8mb4_general_ci")+"INSERT INTO city VALUES ('osl', 'kept'), ('rig ', 'kept'), ('mál', 'kept')")
	pair := enginetest.NewPair(t,
		enginetest.Postgres.New(t, fmt.Sprintf(city, "")+"INSERT INTO city VALUES ('Osl', 'new'), ('rig', 'new'), ('mal', 'new')"), target)

	var blind []connector.Change
	for _, change := range pair.Changes(t) {
		if change.IfMatch = ""; change.Mode == connector.Upsert {
			blind = append(blind, change)
		}
	}
	outcomes := pair.Apply(t, blind)
	require.Len(t, outcomes, 3)
	require.Equal(t, "osl", outcomes["city Osl"].Needs[0].UID)
	require.Empty(t, pair.Apply(t, []connector.Change{{View: pair.Target.Views["city"], UID: "OSL", Mode: connector.Delete}}))
	require.Equal(t, []string{"mál|kept", "osl|kept", "rig |kept"}, target.Query(t, "SELECT * FROM city ORDER BY code"))

	pair.MustMend(t)
}

func TestAReferenceLeadsToTheKeyAsItsParentSpellsIt(t *testing.T) {
	t.Parallel()
	const schema = `CREATE TABLE city (code varchar(9) PRIMARY KEY);
		CREATE TABLE shop (id int PRIMARY KEY, city varchar(9), FOREIGN KEY (CITY) REFERENCES city (CODE) ON DELETE CASCADE);`
	source := newDB(t, schema+"INSERT INTO city VALUES ('Osl'); INSERT INTO shop VALUES (1, 'OSL')")
	require.Equal(t, [][]row.Value{{{Text: "Osl"}}}, enginetest.Alone(t, source.Open(t)).Rows(t, "shop")["1"].Parents)
	enginetest.NewPair(t, source, newDB(t, schema)).MustMend(t)

	// Replacing a parent with one in another letter case must not take the child along.
	source.Exec(t, "UPDATE shop SET city = 'Osl'")
	enginetest.NewPair(t, source, newDB(t, schema+"INSERT INTO city VALUES ('osl'); INSERT INTO shop VALUES (1, 'osl')")).MustMend(t)
}

func TestATextKeyPairedWithAUUIDIsFoundInAnySpelling(t *testing.T) {
	t.Parallel()
	target := newDB(t, "CREATE TABLE t (id varchar(36) COLLATE utf8mb4_bin PRIMARY KEY, n int); INSERT INTO t VALUES (upper('"+uuid+"'), 0)")
	source := enginetest.Postgres.New(t, "CREATE TABLE t (id uuid PRIMARY KEY, n int); INSERT INTO t VALUES ('"+uuid+"', 1)")
	enginetest.NewPair(t, source, target).MustMend(t)
	require.Equal(t, []string{strings.ToUpper(uuid) + "|1"}, target.Query(t, "SELECT * FROM t"))
}

func TestPagesFollowAnEnumKeyAndZeroDates(t *testing.T) {
	t.Parallel()
	side := enginetest.Alone(t, newDB(t, lax+`CREATE TABLE t (k enum('z','a','m') PRIMARY KEY, changed datetime NOT NULL);
		INSERT INTO t VALUES ('z', 0), ('a', 0), ('m', 0)`).Open(t))
	pager := side.Begin(t).Pager()
	newest, err := pager.Newest(t.Context(), side.Views["t"], 1)
	require.NoError(t, err)
	page, keys := connector.Page{Cursor: 1, Until: newest, Limit: 1}, ""
	for range 4 {
		require.NoError(t, pager.Page(t.Context(), side.Views["t"], page, func(r connector.Row) error {
			page.After, keys = []row.Value{r.Values[1], r.Values[0]}, keys+r.Values[0].Text
			return nil
		}))
	}
	require.Equal(t, "amz", keys)
}

func TestAnUpdateDoesNotTouchAColumnThatIsRight(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE t (id int PRIMARY KEY, n int, changed timestamp NULL ON UPDATE current_timestamp);"
	enginetest.NewPair(t,
		newDB(t, table+"INSERT INTO t VALUES (1, 1, '2020-01-01')"), newDB(t, table+"INSERT INTO t VALUES (1, 0, '2020-01-01')")).MustMend(t)
}

func TestATableWithNoTransactionsIsComparedButNotWritten(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE t (id int PRIMARY KEY) ENGINE=MyISAM;"
	pair := enginetest.NewPair(t, newDB(t, table+"INSERT INTO t VALUES (1)"), newDB(t, table))
	require.Contains(t, pair.Mend(t)["t 1"].Message, "t is a MyISAM table")
	require.Equal(t, []string{"t 1"}, pair.Differences(t))
}

func TestAValueLargerThanAPacketFailsAlone(t *testing.T) {
	t.Parallel()
	server := mysqltest.Private(t, "--max-allowed-packet=1M")
	target := &enginetest.DB{URL: server.URL(t)}
	mysqltest.Exec(t, target.URL, "CREATE TABLE t (id int PRIMARY KEY, body longtext)")
	pair := enginetest.NewPair(t, newDB(t, `CREATE TABLE t (id int PRIMARY KEY, body longtext);
		INSERT INTO t VALUES (1, repeat('x', 700000)), (2, repeat('x', 2000000)), (3, repeat('x', 700000))`), target)
	require.Contains(t, pair.Mend(t)["t 2"].Message, "max_allowed_packet")
	require.Equal(t, []string{"t 2"}, pair.Differences(t))

	t.Run("and the server's other limits cut no read short", func(t *testing.T) {
		server.Exec(t, "SET GLOBAL sql_select_limit = 1, GLOBAL sql_mode = 'ANSI,EMPTY_STRING_IS_NULL', GLOBAL tx_isolation = 'READ-UNCOMMITTED'")
		require.Len(t, pair.Target.Rows(t, "t"), 2)
	})
	t.Run("and a read-only server is not written, even by its administrator", func(t *testing.T) {
		server.Exec(t, "SET GLOBAL read_only = ON")
		_, err := pair.Target.Writer(t.Context(), connector.WriteOptions{})
		require.ErrorContains(t, err, "read-only")
	})
}

const family = `CREATE TABLE parent (id int PRIMARY KEY, secret json);
	CREATE TABLE child (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
	INSERT INTO parent VALUES (1, NULL); INSERT INTO child VALUES (1, 1);`

func TestSelectIsEnoughToRead(t *testing.T) {
	t.Parallel()
	db := newDB(t, family)
	reader := as(t, db, "SELECT ON *").Open(t)
	conformance.Reading(t, reader, map[string]int{"parent": 1, "child": 1})
	views := enginetest.Alone(t, reader).Views
	require.Len(t, views["child"].Refs, 1)
	require.Equal(t, row.JSON, views["parent"].Columns[1].Type.Kind)
}

func TestAHiddenColumnIsAnError(t *testing.T) {
	t.Parallel()
	side := enginetest.Alone(t, as(t, newDB(t, family), "SELECT (id) ON parent").Open(t))
	err := side.Begin(t).Stream(t.Context(), side.Views["parent"], nil, func(connector.Row) error { return nil })
	require.ErrorContains(t, err, "denied")
}

func TestADeleteIsRefusedWhileAReferrerMayBeHidden(t *testing.T) {
	t.Parallel()
	source, target := newDB(t, "CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (2)"), newDB(t, family)
	outcomes := enginetest.NewPair(t, source, as(t, target, "ALL ON parent")).Mend(t)
	require.Len(t, outcomes, 1)
	require.Contains(t, outcomes["parent 1"].Message, "GRANT SELECT ON")

	outcomes = enginetest.NewPair(t, source, as(t, target, "SELECT ON *", "INSERT, UPDATE, DELETE ON parent")).Mend(t)
	require.Contains(t, outcomes["parent 1"].Message, "child")
	require.Equal(t, []string{"1|1"}, target.Query(t, "SELECT * FROM child"))
}

func TestADeleteSeesReferrersInOtherDatabases(t *testing.T) {
	t.Parallel()
	const parent = "CREATE TABLE parent (id int PRIMARY KEY);"
	target := newDB(t, parent+"INSERT INTO parent VALUES (1)")
	other := newDB(t, "CREATE TABLE child (parent int, FOREIGN KEY (parent) REFERENCES "+nameOf(t, target)+
		".parent (id) ON DELETE CASCADE); INSERT INTO child VALUES (1)")
	for _, user := range []*enginetest.DB{target, as(t, target, "ALL ON *", "REFERENCES ON *.*")} {
		require.Contains(t, enginetest.NewPair(t, newDB(t, parent), user).Mend(t)["parent 1"].Message, nameOf(t, other)+".child")
		require.Equal(t, []string{"1"}, other.Query(t, "SELECT * FROM child"))
	}
}

func TestADeleteWarnsOnceWhileOtherDatabasesAreHidden(t *testing.T) {
	t.Parallel()
	const tables = "CREATE TABLE a (id int PRIMARY KEY, n int); CREATE TABLE b (id int PRIMARY KEY);"
	warnings := func(rows string, grants ...string) (said []string) {
		pair := enginetest.NewPair(t, newDB(t, tables+"INSERT INTO a VALUES (1, 1), (2, 2)"), as(t, newDB(t, tables+rows), grants...))
		pair.Target.Apply(t, connector.WriteOptions{Warn: func(message string) { said = append(said, message) }}, pair.Changes(t))
		require.Empty(t, pair.Differences(t))
		return said
	}
	const extras = "INSERT INTO a VALUES (3, 3); INSERT INTO b VALUES (3)"
	said := warnings(extras, "ALL ON *")
	require.Len(t, said, 1)
	require.Contains(t, said[0], "GRANT REFERENCES ON *.*")
	require.Empty(t, warnings(extras, "ALL ON *", "REFERENCES ON *.*"))
	require.Empty(t, warnings("INSERT INTO a VALUES (1, 0)", "ALL ON *"), "an insert or a plain update cannot cascade")
}

func TestMariaDBsSequencesAndHistory(t *testing.T) {
	t.Parallel()
	if !mysqltest.Shared(t).IsMariaDB(t) {
		t.Skip("MySQL has neither")
	}
	target := newDB(t, `CREATE SEQUENCE ids;
		CREATE TABLE t (id int PRIMARY KEY DEFAULT nextval(ids), n int, since timestamp(6) AS ROW START, until timestamp(6) AS ROW END,
			PERIOD FOR SYSTEM_TIME (since, until)) WITH SYSTEM VERSIONING;
		INSERT INTO t (n) VALUES (0), (0)`)
	pair := enginetest.NewPair(t, newDB(t, "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1), (5000, 2)"), target)
	require.Equal(t, []string{"id"}, pair.Target.Views["t"].Table.Key)
	pair.MustMend(t)
	require.Equal(t, []string{"5001"}, target.Query(t, "SELECT nextval(ids)"))
}

func TestAwaitWaitsForALaggingReplica(t *testing.T) {
	t.Parallel()
	primary, replica := mysqltest.Private(t, "--server-id=11", "--log-bin=log"), mysqltest.Private(t, "--server-id=12")
	source := &enginetest.DB{URL: primary.URL(t)}
	mysqltest.Exec(t, source.URL, "CREATE TABLE t (id int PRIMARY KEY)")
	address, err := url.Parse(source.URL)
	require.NoError(t, err)
	replica.Exec(t, fmt.Sprintf(`CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %s, MASTER_USER = 'root',
		MASTER_USE_GTID = slave_pos, MASTER_DELAY = 2; START SLAVE; DO MASTER_GTID_WAIT('0-11-2', 30)`, address.Port()))
	pair := enginetest.NewPair(t, source, &enginetest.DB{URL: replica.Admin + address.Path})
	catalog, err := pair.Target.Catalog(t.Context())
	require.NoError(t, err)
	require.True(t, catalog.Fed)

	mysqltest.Exec(t, source.URL, "INSERT INTO t VALUES (1)")
	position, err := pair.Source.Begin(t).Position(t.Context())
	require.NoError(t, err)
	fed, err := pair.Target.Await(t.Context(), position)
	require.NoError(t, err)
	require.True(t, fed)
	require.Empty(t, pair.Differences(t))

	fed, err = pair.Target.Await(t.Context(), "mariadb 99 0-99-1000")
	require.NoError(t, err)
	require.False(t, fed, "another server does not feed it")
}
