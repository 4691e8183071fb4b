// Package closure holds the rules of one packet: which objects its roots pull in, the order they go out in,
// and what acknowledgements make of them. It has no clock, no database and no recursion, and it never sees a body.
//
// A packet's graph goes through AddRoots and Supply, Expand until nothing is missing, Seal, and then Send and Acknowledge
// for each batch. A unit is what the target must apply whole: a cycle of references, or a group that the source has named.
package closure

import (
	"iter"
	"slices"

	"sverka/internal/protocol"
)

// state is stored in journals: add to the end only.
type state uint8

const (
	unreached state = iota // named by a reference or sent ahead, but not part of the closure
	missing
	present
	unavailable
	queued
	sent // in the batch that is out
	applied
	held
	superseded
	blocked
	failed
	stateCount
)

var publicStates = [stateCount]protocol.ObjectState{
	missing: protocol.ObjectMissing, present: protocol.ObjectPresent, unavailable: protocol.ObjectUnavailable,
	queued: protocol.ObjectQueued, sent: protocol.ObjectQueued, applied: protocol.ObjectApplied, held: protocol.ObjectHeld,
	superseded: protocol.ObjectSuperseded, blocked: protocol.ObjectBlocked, failed: protocol.ObjectFailed,
}

// Span says where a copy's bytes are kept.
type Span struct {
	// CallNumber names the call that posted the copy, and is 0 if none has. On one link, a later call has a greater number.
	CallNumber     int64
	Offset, Length int32
}

// content is what the graph keeps of a posted copy.
type content struct {
	Span
	digest  uint64
	group   string
	refs    []int32
	deleted bool
}

type flags uint8

const (
	isRoot           flags = 1 << iota
	insertOnly             // a root that goes out only if absent
	stale                  // its copy may no longer go out
	absentOnSource         // the source said that it is unavailable before the closure reached it
	outdatedByRoot         // a newer copy was applied as a root while this one was out
	outdatedByInsert       // or as a dependency
	confirmed              // of an assumed entity, but the target has said that it has it
	presumed               // a dependency that may not be inserted, and is taken as present until the target says otherwise
)

// status is the part of a node that changes as the packet moves.
type status struct {
	flags  flags
	depth  int32
	parent int32 // the referrer that pulled it in, if depth > 0
	rank   int32 // its place in the load order, from 1
	unit   int32 // the rank of its unit's first member, or 0 for an object on its own
	remark *remark
}

// remark says why a node was refused, held or blocked, or what it was warned of. Few nodes have one.
type remark struct {
	Reason   protocol.FailureReason `json:"reason,omitempty"`
	Message  string                 `json:"message,omitempty"`
	Needs    []protocol.ObjectKey   `json:"needs,omitempty"`
	Blocker  int32                  `json:"blocker,omitempty"`
	Absent   bool                   `json:"absent,omitempty"` // of a held node: the target lacks it
	Refusals []refusal              `json:"refusals,omitempty"`
}

// refusal counts how often the target refused a node for lack of Ref.
type refusal struct {
	Ref   int32 `json:"ref"`
	Times int   `json:"times"`
}

type node struct {
	uid    protocol.Text
	entity int32
	dirty  bool
	content
	status
}

func (n *node) has(f flags) bool { return n.flags&f != 0 }

func (n *node) refusals() []refusal {
	if n.remark == nil {
		return nil
	}
	return n.remark.Refusals
}

// setRemark replaces the node's remark. Refusals are kept, since counting them is what ends a futile retry.
func (n *node) setRemark(r remark) {
	r.Refusals = n.refusals()
	n.remark = nil
	if r.Reason != "" || r.Message != "" || r.Refusals != nil {
		n.remark = &r
	}
}

type entity struct {
	name    string
	assumed bool
	nodes   map[protocol.Text]int32
	counts  [stateCount]int
}

// Graph is one packet's objects. It is not safe for concurrent use.
type Graph struct {
	phase   protocol.Phase
	assumed map[string]bool

	entities  []entity
	entityAt  map[string]int32
	nodes     []node
	states    []state // apart from the nodes, so that looking for one state is a short scan
	counts    [stateCount]int
	roots     int
	confirmed int     // nodes with that flag
	posted    []int32 // nodes in the order their copies came

	grown    []int32 // queued since the last Expand
	queue    []int32 // what is yet to be sent, in load order; nil if it must be worked out
	unsaved  unsaved
	lastUsed int32 // the entity of the previous lookup: objects come in runs
}

// New makes the graph of a packet that has no objects yet.
func New(phase protocol.Phase, assumePresent []string) *Graph {
	g := &Graph{phase: phase, assumed: map[string]bool{}, entityAt: map[string]int32{}}
	for _, name := range assumePresent {
		g.assumed[name] = true
	}
	return g
}

// Len is how many objects the graph names, in the closure or not.
func (g *Graph) Len() int { return len(g.nodes) }

// Roots is how many of them are roots.
func (g *Graph) Roots() int { return g.roots }

func (g *Graph) key(i int32) protocol.ObjectKey {
	return protocol.ObjectKey{Entity: g.entities[g.nodes[i].entity].name, UID: g.nodes[i].uid}
}

func (g *Graph) findEntity(name string) (int32, bool) {
	if len(g.entities) > 0 && g.entities[g.lastUsed].name == name {
		return g.lastUsed, true
	}
	e, ok := g.entityAt[name]
	g.lastUsed = e
	return e, ok
}

func (g *Graph) find(key protocol.ObjectKey) (int32, bool) {
	e, ok := g.findEntity(key.Entity)
	if !ok {
		return 0, false
	}
	i, ok := g.entities[e].nodes[key.UID]
	return i, ok
}

// intern finds the object's node, or adds an unreached one.
func (g *Graph) intern(key protocol.ObjectKey) int32 {
	e, ok := g.findEntity(key.Entity)
	if !ok {
		e = g.addEntity(key.Entity)
	}
	if i, ok := g.entities[e].nodes[key.UID]; ok {
		return i
	}
	return g.addNode(e, key.UID)
}

func (g *Graph) addEntity(name string) int32 {
	e := int32(len(g.entities))
	g.entities = append(g.entities, entity{name: name, assumed: g.assumed[name], nodes: map[protocol.Text]int32{}})
	g.entityAt[name] = e
	return e
}

func (g *Graph) addNode(e int32, uid protocol.Text) int32 {
	i := int32(len(g.nodes))
	if len(g.nodes) == cap(g.nodes) {
		g.nodes = slices.Grow(g.nodes, len(g.nodes)) // nodes are large, and append would grow them by a quarter at a time
	}
	g.nodes = append(g.nodes, node{uid: uid, entity: e})
	g.states = append(g.states, unreached)
	g.counts[unreached]++
	g.entities[e].counts[unreached]++
	g.entities[e].nodes[uid] = i
	return i
}

// edit returns the node for a change of its status, which the next Flush saves.
func (g *Graph) edit(i int32) *node {
	n := &g.nodes[i]
	if !n.dirty {
		n.dirty = true
		g.unsaved.statuses = append(g.unsaved.statuses, change{node: i, was: g.states[i]})
	}
	return n
}

// move is edit with a change of state.
func (g *Graph) move(i int32, to state) *node {
	n := g.edit(i)
	g.setState(i, to)
	return n
}

func (g *Graph) setState(i int32, to state) {
	g.counts[g.states[i]]--
	g.counts[to]++
	e := &g.entities[g.nodes[i].entity]
	e.counts[g.states[i]]--
	e.counts[to]++
	g.states[i] = to
}

func (g *Graph) setFlags(n *node, to flags) {
	g.roots += to.count(isRoot) - n.flags.count(isRoot)
	g.confirmed += to.count(confirmed) - n.flags.count(confirmed)
	n.flags = to
}

// count returns 1 if the flag is set, and 0 if not.
func (f flags) count(flag flags) int {
	if f&flag != 0 {
		return 1
	}
	return 0
}

// confirm records that the target has a node that was missing.
func (g *Graph) confirm(i int32) {
	n := g.move(i, present)
	if g.isAssumed(i) {
		g.setFlags(n, n.flags|confirmed)
	}
}

// in lists the nodes in a state, from an index on.
func (g *Graph) in(s state, from int) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for at := from; at < len(g.states) && g.counts[s] > 0; at++ {
			next := slices.Index(g.states[at:], s)
			if next < 0 {
				return
			}
			at += next
			if !yield(int32(at)) {
				return
			}
		}
	}
}
