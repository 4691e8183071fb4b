package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// wholeTable is a table as the journal sees it. A batch's edits are the difference between the whole rows that its items
// were about before it wrote, and after.
type wholeTable struct {
	view *connector.View

	// from has, for each column, its index in the compared view. It is nil unless that view has every column, and
	// writes each as its own type.
	from []int

	// readsAlike says that the compared view also reads each column as the whole view does.
	readsAlike bool

	// before has the whole rows as they were locked, by identity.
	before map[string][][]row.Value

	// omitted says that some rows could not be read whole, so that the batch journals nothing of the table.
	omitted bool
}

func newWholeTable(compared *connector.View) *wholeTable {
	w := &wholeTable{view: compared.Whole(), readsAlike: true}
	for _, column := range w.view.Columns {
		i := compared.ColumnIndex(column.Name)
		if i < 0 {
			return &wholeTable{view: w.view}
		}
		as := compared.Columns[i].As
		w.readsAlike = w.readsAlike && as.Lax == column.As.Lax
		as.Lax = column.As.Lax // it matters only to values of another kind, which the view does not write
		if !reflect.DeepEqual(as, column.As) {
			return &wholeTable{view: w.view}
		}
		w.from = append(w.from, i)
	}
	return w
}

// readBefore keeps the whole rows that the batch is about to change.
func (b *batch) readBefore(ctx context.Context) error {
	b.held = heldRows{bounded: divisible(b.changes)}
	defer func() { b.held.bounded = false }()
	for _, t := range b.tables {
		items := pick(t.items, func(*item) bool { return true })
		if len(t.view.Heirs) > 0 && slices.ContainsFunc(items, func(it *item) bool { return it.op == Delete }) {
			if err := b.omit(t, errors.New("a deleted row could not be put back into the heir that held it")); err != nil {
				return err
			}
			continue
		}
		stored := make(map[string][]Row, len(items))
		for _, it := range items {
			stored[it.identity] = t.stored[it.identity]
		}
		var err error
		t.whole.before, err = b.readWhole(ctx, t, items, stored)
		if err != nil {
			return err
		}
	}
	return nil
}

// readWhole returns the whole rows behind some stored ones, by identity. It adds the rows outside the scope that are
// like one that an item takes there, since no later read can tell those apart.
func (b *batch) readWhole(ctx context.Context, t *table, items []*item, stored map[string][]Row) (map[string][][]row.Value, error) {
	leaving := pick(items, func(it *item) bool { return it.leftScope(nil) || it.marksDeleted && t.view.OwnWhere() != "" })
	outside, err := b.readWhere(ctx, t, "", leaving)
	if err != nil {
		return nil, err
	}
	for _, it := range leaving {
		isUnlike := func(r Row) bool { return len(t.differences(r.Values, it.values)) > 0 }
		inScope := slices.DeleteFunc(slices.Clone(stored[it.identity]), func(r Row) bool { return !isUnlike(r) })
		stored[it.identity] = append(inScope, slices.DeleteFunc(slices.Clone(outside[it.identity]), isUnlike)...)
	}

	var rows []Row
	var identities []string
	for _, id := range slices.Sorted(maps.Keys(stored)) {
		for _, r := range stored[id] {
			rows = append(rows, r)
			identities = append(identities, id)
		}
	}
	whole, err := b.wholeRows(ctx, t, rows)
	byIdentity := make(map[string][][]row.Value, len(stored))
	for i, values := range whole {
		byIdentity[identities[i]] = append(byIdentity[identities[i]], values)
	}
	return byIdentity, err
}

// wholeRows returns every column of some locked rows. If it cannot, it tells the journal, and returns none.
func (b *batch) wholeRows(ctx context.Context, t *table, rows []Row) ([][]row.Value, error) {
	whole := make([][]row.Value, len(rows))
	if t.whole.readsAlike || len(rows) == 0 {
		for i, r := range rows {
			whole[i] = gather(r.Values, t.whole.from)
		}
		return whole, nil
	}
	err := b.tx.Try(ctx, func() error {
		err := b.tx.Whole(ctx, t.view, t.whole.view, rows, func(i int, values []row.Value) {
			if b.held.add(values) {
				whole[i] = values
			}
		})
		return cmp.Or(b.held.check(), err)
	})
	switch fault := AsFault(err); {
	case fault != nil:
		return nil, b.omit(t, errors.New(fault.Message))
	case err != nil:
		return nil, err
	case slices.ContainsFunc(whole, func(values []row.Value) bool { return values == nil }):
		return nil, b.omit(t, errors.New("a row was not found by its own key"))
	}
	return whole, nil
}

func (b *batch) omit(t *table, cause error) error {
	t.whole.omitted = true
	return b.journal.Omit(fmt.Errorf("the rows of %s cannot be kept whole: %w", t.view.Table.Entity(), cause))
}

// collectEdits sets the batch's edits, once it has written.
func (b *batch) collectEdits(ctx context.Context) error {
	for _, t := range b.tables {
		items := pick(t.items, func(*item) bool { return true })
		if len(items) == 0 || t.whole.omitted {
			continue
		}
		after, err := b.readAfter(ctx, t, items)
		if err != nil {
			return err
		}
		done := make(map[string]bool, len(items))
		for _, it := range items {
			if !done[it.identity] && !t.whole.omitted {
				b.edits = append(b.edits, editsBetween(t.whole.view, t.whole.before[it.identity], after[it.identity])...)
			}
			done[it.identity] = true
		}
	}
	return nil
}

// readAfter returns the whole rows as the items left them. It reads them only if it cannot be sure otherwise.
func (b *batch) readAfter(ctx context.Context, t *table, items []*item) (map[string][][]row.Value, error) {
	isDoubtful := func(it *item) bool {
		known := it.op == Insert && t.whole.from != nil || t.whole.readsAlike
		return it.op != Delete && (!known || t.view.Mark() != nil || !b.storesExactly(t, it.values))
	}
	if slices.ContainsFunc(items, isDoubtful) {
		stored, err := b.read(ctx, t, items)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(items, func(it *item) bool { return it.failure != nil }) {
			return nil, fmt.Errorf("the rows written to %s could not be read back", t.view.Table.Entity())
		}
		return b.readWhole(ctx, t, items, stored)
	}

	after := maps.Clone(t.whole.before)
	for _, it := range items {
		rows := slices.Clip(after[it.identity])
		switch it.op {
		case Delete:
			after[it.identity] = rows[:len(rows)-1] // a multiset loses its last copies
		case Insert:
			after[it.identity] = append(rows, gather(it.values, t.whole.from))
		case Update:
			values := slices.Clone(it.old.Values)
			for _, i := range it.columns {
				values[i] = it.values[i]
			}
			after[it.identity] = [][]row.Value{gather(values, t.whole.from)}
		}
	}
	return after, nil
}

// editsBetween returns the edits that turn some whole rows into others. Each list has all copies of its rows.
func editsBetween(view *connector.View, before, after [][]row.Value) []connector.Edit {
	oldUIDs, old := nameRows(view, before)
	newUIDs, now := nameRows(view, after)
	var edits []connector.Edit
	for _, uid := range slices.Backward(oldUIDs) {
		switch {
		case now[uid] == nil:
			edits = append(edits, connector.Edit{View: view, UID: uid, Old: old[uid]})
		case len(view.Key) > 0 && !slices.Equal(old[uid], now[uid]):
			edits = append(edits, connector.Edit{View: view, UID: uid, Old: old[uid], New: now[uid]})
		}
	}
	for _, uid := range newUIDs {
		if old[uid] == nil {
			edits = append(edits, connector.Edit{View: view, UID: uid, Inserted: view.Hash(now[uid])})
		}
	}
	return edits
}

func nameRows(view *connector.View, rows [][]row.Value) (uids []string, byUID map[string][]row.Value) {
	byUID = make(map[string][]row.Value, len(rows))
	copies := map[string]int{}
	for _, values := range rows {
		id := identity(view, values)
		copies[id]++
		uid := rowID(view, values, copies[id]).UID
		uids = append(uids, uid)
		byUID[uid] = values
	}
	return uids, byUID
}

// fillEdits returns the edits of a fill that has not been written yet, or nil if its rows must be read back for that.
// It does not use the transaction, and so may run beside the write.
func (t *table) fillEdits(rows [][]row.Value) []connector.Edit {
	if t.whole.from == nil {
		return nil
	}
	edits := make([]connector.Edit, len(rows))
	values := make([]row.Value, len(t.whole.from))
	for n, sent := range rows {
		for i, from := range t.whole.from {
			values[i] = sent[from]
		}
		edits[n] = insertOf(t.whole.view, values)
	}
	return edits
}

// readFillEdits sets the edits of a fill by reading its rows back.
func (b *batch) readFillEdits(ctx context.Context, t *table, sent [][]row.Value) error {
	rows := make([]Row, len(sent))
	for i, values := range sent {
		rows[i].Values = values
	}
	whole, err := b.wholeRows(ctx, t, rows)
	for _, values := range whole {
		b.edits = append(b.edits, insertOf(t.whole.view, values))
	}
	return err
}

// insertOf returns the edit that inserted a row of which there is no other copy.
func insertOf(view *connector.View, values []row.Value) connector.Edit {
	return connector.Edit{View: view, UID: view.FirstUID(values), Inserted: view.Hash(values)}
}
