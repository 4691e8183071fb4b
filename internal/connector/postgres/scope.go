package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
)

// constant is a connector.Constant, bound to its column.
type constant struct {
	column *column
	text   string
}

func constantsOf(t *table, view *connector.View) ([]constant, error) {
	var constants []constant
	for _, given := range view.Constants {
		c, err := t.column(given.Column)
		if err != nil {
			return nil, err
		}
		constants = append(constants, constant{column: c, text: given.Value.Text})
	}
	return constants, nil
}

// as is the constant's value as an expression of the given type.
func (c constant) as(sqlType string) string { return c.column.parse(literal(c.text), sqlType) }

// added returns the constants that an insert must write besides the view's columns.
func (s *selection) added() []constant {
	return slices.DeleteFunc(slices.Clone(s.constants), func(c constant) bool { return !s.view.Adds(c.column.Name) })
}

// hasConstants is the condition that a row of a table or alias has the view's constants. It is empty if there are none.
func (s *selection) hasConstants(relation string) string {
	conditions := make([]string, len(s.constants))
	for i, c := range s.constants {
		operand, sqlType := c.column.operand(relation)
		conditions[i] = operand + " = " + c.as(sqlType)
	}
	return strings.Join(conditions, " AND ")
}

// isOwn is the condition that a row is not another's. The table must go by its own name, which the filter may use.
func (s *selection) isOwn() string {
	return allOf("true", s.hasConstants(s.table.sql()), s.view.OwnWhere(), s.table.ownRows())
}

// rowsWhere is an item of FROM for the rows that have the constants and meet a filter. It needs an alias, and has the
// view's columns and the given system columns.
func (s *selection) rowsWhere(where string, system ...string) string {
	if where == "" && len(s.constants) == 0 && s.table.ownRows() == "" && s.table.Kind != connector.KindQuery {
		return s.table.from()
	}
	list := system
	for _, c := range s.columns {
		list = append(list, quote(c.Name))
	}
	return "(" + s.selectFrom(strings.Join(list, ", "), where) + ")"
}

// allOf joins the conditions that are not empty.
func allOf(conditions ...string) string {
	var parts []string
	for _, condition := range conditions {
		if condition != "" {
			parts = append(parts, "("+condition+"\n)") // the user's filter may end in a comment
		}
	}
	return strings.Join(parts, " AND ")
}

// checkConstants refuses a constant that its column would cut or round, which would make the rows another's.
func (tx *writeTx) checkConstants(ctx context.Context, s *selection) error {
	for _, c := range s.constants {
		_, sqlType := c.column.operand(s.table.sql())
		kept := false
		sql := fmt.Sprintf("SELECT %s::%s = %s", c.as(c.column.Native), sqlType, c.as(sqlType))
		if _, err := tx.query(ctx, sql, nil, func(r record) { kept = isTrue(r[0]) }); err != nil {
			return err
		}
		if !kept {
			return apply.Deny("column %s (%s) cannot hold the constant %.60q", c.column.Name, c.column.Native, c.text)
		}
	}
	return nil
}

// takeTurn makes the writers that are open at once wait for each other's transactions, where they name the same thing.
// A writer without an owner is alone.
func (tx *writeTx) takeTurn(ctx context.Context, names ...string) error {
	if len(tx.options.Owner) == 0 {
		return nil
	}
	return tx.exec(ctx, fmt.Sprintf("SELECT pg_catalog.pg_advisory_xact_lock(%d)", lockKey(connector.LockID(names...))))
}

// turnName names the rows of a view for takeTurn. Writers with unlike owners may still have these in common, as they
// have a table with no constants. Turning triggers off takes the whole table.
func (tx *writeTx) turnName(s *selection) []string {
	if tx.options.TriggersOff {
		return []string{"table", s.table.sql()}
	}
	return []string{"table", s.table.sql(), s.hasConstants("t")}
}

// lockKey is the number of the advisory lock for a connector.Claim's ID.
func lockKey(id uint64) uint64 {
	if id == 0 {
		return writerLock
	}
	return id >> 1 // it must fit a bigint
}
