package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// selection is a view, with its table and columns as the database has them.
type selection struct {
	view    *connector.View
	table   *table
	columns []*column // one for each of view.Columns

	constants []constant
}

// selection refuses a view that was made from a catalog which no longer holds.
func (db *Database) selection(ctx context.Context, view *connector.View) (*selection, error) {
	t, err := db.table(ctx, view.Table)
	if err != nil {
		return nil, err
	}
	t = t.withHeirs(view.Heirs)
	s := &selection{view: view, table: t, columns: make([]*column, len(view.Columns))}
	for i, wanted := range view.Columns {
		s.columns[i], err = t.column(wanted.Name)
		if err != nil {
			return nil, err
		}
		if wanted.As.Kind == row.JSON && s.columns[i].Type.Kind == row.Array {
			array := *s.columns[i]
			array.inJSON = true
			s.columns[i] = &array
		}
	}
	s.constants, err = constantsOf(t, view)
	return s, err
}

// pick returns the columns at these indexes of the view.
func (s *selection) pick(indexes []int) []*column {
	picked := make([]*column, len(indexes))
	for i, index := range indexes {
		picked[i] = s.columns[index]
	}
	return picked
}

// selectList selects columns from a table or alias, for decode. The result must come in text format.
func selectList(relation string, columns []*column) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.portable(relation)
	}
	return strings.Join(list, ", ")
}

// decode turns the first fields of a result's row, one for each column, into portable text.
// The values share one new block of memory.
func decode(columns []*column, fields [][]byte) []row.Value {
	size := len(columns) // spare, for text that grows
	for _, field := range fields[:len(columns)] {
		size += len(field)
	}
	values := make([]row.Value, len(columns))
	block := make([]byte, 0, size)
	for i, c := range columns {
		if fields[i] == nil {
			values[i].Null = true
			continue
		}
		start := len(block)
		block = appendPortable(block, c, fields[i])
		values[i].Text = unsafe.String(unsafe.SliceData(block[start:]), len(block)-start)
	}
	return values
}

// appendPortable respells the server's text where it is not portable: a boolean, and a float, whose digits are not
// always the shortest (1e23 comes as 9.999999999999999e+22).
func appendPortable(dst []byte, c *column, field []byte) []byte {
	if c.inJSON {
		if text, ok := row.ArrayAsJSON(c.Type.Of[0], string(field)); ok {
			return append(dst, text...)
		}
	}
	bits := 64
	switch c.Type.Kind {
	case row.Bool:
		return strconv.AppendBool(dst, isTrue(field))
	case row.Float32:
		bits = 32
		fallthrough
	case row.Float64:
		if v, err := strconv.ParseFloat(string(field), bits); err == nil {
			return row.AppendFloat(dst, v, bits)
		}
	}
	return append(dst, field...)
}

// matchKeys is a condition that holds for the rows with these keys, and its parameters, $1 onwards, in text format.
// A key with a NULL also brings in the other rows that have a NULL there. A key that its columns' types cannot hold
// fails the statement (see isBadValue).
func (s *selection) matchKeys(relation string, keys [][]row.Value) (condition string, params [][]byte) {
	columns := s.pick(s.view.Key)
	operands := make([]string, len(columns))
	nulls := ""
	for i, c := range columns {
		operands[i], _ = c.operand(relation)
		if slices.ContainsFunc(keys, func(key []row.Value) bool { return key[i].Null }) {
			nulls += " OR " + c.in(relation) + " IS NULL"
		}
	}
	source, arrays, params := s.keySource(keys)
	if len(columns) == 1 && !columns[0].base.array {
		return fmt.Sprintf("(%s = ANY (%s)%s)", operands[0], arrays[0], nulls), params
	}
	return fmt.Sprintf("((%s) IN (%s)%s)", strings.Join(operands, ", "), source, nulls), params
}

// keySource is a SELECT of the keys in their columns' types, the arrays that it takes them from, and its parameters.
func (s *selection) keySource(keys [][]row.Value) (source string, arrays []string, params [][]byte) {
	var list []string
	for i, c := range s.pick(s.view.Key) {
		_, sqlType := c.operand(s.table.sql())
		array := fmt.Sprintf("$%d::%s[]", i+1, sqlType)
		if c.base.array { // there is no array of arrays
			array = fmt.Sprintf("$%d::pg_catalog.text[]", i+1)
		}
		// In the select list, unlike in FROM, unnest leaves a composite value whole.
		list = append(list, fmt.Sprintf("pg_catalog.unnest(%s)::%s k%d", array, sqlType, i))
		arrays = append(arrays, array)
		params = append(params, arrayOf(keys, i))
	}
	return "SELECT " + strings.Join(list, ", "), arrays, params
}

// arrayOf is the literal of an array that holds one column of some rows.
func arrayOf(rows [][]row.Value, column int) []byte {
	text := append(make([]byte, 0, 2+8*len(rows)), '{')
	for i, values := range rows {
		if i > 0 {
			text = append(text, ',')
		}
		if v := values[column]; v.Null {
			text = append(text, "NULL"...)
		} else {
			text = row.AppendElement(text, v.Text)
		}
	}
	return append(text, '}')
}
