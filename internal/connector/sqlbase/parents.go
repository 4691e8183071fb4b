package sqlbase

import (
	"context"
	"database/sql/driver"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// parentAlias names the row referred to. The table itself keeps its name, which the user's filter may use.
const parentAlias = "sverka_parent"

// rowQuery selects a view's columns, and after them the keys of those parents that must be looked up.
type rowQuery struct {
	head    clause
	fields  fields
	parents []parent
}

// parent is how the key of the row referred to is found.
type parent struct {
	columns []int  // of the view that refers
	spelt   []int  // those that spell the parent's key, in its order; nil if the reference is to another unique key
	joined  fields // the parent's key, when it is looked up
	from    clause // FROM and WHERE of a subquery for the parent's row
}

func (r *reader) rowQuery(ctx context.Context, p *selection) (*rowQuery, error) {
	q := &rowQuery{head: plain("SELECT " + p.fields.selected("")), fields: p.fields}
	for i := range p.view.Refs {
		parent, err := r.parent(ctx, p, &p.view.Refs[i])
		if err != nil {
			return nil, err
		}
		for _, f := range parent.joined {
			parentKey := concat(plain("SELECT "+f.Select.Of(parentAlias+"."+f.quoted)), parent.from)
			q.head = concat(q.head, plain(", ("), r.dialect.limit(parentKey, 1), plain(")"))
		}
		q.parents = append(q.parents, parent)
	}
	q.head.sql += " FROM " + p.from
	return q, nil
}

func (r *reader) parent(ctx context.Context, child *selection, ref *connector.Ref) (parent, error) {
	p, err := r.selection(ctx, ref.Parent)
	if err != nil {
		return parent{}, err
	}
	referred, err := r.ownFields(ctx, p.table, ref.ParentColumns)
	if err != nil {
		return parent{}, err
	}
	match := referred.referredBy(child.quoted, pick(child.fields, ref.Columns))
	found := parent{columns: ref.Columns, from: concat(plain(" FROM "), p.ownRows(), plain(" AS "+parentAlias+" WHERE "+match))}
	for _, f := range p.key {
		at := referred.index(f.Name)
		if at < 0 {
			found.spelt = nil
			found.joined = p.key
			break
		}
		found.spelt = append(found.spelt, ref.Columns[at])
		// Under a collation "osl" refers to "Osl". Only a number is sure to be the very key that it refers to.
		if f.as.Kind != row.Number || child.fields[ref.Columns[at]].as.Kind != row.Number {
			found.joined = p.key
		}
	}
	return found, nil
}

func (q *rowQuery) row(stored []driver.Value) connector.Row {
	r := connector.Row{Values: q.fields.values(stored)}
	if len(q.parents) > 0 {
		r.Parents = make([][]row.Value, len(q.parents))
	}
	rest := stored[len(q.fields):]
	for i, parent := range q.parents {
		joined := rest[:len(parent.joined)]
		rest = rest[len(joined):]
		switch {
		case slices.ContainsFunc(parent.columns, func(column int) bool { return r.Values[column].Null }):
		case slices.ContainsFunc(joined, func(v driver.Value) bool { return v != nil }):
			r.Parents[i] = parent.joined.values(joined)
		case parent.spelt != nil:
			r.Parents[i] = pick(r.Values, parent.spelt)
		}
	}
	return r
}
