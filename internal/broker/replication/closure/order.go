package closure

import (
	"cmp"
	"slices"

	"sverka/internal/graph"
	"sverka/internal/protocol"
)

// Seal readies a closure that misses nothing. It blocks what cannot go out, and puts the rest in load order:
// dependencies first, each cycle and each given group together, and otherwise as posted.
func (g *Graph) Seal(policy protocol.UnavailablePolicy) {
	g.Block(policy)

	var rank int32
	for i := range g.nodes {
		if g.states[i] != queued {
			rank = max(rank, g.nodes[i].rank)
		}
	}
	starts := slices.DeleteFunc(slices.Clone(g.posted), func(i int32) bool { return g.states[i] != queued })
	slices.SortStableFunc(starts, g.comparePosted) // a replaced copy takes the place of the newer one

	g.queue = make([]int32, 0, g.counts[queued])
	for members := range g.precedence(starts).Components(starts) {
		var unit int32
		if len(members) > 1 || g.nodes[members[0]].group != "" {
			unit = rank + 1
		}
		if g.phase == protocol.PhaseRepair {
			slices.SortFunc(members, g.comparePosted)
		}
		for _, i := range members {
			rank++
			if n := &g.nodes[i]; n.rank != rank || n.unit != unit {
				g.edit(i).rank = rank
				n.unit = unit
			}
		}
		g.queue = append(g.queue, members...)
	}
}

func (g *Graph) comparePosted(a, b int32) int {
	x := &g.nodes[a]
	y := &g.nodes[b]
	return cmp.Or(cmp.Compare(x.CallNumber, y.CallNumber), cmp.Compare(x.Offset, y.Offset))
}

// precedence has an edge from each of the queued nodes to those that may not go out after it.
func (g *Graph) precedence(nodes []int32) graph.Graph {
	return graph.New(len(g.nodes), func(add func(from, to int32)) {
		for _, i := range nodes {
			if g.follows(i) {
				for _, ref := range g.nodes[i].refs {
					if g.states[ref] == queued {
						add(i, ref)
					}
				}
			}
			for _, r := range g.nodes[i].refusals() {
				if g.states[r.Ref] == queued {
					add(i, r.Ref)
				}
			}
		}
		g.tieGroups(nodes, add)
	})
}

// tieGroups joins the members of each given group by edges both ways.
func (g *Graph) tieGroups(nodes []int32, add func(from, to int32)) {
	firsts := map[string]int32{}
	for _, i := range nodes {
		group := g.nodes[i].group
		if group == "" {
			continue
		}
		if first, ok := firsts[group]; ok {
			add(first, i)
			add(i, first)
		} else {
			firsts[group] = i
		}
	}
}

// Block stops every queued object that depends on one that will not arrive, or shares a given group with a failure.
func (g *Graph) Block(policy protocol.UnavailablePolicy) {
	causes := slices.Collect(g.in(failed, 0))
	if policy == protocol.UnavailableBlock {
		causes = slices.AppendSeq(causes, g.in(unavailable, 0))
	}
	causes = slices.AppendSeq(causes, g.in(blocked, 0))
	if len(causes) == 0 || g.counts[queued] == 0 {
		return
	}
	waiting := slices.Collect(g.in(queued, 0))
	dependents := graph.New(len(g.nodes), func(add func(from, to int32)) {
		for _, i := range waiting {
			g.eachNeed(i, func(ref int32) {
				if !g.nodes[ref].deleted && !g.isOvertaken(ref) { // either failure leaves the object on the target
					add(ref, i)
				}
			})
		}
		g.tieGroups(slices.Concat(causes, waiting), add)
	})
	for ; len(causes) > 0; causes = causes[1:] {
		for _, i := range dependents.Edges(causes[0]) {
			if g.states[i] == queued {
				g.block(i, causes[0])
				causes = append(causes, i)
			}
		}
	}
}

// eachNeed yields what the target must have before it can take node i.
func (g *Graph) eachNeed(i int32, yield func(ref int32)) {
	if !g.nodes[i].deleted {
		for _, ref := range g.nodes[i].refs {
			yield(ref)
		}
	}
	for _, r := range g.nodes[i].refusals() {
		yield(r.Ref)
	}
}

// block names the first cause, not the nearest: that is the one to mend.
func (g *Graph) block(i, cause int32) {
	if g.states[cause] == blocked {
		g.move(i, blocked).setRemark(*g.nodes[cause].remark)
		return
	}
	message := protocol.Messagef("%s %q has failed", g.key(cause).Entity, g.key(cause).UID)
	if g.states[cause] == unavailable {
		message = protocol.Messagef("%s %q is unavailable", g.key(cause).Entity, g.key(cause).UID)
	}
	g.move(i, blocked).setRemark(remark{Blocker: cause, Message: message})
}

func (g *Graph) isOvertaken(i int32) bool {
	return g.states[i] == failed && g.nodes[i].remark.Reason == protocol.ReasonOvertaken
}
