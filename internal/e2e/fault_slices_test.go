package e2e

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/pgtest"
)

func TestFaultASyncIsKilledBetweenTwoSlices(t *testing.T) {
	t.Parallel()
	const changed = 400
	p := newPair(t, `create table item (code text primary key, price int)`,
		`insert into item select 'M' || n, 1 from generate_series(1, 400) n`,
		`insert into item select 'M' || n, 2 from generate_series(1, 400) n`)
	p.broker.Services.Reconcile.SliceItems = 20
	p.configure(`{"extra": "delete"}`)
	p.run(1, "audit", "--no-bodies")
	before := p.open()
	require.Len(t, before, changed)

	// The extras lie in the first slice, and the row that one of them may really be in the last.
	pgtest.Exec(t, p.target, `insert into item values ('A', 0), ('B', 0)`)
	pgtest.Exec(t, p.source, `insert into item values ('a', 0)`)
	var targetRechecks atomic.Int64
	var stalling atomic.Bool
	stalling.Store(true)
	p.interceptCalls(func(c *call) bool {
		isRecheck := c.URL.Path == "/reconcile/answers" && bytes.Contains(c.body, []byte(`"side":"target"`)) && bytes.Contains(c.body, []byte(`"stamp"`))
		return !isRecheck || !stalling.Load() || targetRechecks.Add(1) == 1
	})
	doomed := p.start("sync", "--extra", "delete", "--no-bodies")
	eventually(t, "the second of the target's rechecks", func() bool { return targetRechecks.Load() > 1 })
	doomed.kill()

	want := slices.Concat(before, []string{"extra public.item A", "extra public.item B", "partition_mismatch public.item"})
	require.Equal(t, want, p.open(), "the first slices are recorded, and nothing of the others is resolved")
	require.Empty(t, p.discrepancies("action=delete"))

	stalling.Store(false)
	p.run(1, "audit", "--no-bodies")
	var extras []string
	for _, d := range p.discrepancies("kind=extra") {
		extras = append(extras, strings.TrimSpace(*d.SourceUID+" "+string(d.Action)+" "+d.Details.Reason))
	}
	require.Equal(t, []string{"A decide similar_uid", "B delete"}, extras)

	pgtest.Exec(t, p.target, `delete from item where code = 'A'`)
	eventually(t, "the killed writer's lock to go", func() bool {
		return value(t, p.target, `select count(*) from pg_locks l join pg_database d on d.oid = l.database
			where locktype = 'advisory' and datname = current_database()`) == "0"
	})
	require.EqualValues(t, changed+2, p.run(0, "sync", "--no-bodies").Applied)
	p.requireEqual()
}
