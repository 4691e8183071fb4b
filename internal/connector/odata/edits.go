package odata

import (
	"maps"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// entry is a step in the journal. 1C makes a call permanent at once, so the entry is first made of what the step should
// bring about, and is corrected when 1C has shown what it did.
type entry struct {
	journal connector.Journal // nil if none is kept
	set     *entitySet
	nulls   nulls
	before  object
	edits   []connector.Edit
}

func (b *batch) record(set *entitySet, before, expected object) (*entry, error) {
	e := &entry{journal: b.options.Journal, set: set, nulls: b.nulls, before: before}
	if e.journal == nil {
		return e, nil
	}
	return e, e.replace(expected)
}

func (e *entry) rollback() {
	if len(e.edits) > 0 {
		e.journal.Rollback()
	}
	e.edits = nil
}

func (e *entry) commit(after object) error {
	if e.journal == nil {
		return nil
	}
	if err := e.replace(after); err != nil {
		return err
	}
	if len(e.edits) > 0 {
		e.journal.Commit()
	}
	return nil
}

// replace has the journal hold the edits that lead to this state of the unit.
func (e *entry) replace(after object) error {
	edits, err := e.editsTo(after)
	if err != nil {
		return e.journal.Omit(err)
	}
	isAlike := func(a, b connector.Edit) bool {
		return a.UID == b.UID && a.Inserted == b.Inserted && slices.Equal(a.Old, b.Old) && slices.Equal(a.New, b.New)
	}
	if slices.EqualFunc(edits, e.edits, isAlike) {
		return nil
	}
	e.rollback()
	e.edits = edits
	if len(edits) == 0 {
		return nil
	}
	return e.journal.Record(edits)
}

// editsTo leaves out the lines of a new object: its undo is a mark, and they stay with it.
func (e *entry) editsTo(after object) ([]connector.Edit, error) {
	edits, err := e.appendEdit(nil, e.set, e.before, after)
	if err != nil || e.before == nil || after == nil {
		return edits, err
	}
	for _, section := range e.set.sections {
		old, err := numberedLines(e.before, section)
		if err != nil {
			return nil, err
		}
		lines, err := numberedLines(after, section)
		if err != nil {
			return nil, err
		}
		numbers := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(lines))
		slices.Sort(numbers)
		for _, number := range slices.Compact(numbers) {
			edits, err = e.appendEdit(edits, section, old[number], lines[number])
			if err != nil {
				return nil, err
			}
		}
	}
	return edits, nil
}

// appendEdit adds the edit between two states of a row, each nil for none, if they differ.
func (e *entry) appendEdit(edits []connector.Edit, set *entitySet, before, after object) ([]connector.Edit, error) {
	view := (&connector.View{Table: &set.table}).Whole()
	old, err := e.values(set, before)
	if err != nil {
		return nil, err
	}
	values, err := e.values(set, after)
	switch {
	case err != nil || slices.Equal(old, values):
		return edits, err
	case old == nil:
		return append(edits, connector.Edit{View: view, UID: view.UID(values), Inserted: view.Hash(values)}), nil
	}
	return append(edits, connector.Edit{View: view, UID: view.UID(old), Old: old, New: values}), nil
}

// values takes the fields that were not sent for blank.
func (e *entry) values(set *entitySet, o object) ([]row.Value, error) {
	if o == nil {
		return nil, nil
	}
	blanks := object{}
	for _, column := range set.table.Columns {
		blanks[column.Name] = set.blank(column)
	}
	return set.values(blanks.with(o), set.table.Columns, e.nulls)
}
