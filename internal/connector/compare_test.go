package connector

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/row"
	"sverka/internal/rules"
)

// ruledRow returns a view of eight columns, in which those of some kinds have rules, and a row of it.
func ruledRow(tb testing.TB, byKind map[row.Kind][]rules.Rule) (*View, *row.Builder) {
	tb.Helper()
	view := &View{Key: []int{0}}
	var b row.Builder
	for i, c := range []struct {
		kind row.Kind
		text string
	}{
		{row.Number, "123450"}, {row.UUID, "a1b2c3d4-0000-4000-8000-00000000beef"}, {row.Text, " Entry 12345"}, {row.Text, "0123456789abcdef"},
		{row.Number, "92345.67"}, {row.Instant, "2025-01-03 10:17:50.197245+00"}, {row.Bool, "true"}, {row.Float64, "346.125"},
	} {
		declared := rules.Declared{Type: row.Type{Kind: c.kind}}
		bound, err := rules.Bind(rules.Pair{Source: declared, Target: declared, IsKey: i == 0}, byKind[c.kind], nil)
		require.NoError(tb, err)
		view.Columns = append(view.Columns, ViewColumn{As: declared.Type, Rule: bound.Source})
		b.Value(declared.Type, row.Value{Text: c.text})
	}
	return view, &b
}

var (
	tolerances = map[row.Kind][]rules.Rule{
		row.Number:  {{Name: rules.Tolerance, Setting: "0.1"}},
		row.Instant: {{Name: rules.Tolerance, Setting: "1ms"}},
	}
	textAndFloats = map[row.Kind][]rules.Rule{
		row.Text:    {{Name: rules.Trim, Setting: "true"}, {Name: rules.IgnoreCase, Setting: "true"}, {Name: rules.NullValues, Values: []string{""}}},
		row.Float64: {{Name: rules.RelativeTolerance, Setting: "1e-5"}},
	}
)

func TestAComparerAllocatesNothingARow(t *testing.T) {
	for _, byKind := range []map[row.Kind][]rules.Rule{tolerances, textAndFloats} {
		view, exact := ruledRow(t, byKind)
		comparer := NewComparer(view, nil)
		require.Zero(t, testing.AllocsPerRun(10, func() { comparer.Forms(exact) }))
	}
}

func BenchmarkComparisonHash(b *testing.B) {
	for _, c := range []struct {
		name   string
		byKind map[row.Kind][]rules.Rule
	}{{"no rules", nil}, {"tolerances", tolerances}, {"text and floats", textAndFloats}} {
		b.Run(c.name, func(b *testing.B) {
			view, exact := ruledRow(b, c.byKind)
			comparer := NewComparer(view, nil)
			for b.Loop() {
				_, onGrid := comparer.Forms(exact)
				onGrid.Hash()
			}
		})
	}
}
