package connector

import (
	"fmt"
	"slices"

	"sverka/internal/row"
)

// RowReader gives the values of each of a view's rows. An engine that cannot join follows references by one.
type RowReader func(view *View, yield func([]row.Value) error) error

// Referred returns the values of the reference in a row, or nil if one of them is NULL.
func (r Ref) Referred(values []row.Value) []row.Value {
	to := make([]row.Value, len(r.Columns))
	for i, column := range r.Columns {
		to[i] = values[column]
		if to[i].Null {
			return nil
		}
	}
	return to
}

// Join finds the key that each of a view's references leads to.
type Join struct {
	view   *View
	joined []*Parents // by reference; nil where its columns hold the parent's key themselves
}

// NewJoin reads the parents of the references that lead to other columns than a key.
func NewJoin(view *View, read RowReader) (Join, error) {
	join := Join{view: view, joined: make([]*Parents, len(view.Refs))}
	for i, ref := range view.Refs {
		if slices.EqualFunc(ref.ParentColumns, ref.Parent.Key, func(name string, key int) bool { return name == ref.Parent.Columns[key].Name }) {
			continue
		}
		var err error
		join.joined[i], err = ReadParents(ref, read)
		if err != nil {
			return join, err
		}
	}
	return join, nil
}

// Row returns a row with its Parents.
func (j Join) Row(values []row.Value) Row {
	result := Row{Values: values}
	for i, ref := range j.view.Refs {
		key := ref.Referred(values)
		if key != nil && j.joined[i] != nil {
			key = j.joined[i].Find(key)
		}
		result.Parents = append(result.Parents, key)
	}
	return result
}

// Parents is the keys of a table, by the values that a reference names.
type Parents struct {
	types []row.Type
	keys  map[string][]row.Value
}

// ReadParents reads all of a reference's parents into memory.
func ReadParents(ref Ref, read RowReader) (*Parents, error) {
	p := &Parents{keys: map[string][]row.Value{}}
	view := &View{Table: ref.Parent.Table}
	for _, name := range ref.ParentColumns {
		at := slices.IndexFunc(ref.Parent.Columns, func(c ViewColumn) bool { return c.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("%s has no column %s", view.Table.Name, name)
		}
		view.Columns = append(view.Columns, ref.Parent.Columns[at])
		p.types = append(p.types, ref.Parent.Columns[at].Type)
	}
	for _, key := range ref.Parent.Key {
		view.Columns = append(view.Columns, ref.Parent.Columns[key])
	}
	return p, read(view, func(values []row.Value) error {
		p.keys[p.canonical(values[:len(p.types)])] = slices.Clone(values[len(p.types):])
		return nil
	})
}

// Find returns the key of the parent that has these values, or nil.
func (p *Parents) Find(to []row.Value) []row.Value { return p.keys[p.canonical(to)] }

func (p *Parents) canonical(values []row.Value) string {
	var b row.Builder
	for i, value := range values {
		b.Value(p.types[i], value)
	}
	return string(b.Bytes())
}
