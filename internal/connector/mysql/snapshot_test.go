package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/mysqltest"
)

func TestNoTableIsSwappedUnderASnapshot(t *testing.T) {
	t.Parallel()
	db := newDB(t, `CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE spare LIKE t; CREATE TABLE dropped LIKE t;
		CREATE TABLE split (id int PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (10));
		INSERT INTO t VALUES (1); INSERT INTO split VALUES (1)`)
	opened := db.Open(t)
	views := enginetest.Alone(t, opened).Views
	db.Exec(t, "DROP TABLE dropped")
	snapshot, err := opened.Snapshot(t.Context(), views["dropped"].Table, views["split"].Table, views["t"].Table)
	require.NoError(t, err)
	defer snapshot.Close()

	db.Exec(t, "INSERT INTO spare VALUES (1); INSERT INTO t VALUES (2)")
	other := mysqltest.Open(t, db.URL)
	for _, statement := range []string{
		"RENAME TABLE t TO old, spare TO t", "TRUNCATE t", "ALTER TABLE split EXCHANGE PARTITION p WITH TABLE spare",
	} {
		_, err := other.ExecContext(t.Context(), "SET lock_wait_timeout = 0; "+statement)
		require.ErrorContains(t, err, "Lock wait timeout", statement)
	}
	db.Exec(t, "RENAME TABLE spare TO dropped")

	count := func(table string) (rows int, err error) {
		err = snapshot.Stream(t.Context(), views[table], nil, func(connector.Row) error {
			rows++
			return nil
		})
		return rows, err
	}
	_, err = count("dropped")
	require.ErrorContains(t, err, "doesn't exist")
	rows, err := count("t")
	require.NoError(t, err)
	require.Equal(t, 1, rows, "the view was fixed when the snapshot began")
}
