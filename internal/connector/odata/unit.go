package odata

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// failure refuses a row, or says how it was altered. As an error it stops the row's unit, and not the batch.
type failure struct {
	reason  connector.Reason
	message string
	item    *item // the one at fault, if it is one
}

func (f *failure) Error() string { return f.message }

func refuse(reason connector.Reason, format string, args ...any) *failure {
	return &failure{reason: reason, message: fmt.Sprintf(format, args...)}
}

// item is one change.
type item struct {
	*connector.Change

	index   int // in the batch
	set     *entitySet
	line    int // its LineNumber, in a tabular section
	failure *failure
}

// unit is what 1C writes in one call: an object with its tabular sections, or a register's record.
type unit struct {
	set   *entitySet
	key   object
	items []*item

	// stored is the unit as 1C last showed it, or nil for none.
	stored object

	sent  bool // a call may have changed it
	ended bool // each of its items has its outcome
}

func (u *unit) guid() string { return u.key.text(refKey) }

func (u *unit) name() string {
	if u.set.isObject() {
		return u.set.table.Name + " " + u.guid()
	}
	return u.set.path(u.key)
}

// head returns the change to the object itself, or nil if only its lines change.
func (u *unit) head() *item {
	if i := slices.IndexFunc(u.items, func(it *item) bool { return it.set == u.set }); i >= 0 {
		return u.items[i]
	}
	return nil
}

func (u *unit) isPosted() bool { return u.set.table.Posted != "" && u.stored.isTrue(posted) }

// mentions lists the GUIDs among the unit's new values. No two objects share one, so they tell what it refers to even
// where $metadata does not.
func (u *unit) mentions() []string {
	var guids []string
	for _, it := range u.items {
		for _, value := range it.Values {
			if len(value.Text) == len(emptyRef) && isGUID(strings.ToLower(value.Text)) {
				guids = append(guids, strings.ToLower(value.Text))
			}
		}
	}
	return guids
}

// refuse fails all of the unit's changes.
func (u *unit) refuse(f *failure) {
	for _, it := range u.items {
		it.failure = f
		if f.item != nil && f.item != it {
			it.failure = refuse(f.reason, "it goes with %s %s, which was refused: %s", f.item.set.table.Name, f.item.UID, f.message)
		}
	}
}

// failure returns that of the first item that has one.
func (u *unit) failure() *failure {
	if i := slices.IndexFunc(u.items, func(it *item) bool { return it.failure != nil }); i >= 0 {
		return u.items[i].failure
	}
	return nil
}

// gather returns an item for each change, and the units of those that name a row which can be written.
// Of several changes to one row, the last alone counts.
func (b *batch) gather(ctx context.Context, changes []connector.Change) (items []*item, units []*unit, err error) {
	byPath := map[string]*unit{}
	for i := range changes {
		it := &item{Change: &changes[i], index: i}
		items = append(items, it)
		key, err := b.identify(ctx, it)
		if refused, ok := errors.AsType[*failure](err); ok {
			it.failure = refused
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		if key == nil {
			continue
		}
		set := it.set
		if set.owner != nil {
			set = set.owner
		}
		u := byPath[set.path(key)]
		if u == nil {
			u = &unit{set: set, key: key}
			byPath[set.path(key)] = u
			units = append(units, u)
		}
		u.items = slices.DeleteFunc(u.items, func(earlier *item) bool { return earlier.set == it.set && earlier.line == it.line })
		u.items = append(u.items, it)
	}
	return items, units, nil
}

// identify sets an item's set and line, and returns its key. That is nil for the delete of a row that is not there.
func (b *batch) identify(ctx context.Context, it *item) (object, error) {
	var err error
	it.set, err = b.snapshot.schema.setOf(it.View)
	if err != nil {
		return nil, refuse(connector.Refused, "%v", err)
	}
	if err := it.checkWritable(); err != nil {
		return nil, err
	}
	values, err := b.keyValues(ctx, it)
	if err != nil || values == nil {
		return nil, err
	}
	key := object{}
	for _, i := range it.View.Key {
		column := &it.View.Columns[i]
		if values[i].Null && column.Rule == nil {
			return nil, refuse(connector.Refused, "%s is NULL, and in 1C a field of the key never is", column.Name)
		}
		key[column.Name], err = it.set.encode(it.View, i, values[i])
		if err != nil {
			return nil, refuse(connector.Refused, "%s: %v", column.Name, err)
		}
	}
	if key.text(refKey) == emptyRef {
		return nil, refuse(connector.Refused, "its %s is the empty reference", refKey)
	}
	if it.set.owner != nil {
		it.line, err = strconv.Atoi(key.text(lineNumber))
		if err != nil || it.line < 1 {
			return nil, refuse(connector.Refused, "its %s is not a whole number from 1", lineNumber)
		}
	}
	return key, nil
}

func (it *item) checkWritable() error {
	view := it.View
	table := &it.set.table
	switch {
	case !table.Writable():
		return refuse(connector.Refused, "%s is a %s, which is never written", table.Name, table.WhyReadOnly())
	case !slices.Equal(slices.Sorted(slices.Values(view.CompletedKey())), slices.Sorted(slices.Values(table.Key))):
		return refuse(connector.Refused, "1C finds its rows by %s, and they are compared by another key; declare that one with key in --config",
			strings.Join(table.Key, ", "))
	case view.Marked != nil && view.Marked.Columns[len(view.Columns)].Name != table.DeletionMark:
		return refuse(connector.Refused, "in 1C only %s can be target.deleted", deletionMark)
	case it.Mode != connector.Delete && len(it.Values) != len(view.Columns):
		return refuse(connector.Refused, "it has %d values for %d columns", len(it.Values), len(view.Columns))
	}
	return nil
}

// keyValues returns a row of the item's view that has its key, as 1C spells that.
func (b *batch) keyValues(ctx context.Context, it *item) ([]row.Value, error) {
	view := it.View
	if it.Mode != connector.Delete && (!view.KeyHasRules() || it.IfMatch == connector.Absent) {
		return it.Values, nil
	}
	values := it.Values
	if key, ok := view.ParseUID(it.UID); ok {
		values = make([]row.Value, len(view.Columns))
		for part, i := range view.Key {
			values[i] = key[part]
		}
		return values, nil
	}
	err := connector.Lookup(ctx, b.snapshot, view.WithoutRefs(), []string{it.UID}, func(_ string, r connector.Row) error {
		values = r.Values
		return nil
	})
	return values, err
}
