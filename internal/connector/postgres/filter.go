package postgres

import (
	"context"
	"strconv"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// maxAlternatives is where testing each row against a filter starts to cost more than sending it.
const maxAlternatives = 64

// selectFrom is a SELECT of the table's rows that have the view's constants and meet all the conditions.
// Empty conditions are skipped.
func (s *selection) selectFrom(list string, conditions ...string) string {
	sql := "SELECT " + list + " FROM " + s.table.from()
	if all := allOf(append(conditions, s.hasConstants(s.table.sql()), s.table.ownRows())...); all != "" {
		sql += " WHERE " + all
	}
	return sql
}

// readFiltered reads the rows that meet the view's Where, a further condition and the filter. The filter is only a
// hint, so it is dropped if it holds a value that its column cannot.
func (s *snapshot) readFiltered(ctx context.Context, sel *selection, q query, list, condition string, filter connector.Filter, each func([][]byte) error) error {
	hint := sel.hint(filter)
	q.table = sel.table
	q.sql = sel.selectFrom(list, sel.view.Where, condition, hint)
	if q.limit > 0 {
		q.sql += " LIMIT " + strconv.Itoa(q.limit)
	}
	rows, err := s.read(ctx, q, each)
	if hint != "" && rows == 0 && isBadValue(err) {
		return s.readFiltered(ctx, sel, q, list, condition, nil, each)
	}
	return err
}

// hint is a condition that holds for at least the filter's rows, or "".
func (s *selection) hint(filter connector.Filter) string {
	if len(filter) > maxAlternatives {
		return ""
	}
	alternatives := make([]string, len(filter))
	for i, bounds := range filter {
		var conditions []string
		for _, bound := range bounds {
			conditions = append(conditions, s.bound(bound)...)
		}
		if len(conditions) == 0 {
			return ""
		}
		alternatives[i] = strings.Join(conditions, " AND ")
	}
	return strings.Join(alternatives, " OR ")
}

// bound gives no condition where the database might judge the bound more strictly than the comparison does.
func (s *selection) bound(b connector.Bound) (conditions []string) {
	c := s.columns[b.Column]
	operand, sqlType := c.operand(s.table.sql())
	compare := func(operator, text string) {
		if !strings.Contains(text, "\x00") {
			conditions = append(conditions, operand+operator+literal(text)+"::"+sqlType)
		}
	}
	switch {
	case b.Equal == nil:
		if c.Type.Kind.IsMoment() && b.From != "" {
			compare(" >= ", b.From)
		}
		if c.Type.Kind.IsMoment() && b.To != "" {
			compare(" < ", b.To)
		}
		if c.Type.Kind == row.Number && b.Least != "" {
			compare(" >= ", b.Least)
			compare(" <= ", b.Most)
		}
	case b.Equal.Null:
		conditions = append(conditions, operand+" IS NULL")
	case len(c.Type.Of) == 0 && c.Type.Equal(s.view.Columns[b.Column].As):
		compare(" = ", b.Equal.Text)
	}
	return conditions
}
