package apply

import (
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// item is what one change means for one stored row. Only a multiset's change can have several.
type item struct {
	table    *table
	change   int    // index into the batch
	uid      string // as the change spells it
	identity string
	group    string

	op      Op // zero when there is nothing to write
	old     Row
	wanted  []row.Value // what the row must equal, under the rules
	values  []row.Value // what is written for that
	outside bool        // the values fail the source's filter
	changed []int       // the columns whose values it changes, generated ones too
	columns []int       // those that it writes

	// marksDeleted says that the update stands for a delete.
	marksDeleted bool

	after, dependents []link

	// An update that cannot be made directly first sets the nullFirst columns to NULL, or deletes and inserts the row.
	nullFirst []int
	replace   bool

	fits    bool // it is a refused insert whose identity the columns would have kept
	altered string
	failure *connector.Outcome
}

// link says that one item can be written only after another, or with it.
type link struct {
	other *item
	ref   *Reference // when one of the two refers to the other
	index *Unique    // when the earlier one holds a unique value that the later one needs
}

func (it *item) pending() bool { return it.op != 0 && it.failure == nil }

func (it *item) id() connector.RowID { return connector.RowID{View: it.table.view, UID: it.uid} }

// sets reports whether the item gives a new value to any of the named columns.
func (it *item) sets(names []string) bool {
	return it.op == Insert || it.op == Update && len(it.table.among(it.changed, names)) > 0
}

// vacates reports whether the item takes away what any of the named columns held.
func (it *item) vacates(names []string) bool {
	return it.op == Delete || it.op == Update && it.sets(names)
}

// disturbs reports whether the item takes from its referrers what they refer to.
func (it *item) disturbs(ref *Reference) bool {
	return it.vacates(ref.ParentColumns) || it.vacates(ref.Watched)
}

// cascades reports whether the database would then change those referrers.
func (it *item) cascades(ref *Reference) bool {
	return it.disturbs(ref) && (it.op == Delete && ref.OnDelete || it.op == Update && ref.OnUpdate)
}

// replaceHarm says what deleting and reinserting the row would do beyond an update, if anything.
func (it *item) replaceHarm() string {
	switch t := it.table; {
	case t.DeleteTriggers:
		return "deleting and reinserting the row would fire a delete trigger"
	case len(t.Unpaired) > 0:
		return "deleting and reinserting the row would lose " + strings.Join(t.Unpaired, ", ")
	}
	return ""
}

func (it *item) outcome(reason connector.Reason, message string) *connector.Outcome {
	return &connector.Outcome{Change: it.change, Reason: reason, Message: message}
}

// describe names a row for a message.
func describe(id connector.RowID) string {
	return fmt.Sprintf("%s %.80q", id.View.Table.Entity(), id.UID)
}

// fail refuses an item, and with it the rest of its group and all that depends on any of them.
func (b *batch) fail(it *item, reason connector.Reason, message string, needs ...connector.RowID) {
	if it.failure != nil {
		return
	}
	it.failure = it.outcome(reason, message)
	it.failure.Needs = needs
	b.spreadFailure(it)
}

// failAll is fail for items that share one cause, so that none is blamed on another.
func (b *batch) failAll(items []*item, reason connector.Reason, message string) {
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.failure != nil })
	for _, it := range items {
		it.failure = it.outcome(reason, message)
	}
	for _, it := range items {
		b.spreadFailure(it)
	}
}

func (b *batch) spreadFailure(it *item) {
	cause := describe(it.id()) + ": " + it.failure.Message
	for queue := []*item{it}; len(queue) > 0; queue = queue[1:] {
		failed := queue[0]
		for _, member := range b.groups[failed.group] {
			if member.failure == nil {
				member.failure = member.outcome(failed.failure.Reason, "its group was refused: "+cause)
				queue = append(queue, member)
			}
		}
		delete(b.groups, failed.group)
		for _, l := range failed.dependents {
			if dependent := l.other; dependent.failure == nil {
				dependent.failure = dependent.outcome(inherited(dependent, failed, l), waitsFor(failed, l)+": "+cause)
				if l.index != nil || dependent.op == Delete {
					dependent.failure.Needs = []connector.RowID{failed.id()}
				}
				queue = append(queue, dependent)
			}
		}
	}
}

// depend records that it must not be written before l.other. If that is refused already, so is it.
func (b *batch) depend(it *item, l link) {
	other := l.other
	it.after = append(it.after, l)
	if other.failure != nil {
		b.fail(it, inherited(it, other, l), waitsFor(other, l), other.id())
		return
	}
	l.other = it
	other.dependents = append(other.dependents, l)
}

// inherited is the reason of a row that waits for a refused one. A referrer shares its parent's, so that the broker
// sends it again exactly when it sends the parent again.
func inherited(it, refused *item, l link) connector.Reason {
	if l.ref != nil && it.sets(l.ref.Columns) && refused.op != Delete {
		return refused.failure.Reason
	}
	return connector.Conflict
}

func waitsFor(refused *item, l link) string {
	if l.index != nil {
		return fmt.Sprintf("its value of %s is held by %s, which was refused", l.index.Name, describe(refused.id()))
	}
	return fmt.Sprintf("%s ties it to %s, which was refused", l.ref.label(), describe(refused.id()))
}

// label names a reference for a message.
func (r *Reference) label() string {
	if r.Name != "" {
		return r.Name
	}
	return r.Child + " (" + strings.Join(r.Columns, ", ") + ")"
}

// pick returns the pending items that meet the test.
func pick(items []*item, test func(*item) bool) []*item {
	return slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return !it.pending() || !test(it) })
}

func each[T any](items []*item, get func(*item) T) []T {
	all := make([]T, len(items))
	for i, it := range items {
		all[i] = get(it)
	}
	return all
}

func newValues(it *item) []row.Value { return it.values }

func oldRow(it *item) Row { return it.old }
