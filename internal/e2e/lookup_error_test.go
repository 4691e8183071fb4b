package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The filter of t lets the scan through, and fails in a lookup by key.
func TestALookupThatFailsSparesTheOtherTables(t *testing.T) {
	t.Parallel()
	const schema = `create table t (id int primary key, n int); create table u (id int primary key);
		create function fails_in_a_lookup() returns boolean language sql as
			$$ select 1 / (current_query() not like '%ANY (%')::int = 1 $$`
	for side, config := range map[string]string{
		"source": "tables: {t: {where: fails_in_a_lookup(), target: {where: 'true'}}}",
		"target": "tables: {t: {target: {where: fails_in_a_lookup()}}}",
	} {
		t.Run(side, func(t *testing.T) {
			t.Parallel()
			p := newPair(t, schema, "insert into t values (1, 1); insert into u values (1), (2)", "insert into t values (1, 0), (2, 0); insert into u values (1)")
			done := p.run(2, "sync", "--extra", "delete", "--config", configFile(t, config))
			require.Contains(t, done.stderr, "look up rows of public.t on the "+side)
			require.Equal(t, "1 2", value(t, p.target, "select id from u order by 1"))
			require.Equal(t, "0 0", value(t, p.target, "select n from t"))

			p.run(0, "sync", "--extra", "delete")
			p.requireEqual()
		})
	}
}
