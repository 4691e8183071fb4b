package closure

import (
	"slices"

	"sverka/internal/graph"
	"sverka/internal/protocol"
)

func (g *Graph) hold(i int32, verdict Verdict) {
	g.move(i, held).setRemark(remark{Message: verdict.Reason, Absent: verdict.Absent})
}

// applyVerdicts applies the verdicts on the nodes of a new batch.
func (g *Graph) applyVerdicts(batch []int32, verdicts []Verdict) {
	var unaudited []int32
	for at, i := range batch {
		n := &g.nodes[i]
		n.flags &^= insertOnly
		switch verdict := verdicts[at]; {
		case verdict.Reason == protocol.HoldUnaudited && !n.has(isRoot):
			unaudited = append(unaudited, i)
		case verdict.Held:
			g.hold(i, verdict)
		case verdict.InsertOnly && n.has(isRoot):
			n.flags |= insertOnly
		}
	}
	if len(unaudited) == 0 {
		return
	}
	// Nobody knows whether the target has these. Their children go without them, until the target says that it lacks one.
	lacked := g.lackedNodes()
	for _, i := range unaudited {
		if lacked[i] {
			g.hold(i, Verdict{Reason: protocol.HoldUnaudited, Absent: true})
		} else {
			g.move(i, present).flags |= presumed
		}
	}
}

// lackedNodes returns those for want of which the target has refused some object.
func (g *Graph) lackedNodes() map[int32]bool {
	lacked := map[int32]bool{}
	for i := range g.nodes {
		for _, r := range g.nodes[i].refusals() {
			lacked[r.Ref] = true
		}
	}
	return lacked
}

// holdChildren holds whatever is yet to reach the target and needs, at any remove, a held object that the target lacks.
func (g *Graph) holdChildren() {
	var parents []int32
	for i := range g.in(held, 0) {
		if r := g.nodes[i].remark; r != nil && r.Absent {
			parents = append(parents, i)
		}
	}
	if len(parents) == 0 {
		return
	}
	waiting := slices.AppendSeq(slices.Collect(g.in(queued, 0)), g.in(sent, 0))
	children := graph.New(len(g.nodes), func(add func(from, to int32)) {
		for _, i := range waiting {
			g.eachNeed(i, func(ref int32) { add(ref, i) })
		}
	})
	for ; len(parents) > 0; parents = parents[1:] {
		for _, i := range children.Edges(parents[0]) {
			if g.states[i] != held {
				g.hold(i, Verdict{Reason: protocol.HoldParent, Absent: true})
				parents = append(parents, i)
			}
		}
	}
}
