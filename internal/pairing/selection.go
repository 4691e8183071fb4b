package pairing

import (
	"fmt"
	"path"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/suggest"
)

// Selection is a side's --table and --exclude: globs over its own table names, with or without the schema.
type Selection struct {
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

func (s Selection) includes(t *connector.Table) bool {
	return len(s.Include) == 0 || slices.ContainsFunc(s.Include, matches(t))
}

func (s Selection) excludes(t *connector.Table) bool {
	return slices.ContainsFunc(s.Exclude, matches(t))
}

func (s Selection) selects(t *connector.Table) bool { return s.includes(t) && !s.excludes(t) }

func matches(t *connector.Table) func(glob string) bool {
	return func(glob string) bool {
		return slices.ContainsFunc([]string{t.Entity(), t.Name}, func(name string) bool {
			matched, _ := path.Match(glob, name)
			return matched || glob == name
		})
	}
}

// check refuses a --table that matches nothing, since comparing nothing would look like success.
func (s Selection) check(catalog connector.Catalog, side protocol.Side) error {
	if glob, _, ok := unmatched(s.Include, catalog.Tables); ok {
		var hint string
		if at := slices.IndexFunc(pointers(catalog.Views), func(view *connector.Table) bool { return matches(view)(glob) }); at >= 0 {
			hint = fmt.Sprintf("; a view, such as %s, is compared only when named exactly", catalog.Views[at].Entity())
		} else {
			_, hint, _ = unmatched([]string{glob}, slices.Concat(catalog.Tables, catalog.Views))
		}
		return fmt.Errorf("--table %q matches no table of the %s%s", glob, side, hint)
	}
	return nil
}

// IdleExclude warns of an --exclude that matches nothing: the table that it was to protect may be written.
func (s Selection) IdleExclude(catalogs ...connector.Catalog) (warning string, found bool) {
	var tables []connector.Table
	for _, catalog := range catalogs {
		tables = append(tables, catalog.Tables...)
	}
	glob, hint, found := unmatched(s.Exclude, tables)
	return fmt.Sprintf("--exclude %q matches no table%s", glob, hint), found
}

func unmatched(globs []string, tables []connector.Table) (glob, hint string, found bool) {
	for _, glob := range globs {
		if slices.ContainsFunc(pointers(tables), func(t *connector.Table) bool { return matches(t)(glob) }) {
			continue
		}
		var known []string
		for _, t := range tables {
			known = append(known, t.Entity(), t.Name)
		}
		return glob, suggest.Hint(glob, known), true
	}
	return "", "", false
}
