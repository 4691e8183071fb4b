// Package graph sorts a directed graph into its cycles and lone nodes, dependencies first.
package graph

import (
	"iter"
	"math"
)

// Graph is a directed graph over the nodes 0 to n-1.
type Graph struct {
	// The edges of node i lead to targets[offsets[i]:offsets[i+1]].
	offsets []int32
	targets []int32
}

// New builds a graph of n nodes from the edges that list adds, and keeps their order.
// It calls list twice, to count and then to fill, so that a graph of any size is two allocations.
func New(n int, list func(add func(from, to int32))) Graph {
	offsets := make([]int32, n+2)
	list(func(from, _ int32) { offsets[from+2]++ })
	for i := 2; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	targets := make([]int32, offsets[n+1])
	list(func(from, to int32) {
		targets[offsets[from+1]] = to
		offsets[from+1]++
	})
	return Graph{offsets: offsets[:n+1], targets: targets}
}

// Edges returns the nodes that node has an edge to.
func (g Graph) Edges(node int32) []int32 {
	return g.targets[g.offsets[node]:g.offsets[node+1]]
}

// Nodes returns every node, in ascending order.
func (g Graph) Nodes() []int32 {
	nodes := make([]int32, len(g.offsets)-1)
	for i := range nodes {
		nodes[i] = int32(i)
	}
	return nodes
}

// Components yields the strongly connected components that can be reached from starts. Each comes after all those
// that it has an edge to, and otherwise in the order of starts. Within one, a node comes after those that it leads to,
// as far as the cycle allows. The caller may reorder the slice, which is valid until the next one is yielded.
func (g Graph) Components(starts []int32) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		s := search{graph: g, visits: make([]int32, len(g.offsets)-1)}
		for _, start := range starts {
			if s.visits[start] == unvisited {
				s.enter(start)
			}
			for len(s.path) > 0 {
				component := s.step()
				if component != nil && !yield(component) {
					return
				}
			}
		}
	}
}

const (
	unvisited = 0
	// yielded is later than any visit, so that an edge into a finished component lowers nothing.
	yielded = math.MaxInt32
)

// search is Tarjan's algorithm. It keeps its own stack, since a chain of references may be millions long.
type search struct {
	graph    Graph
	clock    int32
	visits   []int32 // when each node was entered
	path     []frame
	finished []int32 // nodes that have been left, and whose component is not complete yet
}

type frame struct {
	node     int32
	nextEdge int32
	low      int32 // the earliest visit that the node leads back to
	base     int   // how many nodes were finished when it was entered
}

func (s *search) enter(node int32) {
	s.clock++
	s.visits[node] = s.clock
	s.path = append(s.path, frame{node: node, nextEdge: s.graph.offsets[node], low: s.clock, base: len(s.finished)})
}

// step follows one edge of the deepest node, or leaves that node. It returns the component that this completes, if any.
func (s *search) step() []int32 {
	top := &s.path[len(s.path)-1]
	if top.nextEdge == s.graph.offsets[top.node+1] {
		return s.leave()
	}
	target := s.graph.targets[top.nextEdge]
	top.nextEdge++
	if s.visits[target] == unvisited {
		s.enter(target)
	} else {
		top.low = min(top.low, s.visits[target])
	}
	return nil
}

func (s *search) leave() []int32 {
	left := s.path[len(s.path)-1]
	s.path = s.path[:len(s.path)-1]
	s.finished = append(s.finished, left.node)
	if left.low < s.visits[left.node] {
		parent := &s.path[len(s.path)-1]
		parent.low = min(parent.low, left.low)
		return nil
	}
	component := s.finished[left.base:]
	s.finished = s.finished[:left.base]
	for _, node := range component {
		s.visits[node] = yielded
	}
	return component
}
