package pairing

import (
	"slices"
	"strings"

	"sverka/internal/connector"
)

// inheritance finds, on one side, the heirs whose rows count as their parent's: those with no counterpart of their own.
type inheritance struct {
	children map[string][]*connector.Table // by the parent's entity
	paired   func(*connector.Table) bool
	excluded func(*connector.Table) bool

	// merged has the heirs that merge has given to a parent.
	merged map[*connector.Table]bool
}

func newInheritance(tables []*connector.Table, paired, excluded func(*connector.Table) bool) *inheritance {
	in := &inheritance{children: map[string][]*connector.Table{}, paired: paired, excluded: excluded, merged: map[*connector.Table]bool{}}
	for _, t := range tables {
		for _, parent := range t.Inherits {
			in.children[parent] = append(in.children[parent], t)
		}
	}
	return in
}

// unpairedHeirs lists a table's descendants, down to but without the first that are paired.
func (in *inheritance) unpairedHeirs(parent *connector.Table) []*connector.Table {
	var heirs []*connector.Table
	for _, child := range in.children[parent.Entity()] {
		if !in.paired(child) {
			heirs = append(heirs, child)
			heirs = append(heirs, in.unpairedHeirs(child)...)
		}
	}
	slices.SortFunc(heirs, byEntity)
	return slices.Compact(heirs)
}

// mergeHeirs gives a view the heirs that count as its table's. An excluded one stays unread and unwritten.
func (p *pairer) mergeHeirs(in *inheritance, view *connector.View, side string, selected bool) {
	var excluded, wider []string
	for _, heir := range in.unpairedHeirs(view.Table) {
		if in.excluded(heir) {
			excluded = append(excluded, heir.Entity())
			continue
		}
		view.Heirs = append(view.Heirs, heir.Entity())
		in.merged[heir] = in.merged[heir] || selected
		if len(heir.Columns) > len(view.Table.Columns) {
			wider = append(wider, heir.Entity())
		}
	}
	if selected && len(excluded) > 0 {
		p.warn("some rows of %s on the %s are not compared: they lie in heirs that are excluded (%s). Without that --exclude they count as its own",
			view.Table.Entity(), side, firstFew(excluded))
	}
	if selected && len(wider) > 0 {
		p.warn("the rows of %s on the %s count as those of %s, so the columns that it lacks are not compared",
			firstFew(wider), side, view.Table.Entity())
	}
}

// mergeAllHeirs merges heirs into their parents on both sides, and takes the merged ones off the pairing's lists.
func (p *pairer) mergeAllHeirs(source, target Selection, counterparts map[*connector.Table]*connector.Table, taken map[*connector.Table]bool) {
	ours := newInheritance(p.source.items, func(t *connector.Table) bool { return counterparts[t] != nil }, source.excludes)
	theirs := newInheritance(p.target.items,
		func(t *connector.Table) bool { return taken[t] },
		func(t *connector.Table) bool { return source.excludes(t) || target.excludes(t) })
	for _, t := range p.pairing.Paired() {
		p.mergeHeirs(ours, t.Source, "source", t.Selected)
		p.mergeHeirs(theirs, t.Target, "target", t.Selected)
	}
	p.pairing.Tables = filter(p.pairing.Tables, func(t *Table) bool { return !ours.merged[p.source.exact[t.Entity]] })
	for heir, merged := range ours.merged {
		if merged {
			delete(p.pairing.byEntity, heir.Entity())
		}
	}
	p.pairing.TargetOnly = filter(p.pairing.TargetOnly, func(entity string) bool { return !theirs.merged[p.target.exact[entity]] })
}

func firstFew(names []string) string {
	const few = 3
	if len(names) > few {
		return strings.Join(names[:few], ", ") + " and others"
	}
	return strings.Join(names, ", ")
}
