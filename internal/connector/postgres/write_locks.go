package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// Lock takes FOR UPDATE, the one row lock that also keeps out a new referrer.
func (tx *writeTx) Lock(
	ctx context.Context, view *connector.View, where string, keys [][]row.Value, wanted func([]row.Value) bool,
) ([]apply.Row, error) {
	t := tx.tables[view]
	condition, params := t.matchKeys("t", keys)
	return tx.stored(ctx, t, where, " WHERE "+condition+" FOR UPDATE", params, wanted)
}

// Search reads first and then locks what it found, since locking a row writes to it.
func (tx *writeTx) Search(
	ctx context.Context, view *connector.View, where string, like [][]row.Value, wanted func([]row.Value) bool,
) ([]apply.Row, error) {
	t := tx.tables[view]
	var narrowed, found statement
	clause := narrowed.like(t, like)
	rows, err := tx.stored(ctx, t, where, clause, narrowed.params, wanted)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	f := rowSource{statement: &found}
	condition := f.identify(t, rows)
	return tx.stored(ctx, t, where, ", "+f.from()+" WHERE "+condition+" FOR UPDATE OF t", found.params, wanted)
}

// Recall knows the transaction's rows by their age, which is below zero under a savepoint.
func (tx *writeTx) Recall(ctx context.Context, view *connector.View) ([]apply.Row, error) {
	t := tx.tables[view]
	if !t.table.addressable {
		return nil, nil
	}
	return tx.stored(ctx, t, allOf(view.Where, "pg_catalog.age(xmin) <= 0"), "", nil, nil)
}

// like is a WHERE clause that keeps at least the rows equal to these, by the columns whose = is beyond doubt.
func (s *statement) like(t *writeTable, rows [][]row.Value) string {
	clause := " WHERE true"
	for i, c := range t.columns {
		plain := slices.Contains([]row.Kind{row.Number, row.UUID, row.Date, row.Timestamp, row.Instant}, c.Type.Kind) ||
			c.base.oid == pgtype.TextOID || c.base.oid == pgtype.VarcharOID
		doubtful := func(values []row.Value) bool { return !t.keeps(i, values[i]) }
		if rows == nil || !plain || !t.view.Columns[i].As.Equal(c.Type) || slices.ContainsFunc(rows, doubtful) {
			continue
		}
		operand, sqlType := c.operand("t")
		s.params = append(s.params, arrayOf(rows, i))
		clause += fmt.Sprintf(" AND (%s = ANY ($%d::%s[]) OR %[1]s IS NULL)", operand, len(s.params), sqlType)
	}
	return clause
}

// stored selects, as t, from the rows that have the constants and meet where. It keeps those that wanted accepts;
// all, if that is nil.
func (tx *writeTx) stored(
	ctx context.Context, t *writeTable, where, rest string, params [][]byte, wanted func([]row.Value) bool,
) ([]apply.Row, error) {
	list := selectList("t", t.columns)
	from := t.rowsWhere(where)
	if !t.rules.KeyIsUnique {
		from = t.rowsWhere(where, "tableoid", "ctid")
		list = strings.TrimPrefix(list+", t.tableoid || ' ' || t.ctid", ", ") // a table may have no columns
	}
	var rows []apply.Row
	_, err := tx.query(ctx, "SELECT "+list+" FROM "+from+" t"+rest, params, func(r record) {
		stored := apply.Row{Values: decode(t.columns, r)}
		if wanted != nil && !wanted(stored.Values) {
			return
		}
		if !t.rules.KeyIsUnique {
			stored.At = string(r[len(t.columns)])
		}
		rows = append(rows, stored)
	})
	return rows, err
}

func (tx *writeTx) Referrers(
	ctx context.Context, view *connector.View, ref *apply.Reference, parents []apply.Row, yield func(int, []row.Value),
) error {
	t := tx.tables[view]
	var columns []*column
	children := ref.Relation
	own := "true"
	if ref.View != nil {
		child, err := tx.db.selection(ctx, ref.View)
		if err != nil {
			return err
		}
		columns = child.columns
		from := child.table.from()
		if ref.OwnRowsOnly(view) {
			from = child.rowsWhere(ref.View.OwnWhere())
		} else if ref.View.Shared() {
			own = "EXISTS (" + child.selectFrom("", ref.View.OwnWhere(), "tableoid = c.tableoid AND ctid = c.ctid") + ")"
		}
		if children == "" {
			condition, err := undeclaredReference(t.table, child.table, ref)
			if err != nil {
				return err
			}
			children = from + " c WHERE " + condition
		}
	}
	var s statement
	f := rowSource{statement: &s}
	condition := f.locate(t, parents)
	located := fmt.Sprintf("%s JOIN %s t ON %s", f.from(), t.table.from(), condition)
	sql := fmt.Sprintf("SELECT s.n FROM %s WHERE EXISTS (SELECT FROM %s)", located, children)
	if ref.View != nil {
		sql = fmt.Sprintf("SELECT s.n, %s, %s FROM %s, %s", own, selectList("c", columns), located, children)
	}
	_, err := tx.query(ctx, sql, s.params, func(r record) {
		var child []row.Value
		if ref.View != nil && isTrue(r[1]) {
			child = decode(columns, r[2:])
		}
		yield(ordinal(r[0]), child)
	})
	return err
}

// undeclaredReference is the condition that referrersQuery would give for a reference that only the configuration declares.
// Its columns may be of unlike types, and then meet as text.
func undeclaredReference(parent, child *table, ref *apply.Reference) (string, error) {
	conditions := make([]string, len(ref.Columns))
	for i, name := range ref.Columns {
		from, err := child.column(name)
		if err != nil {
			return "", err
		}
		to, err := parent.column(ref.ParentColumns[i])
		if err != nil {
			return "", err
		}
		left, leftType := to.operand("t")
		right, rightType := from.operand("c")
		if leftType != rightType && (to.Type.Kind != row.Number || from.Type.Kind != row.Number) {
			left = to.text("t")
			right = from.text("c")
		}
		conditions[i] = left + " = " + right
	}
	return strings.Join(conditions, " AND "), nil
}
