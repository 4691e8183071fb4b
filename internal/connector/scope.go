package connector

import (
	"slices"

	"sverka/internal/row"
)

// Constant is a column that is not compared, and the value that it has in all of a view's rows.
type Constant struct {
	Column string
	Value  row.Value // portable text
}

// Scoped reports whether the view admits only some of its table's rows. Those that its filter and constants admit are
// its scope.
func (v *View) Scoped() bool { return v.Where != "" || len(v.Constants) > 0 }

// KeyIsUnique reports whether a schema lets only one row have a given key and the view's constants. If so, a row
// that fails the filter is still the row of that key. If not, it is another's.
func (v *View) KeyIsUnique() bool {
	if len(v.Key) == 0 || len(v.Heirs) > 0 { // no index spans a table and its heirs
		return false
	}
	completed := v.CompletedKey()
	within := func(unique []string) bool {
		return len(unique) > 0 && !slices.ContainsFunc(unique, func(name string) bool { return !slices.Contains(completed, name) })
	}
	return v.KeyIsBorrowed || within(v.Table.Key) || slices.ContainsFunc(v.Table.Uniques, within)
}

// OwnKeyIsUnique is KeyIsUnique by this side's schema, and not by the other's.
func (v *View) OwnKeyIsUnique() bool { return v.KeyIsUnique() && !v.KeyIsBorrowed }

// CompletedKey names the key's columns, and then the constants'.
func (v *View) CompletedKey() []string {
	var names []string
	for _, i := range v.Key {
		names = append(names, v.Columns[i].Name)
	}
	for _, constant := range v.Constants {
		names = append(names, constant.Column)
	}
	return names
}

// Constant returns the value that the view gives to a column, if that is one of its constants.
func (v *View) Constant(column string) (row.Value, bool) {
	for _, constant := range v.Constants {
		if constant.Column == column {
			return constant.Value, true
		}
	}
	return row.Value{}, false
}

// OwnWhere returns the filter that a row must meet, besides having the constants, not to be another's.
// Another's row is never updated, deleted, counted as a copy, or taken as proof that a row is there.
func (v *View) OwnWhere() string {
	if v.KeyIsUnique() {
		return ""
	}
	return v.Where
}

// Shared reports whether some rows of the table may be another's.
func (v *View) Shared() bool { return len(v.Constants) > 0 || v.OwnWhere() != "" }

// OwnsRowsOutside reports whether a row that fails the filter may still be the view's own.
func (v *View) OwnsRowsOutside() bool { return v.Where != "" && v.KeyIsUnique() }

// Adds reports whether a column is a constant that the compared columns lack, so that an insert must add it.
func (v *View) Adds(column string) bool {
	_, constant := v.Constant(column)
	return constant && !slices.ContainsFunc(v.Columns, func(c ViewColumn) bool { return c.Name == column })
}

// ComparedReference returns a foreign key from this view to parent, less the columns in which both add one constant.
func (v *View) ComparedReference(parent *View, columns, parentColumns []string) (from, to []string) {
	for i, column := range columns {
		ours, _ := v.Constant(column)
		theirs, _ := parent.Constant(parentColumns[i])
		if !v.Adds(column) || !parent.Adds(parentColumns[i]) || ours != theirs {
			from = append(from, column)
			to = append(to, parentColumns[i])
		}
	}
	return from, to
}

// HasWholeKey reports whether a row has no NULL in its key. A unique index allows many rows that have one.
func (v *View) HasWholeKey(values []row.Value) bool {
	return !slices.ContainsFunc(v.Key, func(i int) bool { return values[i].Null })
}
