package odata

import (
	"context"
	"fmt"
	"strings"
)

// ownerPrefix begins a field of the owner, in the filter of a tabular section.
const ownerPrefix = "Ref/"

// matching gives every row that meets a user's filter, which may be empty.
//
// Some bases refuse any filter on a section. One that tests the owner's fields is put to the owner, whose objects have their lines.
func (q *query) matching(ctx context.Context, where string, yield func(object) error) error {
	ownersWhere, err := q.set.ownersWhere(where)
	if err != nil {
		return err
	}
	if ownersWhere == "" {
		if err := q.set.checkWhere(where); err != nil {
			return err
		}
		return q.all(ctx, where, yield)
	}

	if err := q.set.owner.checkWhere(ownersWhere); err != nil {
		return err
	}
	owners := &query{service: q.service, set: q.set.owner, fields: refKey + "," + q.set.property}
	return owners.all(ctx, ownersWhere, func(owner object) error {
		lines, err := owner.lines(q.set)
		if err != nil {
			return err
		}
		for _, line := range lines {
			if err := yield(line); err != nil {
				return err
			}
		}
		return nil
	})
}

// ownersWhere returns a section's filter as its owner takes it, or "" if it names no field of the owner.
func (s *entitySet) ownersWhere(where string) (string, error) {
	var ownField string
	stripped := whereToken().ReplaceAllStringFunc(where, func(token string) string {
		field, isOwners := strings.CutPrefix(token, ownerPrefix)
		if !isOwners && isFieldName(token) {
			ownField = token
		}
		return field
	})
	switch {
	case s.owner == nil || stripped == where || strings.TrimSpace(stripped) == "":
		return "", nil
	case ownField != "":
		return "", fmt.Errorf("where can test the fields of %s, or those of its owner as %sField, but not both; it has %s", s.table.Name, ownerPrefix, ownField)
	}
	return stripped, nil
}
