package graph

// Groups returns the items that a graph's nodes stand for, by component and in the order of Components.
func Groups[T any](g Graph, items []T) [][]T {
	var groups [][]T
	for nodes := range g.Components(g.Nodes()) {
		group := make([]T, len(nodes))
		for i, node := range nodes {
			group[i] = items[node]
		}
		groups = append(groups, group)
	}
	return groups
}
