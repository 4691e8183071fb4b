package closure

import (
	"cmp"
	"fmt"
	"slices"

	"sverka/internal/protocol"
)

// Limits bound a closure. What the target has, and what is held, counts towards neither.
type Limits struct {
	MaxDepth, MaxSize int
}

// LimitError says which limit a closure has passed.
type LimitError struct{ message string }

func (e *LimitError) Error() string { return e.message }

// Expand follows the references of what was posted since the last call, breadth first, and stops at what the target has.
// It asks known at most once, however deep the walk, and its cost follows what is new and not the size of the graph.
// Passing a limit gives a *LimitError.
func (g *Graph) Expand(limits Limits, known func([]protocol.ObjectKey) ([]bool, error)) error {
	starts := slices.DeleteFunc(g.grown, func(i int32) bool { return !g.follows(i) })
	g.grown = nil

	candidates := g.candidates(starts)
	keys := make([]protocol.ObjectKey, len(candidates))
	for c, i := range candidates {
		keys[c] = g.key(i)
	}
	answers, err := known(keys)
	if err != nil {
		return err
	}
	has := map[int32]bool{}
	for c, i := range candidates {
		if answers[c] {
			has[i] = true
		}
	}
	g.walk(starts, has)
	return g.checkLimits(limits)
}

// follows says whether a node's references belong to the closure. Those of a repair's roots do not.
func (g *Graph) follows(i int32) bool {
	return g.states[i] == queued && (g.phase != protocol.PhaseRepair || !g.nodes[i].has(isRoot))
}

func (g *Graph) sentAhead(i int32) bool { return g.nodes[i].CallNumber != 0 && !g.nodes[i].has(stale) }

func (g *Graph) isAssumed(i int32) bool { return g.entities[g.nodes[i].entity].assumed }

// candidates are the nodes that walk would reach if the target had none of them.
func (g *Graph) candidates(starts []int32) []int32 {
	var found []int32
	seen := map[int32]bool{}
	for frontier := slices.Clip(starts); len(frontier) > 0; frontier = frontier[1:] {
		for _, ref := range g.nodes[frontier[0]].refs {
			if g.states[ref] != unreached || g.isAssumed(ref) || seen[ref] {
				continue
			}
			seen[ref] = true
			found = append(found, ref)
			if g.sentAhead(ref) {
				frontier = append(frontier, ref)
			}
		}
	}
	return found
}

// walk visits nodes in order of depth, merging the starts into the frontier, so that each gets its shortest path.
func (g *Graph) walk(starts []int32, has map[int32]bool) {
	slices.SortStableFunc(starts, func(a, b int32) int { return cmp.Compare(g.nodes[a].depth, g.nodes[b].depth) })
	var frontier []int32
	for len(starts)+len(frontier) > 0 {
		var i int32
		if g.isNoDeeper(starts, frontier) {
			i = starts[0]
			starts = starts[1:]
		} else {
			i = frontier[0]
			frontier = frontier[1:]
		}
		depth := g.nodes[i].depth + 1
		for _, ref := range g.nodes[i].refs {
			if g.states[ref] == unreached {
				g.move(ref, g.stateOnReaching(ref, has[ref]))
			} else if g.nodes[ref].depth <= depth {
				continue
			}
			n := g.edit(ref)
			n.depth = depth
			n.parent = i
			if g.follows(ref) {
				frontier = append(frontier, ref)
			}
		}
	}
}

// isNoDeeper reports whether the next node of a is at most as deep as the next of b. An empty list counts as the deepest.
func (g *Graph) isNoDeeper(a, b []int32) bool {
	if len(a) == 0 || len(b) == 0 {
		return len(b) == 0
	}
	return g.nodes[a[0]].depth <= g.nodes[b[0]].depth
}

func (g *Graph) stateOnReaching(i int32, known bool) state {
	switch {
	case known || g.isAssumed(i):
		return present
	case g.sentAhead(i):
		return queued
	case g.nodes[i].has(absentOnSource):
		return unavailable
	}
	return missing
}

func (g *Graph) checkLimits(limits Limits) error {
	for _, c := range g.unsaved.statuses {
		if n := &g.nodes[c.node]; g.entered(c) && int(n.depth) > limits.MaxDepth {
			return &LimitError{protocol.Messagef("%s is %d references away from a root; max_depth is %d",
				describe(g.key(c.node)), n.depth, limits.MaxDepth)}
		}
	}
	size := len(g.nodes) - g.counts[unreached] - g.counts[present] - g.counts[held]
	if g.phase == protocol.PhaseRepair {
		size -= g.roots - g.counts[held]
	}
	if size > limits.MaxSize {
		return &LimitError{protocol.Messagef("the closure has %d objects; max_closure_size is %d", size, limits.MaxSize)}
	}
	return nil
}

// entered says whether a change made the node a dependency that the packet has to deliver.
func (g *Graph) entered(c change) bool {
	switch g.states[c.node] {
	case missing:
		return c.was != missing
	case queued:
		return c.was == unreached && !g.nodes[c.node].has(isRoot)
	default:
		return false
	}
}

func describe(key protocol.ObjectKey) string { return fmt.Sprintf("%s %q", key.Entity, key.UID) }
