package pairing

import (
	"slices"
	"strings"

	"sverka/internal/config"
	"sverka/internal/connector"
)

// withViewsAndQueries returns the offers with the source's queries, and the views that are named, among their tables.
func withViewsAndQueries(source, target Offer, cfg *config.Config) (Offer, Offer) {
	source.Catalog.Tables = slices.Clone(source.Catalog.Tables)
	target.Catalog.Tables = slices.Clone(target.Catalog.Tables)
	named := slices.Concat(source.Selection.Include, target.Selection.Include)
	for _, section := range cfg.Tables {
		named = append(named, section.Name.Text)
		if section.Query.Text != "" {
			addQuery(&source, &section)
		}
	}
	for _, name := range named {
		addViews(&source.Catalog, name)
	}

	for _, name := range target.Selection.Include {
		addViews(&target.Catalog, name)
	}
	for _, from := range pointers(source.Catalog.Tables) {
		for _, section := range cfg.Tables {
			if section.Target.Table.Text != "" && (matches(from)(section.Name.Text) || loose(from.Name) == loose(section.Name.Text)) {
				addViews(&target.Catalog, section.Target.TableFor(from.Schema, from.Name).Text)
			}
		}
		if slices.ContainsFunc(named, isNamed(from)) {
			addViews(&target.Catalog, from.Entity())
			addViews(&target.Catalog, from.Name)
		}
	}
	return source, target
}

func isNamed(t *connector.Table) func(name string) bool {
	return func(name string) bool { return name == t.Entity() || name == t.Name }
}

// addViews takes the views of this very name for tables, unless the name stands for a table already.
func addViews(catalog *connector.Catalog, name string) {
	views := filter(catalog.Views, func(view connector.Table) bool { return isNamed(&view)(name) })
	if len(views) > 0 && !slices.ContainsFunc(catalog.Tables, func(t connector.Table) bool { return isNamed(&t)(name) || loose(t.Name) == loose(name) }) {
		catalog.Tables = append(catalog.Tables, views...)
	}
}

// addQuery gives the source a table for an entry's query. It takes the place, and the entity, of a table of that name.
func addQuery(source *Offer, section *config.Table) {
	query := describedQuery(source.Catalog.Queries, section.Name.Text, section.Query.Text)
	if replaced, found := tableNames(*source, source.Selection).find(section.Name.Text); found && replaced.Kind != connector.KindQuery {
		query.Schema = replaced.Schema
		query.Name = replaced.Name
		*replaced = query
		return
	}
	if schema, name, qualified := strings.Cut(query.Name, "."); qualified {
		query.Schema = schema
		query.Name = name
	}
	source.Catalog.Tables = append(source.Catalog.Tables, query)
}

// describedQuery joins what a side says of an entry's query with its SQL.
func describedQuery(described []connector.Table, entry, sql string) connector.Table {
	query := connector.Table{Name: entry, Kind: connector.KindQuery, Query: sql, Unreadable: "the query was not described"}
	if at := slices.IndexFunc(described, func(t connector.Table) bool { return t.Name == entry }); at >= 0 {
		query.Columns = described[at].Columns
		query.Unreadable = described[at].Unreadable
	}
	return query
}

// pairTargetQueries makes each target.query its table's counterpart. It returns the target's tables that they stand in for.
func (p *pairer) pairTargetQueries(entries map[*connector.Table][]entry, counterparts map[*connector.Table]*connector.Table, described []connector.Table) map[*connector.Table]bool {
	replaced := map[*connector.Table]bool{}
	for from, ofTable := range entries {
		exact := ofTable[len(ofTable)-1] // a glob has no query
		if exact.Target.Query.Text == "" {
			continue
		}
		query := describedQuery(described, exact.Name.Text, exact.Target.Query.Text)
		query.Schema = from.Schema
		query.Name = from.Name
		replaced[counterparts[from]] = true
		counterparts[from] = &query
	}
	return replaced
}
