package apply

import (
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// table is a view that has changes in the batch.
type table struct {
	Rules
	view     *connector.View
	writable []int  // the columns that are not generated
	refusal  *Fault // why nothing can be written to it
	exposed  bool   // a cascade may have reached rows that were written along with their parents

	// writesStayInScope says that no value of a compared column can put a row outside the view's scope.
	writesStayInScope bool

	items  []*item
	copies map[string]int // of a multiset: how many rows of each identity it held before the batch

	stored map[string][]Row // the rows that the items are about, as they were locked, by identity
	whole  *wholeTable      // nil if no journal is kept

	builder row.Builder
}

func newTable(view *connector.View) *table {
	compared := func(c connector.Constant) bool { return !view.Adds(c.Column) }
	t := &table{view: view, writesStayInScope: view.Where == "" && !slices.ContainsFunc(view.Constants, compared)}
	for i, column := range view.Columns {
		if !column.Generated {
			t.writable = append(t.writable, i)
		}
	}
	return t
}

// keyComparesAsStored says that the database calls equal any two keys with one uid. Text that is compared as a UUID,
// for one, may be stored in either case.
func (t *table) keyComparesAsStored() bool {
	return !slices.ContainsFunc(gather(t.view.Columns, t.view.Key), func(c connector.ViewColumn) bool { return !c.Type.Equal(c.As) || c.Rule != nil })
}

// identity tells a stored row from the others: its uid, or in a multiset its hash, which all its copies share.
func identity(view *connector.View, values []row.Value) string {
	if len(view.Key) == 0 {
		return view.Hash(values).String()
	}
	return view.UID(values)
}

// rowID names a stored row, which in a multiset is taken for the given copy.
func rowID(view *connector.View, values []row.Value, nth int) connector.RowID {
	if len(view.Key) == 0 {
		return connector.RowID{View: view, UID: row.CopyUID(view.Hash(values), nth)}
	}
	return connector.RowID{View: view, UID: view.UID(values)}
}

// differences lists the columns in which two rows mean different things.
func (t *table) differences(a, b []row.Value) []int {
	var columns []int
	for i := range t.view.Columns {
		if !t.view.Equal(i, a[i], b[i]) {
			columns = append(columns, i)
		}
	}
	return columns
}

// indexes finds the named columns. It returns false unless all of them are paired.
func (t *table) indexes(names []string) ([]int, bool) {
	var found []int
	for _, name := range names {
		if i := slices.IndexFunc(t.view.Columns, func(c connector.ViewColumn) bool { return c.Name == name }); i >= 0 {
			found = append(found, i)
		}
	}
	return found, len(found) == len(names)
}

// among returns those of the columns that have one of the names.
func (t *table) among(columns []int, names []string) []int {
	var found []int
	for _, i := range columns {
		if slices.Contains(names, t.view.Columns[i].Name) {
			found = append(found, i)
		}
	}
	return found
}

// list spells columns for a message.
func (t *table) list(columns []int) string {
	names := make([]string, len(columns))
	for n, i := range columns {
		names[n] = t.view.Columns[i].Name
	}
	return strings.Join(names, ", ")
}

// refers reports whether any of the columns is part of a foreign key.
func (t *table) refers(columns []int) bool {
	return slices.ContainsFunc(t.view.Table.ForeignKeys, func(key connector.ForeignKey) bool {
		return len(t.among(columns, key.Columns)) > 0
	})
}

// withViews gives each of parent's referrers its view, and adds the references that only the views know of.
func withViews(declared []Reference, parent *connector.View, views []*connector.View) []Reference {
	references := slices.Clone(declared)
	for _, view := range views {
		child := view.Table.Entity()
		for i := range references {
			if references[i].Child == child {
				references[i].View = view
			}
		}
		for _, ref := range view.Refs {
			if ref.Parent.Table.Entity() != parent.Table.Entity() {
				continue
			}
			columns := make([]string, len(ref.Columns))
			for n, i := range ref.Columns {
				columns[n] = view.Columns[i].Name
			}
			same := func(r Reference) bool {
				compared, _ := r.compared(parent)
				return r.Child == child && slices.Equal(compared, columns)
			}
			if !slices.ContainsFunc(references[:len(declared)], same) {
				references = append(references, Reference{Child: child, Columns: columns, ParentColumns: ref.ParentColumns, View: view})
			}
		}
	}
	return references
}
