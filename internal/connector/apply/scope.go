package apply

import (
	"sverka/internal/connector"
)

// scopeObstacle explains a row that no write can mend: its compared columns are as wanted, and yet it meets the
// filter on one side only.
func scopeObstacle(c *connector.Change, stored Row) string {
	switch {
	case c.Mode != connector.Upsert || c.Outside == stored.Outside:
		return ""
	case stored.Outside:
		return "the target has it outside its filter, and no compared column would bring it back; change it there, or change the filter"
	case c.IfMatch != "" && c.IfMatch != connector.Absent:
		return "it is outside the source's filter and inside the target's, and no compared column differs; it is not deleted for that"
	default:
		return ""
	}
}

// leftScope says that an update has followed the source's row out of the filter, in a table where the row is then
// another's and cannot be read back.
func (it *item) leftScope(stored []Row) bool {
	return it.outside && it.op == Update && len(stored) == 0 && it.table.view.OwnWhere() != ""
}

// strayed explains a written row that lies, or may lie, outside the target's scope where it must not.
func (it *item) strayed(stored []Row) string {
	const outside = "once written it would lie outside the target's filter"
	view := it.table.view
	switch {
	case len(view.Key) > 0 && len(stored) > 0:
		if stored[0].Outside && !it.outside {
			return outside
		}
	case view.Shared() && it.table.Triggers:
		return outside + " or constants, or a trigger or rule dropped it"
	case view.OwnWhere() != "":
		return outside + ", as another's row (target.constants gives a value to a column that the source lacks)"
	case view.Shared():
		return "once written it would not have the target's constants, or not the values that identify it"
	}
	return ""
}

// compared returns the reference's columns, less those that hold one constant in both tables.
func (r *Reference) compared(parent *connector.View) (columns, parentColumns []string) {
	if r.View == nil {
		return r.Columns, r.ParentColumns
	}
	return r.View.ComparedReference(parent, r.Columns, r.ParentColumns)
}

// OwnRowsOnly reports whether only the referring view's own rows can refer to a row of parent. That is so where no
// foreign key is declared and the parent's key repeats: another's row then refers to another's parent.
func (r *Reference) OwnRowsOnly(parent *connector.View) bool {
	return r.Relation == "" && parent.Shared()
}
