package sqlbase

import (
	"context"
	"database/sql/driver"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

const childAlias = "sverka_child"

func (t *tx) Lock(ctx context.Context, view *connector.View, keys [][]row.Value) (rows []apply.Row, err error) {
	w := t.targets[view]
	err = t.byKey(ctx, w.plan, w.selectRows(), t.dialect.ForUpdate, keys, func(stored []driver.Value) error {
		rows = append(rows, w.row(w.fields.values(stored), stored))
		return nil
	})
	return rows, t.blame(err)
}

func (t *tx) Search(ctx context.Context, view *connector.View, _ [][]row.Value, wanted func([]row.Value) bool) (rows []apply.Row, err error) {
	w := t.targets[view]
	err = t.session.Query(ctx, w.selectRows()+t.dialect.ForUpdate, nil, func(stored []driver.Value) error {
		if values := w.fields.values(stored); wanted(values) {
			rows = append(rows, w.row(values, stored))
		}
		return nil
	})
	return rows, t.blame(err)
}

// selectRows reads the view's columns and then, if they hold no key, the address.
func (w *target) selectRows() string {
	list := w.fields
	if len(w.key) == 0 {
		list = slices.Concat(list, w.address)
	}
	return "SELECT " + list.selected("") + " FROM " + w.quoted
}

func (w *target) row(values []row.Value, stored []driver.Value) apply.Row {
	address := stored[len(w.fields):]
	if len(w.key) > 0 {
		if address = pick(stored, w.view.Key); !w.hasSpellings() || !w.isOdd(address) {
			return apply.Row{Values: values}
		}
	}
	at := fingerprint(address)
	w.addresses[at] = keep(address)
	return apply.Row{Values: values, At: at}
}

// addressOf answers what a row holds in the address columns.
func (w *target) addressOf(r apply.Row) ([]driver.Value, error) {
	if r.At != "" {
		return w.addresses[r.At], nil
	}
	address, ok := w.key.probe(pick(r.Values, w.view.Key))
	if !ok {
		return nil, &apply.Fault{Message: "its key is not a valid value of its columns, so no statement can single it out"}
	}
	return address, nil
}

func (t *tx) Referrers(
	ctx context.Context, view *connector.View, ref *apply.Reference, parents []apply.Row, yield func(int, []row.Value),
) error {
	w := t.targets[view]
	query, child, err := t.referrersLookup(ctx, w, ref)
	if err != nil {
		return t.blame(err)
	}
	// A statement is asked about each parent once, and answers for none that only its collation finds.
	identity := func(address []driver.Value) string {
		if len(w.key) == 0 {
			return fingerprint(address)
		}
		return view.KeyUID(w.key.values(address))
	}
	for first := 0; first < len(parents); first += t.dialect.RowsPerStatement {
		asked := map[string][]int{}
		var probes [][]driver.Value
		for i := first; i < min(first+t.dialect.RowsPerStatement, len(parents)); i++ {
			address, err := w.addressOf(parents[i])
			if err != nil {
				return err
			}
			probes, asked[identity(address)] = append(probes, address), append(asked[identity(address)], i)
		}
		err := t.each(ctx, query, probes, func(_ int, stored []driver.Value) error {
			for _, i := range asked[identity(stored[:len(w.address)])] {
				if ref.View == nil {
					yield(i, nil)
				} else {
					yield(i, child.values(stored[len(w.address):]))
				}
			}
			return nil
		})
		if err != nil {
			return t.blame(err)
		}
	}
	return nil
}

// referrersLookup selects a parent's address and then, if the referring table is paired, that table's columns.
// The lock that it takes on the referring index keeps new referrers out.
func (t *tx) referrersLookup(ctx context.Context, w *target, ref *apply.Reference) (_ lookup, child fields, _ error) {
	referred, err := t.ownFields(ctx, w.table, ref.ParentColumns)
	if err != nil {
		return lookup{}, nil, err
	}
	referring := make(fields, len(referred))
	for i, name := range ref.Columns { // the columns of a declared key need no converting
		referring[i] = &field{Codec: referred[i].Codec, quoted: Quote(name)}
	}
	relation, list := ref.Relation, w.address.selected(parentAlias+".")
	if ref.View != nil {
		p, err := t.plan(ctx, ref.View)
		if err != nil {
			return lookup{}, nil, err
		}
		if referring, err = t.ownFields(ctx, p.table, ref.Columns); err != nil {
			return lookup{}, nil, err
		}
		child, relation, list = p.fields, p.quoted, list+", "+p.fields.selected(childAlias+".")
	}
	head := "SELECT " + list + " FROM " + w.quoted + " AS " + parentAlias +
		" JOIN " + relation + " AS " + childAlias + " ON " + referred.referredBy(childAlias, referring)
	return lookup{head: head, qualifier: parentAlias + ".", by: w.address, tail: t.dialect.ForShare}, child, nil
}

func (t *tx) Holders(ctx context.Context, view *connector.View, rows [][]row.Value, yield func(int, *apply.Unique, []row.Value)) error {
	w := t.targets[view]
	for _, index := range w.table.Indexes {
		columns, condition, ok := w.clash(&index)
		if !ok {
			continue
		}
		by, unique := pick(w.fields, columns), &apply.Unique{Name: index.Name}
		for _, f := range by {
			if f.Nullable {
				unique.Nullable = append(unique.Nullable, f.Name)
			}
		}
		query := "SELECT " + w.fields.selected("") + " FROM " + w.quoted + " WHERE " + condition + t.dialect.ForShare
		for i, values := range rows {
			args, err := by.parameters(pick(values, columns))
			if err != nil {
				continue // no row holds what the columns cannot
			}
			err = t.session.Query(ctx, query, args, func(stored []driver.Value) error {
				yield(i, unique, w.fields.values(stored))
				return nil
			})
			if err != nil {
				return t.blame(err)
			}
		}
	}
	return nil
}

// clash is the condition under which a stored row and new values of some columns clash on an index.
// It answers false unless the index is unique and the view has all its parts.
func (w *target) clash(index *Index) (columns []int, condition string, ok bool) {
	terms := make([]string, len(index.Parts))
	for i, part := range index.Parts {
		column := w.fields.index(part.Column)
		if column < 0 {
			return nil, "", false
		}
		f := w.fields[column]
		columns, terms[i] = append(columns, column), part.Form.Of(f.quoted)+" = "+part.Form.Of(f.Operand.Of("?"))
	}
	return columns, strings.Join(terms, " AND "), index.Unique
}
