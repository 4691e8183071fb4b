// Package schemadiff compares the schemas of paired tables: types, nullability, keys and foreign keys. It is pure.
package schemadiff

import (
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Compare lists how a table's schema differs on the target. It passes over what involves a column or a table that is
// not compared, and what a view, a query or a file cannot declare.
func Compare(plan *pairing.Pairing, table *pairing.Table) []protocol.SchemaDifference {
	if table.Err != nil {
		return nil
	}
	c := &comparison{plan: plan, table: table}
	from := table.Source.Table
	to := table.Target.Table
	if from.Kind != connector.KindFile && to.Kind != connector.KindFile {
		c.compareTypes()
	}
	if from.Kind == "" && to.Kind == "" {
		c.compareNullability()
		c.compareSets(protocol.SchemaKey, keys(table, protocol.Source), keys(table, protocol.Target))
		c.compareSets(protocol.SchemaForeignKey, c.foreignKeys(protocol.Source), c.foreignKeys(protocol.Target))
	}
	return c.found
}

type comparison struct {
	plan  *pairing.Pairing
	table *pairing.Table
	found []protocol.SchemaDifference
}

func (c *comparison) add(kind protocol.SchemaKind, format string, args ...any) {
	c.found = append(c.found, protocol.SchemaDifference{Entity: c.table.Entity, Kind: kind, Detail: fmt.Sprintf(format, args...)})
}

func (c *comparison) compareTypes() {
	for i, ours := range c.table.Source.Columns {
		source := declared{Column: ours.Column, engine: c.plan.SourceEngine}
		target := declared{Column: c.table.Target.Columns[i].Column, engine: c.plan.TargetEngine}
		if typesDiffer(source, target) {
			c.add(protocol.SchemaType, "%s is %s on the source and %s on the target", ours.Name, source.name(), target.name())
		}
	}
}

func (c *comparison) compareNullability() {
	for i := range c.table.Source.Columns {
		name := c.table.Source.Columns[i].Name
		ours := refusesNull(c.table.Source, i)
		switch theirs := refusesNull(c.table.Target, i); {
		case ours && !theirs:
			c.add(protocol.SchemaNullable, "%s is NOT NULL on the source only", name)
		case theirs && !ours:
			c.add(protocol.SchemaNullable, "%s is NOT NULL on the target only", name)
		}
	}
}

// refusesNull takes a primary key for NOT NULL, which SQLite alone does not make it.
func refusesNull(view *connector.View, i int) bool {
	return view.Columns[i].NotNull || slices.Contains(view.Table.Key, view.Columns[i].Name)
}

// compareSets names the constraints that only one side has. Both sides' are described in the source's names.
func (c *comparison) compareSets(kind protocol.SchemaKind, source, target []string) {
	slices.Sort(source)
	slices.Sort(target)
	source = slices.Compact(source)
	target = slices.Compact(target)
	for _, constraint := range source {
		if !slices.Contains(target, constraint) {
			c.add(kind, "only the source has %s", constraint)
		}
	}
	for _, constraint := range target {
		if !slices.Contains(source, constraint) {
			c.add(kind, "only the target has %s", constraint)
		}
	}
}

// keys describes a side's primary and unique keys alike: either keeps the same rows out.
func keys(table *pairing.Table, side protocol.Side) []string {
	view := table.View(side)
	var described []string
	for _, key := range append([][]string{view.Table.Key}, view.Table.Uniques...) {
		if names := sourceNames(table, side, slices.DeleteFunc(slices.Clone(key), view.Adds)); names != nil {
			slices.Sort(names)
			described = append(described, "the unique key ("+strings.Join(names, ", ")+")")
		}
	}
	return described
}

func (c *comparison) foreignKeys(side protocol.Side) []string {
	view := c.table.View(side)
	var described []string
	for _, key := range view.Table.ForeignKeys {
		parent := c.parent(side, key.Parent)
		if parent == nil {
			continue
		}
		columns, parentColumns := view.ComparedReference(parent.View(side), key.Columns, key.ParentColumns)
		from := sourceNames(c.table, side, columns)
		to := sourceNames(parent, side, parentColumns)
		if from == nil || to == nil {
			continue
		}
		sorted := slices.Sorted(slices.Values(from))
		referred := make([]string, len(to))
		for i, name := range sorted {
			referred[i] = to[slices.Index(from, name)]
		}
		described = append(described, fmt.Sprintf("the foreign key (%s) to %s (%s)", strings.Join(sorted, ", "), parent.Entity, strings.Join(referred, ", ")))
	}
	return described
}

// parent returns the pair in which a side has this table, or nil unless both sides could refer to it.
func (c *comparison) parent(side protocol.Side, entity string) *pairing.Table {
	for _, table := range c.plan.Tables {
		if table.Err == nil && table.View(side).Table.Entity() == entity && table.Source.Table.Kind == "" && table.Target.Table.Kind == "" {
			return table
		}
	}
	return nil
}

// sourceNames returns the source's names for some of a side's columns, or nil unless all are compared.
func sourceNames(table *pairing.Table, side protocol.Side, columns []string) []string {
	var names []string
	for _, name := range columns {
		at := slices.IndexFunc(table.View(side).Columns, func(c connector.ViewColumn) bool { return c.Name == name })
		if at < 0 {
			return nil
		}
		names = append(names, table.Source.Columns[at].Name)
	}
	return names
}
