package sqlite_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlite"
	"sverka/internal/testkit/enginetest"
)

func TestAGuestKeepsItsSnapshotOrSaysThatItCannot(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "till.db")
	write := func(script string) {
		application, err := sql.Open("sqlite", path)
		require.NoError(t, err)
		_, err = application.Exec(script)
		require.NoError(t, err)
		require.NoError(t, application.Close())
	}
	db := func() *sqlite.Database {
		write("PRAGMA journal_mode = WAL; CREATE TABLE t (id int PRIMARY KEY, body); INSERT INTO t VALUES (1, '')")
		db, err := sqlite.Open(t.Context(), "sqlite:"+path)
		require.NoError(t, err)
		write("SELECT * FROM t") // the last to close removes the log
		db.ReadAsGuest()
		return db
	}()
	defer db.Close()
	side := enginetest.Alone(t, db)
	count := func(snapshot connector.Snapshot) (rows int, err error) {
		err = snapshot.Stream(t.Context(), side.Views["t"], nil, func(connector.Row) error {
			rows++
			return nil
		})
		return rows, err
	}
	first, err := db.Snapshot(t.Context())
	require.NoError(t, err)
	defer first.Close()
	require.NoFileExists(t, path+"-wal")

	write("INSERT INTO t VALUES (2, zeroblob(100000))")
	rows, err := count(first)
	require.NoError(t, err)
	require.Equal(t, 1, rows)
	require.Len(t, side.Rows(t, "t"), 2)

	write("PRAGMA wal_checkpoint")
	_, err = count(first)
	require.ErrorContains(t, err, "was written while it was being read")
}
