package pairing

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestEveryMatchingEntryApplies(t *testing.T) {
	t.Parallel()
	pairing := pair(t,
		offer("app.a id at v secret", "app.b id v", "app.new id", "log.c id v"),
		offer("raw.stg_a id at v gone", "raw.own_b id v", "log.c id v"), `tables:
  b: {target: {table: raw.own_b}, columns: {v: {trim: false}}}
  "app.*":
    ignore: [secret]
    target: {table: "raw.stg_{table}", deleted: gone}
    types: {timestamp: {tolerance: 1s}, text: {trim: true}}
  "?": {columns: {at: {tolerance: 2s}}}`)
	require.Equal(t, protocol.InForce{
		Rules:   []string{"id: trim", "at: tolerance 2s", "v: trim", "gone: marks the target's deleted rows"},
		Ignored: []string{"secret"},
	}, pairing.Table("app.a").InForce())
	require.Equal(t, protocol.InForce{Rules: []string{"id: trim"}}, pairing.Table("app.b").InForce())
	require.Equal(t, "raw.own_b", pairing.Table("app.b").Target.Table.Entity())
	require.ErrorContains(t, pairing.Table("app.new").Err, "the target has no table raw.stg_new")
	require.Zero(t, pairing.Table("log.c").InForce())
}

func TestRulesThatCannotApplyNameTheirLine(t *testing.T) {
	t.Parallel()
	both := offer("p.orders id at note", "p.units id", "p.ticks at")
	for entry, want := range map[string]string{
		`"q.*": {}`:                                 `line 2: "q.*" matches no table`,
		`"*": {ignore: [notes]}`:                    `line 2: no table that this entry matches has a column "notes"`,
		`"*": {target: {table: units}}`:             "line 2: p.units is the target of several tables",
		`"*": {target: {constants: {note: x}}}`:     `has no column "note"`,
		"orders: {columns: {nota: {trim: true}}}":   `line 2: p.orders has no column "nota"; did you mean "note"?`,
		"orders: {columns: {note: {tolerance: 1}}}": "line 2: p.orders.note: tolerance needs numbers or times",
		"ticks: {columns: {at: {tolerance: 1s}}}":   "line 2: p.ticks.at: tolerance has no meaning in a key",
		"orders: {columns: {at: {timezone: UTC}}}":  "line 2: p.orders.at: timezone needs a time with no zone",
		"orders: {target: {deleted: at}}":           "line 2: at of p.orders is compared with a column of the source",
	} {
		_, err := tryPair(t, both, both, "tables:\n  "+entry)
		require.ErrorContains(t, err, want, entry)
	}

	_, err := tryPair(t, both, both, "tables:\n  '*': {ignore: [note]}\n  orders: {columns: {note: {trim: true}}}")
	require.ErrorContains(t, err, "line 3: p.orders.note is ignored at line 2")
	globbed := pair(t, both, both, "tables:\n  '*': {columns: {note: {trim: true}}}\n  orders: {ignore: [note]}")
	require.Equal(t, protocol.InForce{Ignored: []string{"note"}}, globbed.Table("p.orders").InForce())

	both.Catalog.Tables[0].Key = nil
	pairing := pair(t, both, both, `tables: {"*": {types: {timestamp: {tolerance: 1s}}}}`)
	require.ErrorContains(t, pairing.Table("p.orders").Err, "line 1: the tolerance of at needs a key")
	require.Zero(t, pairing.Table("p.ticks").InForce())
}
