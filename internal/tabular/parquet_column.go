package tabular

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"

	"sverka/internal/row"
)

// parquetColumn is one leaf of a schema.
type parquetColumn struct {
	name    string
	kind    row.Kind
	convert func(parquet.Value) Cell

	// depth counts the lists that the leaf lies in. The rest is set if there are any.
	depth     int
	element   row.Kind
	listLevel int // the definition level at which the list has an element
}

// parquetColumns describes each leaf. A nested one is named by its path, with dots, but a list of plain values by the
// list's own name.
func parquetColumns(schema *parquet.Schema) []parquetColumn {
	paths := schema.Columns()
	columns := make([]parquetColumn, len(paths))
	for i, path := range paths {
		leaf, _ := schema.Lookup(path...)
		column := parquetColumn{
			name:    strings.Join(path, "."),
			kind:    kindOf(leaf.Node.Type()),
			convert: converter(leaf.Node.Type()),
			depth:   leaf.MaxRepetitionLevel,
		}
		if column.depth > 0 {
			column.element = column.kind
			column.kind = row.Text
			column.listLevel = listLevel(schema, path)
			hasSibling := i > 0 && paths[i-1][0] == path[0] || i+1 < len(paths) && paths[i+1][0] == path[0]
			if !hasSibling {
				column.name = path[0]
			}
		}
		columns[i] = column
	}
	return columns
}

// listLevel returns the definition level of the first repeated node on a path.
func listLevel(node parquet.Node, path []string) int {
	level := 0
	for _, name := range path {
		fields := node.Fields()
		node = fields[slices.IndexFunc(fields, func(f parquet.Field) bool { return f.Name() == name })]
		if !node.Required() {
			level++
		}
		if node.Repeated() {
			break
		}
	}
	return level
}

// cell makes one cell of the leaf's values in a row. A list is spelt as a JSON array.
func (c *parquetColumn) cell(values []parquet.Value) Cell {
	first := values[0]
	switch {
	case c.depth == 0 && first.IsNull():
		return null
	case c.depth == 0:
		return c.convert(first)
	case first.DefinitionLevel() < c.listLevel-1:
		return null
	case first.DefinitionLevel() < c.listLevel:
		return Cell{Text: "[]"}
	}
	elements := make([]string, len(values))
	for i, value := range values {
		elements[i] = c.inJSON(value)
	}
	return Cell{Text: "[" + strings.Join(elements, ",") + "]"}
}

func (c *parquetColumn) inJSON(value parquet.Value) string {
	if value.IsNull() {
		return "null"
	}
	cell := c.convert(value)
	switch {
	case c.element == row.Bool, cell.Typed && jsontext.Value(cell.Text).IsValid():
		return cell.Text
	case !utf8.ValidString(cell.Text):
		cell.Text = `\x` + hex.EncodeToString([]byte(cell.Text))
	}
	quoted, _ := jsontext.AppendQuote(nil, cell.Text) // it is valid UTF-8
	return string(quoted)
}
