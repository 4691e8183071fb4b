package script

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/graph"
	"sverka/internal/row"
)

// step is one statement: a change, or a part of one that a cycle has split.
type step struct {
	change *spelt

	// before and after are the change's Old and New, but for the columns that go through NULL.
	before []row.Value
	after  []row.Value

	// first and last say which of its change's steps it is.
	first bool
	last  bool
}

func (s *step) view() *connector.View { return s.change.View }

// changes reports whether the step inserts or deletes its row, or gives any of the columns another value.
func (s *step) changes(columns []int) bool {
	if s.before == nil || s.after == nil {
		return true
	}
	return slices.ContainsFunc(columns, func(i int) bool { return !sameValue(s.view(), i, s.before[i], s.after[i]) })
}

// wait says that one step must come after another. Setting a column to NULL for a while would lift it: in the row that
// waits if that is a referrer with a new parent, and else in the row that it waits for.
type wait struct {
	step     int
	on       int
	columns  []int
	inWaiter bool
}

// order returns the steps of some changes in groups, each after those that it needs. A group of several is a cycle that
// no NULL could break.
func order(changes []*spelt) [][]*step {
	steps := make([]*step, len(changes))
	for i, c := range changes {
		steps[i] = &step{change: c, before: c.Old, after: c.New, first: true, last: true}
	}
	var groups [][]*step
	waits := findWaits(steps)
	waitsOf := make([][]wait, len(steps))
	for _, w := range waits {
		waitsOf[w.step] = append(waitsOf[w.step], w)
	}
	for _, members := range components(len(steps), waits) {
		var inside []wait
		for _, member := range members {
			for _, w := range waitsOf[member] {
				if _, found := slices.BinarySearch(members, w.on); found {
					inside = append(inside, w)
				}
			}
		}
		if len(inside) == 0 {
			groups = append(groups, []*step{steps[members[0]]})
		} else {
			groups = append(groups, breakCycle(steps, members, inside)...)
		}
	}
	return groups
}

// components returns the cycles and lone steps, each in ascending order, and after all that it waits for.
func components(steps int, waits []wait) [][]int {
	g := graph.New(steps, func(add func(from, to int32)) {
		for _, w := range waits {
			add(int32(w.step), int32(w.on))
		}
	})
	var all [][]int
	for nodes := range g.Components(g.Nodes()) {
		members := make([]int, len(nodes))
		for i, node := range nodes {
			members[i] = int(node)
		}
		slices.Sort(members)
		all = append(all, members)
	}
	return all
}

// breakCycle takes a cycle's references and unique values through NULL, where their columns allow.
func breakCycle(steps []*step, members []int, waits []wait) [][]*step {
	for _, w := range waits {
		if w.inWaiter {
			steps[w.step].after = steps[w.step].change.withNull(steps[w.step].after, w.columns)
		} else {
			steps[w.on].before = steps[w.on].change.withNull(steps[w.on].before, w.columns)
		}
	}
	var detach, write, attach [][]*step
	cycle := make([]*step, len(members))
	for i, member := range members {
		s := steps[member]
		cycle[i] = s
		if !slices.Equal(s.before, s.change.Old) {
			s.first = false
			detach = append(detach, []*step{{change: s.change, before: s.change.Old, after: s.before, first: true}})
		}
		if !slices.Equal(s.after, s.change.New) {
			s.last = false
			attach = append(attach, []*step{{change: s.change, before: s.after, after: s.change.New, last: true}})
		}
	}
	for _, left := range components(len(cycle), findWaits(cycle)) {
		var group []*step
		for _, i := range left {
			group = append(group, cycle[i])
		}
		slices.SortStableFunc(group, func(a, b *step) int { return cmp.Compare(a.rank(), b.rank()) })
		write = append(write, group)
	}
	return slices.Concat(detach, write, attach)
}

// rank orders deletes, updates and inserts so that a unique value is freed before it is taken.
func (s *step) rank() int {
	switch {
	case s.after == nil:
		return 0
	case s.before != nil:
		return 1
	default:
		return 2
	}
}

// withNull returns a row with NULL in one of the columns, if any can take it and the row can still be found afterwards.
func (c *spelt) withNull(values []row.Value, columns []int) []row.Value {
	at := slices.IndexFunc(columns, func(i int) bool {
		return c.table.Nullable[i] && !c.View.Columns[i].Generated && !slices.Contains(c.View.Key, i)
	})
	if at < 0 || len(c.View.Key) == 0 {
		return values
	}
	values = slices.Clone(values)
	values[columns[at]] = row.Value{Null: true}
	return values
}

// findWaits puts a referrer after its new parent, a parent after the referrers that leave it, and the taker of a unique
// value after its holder.
func findWaits(steps []*step) []wait {
	var views []*connector.View
	byView := map[*connector.View][]int{}
	for i, s := range steps {
		if byView[s.view()] == nil {
			views = append(views, s.view())
		}
		byView[s.view()] = append(byView[s.view()], i)
	}
	f := &waitFinder{steps: steps, byView: byView}
	for _, view := range views {
		for _, ref := range view.Refs {
			f.addReference(view, ref)
		}
		for _, unique := range append([][]string{view.Table.Key}, view.Table.Uniques...) {
			f.addUnique(view, unique)
		}
	}
	return f.waits
}

type waitFinder struct {
	steps  []*step
	byView map[*connector.View][]int
	waits  []wait
}

// movers has, for each value of some columns, the steps that take it away from a row and those that give it to one.
type movers struct {
	leaving  map[string][]int
	arriving map[string][]int
}

func (f *waitFinder) moversOf(view *connector.View, columns []int, types []row.Type) movers {
	m := movers{leaving: map[string][]int{}, arriving: map[string][]int{}}
	for _, i := range f.byView[view] {
		s := f.steps[i]
		if !s.changes(columns) {
			continue
		}
		if value, ok := foldedValue(s.before, columns, types); ok {
			m.leaving[value] = append(m.leaving[value], i)
		}
		if value, ok := foldedValue(s.after, columns, types); ok {
			m.arriving[value] = append(m.arriving[value], i)
		}
	}
	return m
}

// foldedValue is alike for the values that a collation may call equal. It returns false for no row, and for a NULL.
func foldedValue(values []row.Value, columns []int, types []row.Type) (string, bool) {
	if values == nil {
		return "", false
	}
	parts := make([]string, len(columns))
	for n, i := range columns {
		if values[i].Null {
			return "", false
		}
		parts[n] = strings.ToLower(strings.TrimRight(row.Canonical(types[n], values[i]).Text, " "))
	}
	return strings.Join(parts, "\x00"), true
}

// columnsOf finds named columns, less the view's constants. It returns none unless the view has all the others.
func columnsOf(view *connector.View, names []string) (columns []int, types []row.Type) {
	for _, name := range names {
		i := view.ColumnIndex(name)
		switch {
		case i >= 0:
			columns = append(columns, i)
			types = append(types, view.Columns[i].As)
		case !view.Adds(name):
			return nil, nil
		}
	}
	return columns, types
}

func (f *waitFinder) addReference(view *connector.View, ref connector.Ref) {
	ref.Parent = writtenView(ref.Parent)
	columns, types := columnsOf(ref.Parent, ref.ParentColumns)
	if len(columns) != len(ref.Columns) || len(f.byView[ref.Parent]) == 0 {
		return
	}
	parents := f.moversOf(ref.Parent, columns, types)
	children := f.moversOf(view, ref.Columns, types)
	for _, value := range slices.Sorted(maps.Keys(parents.arriving)) {
		f.add(children.arriving[value], parents.arriving[value], ref.Columns, true)
	}
	for _, value := range slices.Sorted(maps.Keys(parents.leaving)) {
		f.add(parents.leaving[value], children.leaving[value], ref.Columns, false)
	}
}

func (f *waitFinder) addUnique(view *connector.View, names []string) {
	columns, types := columnsOf(view, names)
	if len(columns) == 0 {
		f.addPartlySeenUnique(view, names)
		return
	}
	m := f.moversOf(view, columns, types)
	for _, value := range slices.Sorted(maps.Keys(m.leaving)) {
		takers := slices.DeleteFunc(m.arriving[value], func(i int) bool { return slices.Contains(m.leaving[value], i) })
		f.add(takers, m.leaving[value], columns, false)
	}
}

// addPartlySeenUnique serves an index with columns that are not compared, such as a revision with a default. An insert
// may clash there with the one deleted row that is like it in the other columns.
func (f *waitFinder) addPartlySeenUnique(view *connector.View, names []string) {
	seen := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return view.ColumnIndex(name) < 0 })
	columns, types := columnsOf(view, seen)
	if len(columns) == 0 {
		return
	}
	m := f.moversOf(view, columns, types)
	for _, value := range slices.Sorted(maps.Keys(m.leaving)) {
		deletes := slices.DeleteFunc(m.leaving[value], func(i int) bool { return f.steps[i].after != nil })
		inserts := slices.DeleteFunc(m.arriving[value], func(i int) bool { return f.steps[i].before != nil })
		if len(deletes) == 1 {
			f.add(inserts, deletes, nil, false)
		}
	}
}

func (f *waitFinder) add(waiters, awaited, columns []int, inWaiter bool) {
	for _, waiter := range waiters {
		for _, on := range awaited {
			f.waits = append(f.waits, wait{step: waiter, on: on, columns: columns, inWaiter: inWaiter})
		}
	}
}
