package pairing

import (
	"maps"
	"slices"
	"strings"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/suggest"
)

// names finds tables or columns by their full name, or by a loose one that ignores schema, letter case and underscores.
type names[T comparable] struct {
	items []T
	spell func(T) (full, bare string)
	exact map[string]T
	loose map[string][]T
}

func newNames[T comparable](items []T, spell func(T) (full, bare string)) *names[T] {
	n := &names[T]{items: items, spell: spell, exact: map[string]T{}, loose: map[string][]T{}}
	for _, item := range items {
		full, bare := spell(item)
		n.exact[full], n.loose[loose(bare)] = item, append(n.loose[loose(bare)], item)
	}
	return n
}

func tableNames(catalog connector.Catalog) *names[*connector.Table] {
	tables := pointers(catalog.Tables)
	slices.SortStableFunc(tables, func(a, b *connector.Table) int { return strings.Compare(a.Entity(), b.Entity()) })
	return newNames(tables, func(t *connector.Table) (string, string) { return t.Entity(), t.Name })
}

func columnNames(table *connector.Table) *names[*connector.Column] {
	return newNames(pointers(table.Columns), func(c *connector.Column) (string, string) { return c.Name, c.Name })
}

func pointers[T any](items []T) []*T {
	list := make([]*T, len(items))
	for i := range items {
		list[i] = &items[i]
	}
	return list
}

func loose(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// configured finds what the config names, or blames its line.
func (n *names[T]) configured(cfg *config.Config, name config.Name, lacking string) (T, error) {
	if item, ok := n.exact[name.Text]; ok {
		return item, nil
	}
	if alike := n.loose[loose(name.Text)]; len(alike) == 1 {
		return alike[0], nil
	}
	var none T
	return none, cfg.Errorf(name.Line, "%s %q%s", lacking, name.Text, suggest.Hint(name.Text, slices.Collect(maps.Keys(n.exact))))
}

// match extends the given pairs: first by full name, then by a loose name that one free item has on each side.
func match[T comparable](source, target *names[T], pairs map[T]T) map[T]T {
	taken := map[T]bool{}
	for _, to := range pairs {
		taken[to] = true
	}
	paired := func(from T) bool { _, ok := pairs[from]; return ok }
	for _, from := range source.items {
		full, _ := source.spell(from)
		if to, ok := target.exact[full]; ok && !paired(from) && !taken[to] {
			pairs[from], taken[to] = to, true
		}
	}
	for name, alike := range source.loose {
		from := slices.DeleteFunc(slices.Clone(alike), paired)
		to := slices.DeleteFunc(slices.Clone(target.loose[name]), func(to T) bool { return taken[to] })
		if len(from) == 1 && len(to) == 1 {
			pairs[from[0]] = to[0]
		}
	}
	return pairs
}
