package pairing

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

func partitioned(t *testing.T, template string) *Table {
	t.Helper()
	both := offer("p.t id shop at")
	return pair(t, both, both, "tables: {t: {partition: '"+template+"'}}").Tables[0]
}

func partitionOf(table *Table, shop row.Value, at string) string {
	var b row.Builder
	table.Source.Build(&b, []row.Value{{}, shop, {Text: at}})
	return string(table.AppendPartition(nil, &b))
}

func TestPartitionIDs(t *testing.T) {
	t.Parallel()
	table := partitioned(t, "sales/shop-{shop}/{at:month}")
	for shop, want := range map[row.Value]string{
		{Text: "Тверь"}: "Тверь", {Null: true}: "(null)", {}: "(empty)", {Text: "(null)"}: "%28null)", {Text: "a/b%"}: "a%2Fb%25", {Text: "\x00\xff"}: "%00%FF",
	} {
		require.Equal(t, "sales/shop-"+want+"/2026-12", partitionOf(table, shop, "2026-12-31 23:59:59+00"))
	}
	require.Equal(t, "sales/shop-a/infinity", partitionOf(table, row.Value{Text: "a"}, "infinity"))
}

func TestAFilterBoundsEachSegmentThatItCanReadBack(t *testing.T) {
	t.Parallel()
	filter := func(template string, ids ...string) connector.Filter {
		return partitioned(t, template).Filter(protocol.Source, ids)
	}
	require.Equal(t, connector.Filter{
		{{Column: 1, Equal: &row.Value{Text: "a/b"}}, {Column: 2, From: "2026-12-01", To: "2027-01-01"}},
		{{Column: 2, From: "2024-02-01", To: "2024-03-01"}},
	}, filter("s/n{shop}!/{at:month}", "s/na%2Fb!/2026-12", "s/n(null)!/2024-02"))
	require.Nil(t, filter("{shop}-{at:day}", "a-2026-01-01"), "two columns in one segment")
	require.Nil(t, filter("{shop}/{at:day}", "a/2026-01-01", "from an older template"))
}

func FuzzAFilterNeverLosesItsPartitionsRow(f *testing.F) {
	for _, seed := range []string{"", "a", "(empty)", "%2F", "a/b", "\xff", "%~", strings.Repeat("я", 600)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, shop string) {
		table := partitioned(t, "s/{at:day}/{shop}")
		id := partitionOf(table, row.Value{Text: shop}, "2026-03-29 12:00:00+00")
		require.NoError(t, protocol.CheckName("id", id))
		require.NotEqual(t, id, partitionOf(table, row.Value{Text: shop + "x"}, "2026-03-29 12:00:00+00"))
		for _, bounds := range table.Filter(protocol.Target, []string{id}) {
			require.Equal(t, connector.Bound{Column: 2, From: "2026-03-29", To: "2026-03-30"}, bounds[0])
			for _, bound := range bounds[1:] {
				require.Equal(t, shop, bound.Equal.Text)
			}
		}
	})
}
