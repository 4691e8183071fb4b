package closure

import "sverka/internal/protocol"

const noNode = -1

// MarkObstacles gives each node that others keep from the target the one to mend first.
// It goes by where the objects stand now, so the view must have what later packets made of them.
func MarkObstacles(view protocol.Graph) {
	next := nearestObstacles(view)
	ends := make([]*int, len(next)) // not nil once a node's chain has been followed
	for start := range next {
		// A cycle ends at the node where the walk comes round.
		end := new(start)
		for ends[*end] == nil && next[*end] != noNode {
			ends[*end] = end
			*end = next[*end]
		}
		if ends[*end] != nil {
			*end = *ends[*end]
		}
		if next[start] != noNode && *ends[start] != start {
			view.Nodes[start].Obstacle = ends[start]
		}
	}
}

// nearestObstacles gives each node that waits for others one of them that has not arrived, or noNode.
func nearestObstacles(view protocol.Graph) []int {
	nodes := view.Nodes
	next := make([]int, len(nodes))
	for i := range nodes {
		next[i] = noNode
		for _, cause := range []*int{nodes[i].Lacked, nodes[i].BlockedBy} {
			if cause != nil && waitsForOthers(&nodes[i]) && !hasArrived(&nodes[*cause]) {
				next[i] = *cause
			}
		}
	}
	for _, edge := range view.Edges {
		to := &nodes[edge.To]
		stuck := (to.State == protocol.ObjectFailed || to.State == protocol.ObjectBlocked) && !to.AppliedLater()
		if stuck && edge.From != edge.To && next[edge.From] == noNode && waitsForOthers(&nodes[edge.From]) {
			next[edge.From] = edge.To
		}
	}
	return next
}

// waitsForOthers is false for a node that has been sent again since: that packet says what blocks it.
func waitsForOthers(node *protocol.GraphNode) bool {
	return node.Later == nil && (node.State == protocol.ObjectBlocked || node.Reason == protocol.ReasonRefBroken)
}

// hasArrived is asked of a node that the target lacked, which no assumption outweighs.
func hasArrived(node *protocol.GraphNode) bool {
	switch node.State {
	case protocol.ObjectApplied, protocol.ObjectSuperseded:
		return true
	case protocol.ObjectPresent:
		return !node.Assumed || node.AppliedLater()
	default:
		return node.AppliedLater()
	}
}
