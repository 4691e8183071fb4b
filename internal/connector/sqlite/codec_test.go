package sqlite

import (
	"database/sql"
	"database/sql/driver"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

func FuzzALiteralRestoresItsValue(f *testing.F) {
	f.Add("1", int64(1), 1.0)
	f.Add(`\x00`, int64(math.MinInt64), 1e18)
	f.Add("'", int64(0), math.Inf(-1))
	f.Fuzz(func(t *testing.T, text string, whole int64, fraction float64) {
		if math.IsNaN(fraction) {
			fraction = 0 // SQLite stores none
		}
		for _, v := range []driver.Value{text, []byte(text), whole, fraction} {
			require.Equal(t, v, writeLiteral(sqlbase.Spell(readLiteral(v))))
		}
	})
}

// What is sent must be what is stored: it is not read back.
func FuzzAffinityIsForeseen(f *testing.F) {
	for _, text := range []string{"007", " 5 ", "1e3", "1.", ".5", "+5", "0x10", "1_0", "1e", "--1", "9223372036854775808", "1e999", "1e18", "Inf", "5\x00"} {
		f.Add(text)
	}
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, db.Close()) })
	db.SetMaxOpenConns(1)
	_, err = db.Exec("CREATE TABLE t (id integer PRIMARY KEY, n numeric, r real)")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		sent, stored := []any{numericAffinity.convert(text), realAffinity.convert(text)}, make([]any, 2)
		_, err := db.Exec("REPLACE INTO t VALUES (1, ?, ?)", sent...)
		require.NoError(t, err)
		require.NoError(t, db.QueryRow("SELECT n, r FROM t").Scan(&stored[0], &stored[1]))
		require.Equal(t, sent, stored)
	})
}

func FuzzAMomentKeepsItsMeaningInAnySpelling(f *testing.F) {
	f.Add("2020-01-01T00:00:00.000Z", "2026-01-02 12:00:00.25+00")
	f.Add("2020-01-01 00:00:00.1234567890123", "2026-01-02")
	f.Add("2020-01-01", "0044-03-15 BC")
	f.Add("2020-01-01 00:00:00.000", "2026-01-02 9:00:00")
	f.Fuzz(func(t *testing.T, sample, text string) {
		for _, like := range []driver.Value{sample, int64(1_700_000_000), 2_460_000.25} {
			back := sqlbase.Spell(reader(row.Instant, true)(momentLike(like, row.Instant, text)))
			require.Equal(t, sqlbase.Canonical(row.Instant, text), sqlbase.Canonical(row.Instant, back))
		}
	})
}
