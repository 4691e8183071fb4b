// Package closure lays a packet's graph out left to right, a column for each depth.
package closure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"sverka/internal/protocol"
)

// The size of a box, and the room around it, in pixels.
const (
	BoxWidth  = 212
	BoxHeight = 66

	columnGap = 64
	rowGap    = 14
	margin    = 20
	headroom  = 44
)

// View says what to show of a closure that is too large to draw whole.
type View struct {
	// Unfold names the entity whose gravest objects get boxes of their own.
	Unfold string
	// Focus is the index of a node. It is drawn with its neighbours alone.
	Focus *int
}

// Drawing is a laid-out closure. No two boxes overlap.
type Drawing struct {
	Width, Height int
	Columns       []Column
	Boxes         []Box
	Arrows        []Arrow
	// Whole says that every object has a box of its own.
	Whole bool
}

// Column is where the boxes of one depth stand.
type Column struct{ Depth, X int }

// Box is one object, or the folded objects of one entity.
type Box struct {
	X, Y   int
	Entity string
	// Node is the object's index, or nil if the box is folded.
	Node *int
	// State is the gravest among its objects, so that folding never hides a failure.
	State protocol.ObjectState
	// Objects counts all that the box stands for, and InState those of them in State.
	Objects, InState int
	Grouped          bool

	depth int
}

// Arrow runs from a referrer to what it refers to.
type Arrow struct {
	Path string
	// Cycle says that its two ends are loaded as one group.
	Cycle bool
}

// Draw lays g out. The same graph and view always give the same drawing.
func Draw(g protocol.Graph, view View) Drawing {
	g.Nodes = slices.Clone(g.Nodes)
	for i, node := range g.Nodes {
		if IsMended(node) {
			g.Nodes[i].State = AppliedLater
		}
	}
	boxes, boxOf := fold(g, view)
	cycles := map[[2]int]bool{}
	for _, edge := range g.Edges {
		if ends := [2]int{boxOf[edge.From], boxOf[edge.To]}; ends[0] >= 0 && ends[1] >= 0 && ends[0] != ends[1] {
			group := g.Nodes[edge.From].Group
			cycles[ends] = cycles[ends] || group != "" && group == g.Nodes[edge.To].Group
		}
	}
	links := slices.SortedFunc(maps.Keys(cycles), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })

	d := Drawing{Boxes: boxes, Whole: len(g.Nodes) <= mostUnfolded}
	d.place(links)
	for _, ends := range links {
		d.Arrows = append(d.Arrows, Arrow{Path: route(boxes[ends[0]], boxes[ends[1]]), Cycle: cycles[ends]})
	}
	return d
}

// fold makes the boxes. boxOf gives each node's box, or -1 if it is left out.
func fold(g protocol.Graph, view View) (boxes []Box, boxOf []int) {
	own, foldOthers := pick(g, view)
	folded := map[string]int{}
	boxOf = make([]int, len(g.Nodes))
	for i, node := range g.Nodes {
		at, exists := folded[node.Entity]
		switch {
		case own[i]:
			at = len(boxes)
			boxes = append(boxes, Box{Entity: node.Entity, Node: &i, State: node.State, depth: node.Depth})
		case !foldOthers || !exists && len(folded) == mostEntities:
			boxOf[i] = -1
			continue
		case !exists:
			at, folded[node.Entity] = len(boxes), len(boxes)
			boxes = append(boxes, Box{Entity: node.Entity, State: node.State, depth: node.Depth})
		}
		boxOf[i] = at
		boxes[at].add(node)
	}
	return boxes, boxOf
}

func (b *Box) add(node protocol.GraphNode) {
	b.Objects++
	b.depth, b.Grouped = min(b.depth, node.Depth), b.Grouped || node.Group != ""
	if graver(node.State, b.State) < 0 {
		b.State, b.InState = node.State, 0
	}
	if node.State == b.State {
		b.InState++
	}
}

// place puts each box as near as it can to the level of its highest referrer, which keeps arrows short and mostly uncrossed.
func (d *Drawing) place(links [][2]int) {
	byDepth := map[int][]int{}
	for i, box := range d.Boxes {
		byDepth[box.depth] = append(byDepth[box.depth], i)
	}
	for n, depth := range slices.Sorted(maps.Keys(byDepth)) {
		wanted := map[int]int{}
		for _, ends := range links {
			if from := d.Boxes[ends[0]]; from.depth < depth && d.Boxes[ends[1]].depth == depth {
				wanted[ends[1]] = min(cmp.Or(wanted[ends[1]], from.Y), from.Y)
			}
		}
		column := byDepth[depth]
		slices.SortStableFunc(column, func(a, b int) int { return cmp.Compare(wanted[a], wanted[b]) })
		x, y := margin+n*(BoxWidth+columnGap), headroom
		for _, i := range column {
			y = max(y, wanted[i])
			d.Boxes[i].X, d.Boxes[i].Y = x, y
			y += BoxHeight + rowGap
		}
		d.Columns = append(d.Columns, Column{Depth: depth, X: x})
		d.Width, d.Height = x+BoxWidth+columnGap, max(d.Height, y-rowGap+margin)
	}
}

// route curves from one box to another. Arrows that run back or within a column keep to lanes of their own,
// so that the two arrows of a cycle do not lie on each other.
func route(from, to Box) string {
	const middle, lane = BoxHeight / 2, 16
	curve := func(x1, y1, pull1, pull2, x2, y2 int) string {
		return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1+pull1, y1, x2+pull2, y2, x2, y2)
	}
	switch {
	case from.X < to.X:
		return curve(from.X+BoxWidth, from.Y+middle, columnGap/2, -columnGap/2, to.X, to.Y+middle)
	case from.X > to.X:
		return curve(from.X, from.Y+middle+lane, -columnGap/2, columnGap/2, to.X+BoxWidth, to.Y+middle+lane)
	case from.Y < to.Y:
		return curve(from.X+BoxWidth, from.Y+middle+lane, 2*lane, 2*lane, to.X+BoxWidth, to.Y+middle-lane)
	}
	return curve(from.X+BoxWidth, from.Y+middle, 3*lane, 3*lane, to.X+BoxWidth, to.Y+middle)
}
