package closure

import (
	"cmp"
	"slices"

	"sverka/internal/protocol"
)

// Outgoing is an object of a batch.
type Outgoing struct {
	Span
	Key  protocol.ObjectKey
	Root bool
	Mode protocol.Mode
	// Unit is shared by the objects that the target applies as one, and is 0 for an object on its own.
	Unit int32
	// Group is the name that the source gave to the unit, if it gave one.
	Group string
}

// Size bounds a batch. Its first object or unit goes out whatever its size.
type Size struct {
	Objects, Bytes int
}

// Send makes the next batch of a sealed graph that has none out. judge returns the verdicts on the objects that are
// about to go. Those that it holds are dropped, and so is whatever needs one of them that the target lacks.
// The batch is empty only if nothing is left to send.
func (g *Graph) Send(size Size, judge func(next []Outgoing) ([]Verdict, error)) ([]Outgoing, error) {
	for g.counts[sent] == 0 && g.counts[queued] > 0 {
		next := g.dequeue(size)
		verdicts, err := judge(g.outgoing(next))
		if err != nil {
			return nil, err
		}
		for _, i := range next {
			g.move(i, sent)
		}
		g.applyVerdicts(next, verdicts)
		g.holdChildren()
	}
	return g.Out(), nil
}

// Out is the batch that has been sent and not acknowledged. It is the same at every call.
func (g *Graph) Out() []Outgoing { return g.outgoing(g.ranked(sent)) }

// Unacknowledged is how many objects that batch has.
func (g *Graph) Unacknowledged() int { return g.counts[sent] }

func (g *Graph) ranked(s state) []int32 {
	nodes := slices.AppendSeq(make([]int32, 0, g.counts[s]), g.in(s, 0))
	slices.SortFunc(nodes, g.compareRank)
	return nodes
}

func (g *Graph) compareRank(a, b int32) int { return cmp.Compare(g.nodes[a].rank, g.nodes[b].rank) }

// dequeue removes from the queue as many whole units as fit.
func (g *Graph) dequeue(size Size) []int32 {
	if g.queue == nil {
		g.queue = g.ranked(queued)
	}
	var taken []int32
	bytes := 0
	for len(g.queue) > 0 {
		members := g.firstUnit()
		before := len(taken)
		for _, i := range members {
			if g.states[i] == queued {
				taken = append(taken, i)
				bytes += int(g.nodes[i].Length)
			}
		}
		tooLarge := len(taken) > size.Objects || bytes > size.Bytes
		if tooLarge && before > 0 {
			return taken[:before]
		}
		g.queue = g.queue[len(members):]
	}
	return taken
}

// firstUnit returns the members of the unit at the head of the queue, or the one object that is there.
func (g *Graph) firstUnit() []int32 {
	unit := g.nodes[g.queue[0]].unit
	end := 1
	for unit != 0 && end < len(g.queue) && g.nodes[g.queue[end]].unit == unit {
		end++
	}
	return g.queue[:end]
}

func (g *Graph) outgoing(nodes []int32) []Outgoing {
	names := g.groupNames(nodes)
	out := make([]Outgoing, len(nodes))
	for o, i := range nodes {
		n := &g.nodes[i]
		out[o] = Outgoing{Span: n.Span, Key: g.key(i), Root: n.has(isRoot), Mode: n.mode(), Unit: n.unit, Group: names[n.unit]}
	}
	return out
}

// groupNames gives each unit that holds a given group that group's name. A cycle may have tied several into one.
func (g *Graph) groupNames(nodes []int32) map[int32]string {
	names := map[int32]string{}
	for _, i := range nodes {
		if n := &g.nodes[i]; n.unit != 0 && n.group != "" {
			names[n.unit] = n.group
		}
	}
	return names
}

func (n *node) mode() protocol.Mode {
	switch {
	case n.deleted:
		return protocol.ModeDelete
	case n.has(isRoot) && !n.has(insertOnly):
		return protocol.ModeUpsert
	}
	return protocol.ModeInsert
}
