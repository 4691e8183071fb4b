package pairing

import (
	"fmt"
	"slices"

	"sverka/internal/connector"
)

// tableNames indexes a side's tables. Among namesakes it prefers the first on the side's search path, or else those
// that the run selects. The source's --exclude also speaks of the target's tables, as it does for TargetOnly.
func tableNames(offer Offer, sourceSelection Selection) *names[*connector.Table] {
	tables := pointers(offer.Catalog.Tables)
	slices.SortStableFunc(tables, byEntity)
	n := newNames(tables, func(t *connector.Table) (string, string) { return t.Entity(), t.Name })
	for name, namesakes := range n.loose {
		if chosen := firstOnPath(namesakes, offer.Catalog.SearchPath); chosen != nil {
			n.chosen[name] = chosen
		}
	}
	n.wanted = func(t *connector.Table) bool { return offer.Selection.selects(t) && !sourceSelection.excludes(t) }
	return n
}

// firstOnPath returns the table of the first schema that has any, unless that schema has several.
func firstOnPath(namesakes []*connector.Table, path []string) *connector.Table {
	for _, schema := range path {
		inSchema := filter(namesakes, func(t *connector.Table) bool { return t.Schema == schema })
		if len(inSchema) == 1 {
			return inSchema[0]
		}
		if len(inSchema) > 1 {
			return nil
		}
	}
	return nil
}

// isShadowed reports whether the source's search path has chosen a namesake of this table, which has no counterpart.
// Such a table is left out with a warning.
func (p *pairer) isShadowed(from *connector.Table) bool {
	chosen, found := p.source.chosen[loose(from.Name)]
	return found && chosen != from
}

func (p *pairer) warnOfShadowed(from *connector.Table) {
	p.warn("%s is not compared: the source's search_path chooses %s", from.Entity(), p.source.chosen[loose(from.Name)].Entity())
}

// warnOfOverruledPath tells a user who chose a schema on the target alone that a table of the same full name came first.
func (p *pairer) warnOfOverruledPath(from, to *connector.Table, counterparts map[*connector.Table]*connector.Table) {
	chosen, found := p.target.chosen[loose(to.Name)]
	if !found || to.Entity() != from.Entity() {
		return
	}
	if !slices.ContainsFunc(p.source.loose[loose(to.Name)], func(t *connector.Table) bool { return counterparts[t] == chosen }) {
		p.warn("%s is paired with the target's table of that very name; to pair it with %s, give the source's URL a search_path too",
			from.Entity(), chosen.Entity())
	}
}

func (p *pairer) warn(format string, args ...any) {
	p.pairing.Warnings = append(p.pairing.Warnings, fmt.Sprintf(format, args...))
}
