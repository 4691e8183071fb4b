package connector

import (
	"fmt"
	"slices"

	"sverka/internal/row"
)

// Joiner follows references for an engine that cannot join.
type Joiner struct {
	// Read gives the values of each of a view's rows.
	Read func(view *View, yield func([]row.Value) error) error

	// Unset is a text that, like NULL, stands for no reference. It may be empty.
	Unset string
}

// referred returns the values of a reference in a row, or nil if it is not set.
func (j Joiner) referred(ref Ref, values []row.Value) []row.Value {
	to := make([]row.Value, len(ref.Columns))
	for i, column := range ref.Columns {
		to[i] = values[column]
		if to[i].Null || j.Unset != "" && to[i].Text == j.Unset {
			return nil
		}
	}
	return to
}

// Dangles returns the test of whether a row's reference is set and leads nowhere. It holds the parents in memory.
func (j Joiner) Dangles(ref Ref) (func(values []row.Value) bool, error) {
	p, err := j.readParents(ref)
	return func(values []row.Value) bool {
		to := j.referred(ref, values)
		return to != nil && p.find(to) == nil
	}, err
}

// Join finds the key that each of a view's references leads to.
type Join struct {
	joiner Joiner
	view   *View
	joined []*parents // by reference; nil where its columns hold the parent's key themselves
}

// Join reads the parents of the references that lead to other columns than a key.
func (j Joiner) Join(view *View) (Join, error) {
	join := Join{joiner: j, view: view, joined: make([]*parents, len(view.Refs))}
	for i, ref := range view.Refs {
		if slices.EqualFunc(ref.ParentColumns, ref.Parent.Key, func(name string, key int) bool { return name == ref.Parent.Columns[key].Name }) {
			continue
		}
		var err error
		join.joined[i], err = j.readParents(ref)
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
		key := j.joiner.referred(ref, values)
		if key != nil && j.joined[i] != nil {
			key = j.joined[i].find(key)
		}
		result.Parents = append(result.Parents, key)
	}
	return result
}

// parents is the keys of a table, by the values that a reference names.
type parents struct {
	types []row.Type
	keys  map[string][]row.Value
}

func (j Joiner) readParents(ref Ref) (*parents, error) {
	p := &parents{keys: map[string][]row.Value{}}
	view := &View{Table: ref.Parent.Table}
	for _, name := range ref.ParentColumns {
		at := slices.IndexFunc(ref.Parent.Columns, func(c ViewColumn) bool { return c.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("%s has no compared column %s", view.Table.Name, name)
		}
		view.Columns = append(view.Columns, ref.Parent.Columns[at])
		p.types = append(p.types, ref.Parent.Columns[at].Type)
	}
	for _, key := range ref.Parent.Key {
		view.Columns = append(view.Columns, ref.Parent.Columns[key])
	}
	return p, j.Read(view, func(values []row.Value) error {
		p.keys[p.canonical(values[:len(p.types)])] = slices.Clone(values[len(p.types):])
		return nil
	})
}

// find returns the key of the parent that has these values, or nil.
func (p *parents) find(to []row.Value) []row.Value { return p.keys[p.canonical(to)] }

func (p *parents) canonical(values []row.Value) string {
	var b row.Builder
	for i, value := range values {
		b.Value(p.types[i], value)
	}
	return string(b.Bytes())
}
