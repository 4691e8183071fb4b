package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// rowReader selects and decodes whole rows of a view, with the keys of the rows that they refer to.
type rowReader struct {
	*selection
	refs []reference

	// joined are the parents' key columns that are selected after the view's own.
	joined []*column
	list   string
}

func (db *Database) rowReader(ctx context.Context, view *connector.View) (*rowReader, error) {
	sel, err := db.selection(ctx, view)
	if err != nil {
		return nil, err
	}
	r := &rowReader{selection: sel}
	list := []string{selectList(sel.table.sql(), sel.columns)}
	for _, declared := range view.Refs {
		ref, err := db.reference(ctx, sel, declared)
		if err != nil {
			return nil, err
		}
		if ref.keyAt == nil {
			for _, c := range ref.parent.pick(declared.Parent.Key) {
				ref.keyAt = append(ref.keyAt, len(sel.columns)+len(r.joined))
				r.joined = append(r.joined, c)
				list = append(list, "("+ref.lookUp(c.portable(parentAlias))+" LIMIT 1)")
			}
		}
		r.refs = append(r.refs, ref)
	}
	r.list = strings.Join(list, ", ")
	return r, nil
}

// each adapts yield to a query that selects the reader's list, and after it a stamp or nothing.
func (r *rowReader) each(yield func(connector.Row) error) func([][]byte) error {
	columns := slices.Concat(r.columns, r.joined)
	own := len(r.columns)
	return func(fields [][]byte) error {
		values := decode(columns, fields)
		out := connector.Row{Values: values[:own:own]}
		if len(r.refs) > 0 {
			out.Parents = make([][]row.Value, len(r.refs))
			for i := range r.refs {
				out.Parents[i] = r.refs[i].key(values)
			}
		}
		if len(fields) > len(columns) {
			out.Stamp = string(fields[len(columns)])
		}
		return yield(out)
	}
}

// Stream gives each row as it arrives.
func (s *snapshot) Stream(ctx context.Context, view *connector.View, filter connector.Filter, yield func(connector.Row) error) error {
	r, err := s.db.rowReader(ctx, view)
	if err != nil {
		return err
	}
	return s.readFiltered(ctx, r.selection, query{}, r.list, "", filter, r.each(yield))
}

// Fetch stamps each row with the transaction that last wrote it.
func (s *snapshot) Fetch(ctx context.Context, view *connector.View, keys [][]row.Value, yield func(connector.Row) error) error {
	r, err := s.db.rowReader(ctx, view)
	if err != nil {
		return err
	}
	if len(view.Key) == 0 {
		return errors.New("rows of a table with no key cannot be fetched by key")
	}
	if r.table.addressable {
		r.list += ", xmin"
	}
	fetch := func(keys [][]row.Value) (int64, error) {
		condition, params := r.matchKeys(r.table.sql(), keys)
		return s.read(ctx, query{table: r.table, sql: r.selectFrom(r.list, view.Where, condition), params: params}, r.each(yield))
	}
	rows, err := fetch(keys)
	if rows > 0 || !isBadValue(err) {
		return err
	}
	keys, err = s.storableKeys(ctx, r.selection, keys)
	if err == nil {
		_, err = fetch(keys)
	}
	return err
}

// storableKeys finds, by halving, the keys that the key's columns can hold. It reads no row, so that a row which cannot be
// read is never taken for a key that cannot be there.
func (s *snapshot) storableKeys(ctx context.Context, sel *selection, keys [][]row.Value) ([][]row.Value, error) {
	source, _, params := sel.keySource(keys)
	sql := "SELECT pg_catalog.count(ROW(keys.*)) FROM (" + source + ") keys"
	_, err := s.read(ctx, query{table: sel.table, sql: sql, params: params}, func([][]byte) error { return nil })
	switch {
	case !isBadValue(err):
		return keys, err
	case len(keys) <= 1:
		return nil, nil
	}
	first, err := s.storableKeys(ctx, sel, keys[:len(keys)/2])
	if err != nil {
		return nil, err
	}
	second, err := s.storableKeys(ctx, sel, keys[len(keys)/2:])
	return slices.Concat(first, second), err
}

// Dangling looks for the parent among all of its view's own rows, those outside its filter too.
func (s *snapshot) Dangling(ctx context.Context, view *connector.View, ref int, yield func(connector.Row) error) error {
	r, err := s.db.rowReader(ctx, view)
	if err != nil {
		return err
	}
	var conditions []string
	for _, c := range r.pick(view.Refs[ref].Columns) {
		conditions = append(conditions, "pg_catalog.num_nulls("+c.in(r.table.sql())+") = 0")
	}
	conditions = append(conditions, "NOT EXISTS ("+r.refs[ref].lookUp("")+")")
	return s.readFiltered(ctx, r.selection, query{}, r.list, strings.Join(conditions, " AND "), nil, r.each(yield))
}
