package e2e

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
)

// scopeCase is one `sync --extra delete` from SQLite into a target that holds rows outside its scope.
type scopeCase struct {
	name           string
	source, target string
	config         string // the settings under "tables"
	flags          []string

	status int
	says   string
	query  string // by default, all of t
	want   string // its rows, with spaces between them
}

const (
	keyed     = "create table t (id int primary key, v int);"
	keyless   = "create table t (id int, v int);"
	shopKeyed = "create table t (shop int default 1, id int, v int, primary key (shop, id));"
	family    = "create table p (id int primary key); create table t (id int primary key, p int);"
	ofShopOne = "t: {target: {where: t.shop = 1}}"
	asShopOne = "t: {target: {constants: {shop: 1}}}"
)

var scopeCases = []scopeCase{
	{
		name:   "another shop's rows are not overwritten, deleted or taken for ours",
		source: keyed + "insert into t values (1, 10), (2, 20), (3, 30)",
		target: shopKeyed + "insert into t values (1, 1, 0), (1, 4, 40), (2, 1, 7), (2, 2, 7), (2, 3, 30), (2, 4, 40)",
		config: ofShopOne,
		want:   "1|1|10 1|2|20 1|3|30 2|1|7 2|2|7 2|3|30 2|4|40",
	},
	{
		name:   "copies in a table with no key are counted in scope",
		source: keyless + "insert into t values (1, 1), (3, 3)",
		target: "create table t (shop int default 1, id int, v int); insert into t values (2, 2, 2), (1, 1, 1), (1, 2, 2), (2, 2, 2), (2, 3, 3)",
		config: ofShopOne,
		want:   "1|1|1 1|3|3 2|2|2 2|2|2 2|3|3",
	},
	{
		name:   "constants do the same, and are written",
		source: keyless + "insert into t values (1, 1), (3, 3)",
		target: "create table t (shop int, id int, v int); insert into t values (2, 2, 2), (1, 1, 1), (1, 2, 2), (2, 3, 3)",
		config: asShopOne,
		want:   "1|1|1 1|3|3 2|2|2 2|3|3",
	},
	{
		name:   "history rows are no duplicates",
		source: keyed + "insert into t values (1, 3), (2, 5)",
		target: "create table t (id int, v int, live int default 1); insert into t values (1, 1, 0), (1, 2, 1), (2, 5, 0), (3, 1, 0), (3, 2, 1)",
		config: "t: {target: {where: live = 1 -- the current version}}",
		want:   "1|1|0 1|3|1 2|5|0 2|5|1 3|1|0",
	},
	{
		name:   "a soft-deleted row is not there",
		source: keyed + "insert into t values (1, 1), (2, 2), (4, 4)",
		target: "create table t (id int primary key, v int, gone int default 0); insert into t values (1, 1, 0), (2, 2, 1), (3, 3, 1), (4, 0, 1)",
		config: "t: {target: {where: gone = 0}}",
		status: 1, says: "no compared column would bring it back",
		want: "1|1|0 2|2|1 3|3|1 4|0|1",
	},
	{
		name:   "rows follow the source into the filter and out of it",
		source: keyed + "insert into t values (1, 1), (2, 9), (3, 1)",
		target: "create table t (n {serial} primary key, id int unique, v int); insert into t (id, v) values (1, 1), (2, 1), (3, 9), (4, 9)",
		config: "t: {where: v < 5}",
		query:  "select id, v from t order by id", want: "1|1 2|9 3|1 4|9",
	},
	{
		name:   "a row leaves the filter of a target with no key",
		source: keyed + "insert into t values (1, 1), (2, 9)",
		target: keyless + "insert into t values (1, 1), (2, 1), (2, 8)",
		config: "t: {where: v < 5}",
		want:   "1|1 2|8 2|9",
	},
	{
		name:   "a row that leaves the filter of a source with no key is not deleted",
		source: keyless + "insert into t values (1, 1), (2, 9)",
		target: keyed + "insert into t values (1, 1), (2, 1)",
		config: "t: {where: v < 5}",
		want:   "1|1 2|9",
	},
	{
		name:   "an extra that is only in the way is no rounded copy",
		source: keyless + "insert into t values (1, 1), (2, null)",
		target: shopKeyed + "insert into t values (1, 1, 1), (1, 2, 0), (2, 2, 0)",
		config: ofShopOne,
		want:   "1|1|1 1|2|NULL 2|2|0",
	},
	{
		name:   "a row that would land in another shop is refused",
		source: keyed + "insert into t values (1, 1), (2, 2)",
		target: "create table t (shop int default 9, id int, v int, primary key (shop, id)); insert into t values (1, 1, 1)",
		config: ofShopOne,
		status: 1, says: "outside the target's filter",
		want: "1|1|1",
	},
	{
		name:   "an update that would leave the filter is undone",
		source: keyed + "insert into t values (1, 9), (2, 2), (3, 9)",
		target: keyed + "insert into t values (1, 1), (2, 1)",
		config: "t: {target: {where: v < 5}}",
		status: 1, says: "outside the target's filter",
		want: "1|1 2|2",
	},
	{
		name:   "another owner keeps a key that is unique in the whole table",
		source: keyed + "insert into t values (1, 1), (2, 2)",
		target: "create table t (shop int, id int primary key, v int); insert into t values (2, 2, 7)",
		config: asShopOne,
		status: 1, says: "held by a row outside",
		want: "1|1|1 2|2|7",
	},
	{
		name:   "a delete does not cascade to another's row that has the key of ours",
		source: family + "insert into p values (3); insert into t values (5, 3)",
		target: `create table p (id int primary key); insert into p values (1), (2), (3);
			create table t (shop int, id int, p int, primary key (shop, id), foreign key (p) references p (id) on delete cascade);
			insert into t values (1, 1, 1), (2, 1, 2), (1, 5, 3)`,
		config: asShopOne,
		status: 1, says: "outside the target's filter or constants refers to it",
		want: "1|5|3 2|1|2",
	},
	{
		name:   "another's rows neither hold nor satisfy an undeclared reference",
		source: family + "insert into p values (1); insert into t values (1, 1), (2, 7)",
		target: `create table p (shop int, id int, primary key (shop, id)); insert into p values (1, 1), (1, 2), (2, 2), (2, 7);
			create table t (shop int, id int, p int, primary key (shop, id)); insert into t values (2, 1, 2)`,
		config: "t: {references: {p: p}, target: {constants: {shop: 1}}}, p: {target: {constants: {shop: 1}}}",
		status: 1,
		query:  "select 'p', shop, id from p union all select 't', shop, id from t order by 1, 2, 3", want: "p|1|1 p|2|2 p|2|7 t|1|1 t|2|1",
	},
	{
		name:   "a shared table whose constants were forgotten is left alone",
		source: family + "insert into t values (1, 1)",
		target: "create table p (shop int, id int); create table t (shop int, id int, p int); insert into t values (2, 1, 2), (2, 2, 2)",
		config: "p: {target: {constants: {shop: 1}}}",
		status: 2, says: "names the owner in other tables",
		want: "2|1|2 2|2|2",
	},
	{
		name:   "a variable stays text",
		source: keyed + "insert into t values (1, 1), (2, 2)",
		target: "create table t (shop varchar(40), id int, v int, primary key (shop, id)); insert into t values ('x', 1, 7), ('x', 3, 7)",
		config: `t: {target: {constants: {shop: "a${SHOP}"}}}`, flags: []string{"--var", `SHOP=\'or'1'='1?$1${SHOP}`},
		want: `a\'or'1'='1?$1${SHOP}|1|1 a\'or'1'='1?$1${SHOP}|2|2 x|1|7 x|3|7`,
	},
	{
		name:   "a constant on a compared column holds the rows to it",
		source: shopKeyed + "insert into t values (1, 1, 1), (2, 2, 2)",
		target: shopKeyed + "insert into t values (2, 1, 7)",
		config: asShopOne,
		status: 1, says: "constants",
		want: "1|1|1 2|1|7",
	},
	{
		name:   "an incremental load keeps to its shop",
		source: keyed + "insert into t values (1, 10), (2, 20)",
		target: shopKeyed + "insert into t values (1, 1, 0), (2, 1, 7), (2, 2, 7)",
		config: "t: {cursor: v, target: {constants: {shop: 1}}}", flags: []string{"--incremental"},
		want: "1|1|10 1|2|20 2|1|7 2|2|7",
	},
}

func TestASyncKeepsToItsScope(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		for _, c := range scopeCases {
			t.Run(c.name, func(t *testing.T) { c.run(t, engine) })
		}
	})
}

func (c *scopeCase) run(t *testing.T, engine enginetest.Engine) {
	t.Parallel()
	target := engine.New(t, c.target)
	p := pairOf(t, enginetest.SQLite.New(t, c.source).URL, target.URL)
	flags := append([]string{"--extra", "delete", "--config", configFile(t, "tables: {"+c.config+"}")}, c.flags...)
	require.Contains(t, p.run(c.status, "sync", flags...).stderr, c.says)
	rows := target.Query(t, cmp.Or(c.query, "select * from t"))
	require.ElementsMatch(t, strings.Fields(c.want), rows)
}

func TestTheRoundedCopyOfARefusedRowStays(t *testing.T) {
	t.Parallel()
	cases := []scopeCase{
		{
			name:   "a number in the key",
			source: "create table t (id numeric(8, 3) primary key, v int); insert into t values (1, 1), (2.126, 2)",
			target: "create table t (id numeric(8, 2) primary key, v int); insert into t values (1, 1), (2.13, 2), (7, 7)",
		},
		{
			name:   "a time in the key",
			source: "create table t (id datetime primary key, v int); insert into t values ('2026-03-01 10:00:00', 1), ('2026-03-01 10:00:01.25', 2)",
			target: `create table t (id timestamp(0) primary key, v int);
				insert into t values ('2026-03-01 10:00:00', 1), ('2026-03-01 10:00:01', 2), ('2026-03-01 10:00:07', 7)`,
		},
		{
			name:   "a text in a table with no key",
			source: "create table t (id text, v int); insert into t values ('a', 1), ('abcdef', 2)",
			target: "create table t (id varchar(3), v int); insert into t values ('a', 1), ('abc', 2), ('abc', 7)",
		},
	}
	for _, engine := range []enginetest.Engine{enginetest.Postgres, enginetest.MySQL} {
		for _, c := range cases {
			c.status, c.says = 1, "rounded or cut copy"
			c.query, c.want = "select v from t", "1 2"
			t.Run(engine.Name+"/"+c.name, func(t *testing.T) { c.run(t, engine) })
		}
	}
}
