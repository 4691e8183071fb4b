package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

func (s *snapshot) Pager() connector.Pager { return s }

// order is the columns that a table is paged by: the cursor, then the key.
func (s *selection) order(cursor int) []*column {
	return s.pick(append([]int{cursor}, s.view.Key...))
}

// operands lists the columns, each followed by suffix.
func (s *selection) operands(columns []*column, suffix string) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		operand, _ := c.operand(s.table.sql())
		list[i] = operand + suffix
	}
	return strings.Join(list, ", ")
}

// Newest finds a NULL in the same step, since those sort first in descending order.
func (s *snapshot) Newest(ctx context.Context, view *connector.View, cursor int) ([]row.Value, error) {
	sel, err := s.db.selection(ctx, view)
	if err != nil {
		return nil, err
	}
	order := sel.order(cursor)
	sql := sel.selectFrom(selectList(sel.table.sql(), order), view.Where) + " ORDER BY " + sel.operands(order, " DESC") + " LIMIT 1"
	var newest []row.Value
	if _, err := s.read(ctx, query{table: sel.table, sql: sql}, func(fields [][]byte) error {
		newest = decode(order, fields)
		return nil
	}); err != nil {
		return nil, err
	}
	if newest != nil && newest[0].Null {
		return nil, fmt.Errorf("%s.%s is NULL in some rows, which a cursor would never reach; fill it in, or choose another cursor",
			sel.table.Entity(), order[0].Name)
	}
	return newest, nil
}

// Page compares the same typed columns that it orders by, so no row falls between two pages. With a cursor that is
// not a time, an overlap goes back only to the first row with the same cursor.
func (s *snapshot) Page(ctx context.Context, view *connector.View, page connector.Page, yield func(connector.Row) error) error {
	r, err := s.db.rowReader(ctx, view)
	if err != nil {
		return err
	}
	q := query{table: r.table}
	order := r.order(page.Cursor)
	compare := func(columns []*column, operator string, values []row.Value, less string) string {
		params := make([]string, len(columns))
		for i, c := range columns {
			_, sqlType := c.operand(r.table.sql())
			q.params = append(q.params, []byte(values[i].Text))
			params[i] = fmt.Sprintf("$%d::%s%s", len(q.params), sqlType, less)
		}
		return fmt.Sprintf("(%s) %s (%s)", r.operands(columns, ""), operator, strings.Join(params, ", "))
	}
	for _, bound := range [][]row.Value{page.After, page.Until} {
		if bound != nil && (len(bound) != len(order) || slices.Contains(bound, row.Value{Null: true})) {
			return fmt.Errorf("a cursor of %s needs a value, not NULL, for each of %s", r.table.Entity(), quotedNames(order))
		}
	}

	var after, until string
	switch {
	case page.After == nil:
	case page.Overlap <= 0:
		after = compare(order, ">", page.After, "")
	case order[0].Type.Kind.IsMoment():
		after = compare(order[:1], ">=", page.After, fmt.Sprintf(" - interval '%d microseconds'", page.Overlap.Microseconds()))
	default:
		after = compare(order[:1], ">=", page.After, "")
	}
	if page.Until != nil {
		until = compare(order, "<=", page.Until, "")
	}
	q.sql = fmt.Sprintf("%s ORDER BY %s LIMIT %d", r.selectFrom(r.list, view.Where, after, until), r.operands(order, ""), page.Limit)
	_, err = s.read(ctx, q, r.each(yield))
	return err
}

// MissingIndex takes a whole B-tree that begins with the cursor and the key, all ascending or all descending.
func (s *snapshot) MissingIndex(ctx context.Context, view *connector.View, cursor int) (string, error) {
	sel, err := s.db.selection(ctx, view)
	if err != nil {
		return "", err
	}
	order := sel.order(cursor)
	order = append(order[:1], slices.DeleteFunc(order[1:], func(c *column) bool { return c == order[0] })...)
	results, err := s.runScript(ctx, fmt.Sprintf(`
		SELECT indkey, indoption FROM pg_catalog.pg_index JOIN pg_catalog.pg_class c ON c.oid = indexrelid
		WHERE indrelid = %d AND relam = 403 AND indisvalid AND indpred IS NULL AND indnkeyatts >= %d`, sel.table.oid, len(order)))
	if err != nil {
		return "", err
	}
	const ascending, descending = 0, 3 // each with its NULLs where they go by default
	for _, index := range results[0] {
		directions := slices.Compact(integers(index[1])[:len(order)])
		if slices.EqualFunc(order, integers(index[0])[:len(order)], func(c *column, number int) bool { return c.number == number }) &&
			len(directions) == 1 && (directions[0] == ascending || directions[0] == descending) {
			return "", nil
		}
	}
	concurrently := " CONCURRENTLY"
	if sel.table.partitioned {
		concurrently = "" // not to be had there
	}
	return fmt.Sprintf("CREATE INDEX%s ON %s (%s);", concurrently, sel.table.sql(), quotedNames(order)), nil
}

func quotedNames(columns []*column) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = quote(c.Name)
	}
	return strings.Join(list, ", ")
}
