package postgres

import (
	"fmt"
	"strings"

	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// ordinalColumn numbers the rows of a subquery whose other columns have the user's names.
const ordinalColumn = `"sverka ordinal"`

// statement collects the parameters of one statement. Rows travel as an array of text for each column.
type statement struct {
	params [][]byte
}

// rowSource is rows that a statement reads from its parameters, under the alias s.
type rowSource struct {
	statement *statement
	arrays    []string
}

// add sends one column of some rows, and returns the expression of its text.
func (f *rowSource) add(rows [][]row.Value, column int) string {
	f.statement.params = append(f.statement.params, arrayOf(rows, column))
	f.arrays = append(f.arrays, fmt.Sprintf("$%d::pg_catalog.text[]", len(f.statement.params)))
	return fmt.Sprintf("s.v%d", len(f.arrays))
}

// parse reads an expression of text as the column's value, of the given type.
func (c *column) parse(text, sqlType string) string {
	if c.base.oid == regclassOID && sqlType != "pg_catalog.text" {
		// Its cast from text knows only names, and refuses what the type prints for no table or a dropped one.
		text = "pg_catalog.regclassin(pg_catalog.textout(" + text + "))"
	}
	return text + "::" + sqlType
}

// values sends columns that are to be stored, and returns their expressions. These have the columns' bare types, so
// that storing them is an assignment: that refuses a text too long for its column, where a cast would cut it.
func (f *rowSource) values(t *writeTable, rows [][]row.Value, columns []int) []string {
	expressions := make([]string, len(columns))
	for n, i := range columns {
		expressions[n] = t.columns[i].parse(f.add(rows, i), t.columns[i].base.sql())
	}
	return expressions
}

// locate sends stored rows, and returns the condition that joins them to the table under the alias t.
func (f *rowSource) locate(t *writeTable, stored []apply.Row) string {
	return allOf(f.identify(t, stored), t.hasConstants("t"))
}

// identify is locate among rows that are known to have the constants.
func (f *rowSource) identify(t *writeTable, stored []apply.Row) string {
	rows := make([][]row.Value, len(stored))
	if !t.rules.KeyIsUnique {
		for i, r := range stored {
			relation, tuple, _ := strings.Cut(r.At, " ")
			rows[i] = []row.Value{{Text: relation}, {Text: tuple}}
		}
		return fmt.Sprintf("t.tableoid = %s::pg_catalog.oid AND t.ctid = %s::pg_catalog.tid", f.add(rows, 0), f.add(rows, 1))
	}
	for i, r := range stored {
		rows[i] = r.Values
	}
	conditions := make([]string, len(t.view.Key))
	for n, i := range t.view.Key {
		operand, sqlType := t.columns[i].operand("t")
		conditions[n] = operand + " = " + t.columns[i].parse(f.add(rows, i), sqlType)
	}
	return strings.Join(conditions, " AND ")
}

// from is the rows as an item of FROM, with its rows numbered in s.n. It must be asked for last.
func (f *rowSource) from() string {
	names := make([]string, len(f.arrays))
	for i := range names {
		names[i] = fmt.Sprintf("v%d", i+1)
	}
	return fmt.Sprintf("unnest(%s) WITH ORDINALITY s(%s, n)", strings.Join(f.arrays, ", "), strings.Join(names, ", "))
}

// incoming is a subquery that gives the rows as if they were in the table, each column cast to typeOf it.
func (s *statement) incoming(t *writeTable, rows [][]row.Value, typeOf func(*column) string) string {
	f := rowSource{statement: s}
	rows = t.spell(rows)
	list := make([]string, len(t.columns))
	for i, c := range t.columns {
		list[i] = c.parse(f.add(rows, i), typeOf(c)) + " AS " + quote(c.Name)
	}
	for _, c := range t.added() {
		list = append(list, c.as(typeOf(c.column))+" AS "+quote(c.column.Name))
	}
	return fmt.Sprintf("(SELECT s.n AS %s, %s FROM %s)", ordinalColumn, strings.Join(list, ", "), f.from())
}

// ordinal reads a row's number as an index.
func ordinal(field []byte) int { return int(integer(field)) - 1 }
