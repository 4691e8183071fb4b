package pairing

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/row"
)

// offer makes tables from "schema.name column…". The first column is the key, one named "at" is an instant, and
// "column>entity" refers to that entity's id.
func offer(tables ...string) Offer {
	var o Offer
	for _, text := range tables {
		words := strings.Fields(text)
		schema, name, _ := strings.Cut(words[0], ".")
		table := connector.Table{Schema: schema, Name: name, Key: words[1:2]}
		for _, word := range words[1:] {
			name, parent, refers := strings.Cut(word, ">")
			column := connector.Column{Name: name, Type: row.Type{Kind: row.Text}}
			if name == "at" {
				column.Type.Kind = row.Instant
			}
			if table.Columns = append(table.Columns, column); refers {
				table.ForeignKeys = append(table.ForeignKeys, connector.ForeignKey{Columns: []string{name}, Parent: parent, ParentColumns: []string{"id"}})
			}
		}
		o.Catalog.Tables = append(o.Catalog.Tables, table)
	}
	return o
}

func tryPair(t *testing.T, source, target Offer, yaml string) (*Pairing, error) {
	t.Helper()
	cfg, err := config.Parse("c.yaml", []byte(yaml))
	require.NoError(t, err)
	return Pair(source, target, cfg)
}

func pair(t *testing.T, source, target Offer, yaml string) *Pairing {
	t.Helper()
	pairing, err := tryPair(t, source, target, yaml)
	require.NoError(t, err)
	return pairing
}

func TestTablesPairByNameOrByTheOneLooseMatch(t *testing.T) {
	t.Parallel()
	pairing := pair(t,
		offer("a.same id", "b.same id", ".InvoiceLine Id UnitPrice", "a.twice id", "a.wide id more", "a.alone id"),
		offer("a.same id", "c.Same id", "x.invoice_line id own unit_price", "x.twice id", "y.twice id", "a.wide id"), "")
	got := map[string]string{}
	for _, table := range pairing.Tables {
		if got[table.Entity] = fmt.Sprint(table.Err); table.Err == nil {
			got[table.Entity] = table.Target.Table.Entity() + " " + table.Target.Columns[len(table.Target.Columns)-1].Name
		}
	}
	require.Equal(t, "a.same id", got["a.same"])
	require.Equal(t, "c.Same id", got["b.same"])
	require.Equal(t, "x.invoice_line unit_price", got["InvoiceLine"])
	require.Contains(t, got["a.twice"], "x.twice is like it, but not the only match")
	require.Contains(t, got["a.wide"], "has no column more")
	require.Contains(t, got["a.alone"], "the target has no such table")
	require.Equal(t, []string{"x.twice", "y.twice"}, pairing.TargetOnly)
}

func TestTwoSourceTablesNeverShareATarget(t *testing.T) {
	t.Parallel()
	source, target := offer("a.t id", "b.t id"), offer("c.t id")
	require.Empty(t, pair(t, source, target, "").Paired())
	_, err := tryPair(t, source, target, "tables:\n  a.t: {target: {table: c.t}}\n  b.t: {target: {table: c.t}}")
	require.ErrorContains(t, err, "line 3: c.t is also the target at line 2")

	source.Selection.Exclude = []string{"a.t"}
	require.Empty(t, pair(t, source, offer("a.t id"), "").Paired(), "excluding a table does not hand its counterpart to a namesake")
}

func TestEachSideSelectsByItsOwnNames(t *testing.T) {
	t.Parallel()
	source, target := offer(".Orders id", ".Units id", ".Secrets id", ".Logs id"), offer("p.orders id", "p.units id", "p.secrets id", "p.logs id")
	source.Selection = Selection{Include: []string{"Or*", "Secrets"}, Exclude: []string{"Logs"}}
	target.Selection = Selection{Exclude: []string{"p.secrets"}}
	pairing := pair(t, source, target, "")
	require.Equal(t, []*Table{pairing.Table("Orders")}, pairing.Selected())
	require.Equal(t, []*Table{pairing.Table("Orders"), pairing.Table("Units")}, pairing.Paired())

	warning, found := Selection{Exclude: []string{"Log"}}.IdleExclude(source.Catalog)
	require.True(t, found)
	require.Contains(t, warning, `did you mean "Logs"?`)
}

func TestMistakesThatOnlyTheCatalogsShow(t *testing.T) {
	t.Parallel()
	both := offer("p.orders id at note", "p.units id")
	for yaml, want := range map[string]string{
		"tables:\n  p.order: {}":                                     `line 2: the source has no table "p.order"; did you mean "p.orders"?`,
		"tables:\n  orders: {}\n  p.orders: {}":                      "is also set at line",
		"tables:\n  orders:\n    ignore: [id]":                       "line 3: id is part of the key",
		"tables:\n  orders:\n    ignore: [at]\n    label: x{at}":     "line 4: at is needed here",
		"tables:\n  orders:\n    target: {columns: {note: notes}}":   `line 3: the target's p.orders has no column "notes"; did you mean "note"?`,
		"tables:\n  orders:\n    references: {note: unit}":           `line 3: the source has no table "unit"`,
		"tables:\n  orders:\n    references:\n      note, at: units": "line 4: the key of p.units has 1 columns, and this reference has 2",
	} {
		_, err := tryPair(t, both, both, yaml)
		require.ErrorContains(t, err, want, yaml)
	}
}

func TestReferencesComeFromBothSchemasAndTheConfig(t *testing.T) {
	t.Parallel()
	pairing := pair(t, offer("s.p id", "s.c id a>s.p b>s.p c d"), offer("t.p id", "t.c id a>t.p b c>t.p d"), "tables: {c: {references: {d: p, a: p}}}")
	child, parent := pairing.Table("s.c"), pairing.Table("s.p")
	got := map[string]Ref{}
	for i, ref := range child.Refs {
		require.Equal(t, child.Source.Refs[i].Columns, child.Target.Refs[i].Columns)
		got[child.Source.Columns[child.Source.Refs[i].Columns[0]].Name] = ref
	}
	require.Equal(t, map[string]Ref{
		"a": {Parent: parent, Enforced: true, Configured: true}, "b": {Parent: parent}, "c": {Parent: parent, Enforced: true}, "d": {Parent: parent, Configured: true},
	}, got)
}

func TestStagesPutParentsFirstAndCyclesTogether(t *testing.T) {
	t.Parallel()
	const size = 12
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var tables []string
		var reaches [size][size]bool
		for i := range size {
			table := fmt.Sprintf("p.%02d id", i)
			for column := range random.IntN(3) {
				parent := random.IntN(size)
				table, reaches[i][parent] = table+fmt.Sprintf(" c%d>p.%02d", column, parent), true
			}
			tables = append(tables, table)
		}
		for via := range size {
			for from := range size {
				for to := range size {
					reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
				}
			}
		}
		pairing := pair(t, offer(tables...), offer(tables...), "")
		stages := pairing.Stages()
		require.Len(t, slices.Concat(stages...), size)
		stageOf := func(i int) int {
			return slices.IndexFunc(stages, func(s Stage) bool { return slices.Contains(s, pairing.Tables[i]) })
		}
		for from := range size {
			require.Equal(t, reaches[from][from], stages[stageOf(from)].Cyclic(), "seed %d", seed)
			for to := range size {
				require.Equal(t, from == to || reaches[from][to] && reaches[to][from], stageOf(from) == stageOf(to), "seed %d", seed)
				require.False(t, reaches[from][to] && stageOf(to) > stageOf(from), "seed %d", seed)
			}
		}
	}
}
