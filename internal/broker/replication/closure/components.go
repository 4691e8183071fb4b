package closure

// edges is a directed graph over 0..n-1: the edges of i are to[first[i]:first[i+1]].
type edges struct {
	first, to []int32
}

// newEdges builds the graph that each gives, in the order given. It calls each twice.
func newEdges(n int, each func(add func(from, to int32))) edges {
	first := make([]int32, n+2)
	each(func(from, _ int32) { first[from+2]++ })
	for i := 2; i < len(first); i++ {
		first[i] += first[i-1]
	}
	all := make([]int32, first[n+1])
	each(func(from, to int32) {
		all[first[from+1]] = to
		first[from+1]++
	})
	return edges{first: first[:n+1], to: all}
}

func (e edges) of(i int32) []int32 { return e.to[e.first[i]:e.first[i+1]] }

// components yields the strongly connected components that starts lead to, each after all those it has an edge to,
// and otherwise in the order of starts. Within one, a node comes after those it leads to as far as a cycle allows.
// The slice is valid until yield returns. This is Tarjan's algorithm with a stack of its own.
func (e edges) components(starts []int32, yield func(members []int32)) {
	const done = int32(1<<31 - 1)
	type frame struct {
		node, next int32
		low        int32 // the earliest visit that the node leads back to
		base       int   // how many nodes were finished when it was entered
	}
	visit := make([]int32, len(e.first)-1)
	var (
		path     []frame
		finished []int32
		clock    int32
	)
	enter := func(i int32) {
		clock++
		visit[i] = clock
		path = append(path, frame{node: i, next: e.first[i], low: clock, base: len(finished)})
	}
	for _, start := range starts {
		if visit[start] == 0 {
			enter(start)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			if top.next < e.first[top.node+1] {
				to := e.to[top.next]
				top.next++
				if visit[to] == 0 {
					enter(to)
				} else {
					top.low = min(top.low, visit[to])
				}
				continue
			}
			left := *top
			path = path[:len(path)-1]
			finished = append(finished, left.node)
			if left.low < visit[left.node] {
				path[len(path)-1].low = min(path[len(path)-1].low, left.low)
				continue
			}
			for _, i := range finished[left.base:] {
				visit[i] = done
			}
			yield(finished[left.base:])
			finished = finished[:left.base]
		}
	}
}
