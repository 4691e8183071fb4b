package e2e

import (
	"bytes"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/enginetest"
)

// The equal rows are rechecked with the others then, and so are those that only a tolerance forgives.
func TestWhereNearlyAllRowsDifferOnlyUIDsAreListed(t *testing.T) {
	const schema = makeNumbers + `
		create table t (id int not null primary key, v int);
		insert into t values (-1, 0);`
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		source := engine.New(t, schema+`insert into t select n, 0 from numbers where n <> 1;`+dropNumbers)
		target := engine.New(t, schema+`
			insert into t select n, case n % 100 when 3 then 0 when 4 then 1 else 50 end from numbers where n <> 2;`+dropNumbers)
		p := pairOf(t, source.URL, target.URL)
		config := configFile(t, "tables: {t: {columns: {v: {tolerance: 1}}}}")
		var bareLists atomic.Int64
		p.interceptCalls(func(c *call) bool {
			if c.URL.Path == "/reconcile/answers" && bytes.Contains(c.body, []byte(`{"uid":"50"}`)) {
				bareLists.Add(1)
			}
			return true
		})

		want := map[protocol.Kind]int64{protocol.KindBodyMismatch: 9798, protocol.KindMissing: 1, protocol.KindExtra: 1}
		require.Equal(t, want, p.run(1, "audit", "--config", config).Tables[0].Open)
		require.EqualValues(t, 2, bareLists.Load())

		target.Exec(t, "update t set v = 0 where id % 100 = 5")
		want[protocol.KindBodyMismatch] -= 100
		require.Equal(t, want, p.run(1, "audit", "--config", config).Tables[0].Open)
		require.EqualValues(t, 4, bareLists.Load())
	})
}
