package apply

import "sverka/internal/graph"

// shape is what the rows of one step have in common.
type shape struct {
	table   *table
	op      Op
	columns string
}

// arrange splits a graph into its cycles and lone nodes, each in ascending order, and puts each after all that it
// depends on. after[n] lists what node n depends on. It keeps to one shape of statement for as long as
// that has work, and turns to deletes only when nothing else is ready.
func arrange(after [][]int, shapeOf func(component []int) shape) [][]int {
	componentOf, count := components(after)
	members := make([][]int, count)
	waits := make([]int, count)
	unblocks := make([][]int, count)
	for node, c := range componentOf {
		members[c] = append(members[c], node)
		for _, other := range after[node] {
			if d := componentOf[other]; d != c {
				waits[c]++
				unblocks[d] = append(unblocks[d], c)
			}
		}
	}

	ready := map[shape][]int{}
	var early, late []shape
	enqueue := func(c int) {
		l := shapeOf(members[c])
		if _, queued := ready[l]; !queued && l.op == Delete {
			late = append(late, l)
		} else if !queued {
			early = append(early, l)
		}
		ready[l] = append(ready[l], c)
	}
	for node, c := range componentOf {
		if waits[c] == 0 && members[c][0] == node {
			enqueue(c)
		}
	}

	order := make([][]int, 0, count)
	for len(order) < count {
		var l shape
		if len(early) > 0 {
			l = early[0]
			early = early[1:]
		} else {
			l = late[0]
			late = late[1:]
		}
		for ; len(ready[l]) > 0; ready[l] = ready[l][1:] {
			c := ready[l][0]
			order = append(order, members[c])
			for _, d := range unblocks[c] {
				waits[d]--
				if waits[d] == 0 {
					enqueue(d)
				}
			}
		}
		delete(ready, l)
	}
	return order
}

// components numbers the strongly connected components of a graph.
func components(after [][]int) (componentOf []int, count int) {
	g := graph.New(len(after), func(add func(from, to int32)) {
		for node, others := range after {
			for _, other := range others {
				add(int32(node), int32(other))
			}
		}
	})
	componentOf = make([]int, len(after))
	for members := range g.Components(g.Nodes()) {
		for _, node := range members {
			componentOf[node] = count
		}
		count++
	}
	return componentOf, count
}
