package closure

import (
	"cmp"
	"slices"

	"sverka/internal/protocol"
)

const (
	// mostUnfolded is the largest closure that is drawn object by object.
	mostUnfolded = 40
	// mostSiblings bounds the objects drawn of one unfolded entity, or on one side of the focus.
	mostSiblings = 12
	// mostEntities bounds the folded boxes; the table under the drawing still has every object.
	mostEntities = 120
)

// The console draws these apart from the states that they stand in for.
const (
	// Assumed is present only by the sender's guess.
	Assumed protocol.ObjectState = "assumed"
	// Stopped was missing or queued when its packet failed.
	Stopped protocol.ObjectState = "stopped"
	// AppliedLater did not arrive with this packet, but has with another.
	AppliedLater protocol.ObjectState = "applied_later"
)

// StateOf is where the packet left a node.
func StateOf(node protocol.GraphNode, status protocol.PacketStatus) protocol.ObjectState {
	switch {
	case node.Assumed:
		return Assumed
	case status == protocol.PacketFailed && (node.State == protocol.ObjectQueued || node.State == protocol.ObjectMissing):
		return Stopped
	}
	return node.State
}

// Counts counts a packet's objects by what StateOf gives them.
func Counts(p protocol.Packet) map[protocol.ObjectState]int {
	counts := map[protocol.ObjectState]int{protocol.ObjectPresent: -p.Assumed, Assumed: p.Assumed}
	for state, n := range p.Counts {
		counts[StateOf(protocol.GraphNode{State: state}, p.Status)] += n
	}
	return counts
}

// IsMended says that a node was left undelivered, and that another packet has applied it since.
func IsMended(node protocol.GraphNode) bool {
	return node.AppliedLater() && graver(node.State, protocol.ObjectQueued) < 0
}

// States lists the states of an object, gravest first.
func States() []protocol.ObjectState {
	return []protocol.ObjectState{
		protocol.ObjectFailed, protocol.ObjectUnavailable, protocol.ObjectBlocked, Stopped, protocol.ObjectMissing, protocol.ObjectHeld,
		protocol.ObjectQueued, protocol.ObjectSuperseded, Assumed, protocol.ObjectApplied, protocol.ObjectPresent,
	}
}

var gravity = slices.Insert(States(), slices.Index(States(), protocol.ObjectApplied), AppliedLater)

func graver(a, b protocol.ObjectState) int {
	return cmp.Compare(slices.Index(gravity, a), slices.Index(gravity, b))
}

// pick says which objects get a box of their own, and whether the others are folded or left out.
func pick(g protocol.Graph, view View) (own map[int]bool, foldOthers bool) {
	own = map[int]bool{}
	switch {
	case len(g.Nodes) <= mostUnfolded:
		for i := range g.Nodes {
			own[i] = true
		}
		return own, false
	case view.Focus != nil:
		return neighbourhood(g, *view.Focus), false
	}
	var siblings []int
	for i, node := range g.Nodes {
		if node.Entity == view.Unfold {
			siblings = append(siblings, i)
		}
	}
	keepGravest(own, g, siblings)
	return own, true
}

// neighbourhood is an object, the chain that pulled it in, what blocks it, and its nearest neighbours.
func neighbourhood(g protocol.Graph, focus int) map[int]bool {
	own := map[int]bool{}
	for at := &focus; at != nil && !own[*at]; at = g.Nodes[*at].RequestedBy {
		own[*at] = true
	}
	for _, cause := range []*int{g.Nodes[focus].BlockedBy, g.Nodes[focus].Lacked, g.Nodes[focus].Obstacle} {
		if cause != nil {
			own[*cause] = true
		}
	}
	var referrers, referred []int
	for _, edge := range g.Edges {
		if edge.To == focus {
			referrers = append(referrers, edge.From)
		}
		if edge.From == focus {
			referred = append(referred, edge.To)
		}
	}
	keepGravest(own, g, referrers)
	keepGravest(own, g, referred)
	return own
}

func keepGravest(own map[int]bool, g protocol.Graph, nodes []int) {
	slices.SortStableFunc(nodes, func(a, b int) int { return graver(g.Nodes[a].State, g.Nodes[b].State) })
	for _, i := range nodes[:min(len(nodes), mostSiblings)] {
		own[i] = true
	}
}
