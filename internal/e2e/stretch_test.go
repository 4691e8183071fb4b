package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/enginetest"
)

// makeNumbers makes, on any engine, a table "numbers" whose n runs from 0 to 9,999.
const (
	makeNumbers = `create table digit (d int); insert into digit values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
		create table numbers as select a.d * 1000 + b.d * 100 + c.d * 10 + e.d as n from digit a, digit b, digit c, digit e;`
	dropNumbers = "drop table digit; drop table numbers"
)

// So many close keys are rechecked by a scan. In t most rows differ. In sparse a fifth does, and the scan stops short.
func TestManyCloseKeysAreRecheckedLikeAnyOthers(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		source := engine.New(t, makeNumbers+`
			create table t (id int primary key, v int, region int);
			insert into t select n, 1, 0 from numbers where n < 3000 and n % 100 <> 1;
			create table sparse (id int primary key, v int);
			insert into sparse select n, 0 from numbers;`+dropNumbers)
		target := engine.New(t, makeNumbers+`
			create table t (shop int, id int, v int, region int, primary key (shop, id));
			insert into t select 1, n, case when n % 100 = 4 then 1 else 2 end, case when n % 100 = 3 then 1 else 0 end
				from numbers where n < 3000 and n % 100 <> 2;
			insert into t select 2, n, 1, 0 from numbers where n < 3000;
			create table sparse (id int primary key, v int);
			insert into sparse select n, case when n % 5 = 0 then 1 else 0 end from numbers;`+dropNumbers)
		p := pairOf(t, source.URL, target.URL)
		config := configFile(t, "tables: {t: {where: region = 0, target: {constants: {shop: 1}, where: region = 0}}}")

		tables := p.run(1, "audit", "--config", config).Tables
		require.Equal(t, map[protocol.Kind]int64{protocol.KindBodyMismatch: 2000}, tables[0].Open)
		require.Equal(t, map[protocol.Kind]int64{protocol.KindBodyMismatch: 2910, protocol.KindMissing: 30, protocol.KindExtra: 30}, tables[1].Open)

		done := p.run(0, "sync", "--config", config, "--extra", "delete")
		require.Equal(t, protocol.Written{Inserted: 30, Updated: 2910, Deleted: 30}, done.Tables[1].Written)
		require.Equal(t, []string{"1|2970|2970", "2|3000|3000"}, target.Query(t, "select shop, count(*), sum(v) from t group by shop order by shop"))
	})
}
