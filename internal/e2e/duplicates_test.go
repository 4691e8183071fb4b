package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/enginetest"
)

// One side declares the key, and the other holds some keys twice.
const (
	keyedRows    = "CREATE TABLE t (id integer PRIMARY KEY, v integer); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);"
	repeatedRows = "CREATE TABLE t (id integer, v integer); INSERT INTO t VALUES (1, 1), (1, 7), (2, 8), (2, 9), (9, 0), (9, 0);"
)

func openInAnySchema(p *pair) []string {
	return strings.Split(strings.ReplaceAll(strings.Join(p.open(), "\n"), "public.", ""), "\n")
}

func TestATargetsRepeatedKeysAreNamedAndLeftAlone(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		target := engine.New(t, repeatedRows)
		p := pairOf(t, engine.New(t, keyedRows).URL, target.URL)
		require.Contains(t, p.run(1, "sync", "--extra", "delete").stderr, "2 rows of the target have this key")
		require.Equal(t, []string{"body_mismatch t 2", "duplicate t 1", "duplicate t 2", "duplicate t 9", "extra t 9"}, openInAnySchema(p))
		require.Equal(t, []string{"1|1", "1|7", "2|8", "2|9", "3|3", "9|0", "9|0"}, target.Query(t, "SELECT * FROM t ORDER BY id, v"))

		target.Exec(t, "DELETE FROM t WHERE v IN (7, 9, 0)")
		require.EqualValues(t, 1, p.run(0, "sync").Applied)
	})
}

func TestARepairNeverChoosesBetweenASourcesUnlikeRows(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		source, target := engine.New(t, repeatedRows), engine.New(t, keyedRows)
		p := pairOf(t, source.URL, target.URL)
		require.Contains(t, p.run(1, "sync", "--extra", "delete").stderr, "2: unlike rows of the source have this key")
		require.Equal(t, []string{"body_mismatch t 2", "duplicate t 1", "duplicate t 2", "duplicate t 9"}, openInAnySchema(p))
		require.Equal(t, []string{"1|1", "2|2", "9|0"}, target.Query(t, "SELECT * FROM t ORDER BY id"))

		target.Exec(t, "UPDATE t SET v = 9 WHERE id = 2")
		p.run(1, "audit")
		require.Equal(t, []string{"duplicate t 1", "duplicate t 2", "duplicate t 9"}, openInAnySchema(p), "a stray second copy is one fault")
	})
}

func TestAnEqualCopyOutsideTheFilterHidesNoOther(t *testing.T) {
	t.Parallel()
	const once = "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT n, 9 FROM generate_series(1, 20) n;"
	const twice = "CREATE TABLE t (id int, v int); INSERT INTO t SELECT n, v FROM generate_series(1, 20) n, (VALUES (1), (9)) copies (v);"
	config := configFile(t, "tables: {t: {where: v < 5}}")
	for targetRows, p := range map[string]*pair{"40": newPair(t, "", once, twice), "20": newPair(t, "", twice, once)} {
		require.Equal(t, map[protocol.Kind]int64{protocol.KindBodyMismatch: 20}, p.run(1, "audit", "--config", config).Tables[0].Open)
		done := p.run(0, "sync", "--extra", "delete", "--config", config)
		require.Equal(t, protocol.Written{Updated: 20}, done.Tables[0].Written)
		require.Equal(t, targetRows, value(t, p.target, "select count(*) from t"))
	}
}

func TestASecondCopyInAnotherPartitionIsAnExtraThatStays(t *testing.T) {
	t.Parallel()
	p := newPair(t, "", keyedRows, "CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, 1), (1, 4), (2, 2), (2, 5), (3, 3), (3, 6)")
	require.Zero(t, p.run(1, "sync", "--extra", "delete", "--config", configFile(t, "tables: {t: {partition: 'by/{v}'}}")).Applied)
	require.Equal(t, []string{"extra public.t 1", "extra public.t 2", "extra public.t 3"}, p.open())
}
