package conformance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/enginetest"
)

// lookalikes are rows of one table that a careless hash would confuse. Each differs from all the others.
type lookalikes struct {
	columns string
	rows    []string
}

var lookalikesOfAll = []lookalikes{
	{"a text, b text", []string{"NULL, NULL", "'', NULL", "NULL, ''", "'', ''", "'N', NULL", "'ab', 'c'", "'a', 'bc'", "'A', 'bc'", "'a ', 'bc'"}},
	{"a varchar(9), b varchar(9)", []string{"NULL, ''", "'N', ''", "'', ''", "',', ''", "'', ','", "'1:a', ''", "'e', ''", "'é', ''", "'E', ''", "'e ', ''"}},
	{"a int, b int", []string{"1, 23", "12, 3", "NULL, 0", "0, NULL", "0, 0"}},
	{"a float4", []string{"1.0000001", "1.0000002", "1e-38", "1.1e-38", "0"}},
	{"a double precision", []string{"0.1", "0.10000000000000002", "1e308", "1.0000000000000002e308", "-1.2345678901234567e-300", "-1.234567890123457e-300"}},
	{"a double precision", []string{"-1.2345678901234567e-15", "-1.234567890123457e-15", "1.7976931348623157e308", "1.7976931348623155e308", "5e-324"}},
	{"a decimal(40, 20)", []string{"1", "1.00000000000000000001", "-1"}},
	{"a {clock}, b {instant}", []string{"'2025-01-01 00:00:00', NULL", "'2025-01-01 00:00:00.000001', NULL", "NULL, '2025-01-01 00:00:00'"}},
	{"a {json}", []string{"NULL", "'null'", `'"null"'`, "'[1, 2]'", "'[2, 1]'"}},
	{"a {bytes}", []string{"NULL", "''", "'a'", "'A'"}},
	{"a text", []string{"repeat('x', 5000)", "concat(repeat('x', 4999), 'y')", "repeat('x', 5001)"}},
}

var lookalikesOf = map[string][]lookalikes{
	"postgres": {
		{"a int[]", []string{"NULL", "'{}'", "'{NULL}'", "'{1}'", "'[2:2]={1}'", "'{{1}}'"}},
		{"a interval, b money", []string{"'1 day', 1", "'24 hours', 1", "'1 day', 1.01"}},
	},
	"mysql": {
		{"a date NOT NULL, b datetime", []string{"'0000-00-00', NULL", "'0000-00-00', '0000-00-00'", "'2025-00-00', NULL"}},
		{"a bit(16), b enum('', 'N'), c time(3), d year", []string{"0, '', 0, 0", "44, '', 0, 0", "0, 'N', 0, 0", "0, NULL, 0, 0", "0, '', 0.001, 0", "0, '', 0, 2000"}},
		{"a double(30, 10), b float(10, 2)", []string{"0.1, 0", "0.1000000001, 0", "0, 1234567.75", "0, 1234567.875"}},
		{"a varchar(3) CHARSET utf16, b binary(2), c set('a', 'b')", []string{"'a', 'a', ''", "'A', 'a', ''", "'a', 'a ', ''", "'a', 'a', 'a,b'"}},
		{"a varchar(3) CHARSET cp1251, b point", []string{"x'98', NULL", "'?', NULL", "'?', POINT(0, 1)", "'?', POINT(1, 0)"}},
	},
}

func eachHashingEngine(t *testing.T, test func(*testing.T, enginetest.Engine)) {
	t.Parallel()
	for _, engine := range []enginetest.Engine{enginetest.Postgres, enginetest.MySQL} {
		t.Run(engine.Name, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

func hashChunks(t *testing.T, snapshot connector.Snapshot, view *connector.View, chunks *connector.Chunks) []connector.ChunkHash {
	t.Helper()
	hashes, err := snapshot.ChunkHasher().Hash(t.Context(), view, chunks, 2)
	require.NoError(t, err)
	return hashes
}

// Each row has the key 1 in turn: a filter picks it, and the column that the filter goes by is not compared.
func TestTheServerHashesDifferentRowsDifferently(t *testing.T) {
	eachHashingEngine(t, func(t *testing.T, engine enginetest.Engine) {
		cases := slices.Concat(lookalikesOf[engine.Name], lookalikesOfAll)
		var script strings.Builder
		if engine.Name == "mysql" {
			script.WriteString("SET sql_mode = '';")
		}
		for i, c := range cases {
			fmt.Fprintf(&script, "CREATE TABLE t%d (id int NOT NULL, %s, turn int);", i, c.columns)
			for turn, values := range c.rows {
				fmt.Fprintf(&script, "INSERT INTO t%d VALUES (1, %s, %d);", i, values, turn)
			}
		}
		side := enginetest.Alone(t, engine.New(t, script.String()).Open(t))
		snapshot := side.Begin(t)

		for i, c := range cases {
			view := *side.Views[fmt.Sprint("t", i)]
			view.Columns = view.Columns[:len(view.Columns)-1]
			view.Key = []int{0}
			seen := map[row.Hash]string{}
			for turn, values := range c.rows {
				view.Where = fmt.Sprint("turn = ", turn)
				hashes := hashChunks(t, snapshot, &view, &connector.Chunks{Bits: 2})
				require.Len(t, hashes, 1)
				require.EqualValues(t, 1, hashes[0].Rows, "%s: %s", c.columns, values)
				require.NotContains(t, seen, hashes[0].Hash, "%s: %s is taken for %s", c.columns, values, seen[hashes[0].Hash])
				seen[hashes[0].Hash] = values
			}
		}
	})
}

func TestEachRowLiesInOneChunkAndAScanReadsTheChosenOnes(t *testing.T) {
	eachHashingEngine(t, func(t *testing.T, engine enginetest.Engine) {
		const rows = 900
		var values []string
		for n := range rows {
			values = append(values, fmt.Sprintf("(%d, 'name %d')", n-100, n))
		}
		db := engine.New(t, `CREATE TABLE by_number (id int PRIMARY KEY, name varchar(20));
			CREATE TABLE by_both (id int, name varchar(20), PRIMARY KEY (name, id));
			INSERT INTO by_number VALUES `+strings.Join(values, ", ")+"; INSERT INTO by_both SELECT * FROM by_number")
		side := enginetest.Alone(t, db.Open(t))
		snapshot := side.Begin(t)
		db.Exec(t, "DELETE FROM by_number WHERE id = 5") // which the snapshot does not see

		try := func(view *connector.View, all *connector.Chunks) {
			var odd, even []int
			var oddRows int64
			for _, h := range hashChunks(t, snapshot, view, all) {
				if h.Chunk%2 == 0 {
					even = append(even, h.Chunk)
					continue
				}
				odd = append(odd, h.Chunk)
				oddRows += h.Rows
			}
			read := map[row.Hash]int{}
			scan := func(chunks *connector.Chunks) {
				sink := func(b *row.Builder) error {
					read[b.Hash()]++
					return nil
				}
				require.NoError(t, snapshot.ChunkHasher().Scan(t.Context(), view, chunks, []func(*row.Builder) error{sink}))
			}
			finer := all.Split(odd, 5)
			var finerRows int64
			for _, h := range hashChunks(t, snapshot, view, finer) {
				require.True(t, finer.IsChosen(h.Chunk))
				finerRows += h.Rows
			}
			require.Equal(t, oddRows, finerRows)
			scan(finer)
			require.Len(t, read, int(oddRows))
			scan(all.Split(even, 0))
			for _, r := range enginetest.Read(t, snapshot, view, nil) {
				require.Equal(t, 1, read[view.Hash(r.Values)])
			}
			require.Len(t, read, rows)
		}
		try(side.Views["by_number"], &connector.Chunks{Bits: 4})
		try(side.Views["by_both"], &connector.Chunks{Bits: 4})
		if engine.Name == "postgres" {
			bounds, err := snapshot.ChunkHasher().Bounds(t.Context(), side.Views["by_number"], 200, 3)
			require.NoError(t, err)
			require.Equal(t, []string{"100", "300", "500"}, bounds)
			try(side.Views["by_number"], &connector.Chunks{Bounds: bounds, RangeRows: 200, Bits: 4})
		}
	})
}

func TestMySQLHashesARowThatIsLongerThanItsPacketInAChunk(t *testing.T) {
	t.Parallel()
	db := enginetest.MySQL.New(t, `CREATE TABLE t (id int PRIMARY KEY, a longtext, b longtext);
		INSERT INTO t VALUES (1, REPEAT('x', @@max_allowed_packet * 0.6), REPEAT('x', @@max_allowed_packet * 0.6))`)
	side := enginetest.Alone(t, db.Open(t))
	require.True(t, hashChunks(t, side.Begin(t), side.Views["t"], &connector.Chunks{})[0].Known())
}
