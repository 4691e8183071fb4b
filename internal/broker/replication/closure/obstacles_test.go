package closure

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestObstacleIsTheEndOfTheChainAsItStandsNow(t *testing.T) {
	lacking := func(ref int) protocol.GraphNode {
		return protocol.GraphNode{State: protocol.ObjectFailed, Reason: protocol.ReasonRefBroken, Lacked: &ref}
	}
	refused := protocol.GraphNode{State: protocol.ObjectFailed, Reason: protocol.ReasonError}
	mended := refused
	mended.Later = &protocol.LastDelivery{State: protocol.ObjectApplied}
	applied := protocol.GraphNode{State: protocol.ObjectApplied}
	for name, c := range map[string]struct {
		nodes []protocol.GraphNode
		edges []protocol.GraphEdge
		want  []int
	}{
		"a chain":           {nodes: []protocol.GraphNode{lacking(1), lacking(2), refused, lacking(0)}, want: []int{2, 2, noNode, 2}},
		"applied since":     {nodes: []protocol.GraphNode{lacking(1), applied, lacking(3), mended}, want: []int{noNode, noNode, noNode, noNode}},
		"another reference": {nodes: []protocol.GraphNode{lacking(1), applied, refused}, edges: []protocol.GraphEdge{{From: 0, To: 2}}, want: []int{2, noNode, noNode}},
		"a wrong guess":     {nodes: []protocol.GraphNode{lacking(1), {State: protocol.ObjectPresent, Assumed: true}}, want: []int{1, noNode}},
		"a cycle":           {nodes: []protocol.GraphNode{lacking(1), lacking(2), lacking(1)}, want: []int{1, noNode, 1}},
	} {
		MarkObstacles(protocol.Graph{Nodes: c.nodes, Edges: c.edges})
		for i, node := range c.nodes {
			got := noNode
			if node.Obstacle != nil {
				got = *node.Obstacle
			}
			require.Equal(t, c.want[i], got, "%s, node %d", name, i)
		}
	}
}
