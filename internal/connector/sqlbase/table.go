package sqlbase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
)

// Catalog returns a catalog that has the tables and views of the session's database.
func Catalog(ctx context.Context, engine Engine, s *Session) (connector.Catalog, error) {
	tables, err := engine.Tables(ctx, s, "")
	if err != nil {
		return connector.Catalog{}, fmt.Errorf("read the catalog: %w", err)
	}
	byName := make(map[string]*Table, len(tables))
	for _, t := range tables {
		byName[t.Name] = t
	}
	var catalog connector.Catalog
	for _, t := range tables {
		entry := connector.Table{Name: t.Name, Key: t.Key(), Uniques: t.uniques(), Rows: t.Rows}
		for _, c := range t.Columns {
			column := c.Column
			column.NotNull = !c.Nullable
			entry.Columns = append(entry.Columns, column)
		}
		for _, fk := range t.ForeignKeys {
			// Both engines accept a foreign key to columns that are not unique, which leads to no one row.
			if parent := byName[fk.Parent]; parent != nil && parent.uniqueBy(fk.ParentColumns) {
				entry.ForeignKeys = append(entry.ForeignKeys,
					connector.ForeignKey{Columns: fk.Columns, Parent: fk.Parent, ParentColumns: fk.ParentColumns})
			}
		}
		if t.View {
			entry.Kind = connector.KindView
			catalog.Views = append(catalog.Views, entry)
		} else {
			catalog.Tables = append(catalog.Tables, entry)
		}
	}
	return catalog, nil
}

// Column finds a column by its exact name, or returns nil.
func (t *Table) Column(name string) *Column {
	for _, c := range t.Columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Spelling is a column's name as the table has it. A foreign key may name the column in another letter case.
func (t *Table) Spelling(name string) string {
	if t.Column(name) != nil {
		return name
	}
	for _, c := range t.Columns {
		if strings.EqualFold(c.Name, name) {
			return c.Name
		}
	}
	return name
}

// Key is the primary key, or else the first unique one that allows no NULL. A surrogate is no key.
func (t *Table) Key() []string {
	for _, index := range t.Indexes {
		if t.hasSurrogate(index) {
			continue
		}
		if columns := index.columns(); index.Primary || index.Unique && t.allRequired(columns) {
			return columns
		}
	}
	return nil
}

// uniques lists the columns of each unique index but the primary one, unless it holds an expression that is not understood.
func (t *Table) uniques() [][]string {
	var uniques [][]string
	for _, index := range t.Indexes {
		if columns := index.columns(); index.Unique && !index.Primary && !slices.Contains(columns, "") {
			uniques = append(uniques, columns)
		}
	}
	return uniques
}

func (t *Table) hasSurrogate(index Index) bool {
	return slices.ContainsFunc(index.Parts, func(part IndexPart) bool {
		c := t.Column(part.Column)
		return c != nil && c.Surrogate
	})
}

func (t *Table) allRequired(columns []string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool {
		c := t.Column(name)
		return c == nil || c.Nullable
	})
}

// uniqueBy reports whether no two rows can hold the same values, NULLs aside, in these columns.
func (t *Table) uniqueBy(columns []string) bool {
	return slices.ContainsFunc(t.Indexes, func(index Index) bool {
		return index.Unique && !slices.ContainsFunc(index.Parts, func(part IndexPart) bool {
			return !slices.Contains(columns, part.Column)
		})
	})
}

func (i *Index) columns() []string {
	names := make([]string, len(i.Parts))
	for n, part := range i.Parts {
		names[n] = part.Column
	}
	return names
}
