package closure

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/protocol"
)

var errDamaged = errors.New("the packet's journal is damaged")

// Replay applies the next entry of the journal to a graph with no unsaved changes. After an error the graph is of no use.
func (g *Graph) Replay(entry []byte) error {
	r := reader{rest: entry}
	for n := r.length(); n > 0 && r.ok(); n-- {
		g.addEntity(r.text())
	}
	for n := r.length(); n > 0; n-- {
		e := r.below(len(g.entities))
		uid := r.text()
		if r.ok() {
			g.addNode(e, protocol.Text(uid))
		}
	}
	for n := r.length(); n > 0; n-- {
		i := r.below(len(g.nodes))
		c := r.content(len(g.nodes))
		if r.ok() {
			g.nodes[i].content = c
			g.posted = append(g.posted, i)
		}
	}
	for n := r.length(); n > 0; n-- {
		i := r.below(len(g.nodes))
		s := state(r.below(int(stateCount)))
		m := r.status(len(g.nodes))
		if m.remark == nil && (s == blocked || s == failed) {
			r.damaged = true
		}
		if r.ok() {
			g.setState(i, s)
			g.setFlags(&g.nodes[i], m.flags)
			g.nodes[i].status = m
		}
	}
	if !r.ok() || len(r.rest) > 0 {
		return errDamaged
	}
	g.queue = nil
	g.markSaved()
	return nil
}

// reader gives zero values once it has met damage.
type reader struct {
	rest    []byte
	damaged bool
}

func (r *reader) ok() bool { return !r.damaged }

func (r *reader) number(limit int64) int64 {
	n, size := binary.Uvarint(r.rest)
	if r.damaged || size <= 0 || n >= uint64(limit) {
		r.damaged = true
		return 0
	}
	r.rest = r.rest[size:]
	return int64(n)
}

func (r *reader) below(limit int) int32 { return int32(r.number(int64(limit))) }

func (r *reader) small() int32 { return r.below(math.MaxInt32) }

// length reads the length of a list or a string, whose every element takes a byte or more.
func (r *reader) length() int { return int(r.number(int64(len(r.rest)))) }

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		r.damaged = true
		return make([]byte, n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) text() string { return string(r.bytes(r.length())) }

func (r *reader) content(nodes int) content {
	c := content{Span: Span{CallNumber: r.number(math.MaxInt64), Offset: r.small(), Length: r.small()}}
	c.digest = binary.LittleEndian.Uint64(r.bytes(8))
	c.deleted = r.below(2) == 1
	c.group = r.text()
	c.refs = make([]int32, r.length())
	for at := range c.refs {
		c.refs[at] = r.below(nodes)
	}
	return c
}

func (r *reader) status(nodes int) status {
	m := status{flags: flags(r.below(math.MaxUint8)), depth: r.small(), parent: r.below(nodes), rank: r.small(), unit: r.small()}
	if encoded := r.bytes(r.length()); len(encoded) > 0 {
		m.remark = new(remark)
		outside := func(i int32) bool { return i < 0 || int(i) >= nodes }
		if jsonv1.Unmarshal(encoded, m.remark) != nil || outside(m.remark.Blocker) ||
			slices.ContainsFunc(m.remark.Refusals, func(r refusal) bool { return outside(r.Ref) }) {
			r.damaged = true
		}
	}
	return m
}
