package odata

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// A key is an object that has at least the fields of its set's key.

func keyOfRef(guid string) object { return object{refKey: quote(guid)} }

// path is the address of the row with this key, below the root.
func (s *entitySet) path(key object) string {
	if s.isObject() {
		return s.table.Name + "(" + s.literal(key, refKey) + ")"
	}
	parts := make([]string, len(s.table.Key))
	for i, field := range s.table.Key {
		parts[i] = field + "=" + s.literal(key, field)
	}
	return s.table.Name + "(" + strings.Join(parts, ",") + ")"
}

// literal spells a field for an address or a filter.
func (s *entitySet) literal(o object, field string) string {
	text := o.text(field)
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	switch edmType := s.types[field]; {
	case edmType == edmGUID:
		return "guid" + strings.ToLower(quoted)
	case edmType == edmDate:
		return "datetime" + quoted
	case edmType == edmString || !strings.HasPrefix(edmType, "Edm."):
		return quoted
	}
	return text
}

func (s *entitySet) hasKey(o object) bool {
	return !slices.ContainsFunc(s.table.Key, func(field string) bool { return o[field] == nil })
}

// one reads these fields of a row, or all, by its address. It returns nil if 1C says that there is no such row.
// A 404 without 1C's own code may be a web server's, and is an error.
func (s *service) one(ctx context.Context, set *entitySet, key object, fields string) (object, error) {
	body, err := s.get(ctx, options("$format", "json", "$select", fields), set.path(key))
	if r, ok := errors.AsType[*refusal](err); ok && r.status == http.StatusNotFound && r.code == codeNoSuchObject {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var o object
	if err := json.Unmarshal(body, &o); err != nil || !set.hasKey(o) || set.isObject() && set.path(o) != set.path(key) {
		return nil, fmt.Errorf("1C's answer for %s is not that object", set.path(key))
	}
	return o, nil
}

// whole reads a row with all its fields and tabular sections, or returns nil.
func (s *service) whole(ctx context.Context, set *entitySet, key object) (object, error) {
	o, err := s.one(ctx, set, key, "")
	if set.isObject() || !isAddressRefused(err) {
		return o, err
	}
	// A filter's silence proves nothing, but 1C refuses a second record with one key.
	var conditions []string
	for _, field := range set.table.Key {
		if !set.isComposite(strings.TrimSuffix(field, typeSuffix)) {
			conditions = append(conditions, field+" eq "+set.literal(key, field))
		}
	}
	q := &query{service: s, set: set}
	err = q.all(ctx, strings.Join(conditions, " and "), func(found object) error {
		if set.path(found) == set.path(key) {
			o = found
		}
		return nil
	})
	return o, err
}

// isAddressRefused spots a web server's refusal of a record's long key. IIS takes 260 characters unless it is told otherwise.
func isAddressRefused(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.code == "" && (r.status == http.StatusBadRequest || r.status == http.StatusRequestURITooLong)
}
