package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

const parentAlias = `"sverka parent"`

// reference is a connector.Ref, bound to this database.
type reference struct {
	parent *selection
	join   string // the condition on which a row meets its parent

	// keyAt says where each part of the parent's key lies among a row's fields. It is nil if the row itself does not
	// hold that key, until a rowReader has joined for it.
	keyAt []int
}

func (db *Database) reference(ctx context.Context, child *selection, declared connector.Ref) (reference, error) {
	parent, err := db.selection(ctx, declared.Parent)
	if err != nil {
		return reference{}, err
	}
	if len(declared.Columns) != len(declared.ParentColumns) {
		return reference{}, fmt.Errorf("a reference of %d columns in %s leads to %d in %s",
			len(declared.Columns), child.table.Entity(), len(declared.ParentColumns), parent.table.Entity())
	}
	key := parent.pick(declared.Parent.Key)
	keyAt := make([]int, len(key))
	found := 0
	conditions := make([]string, len(declared.Columns))
	for i, from := range child.pick(declared.Columns) {
		to, err := parent.table.column(declared.ParentColumns[i])
		if err != nil {
			return reference{}, err
		}
		conditions[i] = refers(from, child.table.sql(), to)
		if part := slices.Index(key, to); part >= 0 && spellsAlike(from, to) {
			keyAt[part] = declared.Columns[i]
			found++
		}
	}
	if found != len(key) || found == 0 {
		keyAt = nil
	}
	return reference{parent: parent, join: strings.Join(conditions, " AND "), keyAt: keyAt}, nil
}

// spellsAlike reports whether a referring value gives the same uid as the key that it matches. 'ADA' may refer to 'Ada'.
func spellsAlike(from, to *column) bool {
	return !to.loose && !to.period && (from.Type.Kind != row.Char || to.Type.Kind == row.Char)
}

// refers compares as a foreign key would. An undeclared reference between unlike types is compared by text.
func refers(from *column, relation string, to *column) string {
	left, leftType := to.operand(parentAlias)
	right, rightType := from.operand(relation)
	switch {
	case to.period && leftType == rightType: // several parents may cover a period between them
		return left + " && " + right
	case leftType == rightType, isQuantity(from) && isQuantity(to), from.Type.Kind.IsMoment() && to.Type.Kind.IsMoment():
	case to.base.category == 'S':
		right += "::" + leftType
	default:
		return fmt.Sprintf(`%s = (%s) COLLATE pg_catalog."C"`, to.text(parentAlias), from.text(relation))
	}
	if from.collation != to.collation && to.base.category == 'S' {
		right += " COLLATE " + cmp.Or(to.collation, `pg_catalog."default"`)
	}
	return left + " = " + right
}

func isQuantity(c *column) bool {
	return c.base.category == 'N' && c.base.oid != moneyOID && c.Type.Kind != row.Text
}

// lookUp is a subquery for the parent of the row at hand.
func (r *reference) lookUp(list string) string {
	return fmt.Sprintf("SELECT %s FROM %s %s WHERE %s", list, r.parent.rowsWhere(r.parent.view.OwnWhere()), parentAlias, r.join)
}

// key picks the parent's key from a row's fields. A reference with a NULL in it is no reference.
func (r *reference) key(fields []row.Value) []row.Value {
	if len(r.keyAt) == 0 || slices.ContainsFunc(r.keyAt, func(at int) bool { return fields[at].Null }) {
		return nil
	}
	if at := r.keyAt[0]; len(r.keyAt) == 1 {
		return fields[at : at+1 : at+1]
	}
	key := make([]row.Value, len(r.keyAt))
	for part, at := range r.keyAt {
		key[part] = fields[at]
	}
	return key
}
