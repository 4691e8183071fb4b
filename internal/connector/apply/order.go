package apply

import "slices"

// lane is what the rows of one step have in common.
type lane struct {
	table   *table
	op      Op
	columns string
}

// arrange splits a graph into its cycles and lone nodes, each in ascending order, and puts each after all that it
// depends on. after[n] lists what node n depends on. It stays in one lane for as long as that has work,
// and turns to a lane of deletes only when no other has any.
func arrange(after [][]int, laneOf func(component []int) lane) [][]int {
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

	ready := map[lane][]int{}
	var early, late []lane
	enqueue := func(c int) {
		l := laneOf(members[c])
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
		var l lane
		if len(early) > 0 {
			l, early = early[0], early[1:]
		} else {
			l, late = late[0], late[1:]
		}
		for ; len(ready[l]) > 0; ready[l] = ready[l][1:] {
			c := ready[l][0]
			order = append(order, members[c])
			for _, d := range unblocks[c] {
				if waits[d]--; waits[d] == 0 {
					enqueue(d)
				}
			}
		}
		delete(ready, l)
	}
	return order
}

// components numbers the strongly connected components of a graph, by Tarjan's method.
func components(edges [][]int) (componentOf []int, count int) {
	componentOf = slices.Repeat([]int{-1}, len(edges))
	depth := make([]int, len(edges)) // a node's place on the stack, from 1
	var stack []int
	var visit func(node int) (low int)
	visit = func(node int) int {
		stack = append(stack, node)
		depth[node] = len(stack)
		low := depth[node]
		for _, next := range edges[node] {
			if depth[next] == 0 {
				low = min(low, visit(next))
			} else if componentOf[next] < 0 {
				low = min(low, depth[next])
			}
		}
		if low == depth[node] {
			for _, member := range stack[low-1:] {
				componentOf[member] = count
			}
			stack = stack[:low-1]
			count++
		}
		return low
	}
	for node := range edges {
		if depth[node] == 0 {
			visit(node)
		}
	}
	return componentOf, count
}
