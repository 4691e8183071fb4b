package pairing

import (
	"slices"

	"sverka/internal/config"
	"sverka/internal/connector"
)

// link gives each table the references of the target's schema, the source's and the config: rows must be ordered by
// all three. One that leads to a table or a column outside the pairing is left to the target's own foreign key.
func (p *pairer) link(settings map[*connector.Table]config.Table) error {
	paired := p.pairing.Paired()
	byTarget := make(map[string]*Table, len(paired))
	for _, t := range paired {
		byTarget[t.Target.Table.Entity()] = t
	}
	for _, t := range paired {
		for _, key := range t.Target.Table.ForeignKeys {
			if parent := byTarget[key.Parent]; parent != nil {
				from, to := t.Target.ComparedReference(parent.Target, key.Columns, key.ParentColumns)
				t.refer(Ref{Parent: parent, Enforced: true}, indexes(t.Target, from), indexes(parent.Target, to))
			}
		}
		for _, key := range t.Source.Table.ForeignKeys {
			if parent := p.pairing.byEntity[key.Parent]; parent != nil && parent.Err == nil {
				t.refer(Ref{Parent: parent}, indexes(t.Source, key.Columns), indexes(parent.Source, key.ParentColumns))
			}
		}
		for _, reference := range settings[t.Source.Table].References {
			if err := p.referAsConfigured(t, reference); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pairer) referAsConfigured(t *Table, reference config.Reference) error {
	table, err := p.source.configured(p.cfg, reference.Parent, "the source has no table")
	if err != nil {
		return err
	}
	named := &configuredColumns{cfg: p.cfg, table: t.Source.Table, names: columnNames(t.Source.Table)}
	var columns []int
	for _, name := range reference.Columns {
		columns = append(columns, named.index(t.Source, name))
	}
	parent := p.pairing.byEntity[table.Entity()]
	switch {
	case named.err != nil || parent == nil || parent.Err != nil:
		return named.err
	case len(columns) != len(parent.Source.Key):
		return p.cfg.Errorf(reference.Parent.Line, "the key of %s has %d columns, and this reference has %d", parent.Entity, len(parent.Source.Key), len(columns))
	}
	t.refer(Ref{Parent: parent, Configured: true}, columns, parent.Source.Key)
	return nil
}

// refer adds a reference once, however many declare it.
func (t *Table) refer(ref Ref, columns, parentColumns []int) {
	if columns == nil || parentColumns == nil || len(ref.Parent.Source.Key) == 0 {
		return
	}
	source := viewRef(ref.Parent.Source, columns, parentColumns)
	for i, known := range t.Source.Refs {
		if known.Parent == source.Parent && slices.Equal(known.Columns, columns) && slices.Equal(known.ParentColumns, source.ParentColumns) {
			t.Refs[i].Configured = t.Refs[i].Configured || ref.Configured
			return
		}
	}
	t.Refs = append(t.Refs, ref)
	t.Source.Refs = append(t.Source.Refs, source)
	t.Target.Refs = append(t.Target.Refs, viewRef(ref.Parent.Target, columns, parentColumns))
}

func viewRef(parent *connector.View, columns, parentColumns []int) connector.Ref {
	ref := connector.Ref{Columns: columns, Parent: parent}
	for _, at := range parentColumns {
		ref.ParentColumns = append(ref.ParentColumns, parent.Columns[at].Name)
	}
	return ref
}
