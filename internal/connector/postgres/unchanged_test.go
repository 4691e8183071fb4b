package postgres

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASnapshotNeverSeesATableInPart(t *testing.T) {
	const (
		plain = "CREATE TABLE t (id int); INSERT INTO t VALUES (1), (11); CREATE TABLE spare (id int);"
		split = `CREATE TABLE t (id int) PARTITION BY RANGE (id); CREATE TABLE spare (id int);
			CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20);
			INSERT INTO t VALUES (1), (11);`
		family = `CREATE TABLE t (id int); CREATE TABLE heir () INHERITS (t); CREATE TABLE spare (id int);
			INSERT INTO t VALUES (1); INSERT INTO heir VALUES (11);`
		attach = "ALTER TABLE t DETACH PARTITION high; ALTER TABLE t ATTACH PARTITION spare FOR VALUES FROM (10) TO (20);"
	)
	for name, c := range map[string]struct {
		schema, where string
		before, after string // the snapshot; both come after the catalog
		cause         string // empty where both rows are still read
	}{
		"a rewrite":            {schema: plain, after: "ALTER TABLE t ALTER id TYPE int USING id + 0", cause: "rewritten"},
		"a swap of names":      {schema: plain, after: "INSERT INTO spare TABLE t; ALTER TABLE t RENAME TO old; ALTER TABLE spare RENAME TO t", cause: "replaced"},
		"a swap of schemas":    {schema: plain + "CREATE SCHEMA next; CREATE TABLE next.t (id int)", after: "ALTER SCHEMA public RENAME TO old; ALTER SCHEMA next RENAME TO public", cause: "replaced"},
		"partitioning":         {schema: plain, before: "DROP TABLE t, spare;" + split, cause: "replaced"},
		"a first heir":         {schema: plain, before: "ALTER TABLE spare INHERIT t", cause: "heirs"},
		"the filter's table":   {schema: plain + "INSERT INTO spare TABLE t", where: "id IN (TABLE spare)", after: "TRUNCATE spare; INSERT INTO spare TABLE t", cause: "public.spare, which is read with"},
		"an older partition":   {schema: split, after: "INSERT INTO spare TABLE high;" + attach, cause: "public.spare was attached"},
		"a new partition":      {schema: split, after: "DROP TABLE spare; CREATE TABLE spare AS TABLE high;" + attach + "DROP TABLE high", cause: "partitions"},
		"a detached one":       {schema: split, after: "ALTER TABLE t DETACH PARTITION high", cause: "partitions"},
		"a truncated heir":     {schema: family, after: "TRUNCATE heir; INSERT INTO heir VALUES (11)", cause: "truncated"},
		"a disowned heir":      {schema: family, after: "ALTER TABLE heir NO INHERIT t", cause: "heirs"},
		"tomorrow's partition": {schema: split, after: "CREATE TABLE next PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21)"},
		"tomorrow's heir":      {schema: family, after: "CREATE TABLE next () INHERITS (t); INSERT INTO next VALUES (21)"},
		"a pruned partition":   {schema: split + "CREATE TABLE rest PARTITION OF t DEFAULT", where: "id BETWEEN 1 AND 11"},
		"a rebuilt index":      {schema: plain + "CREATE INDEX ON t (id)", after: "REINDEX TABLE t; CREATE INDEX ON t (id)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, c.schema)
			view := f.views()["t"]
			view.Where = c.where
			view.Heirs = []string{"public.heir"}
			f.exec(c.before + ";")
			r := f.reader()
			f.exec(c.after + ";")
			hashes, err := r.tryScan(view)
			if c.cause != "" {
				require.ErrorContains(t, err, c.cause)
				return
			}
			require.NoError(t, err)
			require.Len(t, hashes, 2)
		})
	}
}
