package enginetest

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Orders is a script for a table of that name to benchmark on. Its rows are whole thousands, and at most a million.
func Orders(rows int) string {
	var seeds []string
	for i := range 1000 {
		seeds = append(seeds, fmt.Sprintf("(%d, '2026-%02d-%02d %02d:%02d:07')", i, 1+i%12, 1+i%28, i%24, i%60))
	}
	return fmt.Sprintf(`
		CREATE TABLE seed (n integer, at {clock});
		INSERT INTO seed VALUES %s;
		CREATE TABLE orders (id bigint PRIMARY KEY, customer integer, status varchar(20), total decimal(12,2), weight double precision,
			paid boolean, created {clock}, note varchar(100));
		INSERT INTO orders SELECT a.n * 1000 + b.n, a.n * b.n, CASE b.n %% 3 WHEN 0 THEN 'shipped' ELSE 'awaiting payment' END,
				round((a.n * 977 + b.n) / 100.0, 2), b.n / 8.0, b.n %% 2 = 0, b.at, concat('Leave parcel ', a.n, ' with the neighbour at number ', b.n)
			FROM seed a, seed b WHERE a.n < %d ORDER BY 1;
		DROP TABLE seed`, strings.Join(seeds, ", "), rows/1000)
}

// ReadPlainly reads a table through database/sql, keeping and converting as little as that allows, and counts its rows.
func (db *DB) ReadPlainly(t testing.TB, table string) (count int) {
	t.Helper()
	rows, err := db.SQL.Query("SELECT * FROM " + table)
	require.NoError(t, err)
	defer func() { require.NoError(t, rows.Close()) }()
	columns, err := rows.Columns()
	require.NoError(t, err)
	into := make([]any, len(columns))
	for i := range into {
		into[i] = sql.Scanner(discard{})
	}
	for ; rows.Next() && err == nil; count++ {
		err = rows.Scan(into...)
	}
	require.NoError(t, err)
	require.NoError(t, rows.Err())
	return count
}

type discard struct{}

func (discard) Scan(any) error { return nil }
