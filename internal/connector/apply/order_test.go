package apply

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// reaches is the graph's transitive closure, worked out the slow way.
func reaches(edges [][]int) [][]bool {
	reach := make([][]bool, len(edges))
	for from := range edges {
		reach[from] = make([]bool, len(edges))
		for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
			if !reach[from][queue[0]] {
				reach[from][queue[0]] = true
				queue = append(queue, edges[queue[0]]...)
			}
		}
	}
	return reach
}

func TestArrangeJoinsExactlyTheCyclesAndPutsDependenciesFirst(t *testing.T) {
	graphs := rapid.Custom(func(t *rapid.T) [][]int {
		n := rapid.IntRange(1, 12).Draw(t, "nodes")
		return rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, n-1), 0, 2), n, n).Draw(t, "edges")
	})
	for seed := range 500 {
		after := graphs.Example(seed)
		order := arrange(after, func(component []int) shape { return shape{op: Op(1 + component[0]%3)} })
		require.Len(t, slices.Concat(order...), len(after))

		place := slices.Repeat([]int{-1}, len(after))
		for i, component := range order {
			for _, node := range component {
				place[node] = i
			}
		}
		require.NotContains(t, place, -1)
		reach := reaches(after)
		for a := range after {
			for b := range after {
				require.Equal(t, reach[a][b] && reach[b][a], place[a] == place[b], "%d and %d in %v", a, b, after)
				require.False(t, reach[a][b] && place[a] < place[b], "%d before %d in %v", a, b, after)
			}
		}
	}
}

func TestArrangeKeepsLanesTogetherAndDeletesLast(t *testing.T) {
	ops := []Op{Delete, Insert, Update, Insert, Delete, Update, Insert}
	after := [][]int{1: {3}, 6: {4}} // the last insert needs a unique value that a delete frees
	order := arrange(after, func(component []int) shape { return shape{op: ops[component[0]]} })
	require.Equal(t, []int{2, 5, 3, 1, 0, 4, 6}, slices.Concat(order...))
}
