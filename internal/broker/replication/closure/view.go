package closure

import (
	"iter"
	"slices"
	"strconv"

	"sverka/internal/protocol"
)

// Counts is how many objects of the closure are in each state. A state that has none is left out.
func (g *Graph) Counts() map[protocol.ObjectState]int {
	counts := map[protocol.ObjectState]int{}
	for s := missing; s < stateCount; s++ {
		if g.counts[s] > 0 {
			counts[publicStates[s]] += g.counts[s]
		}
	}
	return counts
}

// Summary says which entities the closure is about, and how much of it is a guess.
func (g *Graph) Summary() protocol.PacketSummary {
	summary := protocol.PacketSummary{Entities: map[string]int{}, Assumed: -g.confirmed}
	for _, e := range g.entities {
		if objects := len(e.nodes) - e.counts[unreached] - e.counts[present]; objects > 0 {
			summary.Entities[e.name] = objects
		}
		if e.assumed {
			summary.Assumed += e.counts[present]
		}
	}
	return summary
}

// Complete says that the closure misses nothing.
func (g *Graph) Complete() bool { return g.counts[missing] == 0 }

// Status is where a sealed graph stands.
func (g *Graph) Status() protocol.PacketStatus {
	switch {
	case g.counts[queued]+g.counts[sent] > 0:
		return protocol.PacketReady
	case g.counts[failed]+g.counts[blocked] > 0:
		return protocol.PacketPartial
	}
	return protocol.PacketDelivered
}

// Held lists the objects that were dropped.
func (g *Graph) Held() []protocol.ObjectKey {
	keys := make([]protocol.ObjectKey, 0, g.counts[held])
	for i := range g.in(held, 0) {
		keys = append(keys, g.key(i))
	}
	return keys
}

// Missing yields what the closure asks for, from a position on. An object keeps its position for good.
func (g *Graph) Missing(from int) iter.Seq2[int, protocol.MissingObject] {
	return func(yield func(int, protocol.MissingObject) bool) {
		for i := range g.in(missing, from) {
			if !yield(int(i), g.request(i)) {
				return
			}
		}
	}
}

func (g *Graph) request(i int32) protocol.MissingObject {
	key := g.key(i)
	by := g.key(g.nodes[i].parent)
	return protocol.MissingObject{
		Entity: key.Entity, UID: key.UID, Depth: int(g.nodes[i].depth), RequestedBy: by.Entity, RequestedByUID: by.UID,
	}
}

// Outcomes yields the objects that are settled but not plainly applied, from a position on.
func (g *Graph) Outcomes(from int) iter.Seq2[int, protocol.Outcome] {
	return func(yield func(int, protocol.Outcome) bool) {
		for i := from; i < len(g.nodes); i++ {
			if !g.states[i].settled() {
				continue
			}
			o := g.outcome(int32(i))
			plainlyApplied := o.State == protocol.ObjectApplied && o.Message == ""
			if !plainlyApplied && !yield(i, o) {
				return
			}
		}
	}
}

func (s state) settled() bool { return s >= applied || s == unavailable }

func (g *Graph) outcome(i int32) protocol.Outcome {
	key := g.key(i)
	o := protocol.Outcome{Entity: key.Entity, UID: key.UID, State: publicStates[g.states[i]]}
	if r := g.nodes[i].remark; r != nil {
		o.Reason = r.Reason
		o.Message = r.Message
		o.Needs = r.Needs
	}
	if g.states[i] == unavailable {
		o.Message = protocol.Messagef("the source does not have it")
	}
	return o
}

// GroupName is what the target sees as the group of a unit, given the source's name for it, if any.
// It is empty for an object on its own.
func GroupName(packetID string, unit int32, given string) string {
	if unit == 0 || given != "" {
		return given
	}
	return packetID + "-cycle-" + strconv.Itoa(int(unit))
}

// Describe returns the closure as the API shows it. Following requested_by from any node ends.
func (g *Graph) Describe(packetID string) protocol.Graph {
	var shown, ordered []int32
	at := make([]int, len(g.nodes))
	for i, s := range g.states {
		if s != unreached {
			at[i] = len(shown)
			shown = append(shown, int32(i))
		}
		if g.nodes[i].rank > 0 {
			ordered = append(ordered, int32(i))
		}
	}
	names := g.groupNames(ordered)
	ordered = slices.DeleteFunc(ordered, func(i int32) bool { return !g.isInLoadOrder(i) })

	view := protocol.Graph{Nodes: make([]protocol.GraphNode, len(shown)), Edges: []protocol.GraphEdge{}}
	drawnFrom := make([]int, len(shown)) // one more than the last node with an edge to each: a reference may repeat
	for p, i := range shown {
		n := &g.nodes[i]
		o := g.outcome(i)
		node := protocol.GraphNode{
			Entity: o.Entity, UID: o.UID, Depth: int(n.depth), State: o.State, Reason: o.Reason, Needs: o.Needs,
			Deleted: n.deleted, Group: GroupName(packetID, n.unit, names[n.unit]),
			Assumed: g.isPresentByAssumption(i),
		}
		if o.Message != "" {
			node.Message = new(o.Message)
		}
		if n.depth > g.nodes[n.parent].depth {
			node.RequestedBy = new(at[n.parent])
		}
		if g.states[i] == blocked {
			node.BlockedBy = new(at[n.remark.Blocker])
		}
		if ref, ok := g.lacked(i); ok {
			node.Lacked = new(at[ref])
		}
		view.Nodes[p] = node
		if g.states[i] == present || g.states[i] == unavailable {
			continue // a copy that was sent ahead for it is no part of the closure
		}
		g.eachNeed(i, func(ref int32) {
			if g.states[ref] != unreached && drawnFrom[at[ref]] != p+1 {
				drawnFrom[at[ref]] = p + 1
				view.Edges = append(view.Edges, protocol.GraphEdge{From: p, To: at[ref]})
			}
		})
	}
	slices.SortStableFunc(ordered, g.compareRank)
	for place, i := range ordered {
		view.Nodes[at[i]].Order = place + 1
	}
	return view
}

// isPresentByAssumption reports whether node i counts as present though the target has never said that it has it.
func (g *Graph) isPresentByAssumption(i int32) bool {
	if g.states[i] != present {
		return false
	}
	unconfirmed := g.isAssumed(i) && !g.nodes[i].has(confirmed)
	return unconfirmed || g.nodes[i].has(presumed)
}

// isInLoadOrder is false for a node whose rank is left from an attempt that came to nothing, or is about to change.
func (g *Graph) isInLoadOrder(i int32) bool {
	return g.states[i] == applied || g.states[i] == sent || g.states[i] == queued && g.Complete()
}

// lacked returns the reference for which node i stands refused.
func (g *Graph) lacked(i int32) (int32, bool) {
	r := g.nodes[i].remark
	if r == nil || r.Reason != protocol.ReasonRefBroken || len(r.Refusals) == 0 || g.states[i] == blocked {
		return 0, false
	}
	ref := r.Refusals[len(r.Refusals)-1].Ref
	if at := slices.IndexFunc(r.Refusals, func(r refusal) bool { return r.Times >= maxRefusals }); at >= 0 {
		ref = r.Refusals[at].Ref
	}
	return ref, g.states[ref] != unreached
}
