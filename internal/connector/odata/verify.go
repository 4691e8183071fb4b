package odata

import (
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// rowIn returns an item's row within a unit, in the item's view, or nil if the item takes it for absent.
func (b *batch) rowIn(stored object, it *item) ([]row.Value, error) {
	if it.set.owner != nil {
		lines, err := numberedLines(stored, it.set)
		if err != nil {
			return nil, err
		}
		stored = lines[it.line]
	}
	if it.isAbsent(stored) {
		return nil, nil
	}
	return it.set.values(stored, columnsOf(it.View), b.nulls)
}

// shortfall says how a row, or nil, is not as an item wants it, or returns "". It passes over a document's Posted.
func (it *item) shortfall(stored []row.Value) string {
	switch {
	case it.Mode == connector.Delete && stored == nil:
		return ""
	case it.Mode == connector.Delete && it.set.isObject():
		return "1C accepted the write, and did not keep " + deletionMark
	case it.Mode == connector.Delete:
		return "1C accepted the write, and still has the row"
	case stored == nil:
		return "1C accepted the write, and does not have the row"
	}
	var names []string
	for _, i := range it.differences(stored) {
		name := it.View.Columns[i].Name
		switch {
		case name == it.set.table.Posted && row.Canonical(row.Type{Kind: row.Bool}, stored[i]).Text == "false":
		case it.Values[i].Null:
			names = append(names, name+" (1C has no NULL; see null_values in --config)")
		case !stored[i].Null && stored[i].Text != "" && it.View.Columns[i].Type.Kind == row.Text && strings.HasPrefix(it.Values[i].Text, stored[i].Text):
			names = append(names, name+" (it cut the text)")
		default:
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "1C accepted the write, and did not keep " + strings.Join(names, ", ")
}

// arrived reports whether 1C has kept all that it was sent of a unit.
func (b *batch) arrived(u *unit, d *draft) (bool, error) {
	for _, it := range d.due {
		stored, err := b.rowIn(u.stored, it)
		if err != nil || it.shortfall(stored) != "" {
			return false, err
		}
	}
	return true, nil
}

// verify gives an outcome to each item whose row is not as wanted: Altered if it has changed all the same.
// WhyUnposted is empty unless the unit is a document that was to end posted, and has not.
func (b *batch) verify(u *unit, d *draft, before object, whyUnposted string) error {
	bearer := d.due[0] // of what is said of the document as a whole
	for _, it := range d.due {
		old, err := b.rowIn(before, it)
		if err != nil {
			return err
		}
		stored, err := b.rowIn(u.stored, it)
		if err != nil {
			return err
		}
		remarks := []string{it.shortfall(stored)}
		if it == bearer {
			remarks = append(remarks, whyUnposted)
		}
		remarks = slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
		switch {
		case len(remarks) == 0:
		case slices.Equal(old, stored):
			it.failure = refuse(connector.Refused, "%s", strings.Join(remarks, "; "))
		default:
			it.failure = refuse(connector.Altered, "%s", strings.Join(remarks, "; "))
		}
	}
	return nil
}
