package connector

import (
	"slices"

	"sverka/internal/row"
)

// Journal keeps what a writer changes, so that it can be undone. A connector with Capabilities.Journaling calls Record
// before any edits become permanent: once a batch or, if its batches are not atomic, once a row. It then calls Commit
// or Rollback, or neither if it cannot tell what became of the edits.
type Journal interface {
	// Record returns once the edits are on disk. After an error the connector must not make them permanent.
	Record(edits []Edit) error

	// Commit and Rollback say what became of the edits last recorded.
	Commit()
	Rollback()

	// Omit says why some edits cannot be recorded. After an error the connector must not make them permanent.
	Omit(cause error) error
}

// Edit is what a writer did to one row. In a table with no key it is the insert or the delete of one copy.
type Edit struct {
	// View comes from View.Whole. The other fields go by it.
	View *View
	UID  string

	// Old is the row as it was. It is nil for an insert.
	Old []row.Value

	// New is the row as an update left it.
	New []row.Value

	// Inserted is the hash of the row that an insert made, which is all that its undo needs.
	Inserted row.Hash
}

// Whole returns the view by which a journal knows this view's rows. It has every column of the table, each as its own
// type, so that what it reads can be written back exactly. Where it can, it singles rows out with no filter: a row must
// be found again even if a write has taken it out of scope.
func (v *View) Whole() *View {
	whole := &View{Table: v.Table, Heirs: v.Heirs}
	for _, column := range v.Table.Columns {
		whole.Columns = append(whole.Columns, ViewColumn{Column: column, As: row.Common(column.Type, column.Type)})
	}
	key := v.Table.Key
	switch {
	case len(v.Heirs) > 0: // no key is unique among a table and its heirs
		key = nil
		whole.Where = v.Where
		if len(v.Key) > 0 {
			key = v.CompletedKey()
		}
	case len(key) > 0 && !slices.ContainsFunc(key, v.mayUpdate):
	case len(v.Key) > 0 && v.OwnWhere() == "":
		key = v.CompletedKey()
	}
	for i, column := range whole.Columns {
		if slices.Contains(key, column.Name) {
			whole.Key = append(whole.Key, i)
		}
	}
	return whole
}

// mayUpdate reports whether an update through the view can change a column.
func (v *View) mayUpdate(column string) bool {
	i := v.ColumnIndex(column)
	return len(v.Key) > 0 && i >= 0 && !slices.Contains(v.Key, i)
}

// ColumnIndex returns a column's index in Columns, or -1.
func (v *View) ColumnIndex(name string) int {
	return slices.IndexFunc(v.Columns, func(c ViewColumn) bool { return c.Name == name })
}
