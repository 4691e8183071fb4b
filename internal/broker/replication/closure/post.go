package closure

import (
	"slices"

	"sverka/internal/protocol"
)

// Copy is a posted object, less its body.
type Copy struct {
	Span
	Key protocol.ObjectKey
	// Digest covers all that was posted of the object: it tells a repeated call from a newer copy.
	Digest  uint64
	Group   string
	Refs    []protocol.ObjectKey
	Deleted bool
}

// Verdict is what the link's policies and decisions allow for an object.
type Verdict struct {
	Held       bool
	Reason     string
	InsertOnly bool
	Absent     bool // it is held, and the target lacks it
}

// AddRoots adds roots, each with its verdict, and reports whether it kept any of the copies.
// A root that is posted again replaces its earlier copy, unless the two are the same.
func (g *Graph) AddRoots(copies []Copy, verdicts []Verdict) (kept bool) {
	refs := g.reserve(copies)
	for c := range copies {
		i := g.intern(copies[c].Key)
		verdict := verdicts[c]
		released := g.states[i] == held && !verdict.Held
		if g.hasRoot(i, &copies[c]) && !released {
			continue
		}
		refs = g.keep(i, &copies[c], refs)
		n := g.move(i, queued)
		g.setFlags(n, isRoot)
		n.depth = 0
		n.remark = nil
		if verdict.Held {
			g.hold(i, verdict)
			continue
		}
		g.grown = append(g.grown, i)
		kept = true
	}
	return kept
}

// NewRoot finds a copy that AddRoots has not been given.
func (g *Graph) NewRoot(copies []Copy) (protocol.ObjectKey, bool) {
	for c := range copies {
		if i, ok := g.find(copies[c].Key); !ok || g.nodes[i].digest != copies[c].Digest {
			return copies[c].Key, true
		}
	}
	return protocol.ObjectKey{}, false
}

func (g *Graph) hasRoot(i int32, c *Copy) bool {
	return g.nodes[i].has(isRoot) && g.nodes[i].digest == c.Digest
}

// Supply records the source's answer, and reports whether it kept any of the copies.
// What the closure has not reached is set aside until it does; what it has settled already stays as it is.
func (g *Graph) Supply(copies []Copy, lacking []protocol.ObjectKey) (kept bool) {
	refs := g.reserve(copies)
	for c := range copies {
		i := g.intern(copies[c].Key)
		switch g.states[i] {
		case missing, unavailable:
			g.move(i, queued)
			g.grown = append(g.grown, i)
		case unreached:
			if n := &g.nodes[i]; n.CallNumber != 0 && n.digest == copies[c].Digest && !n.has(absentOnSource) {
				continue
			}
		default:
			continue
		}
		refs = g.keep(i, &copies[c], refs)
		g.setFlags(g.edit(i), 0)
		kept = true
	}
	for _, key := range lacking {
		i := g.intern(key)
		switch g.states[i] {
		case missing:
			g.move(i, unavailable)
		case unreached:
			g.edit(i).flags |= absentOnSource | stale
		default:
		}
	}
	return kept
}

// Found records that the target has an object, and reports whether the packet was missing it.
func (g *Graph) Found(key protocol.ObjectKey) bool {
	i, ok := g.find(key)
	if !ok || g.states[i] != missing {
		return false
	}
	g.confirm(i)
	return true
}

// reserve makes room for the copies' nodes, and returns one block for all their references.
func (g *Graph) reserve(copies []Copy) []int32 {
	refs := 0
	for c := range copies {
		refs += len(copies[c].Refs)
	}
	if room := len(copies) + min(refs, len(copies)); cap(g.nodes)-len(g.nodes) < room {
		g.nodes = slices.Grow(g.nodes, max(room, len(g.nodes)))
	}
	return make([]int32, refs)
}

// keep makes c the copy of node i. Its references take the start of block, and the rest is returned.
func (g *Graph) keep(i int32, c *Copy, block []int32) []int32 {
	refs := block[:len(c.Refs):len(c.Refs)]
	for r, ref := range c.Refs {
		refs[r] = g.intern(ref)
	}
	g.nodes[i].content = content{Span: c.Span, digest: c.Digest, group: c.Group, refs: refs, deleted: c.Deleted}
	g.posted = append(g.posted, i)
	return block[len(refs):]
}
