package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const ruled = `tables:
  app.orders:
    ignore: [note]
    target: {columns: {Total: sum}}
    columns:
      total: {tolerance: 0.005}
      paid: {map: {Y: true, N: false, " ": null}, null_values: ["", " x "]}
  "app.*":
    where: first
    ignore: [secret]
    target: {table: "raw.stg_{table}", deleted: _deleted, columns: {total: amount, id: source_id}}
    types:
      timestamp: {tolerance: 1ms, timezone: Europe/Berlin}
  "*":
    where: second
`

func TestLaterEntriesOverrideAndAnExactNameComesLast(t *testing.T) {
	t.Parallel()
	merged := Merge(parse(t, ruled).Tables)
	require.Equal(t, "app.orders", merged.Name.Text)
	require.Equal(t, "second", merged.Where)
	require.Equal(t, []Name{{"secret", 10}, {"note", 3}}, merged.Ignore)
	require.Equal(t, []Rename{{Name{"id", 11}, Name{"source_id", 11}}, {Name{"Total", 4}, Name{"sum", 4}}}, merged.Target.Columns)
	require.Equal(t, Name{"raw.stg_orders", 11}, merged.Target.TableFor("app", "orders"))
	require.Equal(t, `map ["Y" to "true", "N" to "false", " " to NULL]`, merged.Columns[1].Rules[0].String())
	require.Equal(t, `null_values ["", " x "]`, merged.Columns[1].Rules[1].String())
}

func TestTheOrderOfGlobsAndEachRuleCountInTheDigest(t *testing.T) {
	t.Parallel()
	digests := map[string]bool{}
	for _, tables := range []string{
		`"a*": {where: x}, "*": {where: y}`, `"*": {where: y}, "a*": {where: x}`,
		`a: {columns: {c: {tolerance: 1}}}`, `a: {columns: {c: {tolerance: 2}}}`, `a: {columns: {d: {tolerance: 2}}}`,
		`a: {columns: {c: {map: {a: ""}}}}`, `a: {columns: {c: {map: {a: null}}}}`, `a: {target: {deleted: c}}`, `a: {}`,
	} {
		digest := parse(t, "tables: {"+tables+"}").Digest()
		require.False(t, digests[digest], tables)
		digests[digest] = true
	}
}

func TestMistakesInRulesNameTheirLine(t *testing.T) {
	t.Parallel()
	for entry, want := range map[string]string{
		"tolerance: 1": `line 3: a table has no key "tolerance"; a rule goes under a column or a type`,
		"deleted: x":   `line 3: a table has no key "deleted"; it goes under target`,
		"colour: red":  `line 3: a table has no key "colour"; there are columns, cursor,`,

		"columns: {c: {tolernce: 1}}":             `line 3: a column has no key "tolernce"; did you mean "tolerance"?`,
		"columns: {c: d}":                         "line 3: c must hold rules",
		"columns: {c: {tolerance: -1}}":           `line 3: tolerance must be a number`,
		"columns: {c: {tolerance: '0,5'}}":        `not "0,5"`,
		"columns: {c: {tolerance: 1e999999999}}":  `line 3: tolerance must be`,
		"columns: {c: {relative_tolerance: 1}}":   "line 3: relative_tolerance must be a share",
		"columns: {c: {timezone: Europe/Berlim}}": `line 3: timezone must be a known zone`,
		"columns: {c: {timezone: Local}}":         `line 3: timezone must be a known zone`,
		"columns: {c: {null_values: [NULL]}}":     `if the text "NULL" is meant, quote it`,
		"columns: {c: {map: {a:1}}}":              "put a space after the colon",
		"columns: {c: {map: {a: 1, a: 2}}}":       `"a" is already set at line 3`,
		"types: {text: {tolerance: 1}}":           "line 3: tolerance has no meaning for the type text",
		"types: {timestamp: {tolerance: 1}}":      "line 3: tolerance of a time needs a unit",
		"types: {timestamptz: {}}":                `did you mean "timestamp"?`,
	} {
		_, err := Parse("shop.yaml", []byte("tables:\n  t:\n    "+entry))
		require.ErrorContains(t, err, want, entry)
	}
	_, err := Parse("shop.yaml", []byte("tables:\n  *: {}"))
	require.ErrorContains(t, err, "quote it")
}
