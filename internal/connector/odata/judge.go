package odata

import (
	"context"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// judge decides one change, given its row as stored or nil. Unless it is a delete, it returns the fields to send.
func (b *batch) judge(ctx context.Context, it *item, stored object) (fields object, due bool, err error) {
	view := it.View
	deletes := it.Mode == connector.Delete
	expectsRow := it.IfMatch != "" && it.IfMatch != connector.Absent
	if it.isAbsent(stored) {
		switch {
		case deletes:
			return nil, false, nil
		case expectsRow:
			return nil, false, refuse(connector.Conflict, "it was deleted on the target since the audit")
		}
		return b.fieldsFor(ctx, it, stored)
	}

	old, err := it.set.values(stored, columnsOf(view), b.nulls)
	if err != nil {
		return nil, false, err
	}
	switch {
	case it.Mode == connector.Insert:
		return nil, false, nil
	case !deletes && len(it.differences(old)) == 0:
		return nil, false, b.checkScope(ctx, it)
	case it.IfMatch == connector.Absent:
		return nil, false, refuse(connector.Conflict, "it appeared on the target since the audit")
	case expectsRow && it.IfMatch != view.Hash(old).String():
		return nil, false, refuse(connector.Conflict, "it changed on the target since the audit")
	case deletes:
		return nil, true, b.checkScope(ctx, it)
	}
	return b.fieldsFor(ctx, it, stored)
}

// isAbsent reports whether the item takes a stored row, or nil, for none.
func (it *item) isAbsent(stored object) bool {
	isMarked := it.set.table.DeletionMark != "" && stored.isTrue(deletionMark)
	return stored == nil || isMarked && (it.Mode == connector.Delete || it.View.Marked != nil)
}

// differences lists the columns in which a stored row, or nil, is not as wanted.
func (it *item) differences(stored []row.Value) []int {
	var columns []int
	for i := range it.View.Columns {
		if stored == nil || !it.View.Equal(i, stored[i], it.Values[i]) {
			columns = append(columns, i)
		}
	}
	return columns
}

// fieldsFor returns the fields that make a stored row, or nil, as wanted.
func (b *batch) fieldsFor(ctx context.Context, it *item, stored object) (fields object, due bool, err error) {
	var old []row.Value
	if stored != nil {
		old, err = it.set.values(stored, columnsOf(it.View), b.nulls)
		if err != nil {
			return nil, false, err
		}
	}
	fields, err = it.set.fields(it.View, it.View.Fitted(it.Values), it.differences(old), stored)
	if err != nil {
		return nil, false, err
	}
	if err := checkTypes(fields); err != nil {
		return nil, false, err
	}
	return fields, true, b.checkReferences(ctx, it.set, fields)
}

// checkReferences stands in for foreign keys: 1C takes a reference that leads nowhere.
func (b *batch) checkReferences(ctx context.Context, set *entitySet, fields object) error {
	for _, key := range set.table.ForeignKeys {
		field := key.Columns[0]
		guid := fields.text(field)
		if field == refKey || guid == "" || guid == emptyRef || b.present[guid] || b.failed[guid] != nil {
			continue
		}
		parent, err := b.one(ctx, b.snapshot.schema[key.Parent], keyOfRef(guid), refKey)
		if err != nil {
			return err
		}
		if parent == nil {
			return refuse(connector.RefBroken, "%s refers to %s %s, which 1C lacks", field, key.Parent, guid)
		}
		b.present[guid] = true
	}
	return nil
}

// checkScope refuses to delete a row that fails the target's filter, and says when only the filters tell two rows apart.
func (b *batch) checkScope(ctx context.Context, it *item) error {
	view := it.View
	if view.Where != "" && b.inScope[view] == nil {
		uids := map[string]bool{}
		err := b.snapshot.each(ctx, view, func(values []row.Value) error {
			uids[view.UID(values)] = true
			return nil
		})
		if err != nil {
			return err
		}
		b.inScope[view] = uids
	}
	outside := view.Where != "" && !b.inScope[view][it.UID]
	switch {
	case it.Mode == connector.Delete && outside:
		return refuse(connector.Conflict, "it is outside the target's filter now, and is not deleted")
	case it.Mode == connector.Upsert && outside != it.Outside && it.IfMatch != "" && it.IfMatch != connector.Absent:
		return refuse(connector.Refused, "it meets the filter on one side only, and no compared column differs, so no write would mend it")
	}
	return nil
}
