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

	// lists has, for each list that the leaf lies in, outermost first, the definition level at which it has an element.
	lists   []int
	element row.Kind // of the innermost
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
			lists:   listLevels(schema, path),
		}
		if len(column.lists) > 0 {
			column.element = column.kind
			column.kind = row.Text
			hasSibling := i > 0 && paths[i-1][0] == path[0] || i+1 < len(paths) && paths[i+1][0] == path[0]
			if !hasSibling {
				column.name = path[0]
			}
		}
		columns[i] = column
	}
	return columns
}

// listLevels returns the definition level of each repeated node on a path.
func listLevels(node parquet.Node, path []string) []int {
	var levels []int
	level := 0
	for _, name := range path {
		fields := node.Fields()
		node = fields[slices.IndexFunc(fields, func(f parquet.Field) bool { return f.Name() == name })]
		if !node.Required() {
			level++
		}
		if node.Repeated() {
			levels = append(levels, level)
		}
	}
	return levels
}

// cell makes one cell of the leaf's values in a row. A list is spelt as a JSON array.
func (c *parquetColumn) cell(values []parquet.Value) Cell {
	first := values[0]
	switch {
	case len(c.lists) == 0 && first.IsNull():
		return null
	case len(c.lists) == 0:
		return c.convert(first)
	case first.DefinitionLevel() < c.lists[0]-1:
		return null
	}
	var text strings.Builder
	open := 0
	for i, value := range values {
		if i > 0 { // the repetition level is the depth of the list that the value continues
			text.WriteString(strings.Repeat("]", open-value.RepetitionLevel()) + ",")
			open = value.RepetitionLevel()
		}
		for open < len(c.lists) && value.DefinitionLevel() >= c.lists[open] {
			text.WriteByte('[')
			open++
		}
		if open < len(c.lists) && value.DefinitionLevel() == c.lists[open]-1 {
			text.WriteString("[]")
		} else {
			text.WriteString(c.inJSON(value))
		}
	}
	return Cell{Text: text.String() + strings.Repeat("]", open)}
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
