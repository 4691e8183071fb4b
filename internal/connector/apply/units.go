package apply

import (
	"slices"
	"strconv"
)

// component is the least that can be written by itself: a strongly connected component of the items, which is
// one item or a cycle of them.
type component struct {
	items []*item
	shape shape // components of one shape can share a statement
}

// unit is what stands or falls together: a component, or those that groups tie, in the order of writing.
type unit []component

// tiedShape holds the components whose foreign keys can be judged only once all their rows are written.
var tiedShape = shape{}

// units orders what is left to write: parents before children, referrers before what they leave, holders before takers,
// and deletes as late as that allows.
func (b *batch) units() []unit {
	items := pick(b.items, func(*item) bool { return true })
	place := make(map[*item]int, len(items))
	for i, it := range items {
		place[it] = i
	}
	after := make([][]int, len(items))
	for i, it := range items {
		for _, l := range it.after {
			after[i] = append(after[i], place[l.other])
		}
	}

	shapes := each(items, (*item).shape)
	shapeOf := func(members []int) shape {
		if i := members[0]; len(members) == 1 && !items[i].replace && !slices.Contains(after[i], i) {
			return shapes[i]
		}
		return tiedShape
	}
	var components []component
	for _, members := range arrange(after, shapeOf) {
		c := component{items: gather(items, members), shape: shapeOf(members)}
		breakSwaps(c.items)
		for _, it := range c.items {
			place[it] = len(components)
		}
		components = append(components, c)
	}
	return b.unite(components, place)
}

// unite joins the components that share a group, and with them any that must be written in between.
func (b *batch) unite(components []component, componentOf map[*item]int) []unit {
	after := make([][]int, len(components))
	firstOfGroup := map[string]int{}
	for i, c := range components {
		for _, it := range c.items {
			for _, l := range it.after {
				after[i] = append(after[i], componentOf[l.other])
			}
			if first, ok := firstOfGroup[it.group]; ok {
				after[i] = append(after[i], first)
				after[first] = append(after[first], i)
			} else if it.group != "" {
				firstOfGroup[it.group] = i
			}
		}
	}
	units := make([]unit, 0, len(components))
	for _, members := range arrange(after, func(members []int) shape { return components[members[0]].shape }) {
		units = append(units, gather(components, members))
	}
	return units
}

// shape is the same for the items that one step can write.
func (it *item) shape() shape {
	var columns []byte
	if it.op == Update {
		for _, i := range it.columns {
			columns = append(strconv.AppendInt(columns, int64(i), 10), ',')
		}
	}
	return shape{table: it.table, op: it.op, columns: string(columns)}
}

func (u unit) items() []*item {
	var items []*item
	for _, c := range u {
		items = append(items, c.items...)
	}
	return items
}

func gather[T any](all []T, indexes []int) []T {
	some := make([]T, len(indexes))
	for n, i := range indexes {
		some[n] = all[i]
	}
	return some
}
