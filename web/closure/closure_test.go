package closure

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func randomGraph(random *rand.Rand, size int) protocol.Graph {
	var g protocol.Graph
	for i := range size {
		node := protocol.GraphNode{Entity: fmt.Sprint("entity ", random.IntN(6)), State: States()[random.IntN(len(States()))]}
		if i > 0 && random.IntN(4) > 0 {
			by := random.IntN(i)
			node.RequestedBy, node.Depth = &by, g.Nodes[by].Depth+1
			g.Edges = append(g.Edges, protocol.GraphEdge{From: by, To: i})
		}
		g.Nodes = append(g.Nodes, node)
		g.Edges = append(g.Edges, protocol.GraphEdge{From: i, To: random.IntN(size)})
	}
	return g
}

func TestDrawingLosesNothingAndOverlapsNowhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		g := randomGraph(random, 1+random.IntN(120))
		view := View{Unfold: fmt.Sprint("entity ", random.IntN(12))}
		d := Draw(g, view)
		require.Equal(t, d, Draw(g, view))

		objects := 0
		for i, a := range d.Boxes {
			objects += a.Objects
			require.True(t, a.X+BoxWidth <= d.Width && a.Y+BoxHeight <= d.Height)
			require.False(t, slices.ContainsFunc(d.Boxes[:i], func(b Box) bool { return a.X == b.X && max(a.Y-b.Y, b.Y-a.Y) < BoxHeight }))
		}
		require.Equal(t, len(g.Nodes), objects)
		for _, node := range g.Nodes {
			shown := slices.ContainsFunc(d.Boxes, func(b Box) bool { return b.Entity == node.Entity && graver(b.State, node.State) <= 0 })
			require.True(t, shown, "folding hid a graver state")
		}
	}
}

func TestFocusShowsWhyAnObjectWasPulledIn(t *testing.T) {
	g := randomGraph(rand.New(rand.NewPCG(3, 4)), 300)
	require.Len(t, Draw(g, View{}).Boxes, 6, "a large closure opens folded by entity")
	for focus := range g.Nodes {
		boxes := Draw(g, View{Focus: &focus}).Boxes
		for at := &focus; at != nil; at = g.Nodes[*at].RequestedBy {
			require.True(t, slices.ContainsFunc(boxes, func(b Box) bool { return *b.Node == *at }))
		}
	}
}

func TestArrowsOfACycleAreMarked(t *testing.T) {
	d := Draw(protocol.Graph{
		Nodes: []protocol.GraphNode{{}, {Depth: 1, Group: "g"}, {Depth: 2, Group: "g"}},
		Edges: []protocol.GraphEdge{{From: 0, To: 1}, {From: 1, To: 2}, {From: 2, To: 1}},
	}, View{})
	require.Equal(t, []bool{false, true, true}, []bool{d.Arrows[0].Cycle, d.Arrows[1].Cycle, d.Arrows[2].Cycle})
}
