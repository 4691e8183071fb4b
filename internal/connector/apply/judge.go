package apply

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// judge locks the rows that the batch is about, and decides what each change still has to do.
func (b *batch) judge(ctx context.Context) error {
	for i := range b.changes {
		c := &b.changes[i]
		it := &item{table: b.byView[c.View], change: i, uid: c.UID, outside: c.Outside}
		if c.Group != "" {
			it.group = "group " + c.Group
		}
		if c.Mode != connector.Delete {
			it.wanted = c.Values
			it.values = c.View.Fitted(c.Values)
		}
		b.add(it)
	}
	for _, t := range b.tables {
		items := b.identify(t)
		stored, err := b.read(ctx, t, items)
		if err != nil {
			return err
		}
		t.stored = maps.Clone(stored)
		t.dropDeleted(stored)
		items = slices.DeleteFunc(items, func(it *item) bool { return it.failure != nil })
		if len(t.view.Key) == 0 {
			b.judgeCopies(t, items, stored)
		} else {
			for _, it := range items {
				b.judgeRow(it, stored[it.identity])
			}
		}
		b.useMarks(t)
	}
	return nil
}

func (b *batch) add(it *item) {
	b.items = append(b.items, it)
	it.table.items = append(it.table.items, it)
	if it.group != "" {
		b.groups[it.group] = append(b.groups[it.group], it)
	}
}

// identify returns the table's well-formed items. Of several changes to one row, the last alone counts.
func (b *batch) identify(t *table) []*item {
	var items []*item
	seen := make(map[string]bool, len(t.items))
	for _, it := range slices.Backward(t.items) {
		if problem := b.setIdentity(it); problem != "" {
			b.fail(it, connector.Refused, problem)
			continue
		}
		name := it.identity
		if len(t.view.Key) == 0 {
			name = it.uid
		}
		if !seen[name] {
			seen[name] = true
			items = append(items, it)
		}
	}
	slices.Reverse(items)
	return items
}

// setIdentity sets the item's identity, or says why its change cannot be carried out.
func (b *batch) setIdentity(it *item) string {
	view := it.table.view
	deletes := b.changes[it.change].Mode == connector.Delete
	switch {
	case it.table.refusal != nil:
		return it.table.refusal.Message
	case !deletes && len(it.values) != len(view.Columns):
		return fmt.Sprintf("it has %d values for %d columns", len(it.values), len(view.Columns))
	case !deletes && it.table.untransferable(it.values) != "":
		return it.table.untransferable(it.values)
	case len(view.Key) == 0:
		hash, _, ok := row.ParseCopyUID(it.uid)
		if !ok || !deletes && hash != view.Hash(it.values) {
			return "the table has no key, and this uid does not name a copy of the row"
		}
		it.identity = hash.String()
	case deletes:
		it.identity = it.uid
	default:
		it.identity = view.UID(it.values)
	}
	return ""
}

// judgeRow decides a change to a table with a key, given the stored rows that have its key.
func (b *batch) judgeRow(it *item, stored []Row) {
	t := it.table
	c := &b.changes[it.change]
	if len(stored) > 0 {
		it.old = stored[0]
	}
	if len(stored) > 1 {
		b.fail(it, connector.Conflict, fmt.Sprintf("%d rows of the target have this key; remove all but one", len(stored)))
		return
	}
	if len(stored) == 0 {
		switch {
		case c.Mode == connector.Delete:
		case c.IfMatch != "" && c.IfMatch != connector.Absent && t.view.OwnWhere() != "":
			b.fail(it, connector.Conflict, "it was deleted on the target, or left its filter, since the audit")
		case c.IfMatch != "" && c.IfMatch != connector.Absent:
			b.fail(it, connector.Conflict, "it was deleted on the target since the audit")
		default:
			it.op = Insert
			it.columns = t.writable
		}
		return
	}

	if c.Mode != connector.Delete {
		it.findChanges()
		if obstacle := scopeObstacle(c, it.old); obstacle != "" && len(it.changed) == 0 {
			b.fail(it, connector.Refused, obstacle)
		}
		if len(it.changed) == 0 || c.Mode == connector.Insert {
			return
		}
	}
	switch {
	case c.IfMatch == connector.Absent:
		b.fail(it, connector.Conflict, "it appeared on the target since the audit")
	case c.IfMatch != "" && c.IfMatch != t.view.Hash(it.old.Values).String():
		b.fail(it, connector.Conflict, "it changed on the target since the audit")
	case c.Mode == connector.Delete && it.old.Outside:
		b.fail(it, connector.Conflict, "it is outside the target's filter now, and is not deleted")
	case c.Mode == connector.Delete:
		it.op = Delete
	default:
		b.judgeUpdate(it)
	}
}

// findChanges compares the stored row with the wanted one. A value that is equal under its rule stays as it is stored.
func (it *item) findChanges() {
	view := it.table.view
	it.changed = it.table.differences(it.old.Values, it.wanted)
	if view.HasRules() {
		it.values = view.Overwritten(it.old.Values, it.wanted)
	}
}

func (b *batch) judgeUpdate(it *item) {
	t := it.table
	it.columns = slices.DeleteFunc(slices.Clone(it.changed), func(i int) bool { return t.view.Columns[i].Generated })
	fixed := t.among(it.columns, t.Fixed)
	switch harm := it.replaceHarm(); {
	case len(it.columns) == 0:
		b.fail(it, connector.Refused, "it differs only in "+t.list(it.changed)+", which the target computes itself")
	case len(fixed) > 0 && harm != "":
		b.fail(it, connector.Refused, t.list(fixed)+" cannot be updated, and "+harm)
	default:
		it.op = Update
		it.replace = len(fixed) > 0
	}
}

// judgeCopies decides the changes to a multiset. Inserting copy n means "have at least n", and deleting it "have fewer
// than n", so a change writes as many rows as that takes, given the others.
func (b *batch) judgeCopies(t *table, items []*item, stored map[string][]Row) {
	type wantedCopies struct {
		*item
		copies int
	}
	var atLeast, atMost []wantedCopies
	t.copies = make(map[string]int, len(items))
	for _, it := range items {
		t.copies[it.identity] = len(stored[it.identity])
		if _, n, _ := row.ParseCopyUID(it.uid); it.values != nil {
			atLeast = append(atLeast, wantedCopies{it, n})
		} else {
			atMost = append(atMost, wantedCopies{it, n - 1})
		}
	}
	slices.SortStableFunc(atLeast, func(a, b wantedCopies) int { return cmp.Compare(a.copies, b.copies) })
	slices.SortStableFunc(atMost, func(a, b wantedCopies) int { return cmp.Compare(b.copies, a.copies) })

	added := map[string]int{}
	for _, w := range atLeast {
		for ; t.copies[w.identity]+added[w.identity] < w.copies; added[w.identity]++ {
			it := b.nextCopy(w.item)
			it.op = Insert
			it.columns = t.writable
		}
	}
	for _, w := range atMost {
		for rows := stored[w.identity]; len(rows) > w.copies; rows = stored[w.identity] {
			it := b.nextCopy(w.item)
			it.op = Delete
			it.old = rows[len(rows)-1]
			stored[w.identity] = rows[:len(rows)-1]
		}
	}
}

// nextCopy returns it while it has no row to write, and then further items that stand or fall with it.
func (b *batch) nextCopy(it *item) *item {
	if it.op == 0 {
		return it
	}
	if it.group == "" {
		it.group = "change " + strconv.Itoa(it.change)
		b.groups[it.group] = []*item{it}
	}
	further := *it
	b.add(&further)
	return &further
}
