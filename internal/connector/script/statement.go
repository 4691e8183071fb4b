package script

import (
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

func sameValue(view *connector.View, column int, a, b row.Value) bool {
	as := view.Columns[column].As
	return a == b || row.Canonical(as, a) == row.Canonical(as, b)
}

// writtenColumns returns the columns that an insert or an update must set.
func writtenColumns(view *connector.View, before, after []row.Value) []int {
	var columns []int
	for i := range view.Columns {
		if !view.Columns[i].Generated && (before == nil || !sameValue(view, i, before[i], after[i])) {
			columns = append(columns, i)
		}
	}
	return columns
}

// statement returns the step's SQL, or "" if a step through NULL has left it nothing to do.
func (s *step) statement() string {
	c := s.change
	t := c.table
	if s.after == nil {
		return "DELETE FROM " + t.From + " WHERE " + c.oneRow()
	}
	columns := writtenColumns(c.View, s.before, s.after)
	var names, literals []string
	for _, i := range columns {
		names = append(names, t.Columns[i])
		if s.after[i].Null {
			literals = append(literals, "NULL")
		} else {
			literals = append(literals, c.values.New[i].Literal)
		}
	}
	if s.before == nil {
		names = append(names, t.AddedColumns...)
		literals = append(literals, t.AddedValues...)
		return t.Insert + " (" + strings.Join(names, ", ") + ") " + t.BeforeValues + "VALUES (" + strings.Join(literals, ", ") + ")"
	}
	if len(columns) == 0 {
		return ""
	}
	var assignments []string
	for n, name := range names {
		assignments = append(assignments, name+" = "+literals[n])
	}
	for _, i := range t.Restated {
		if !slices.Contains(columns, i) {
			assignments = append(assignments, t.Columns[i]+" = "+t.Columns[i])
		}
	}
	return t.Update + " SET " + strings.Join(assignments, ", ") + " WHERE " + c.oneRow()
}

func (c *spelt) oneRow() string {
	if len(c.View.Key) == 0 {
		return c.table.OneOf(c.address())
	}
	return c.address()
}

// address is the condition that finds the change's row and no other: by its key or, with none, by all its values.
func (c *spelt) address() string {
	values := c.values.Old
	if values == nil {
		values = c.values.New
	}
	if len(c.View.Key) == 0 {
		return allOf(append(exactly(values), c.table.Own)...)
	}
	var conditions []string
	for _, i := range c.View.Key {
		conditions = append(conditions, values[i].Equal)
		if !c.table.KeyIsUnique {
			conditions = append(conditions, values[i].Exact)
		}
	}
	return allOf(append(conditions, c.table.Own)...)
}

// exactly returns the conditions that a row has these very values.
func exactly(values []Value) []string {
	var conditions []string
	for _, value := range values {
		conditions = append(conditions, value.Equal, value.Exact)
	}
	return conditions
}

// allOf joins the conditions that are not empty. None of them has an OR outside brackets.
func allOf(conditions ...string) string {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(condition string) bool { return condition == "" })
	if len(conditions) == 0 {
		return "1 = 1"
	}
	return strings.Join(conditions, " AND ")
}
