package apply

import (
	"slices"
	"strconv"
)

// knot is the least that can be written by itself: one item, or a cycle of them.
type knot struct {
	items []*item
	lane  lane // knots of one lane can share a statement
}

// unit is what stands or falls together: a knot, or those that groups tie, in the order of writing.
type unit []knot

// tiedLane holds the knots whose foreign keys can be judged only once all their rows are written.
var tiedLane = lane{}

// plan orders what is left to write: parents before children, referrers before what they leave, holders before takers,
// and deletes as late as that allows.
func (b *batch) plan() []unit {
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

	lanes := each(items, (*item).lane)
	laneOf := func(component []int) lane {
		if i := component[0]; len(component) == 1 && !items[i].replace && !slices.Contains(after[i], i) {
			return lanes[i]
		}
		return tiedLane
	}
	var knots []knot
	for _, component := range arrange(after, laneOf) {
		k := knot{items: gather(items, component), lane: laneOf(component)}
		untangle(k.items)
		for _, it := range k.items {
			place[it] = len(knots)
		}
		knots = append(knots, k)
	}
	return b.unite(knots, place)
}

// unite joins the knots that share a group, and with them any that must be written in between.
func (b *batch) unite(knots []knot, knotOf map[*item]int) []unit {
	after := make([][]int, len(knots))
	founders := map[string]int{}
	for i, k := range knots {
		for _, it := range k.items {
			for _, l := range it.after {
				after[i] = append(after[i], knotOf[l.other])
			}
			if founder, ok := founders[it.group]; ok {
				after[i], after[founder] = append(after[i], founder), append(after[founder], i)
			} else if it.group != "" {
				founders[it.group] = i
			}
		}
	}
	units := make([]unit, 0, len(knots))
	for _, component := range arrange(after, func(component []int) lane { return knots[component[0]].lane }) {
		units = append(units, gather(knots, component))
	}
	return units
}

// lane is the same for the items that one step can write.
func (it *item) lane() lane {
	var columns []byte
	if it.op == Update {
		for _, i := range it.columns {
			columns = append(strconv.AppendInt(columns, int64(i), 10), ',')
		}
	}
	return lane{table: it.table, op: it.op, columns: string(columns)}
}

func (u unit) items() []*item {
	var items []*item
	for _, k := range u {
		items = append(items, k.items...)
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
