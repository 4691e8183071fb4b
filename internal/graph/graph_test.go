package graph_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sverka/internal/graph"
)

func graphOf(edges [][]int32) graph.Graph {
	return graph.New(len(edges), func(add func(from, to int32)) {
		for from, targets := range edges {
			for _, to := range targets {
				add(int32(from), to)
			}
		}
	})
}

// reachable is what a node leads to, itself included, worked out the slow way.
func reachable(edges [][]int32, from int32) map[int32]bool {
	seen := map[int32]bool{}
	for queue := []int32{from}; len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, edges[queue[0]]...)
		}
	}
	return seen
}

func TestComponentsAreExactlyTheCyclesWithDependenciesFirst(t *testing.T) {
	graphs := rapid.Custom(func(t *rapid.T) [][]int32 {
		n := rapid.IntRange(1, 12).Draw(t, "nodes")
		return rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(0, int32(n-1)), 0, 2), n, n).Draw(t, "edges")
	})
	for seed := range 500 {
		edges := graphs.Example(seed)
		g := graphOf(edges)
		place := map[int32]int{}
		count := 0
		for component := range g.Components(g.Nodes()) {
			for _, node := range component {
				require.NotContains(t, place, node)
				place[node] = count
			}
			count++
		}
		require.Len(t, place, len(edges))
		for _, a := range g.Nodes() {
			for b := range reachable(edges, a) {
				require.GreaterOrEqual(t, place[a], place[b], "%d before %d in %v", a, b, edges)
				require.Equal(t, reachable(edges, b)[a], place[a] == place[b], "%d and %d in %v", a, b, edges)
			}
		}
	}
}

func TestComponentsFollowTheOrderOfStartsAndSkipWhatTheyDoNotReach(t *testing.T) {
	g := graphOf([][]int32{0: {1}, 1: {0, 4}, 2: {}, 3: {2}, 4: {}})
	var got [][]int32
	for component := range g.Components([]int32{2, 0, 4}) {
		got = append(got, slices.Clone(component))
	}
	require.Equal(t, [][]int32{{2}, {4}, {1, 0}}, got)
}

func TestAMillionLinksOfOneCycleNeedNoStack(t *testing.T) {
	const n = 1_000_000
	ring := graph.New(n, func(add func(from, to int32)) {
		for i := range int32(n) {
			add(i, (i+1)%n)
		}
	})
	var sizes []int
	for component := range ring.Components([]int32{0}) {
		sizes = append(sizes, len(component))
	}
	require.Equal(t, []int{n}, sizes)
}
