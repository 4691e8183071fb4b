package closure

import (
	"encoding/binary"
	"iter"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/protocol"
)

// A graph is stored as a journal with an entry for each call that changed it. An entry holds effects, not commands,
// so reading it back does not depend on the rules. It is four lists, each led by its length, of varints and strings:
//
//	entities  name
//	nodes     entity, uid
//	copies    node, call number, offset, length, digest (8 bytes), deleted, group, refs (a list of nodes)
//	statuses     node, state, flags, depth, parent, rank, unit, remark (JSON, or empty)

// unsaved says what the journal lacks: everything past the three lengths, and the statuses of these nodes.
type unsaved struct {
	entities, nodes, posted int
	statuses                []change
}

type change struct {
	node int32
	was  state
}

// Changes is what has become of a graph since the last Flush. The sequences hold until the graph changes again.
type Changes struct {
	// Entry is for Replay. It is nil if nothing has changed.
	Entry []byte
	// Asked are the objects that the closure has pulled in.
	Asked iter.Seq[protocol.MissingObject]
	// Settled are the objects whose attempt has ended, even if they are to go out again.
	// A superseded copy is left out: the newer copy's outcome is the one on record.
	Settled iter.Seq[protocol.Outcome]
	// Warnings is how many more objects stand applied with a warning.
	Warnings int
	// Held says that the list of held roots has changed.
	Held bool
}

// Flush returns the changes, and counts them as saved.
func (g *Graph) Flush() Changes {
	statuses := g.unsaved.statuses
	changes := Changes{
		Asked: func(yield func(protocol.MissingObject) bool) {
			for _, c := range statuses {
				if g.entered(c) && !yield(g.request(c.node)) {
					return
				}
			}
		},
		Settled: func(yield func(protocol.Outcome) bool) {
			for _, c := range statuses {
				if g.attempted(c) && !yield(g.outcome(c.node)) {
					return
				}
			}
		},
	}
	for _, c := range statuses {
		n := &g.nodes[c.node]
		s := g.states[c.node]
		n.dirty = false
		if (s == held) != (c.was == held) {
			changes.Held = true
		}
		if s == applied && c.was != applied && n.remark != nil && n.remark.Message != "" {
			changes.Warnings++
		}
	}
	if len(statuses) > 0 || len(g.nodes) > g.unsaved.nodes {
		changes.Entry = g.encode()
	}
	g.markSaved()
	return changes
}

func (g *Graph) attempted(c change) bool {
	s := g.states[c.node]
	if s == c.was || s == superseded {
		return false
	}
	retried := c.was == sent && s == queued
	return s.settled() || retried
}

func (g *Graph) markSaved() {
	g.unsaved = unsaved{entities: len(g.entities), nodes: len(g.nodes), posted: len(g.posted)}
}

func (g *Graph) encode() []byte {
	entities := g.entities[g.unsaved.entities:]
	nodes := g.nodes[g.unsaved.nodes:]
	posted := g.posted[g.unsaved.posted:]
	w := make(writer, 0, 16*len(nodes)+32*len(posted)+16*len(g.unsaved.statuses))

	w.number(int64(len(entities)))
	for _, e := range entities {
		w.text(e.name)
	}
	w.number(int64(len(nodes)))
	for i := range nodes {
		w.numbers(nodes[i].entity)
		w.text(string(nodes[i].uid))
	}
	w.number(int64(len(posted)))
	for _, i := range posted {
		c := &g.nodes[i].content
		w.numbers(i)
		w.number(c.CallNumber)
		w.numbers(c.Offset, c.Length)
		w = binary.LittleEndian.AppendUint64(w, c.digest)
		w.flag(c.deleted)
		w.text(c.group)
		w.number(int64(len(c.refs)))
		w.numbers(c.refs...)
	}
	w.number(int64(len(g.unsaved.statuses)))
	for _, c := range g.unsaved.statuses {
		m := &g.nodes[c.node].status
		w.numbers(c.node, int32(g.states[c.node]), int32(m.flags), m.depth, m.parent, m.rank, m.unit)
		var encoded []byte
		if m.remark != nil {
			encoded, _ = jsonv1.Marshal(m.remark) // strings and numbers cannot fail to encode
		}
		w.text(string(encoded))
	}
	return w
}

type writer []byte

func (w *writer) number(n int64) { *w = binary.AppendUvarint(*w, uint64(n)) }

func (w *writer) numbers(ns ...int32) {
	for _, n := range ns {
		w.number(int64(n))
	}
}

func (w *writer) flag(set bool) {
	if set {
		w.number(1)
	} else {
		w.number(0)
	}
}

func (w *writer) text(s string) {
	w.number(int64(len(s)))
	*w = append(*w, s...)
}
