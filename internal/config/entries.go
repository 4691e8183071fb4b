package config

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// What target.table may hold in place of the source table's name and schema.
const (
	tableMark  = "{table}"
	schemaMark = "{schema}"
)

// IsGlob reports whether the entry's name is a pattern, as path.Match reads them.
func (t *Table) IsGlob() bool {
	_, err := path.Match(t.Name.Text, "")
	return err == nil && strings.ContainsAny(t.Name.Text, "*?[")
}

// byPrecedence keeps globs in their order. Exact names never overlap, so they are sorted, for Digest's sake.
func byPrecedence(a, b Table) int {
	switch {
	case a.IsGlob() && b.IsGlob():
		return 0
	case a.IsGlob():
		return -1
	case b.IsGlob():
		return 1
	}
	return strings.Compare(a.Name.Text, b.Name.Text)
}

// checkEntry refuses keys that cannot stand together.
func (c *Config) checkEntry(t *Table) error {
	query := cmp.Or(t.Query, t.Target.Query)
	switch {
	case t.IsGlob() && query.Text != "":
		return c.Errorf(query.Line, "a query stands for one table, and %s is a glob", t.Name.Text)
	case t.Target.Query.Text != "" && t.Target.Table.Text != "":
		return c.Errorf(t.Target.Query.Line, "target has both a table and a query; keep one")
	}
	return nil
}

// TableFor returns target.table as it reads for one source table.
func (t Target) TableFor(schema, table string) Name {
	text := strings.NewReplacer(tableMark, table, schemaMark, schema).Replace(t.Table.Text)
	return Name{Text: text, Line: t.Table.Line}
}

// Merge returns what several entries say together, under the last one's name. Where two set the same thing, the later
// one holds. Ignored columns add up, and so do rules, of which the later overrides the earlier when they are applied.
func Merge(entries []Table) Table {
	var all Table
	for _, t := range entries {
		all.Name = t.Name
		all.Partition = laterList(all.Partition, t.Partition)
		all.Label = laterList(all.Label, t.Label)
		all.Key = laterList(all.Key, t.Key)
		all.Version = cmp.Or(t.Version, all.Version)
		all.Cursor = cmp.Or(t.Cursor, all.Cursor)
		all.Where = cmp.Or(t.Where, all.Where)
		all.Query = cmp.Or(t.Query, all.Query)
		all.Ignore = append(all.Ignore, t.Ignore...)
		all.Types = append(all.Types, t.Types...)
		all.Columns = append(all.Columns, t.Columns...)
		all.References = override(all.References, t.References, Reference.columnList)
		all.Target = all.Target.merge(t.Target)
	}
	return all
}

func (t Target) merge(later Target) Target {
	if later.Table.Text != "" || later.Query.Text != "" {
		t.Table = later.Table
		t.Query = later.Query
	}
	t.Where = cmp.Or(later.Where, t.Where)
	t.Deleted = cmp.Or(later.Deleted, t.Deleted)
	t.Columns = override(t.Columns, later.Columns, func(r Rename) string { return r.Source.Text })
	t.Constants = override(t.Constants, later.Constants, func(c Constant) string { return c.Column.Text })
	return t
}

func (r Reference) columnList() string {
	var names []string
	for _, column := range r.Columns {
		names = append(names, column.Text)
	}
	return strings.Join(names, ",")
}

func laterList[List ~[]T, T any](earlier, later List) List {
	if len(later) > 0 {
		return later
	}
	return earlier
}

// override returns the later items, after the earlier ones that they do not name.
func override[T any](earlier, later []T, name func(T) string) []T {
	kept := slices.DeleteFunc(slices.Clone(earlier), func(old T) bool {
		return slices.ContainsFunc(later, func(item T) bool { return strings.EqualFold(name(item), name(old)) })
	})
	return append(kept, later...)
}
