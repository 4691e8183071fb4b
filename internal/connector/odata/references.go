package odata

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// references finds the key that each of a view's references leads to.
type references struct {
	view   *connector.View
	joined []*parents // by reference; nil where its columns hold the parent's key themselves
}

func (s *snapshot) references(ctx context.Context, view *connector.View) (references, error) {
	refs := references{view: view, joined: make([]*parents, len(view.Refs))}
	for i, ref := range view.Refs {
		if !slices.EqualFunc(ref.ParentColumns, ref.Parent.Key, func(name string, key int) bool { return name == ref.Parent.Columns[key].Name }) {
			var err error
			refs.joined[i], err = s.parents(ctx, ref)
			if err != nil {
				return refs, err
			}
		}
	}
	return refs, nil
}

func (r references) row(values []row.Value) connector.Row {
	result := connector.Row{Values: values}
	for i, ref := range r.view.Refs {
		key := referred(ref, values)
		if key != nil && r.joined[i] != nil {
			key = r.joined[i].find(key)
		}
		result.Parents = append(result.Parents, key)
	}
	return result
}

// referred gives a reference's values, or nil if it is not set.
func referred(ref connector.Ref, values []row.Value) []row.Value {
	to := make([]row.Value, len(ref.Columns))
	for i, column := range ref.Columns {
		to[i] = values[column]
		if to[i].Null || to[i].Text == emptyRef {
			return nil
		}
	}
	return to
}

// parents is the keys of a table by the values that a reference names.
type parents struct {
	types []row.Type
	keys  map[string][]row.Value
}

func (s *snapshot) parents(ctx context.Context, ref connector.Ref) (*parents, error) {
	p := &parents{keys: map[string][]row.Value{}}
	view := &connector.View{Table: ref.Parent.Table}
	for _, name := range ref.ParentColumns {
		at := slices.IndexFunc(view.Table.Columns, func(c connector.Column) bool { return c.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("%s has no field %s", view.Table.Name, name)
		}
		view.Columns = append(view.Columns, connector.ViewColumn{Column: view.Table.Columns[at]})
		p.types = append(p.types, view.Table.Columns[at].Type)
	}
	for _, key := range ref.Parent.Key {
		view.Columns = append(view.Columns, ref.Parent.Columns[key])
	}
	return p, s.each(ctx, view, func(values []row.Value) error {
		p.keys[p.canonical(values[:len(p.types)])] = values[len(p.types):]
		return nil
	})
}

func (p *parents) find(to []row.Value) []row.Value { return p.keys[p.canonical(to)] }

func (p *parents) canonical(values []row.Value) string {
	var b row.Builder
	for i, value := range values {
		b.Value(p.types[i], value)
	}
	return string(b.Bytes())
}
