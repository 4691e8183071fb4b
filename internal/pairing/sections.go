package pairing

import (
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// linkSections ties the tables that the target writes together: an owner, and its tabular sections.
func (p *pairer) linkSections(counterparts map[*connector.Table]*connector.Table) {
	byTarget := map[string]*Table{}
	for _, from := range p.source.items {
		if to := counterparts[from]; to != nil {
			byTarget[to.Entity()] = p.pairing.byEntity[from.Entity()]
		}
	}
	for _, from := range p.source.items {
		section := p.pairing.byEntity[from.Entity()]
		to := counterparts[from]
		if section == nil || to == nil || byTarget[to.Owner] == nil {
			continue
		}
		section.Owner = byTarget[to.Owner]
		section.Owner.Sections = append(section.Owner.Sections, section)
	}
}

// Family returns the owner and the sections that the table is among, owner first. It is nil for any other table.
func (t *Table) Family() []*Table {
	if t.Owner != nil {
		return t.Owner.Family()
	}
	if len(t.Sections) == 0 {
		return nil
	}
	return append([]*Table{t}, t.Sections...)
}

// HasTargetsKey reports whether the table is paired, and compared by the key that the target declares.
func (t *Table) HasTargetsKey() bool {
	return t.Err == nil && slices.Equal(slices.Sorted(slices.Values(t.Target.CompletedKey())), slices.Sorted(slices.Values(t.Target.Table.Key)))
}

// OwnerOf returns the row that owns a line of a section. It returns false for another table, for an owner that cannot
// be paired or is compared by another key, and for a uid that does not tell.
func (t *Table) OwnerOf(uid string) (ownerUID string, ok bool) {
	if t.Owner == nil || !t.Owner.HasTargetsKey() {
		return "", false
	}
	key, ok := row.ParseUID(uid, len(t.Target.Key))
	part := slices.Index(t.Target.Key, t.Target.ColumnIndex(t.Target.Table.Key[0]))
	if !ok || part < 0 {
		return "", false
	}
	return key[part].Text, true
}

// Unposted returns a row of the source as it is to go without its lines: a document must not be posted then.
func (t *Table) Unposted(r connector.Row) connector.Row {
	if i := t.Target.ColumnIndex(t.Target.Table.Posted); i >= 0 && len(t.Sections) > 0 {
		r.Values = slices.Clone(r.Values)
		r.Values[i] = row.Canonical(t.Source.Columns[i].As, row.Value{Text: "false"})
	}
	return r
}
