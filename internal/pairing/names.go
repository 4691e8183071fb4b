package pairing

import (
	"maps"
	"slices"
	"strings"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/spelling"
	"sverka/internal/suggest"
)

// longestName is the number of bytes to which PostgreSQL cuts a name.
const longestName = 63

// names finds tables or columns by their full name, or by a loose one that ignores schema, letter case and underscores.
type names[T comparable] struct {
	items []T
	spell func(T) (full, bare string)
	exact map[string]T
	loose map[string][]T

	// chosen and wanted decide among namesakes: the user's own choice by loose name, and else the ones in the run.
	chosen map[string]T
	wanted func(T) bool
}

func newNames[T comparable](items []T, spell func(T) (full, bare string)) *names[T] {
	n := &names[T]{
		items: items, spell: spell, exact: map[string]T{}, loose: map[string][]T{},
		chosen: map[string]T{}, wanted: func(T) bool { return true },
	}
	for _, item := range items {
		full, bare := spell(item)
		n.exact[full] = item
		n.loose[loose(bare)] = append(n.loose[loose(bare)], item)
	}
	return n
}

func byEntity(a, b *connector.Table) int { return strings.Compare(a.Entity(), b.Entity()) }

func columnNames(table *connector.Table) *names[*connector.Column] {
	return newNames(pointers(table.Columns), func(c *connector.Column) (string, string) {
		if table.Kind == connector.KindFile { // a header is often written for people
			return c.Name, spelling.Column(c.Name)
		}
		return c.Name, c.Name
	})
}

func pointers[T any](items []T) []*T {
	list := make([]*T, len(items))
	for i := range items {
		list[i] = &items[i]
	}
	return list
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func loose(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// only returns the one item that a loose name stands for among those that are free, if there is just one.
func (n *names[T]) only(name string, free func(T) bool) (item T, found bool) {
	if chosen, ok := n.chosen[name]; ok {
		return chosen, free(chosen)
	}
	candidates := filter(n.loose[name], free)
	if len(candidates) > 1 {
		candidates = filter(candidates, n.wanted)
	}
	if len(candidates) != 1 {
		return item, false
	}
	return candidates[0], true
}

// find returns the item that a name in the config stands for.
func (n *names[T]) find(name string) (item T, found bool) {
	if item, ok := n.exact[name]; ok {
		return item, true
	}
	return n.only(loose(name), func(T) bool { return true })
}

// configured finds what the config names, or blames its line.
func (n *names[T]) configured(cfg *config.Config, name config.Name, lacking string) (T, error) {
	item, found := n.find(name.Text)
	if found {
		return item, nil
	}
	return item, cfg.Errorf(name.Line, "%s %q%s", lacking, name.Text, suggest.Hint(name.Text, slices.Collect(maps.Keys(n.exact))))
}

// byCutName groups the free items by the loose form of their name as PostgreSQL would store it.
func (n *names[T]) byCutName(free func(T) bool) map[string][]T {
	groups := map[string][]T{}
	for _, item := range filter(n.items, free) {
		_, bare := n.spell(item)
		cut := loose(string(clip([]byte(bare), longestName)))
		groups[cut] = append(groups[cut], item)
	}
	return groups
}

func (n *names[T]) isLong(item T) bool {
	_, bare := n.spell(item)
	return len(bare) > longestName
}

// matching pairs the items of two sides, each at most once.
type matching[T comparable] struct {
	source, target *names[T]
	pairs          map[T]T
	taken          map[T]bool
}

// match extends the given pairs, by the surest rule first.
func match[T comparable](source, target *names[T], pairs map[T]T) map[T]T {
	m := &matching[T]{source: source, target: target, pairs: pairs, taken: map[T]bool{}}
	for _, to := range pairs {
		m.taken[to] = true
	}
	m.pairChosen()
	m.pairByFullName()
	m.pairByLooseName()
	m.pairByCutName()
	return m.pairs
}

func (m *matching[T]) sourceIsFree(from T) bool {
	_, paired := m.pairs[from]
	return !paired
}

func (m *matching[T]) targetIsFree(to T) bool { return !m.taken[to] }

func (m *matching[T]) pairIfFree(from, to T) {
	if m.sourceIsFree(from) && m.targetIsFree(to) {
		m.pairs[from] = to
		m.taken[to] = true
	}
}

// pairChosen pairs the namesakes that the user has chosen on both sides.
func (m *matching[T]) pairChosen() {
	for name, from := range m.source.chosen {
		if to, ok := m.target.chosen[name]; ok {
			m.pairIfFree(from, to)
		}
	}
}

func (m *matching[T]) pairByFullName() {
	for _, from := range m.source.items {
		full, _ := m.source.spell(from)
		if to, ok := m.target.exact[full]; ok {
			m.pairIfFree(from, to)
		}
	}
}

func (m *matching[T]) pairByLooseName() {
	for name := range m.source.loose {
		from, oneSource := m.source.only(name, m.sourceIsFree)
		to, oneTarget := m.target.only(name, m.targetIsFree)
		if oneSource && oneTarget {
			m.pairIfFree(from, to)
		}
	}
}

// pairByCutName pairs a long name with what PostgreSQL has left of it, unless another name would be cut alike.
func (m *matching[T]) pairByCutName() {
	targets := m.target.byCutName(m.targetIsFree)
	for name, from := range m.source.byCutName(m.sourceIsFree) {
		to := targets[name]
		if len(from) == 1 && len(to) == 1 && m.source.isLong(from[0]) != m.target.isLong(to[0]) {
			m.pairIfFree(from[0], to[0])
		}
	}
}
