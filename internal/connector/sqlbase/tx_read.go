package sqlbase

import (
	"context"
	"database/sql/driver"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

func (t *tx) Lock(
	ctx context.Context, view *connector.View, filter string, keys [][]row.Value, wanted func([]row.Value) bool,
) (rows []apply.Row, err error) {
	w := t.writing[view]
	l := lookup{head: w.selectRows(), by: w.key, condition: w.meets(filter), tail: plain(t.dialect.ForUpdate)}
	err = t.byKey(ctx, w.selection, l, keys, func(stored []driver.Value) error {
		if values := w.fields.values(stored); wanted(values) {
			rows = append(rows, w.row(values, stored))
		}
		return nil
	})
	return rows, t.blame(err)
}

func (t *tx) Search(
	ctx context.Context, view *connector.View, filter string, _ [][]row.Value, wanted func([]row.Value) bool,
) (rows []apply.Row, err error) {
	w := t.writing[view]
	err = t.query(ctx, concat(w.selectRows(), where(w.meets(filter)), plain(t.dialect.ForUpdate)), func(stored []driver.Value) error {
		if values := w.fields.values(stored); wanted(values) {
			rows = append(rows, w.row(values, stored))
		}
		return nil
	})
	return rows, t.blame(err)
}

// rowFields are the view's columns and then, if they hold no key, the address.
func (w *writeTable) rowFields() fields {
	if len(w.key) == 0 {
		return slices.Concat(w.fields, w.address)
	}
	return w.fields
}

func (w *writeTable) selectRows() clause {
	return plain("SELECT " + w.rowFields().selected("") + " FROM " + w.quoted)
}

func (w *writeTable) row(values []row.Value, stored []driver.Value) apply.Row {
	address := stored[len(w.fields):]
	if len(w.key) > 0 {
		address = pick(stored, w.view.Key)
		if !w.hasSpellings() || !w.isOdd(address) {
			return apply.Row{Values: values}
		}
	}
	at := fingerprint(address)
	w.addresses[at] = keep(address)
	return apply.Row{Values: values, At: at}
}

// addressOf returns what a row holds in the address columns.
func (w *writeTable) addressOf(r apply.Row) ([]driver.Value, error) {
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
	w := t.writing[view]
	query, child, err := t.referrersLookup(ctx, w, ref)
	if err != nil {
		return t.blame(err)
	}
	// A statement is asked about each parent once, and a parent that only the collation matches is left out.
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
			probes = append(probes, address)
			asked[identity(address)] = append(asked[identity(address)], i)
		}
		err := t.each(ctx, query, probes, func(_ int, stored []driver.Value) error {
			for _, i := range asked[identity(stored[:len(w.address)])] {
				yield(i, ownValues(child, stored[len(w.address):]))
			}
			return nil
		})
		if err != nil {
			return t.blame(err)
		}
	}
	return nil
}

// ownValues reads a selection's ownFlag and the fields after it. It returns nil for another's row.
func ownValues(fs fields, stored []driver.Value) []row.Value {
	if stored[0] == nil {
		return nil
	}
	return fs.values(stored[1:])
}

// referrersLookup selects a parent's address and then what ownValues reads, which is nothing unless the referring table
// is paired. The lock that it takes on the referring index keeps new referrers out.
func (t *tx) referrersLookup(ctx context.Context, w *writeTable, ref *apply.Reference) (_ lookup, child fields, _ error) {
	referred, err := t.ownFields(ctx, w.table, ref.ParentColumns)
	if err != nil {
		return lookup{}, nil, err
	}
	referring := make(fields, len(referred))
	for i, name := range ref.Columns { // the columns of a declared key need no converting
		referring[i] = &field{Codec: referred[i].Codec, quoted: t.dialect.Quote(name)}
	}
	relation := ref.Relation
	list := plain("NULL")
	var only clause
	if ref.View != nil {
		p, err := t.selection(ctx, ref.View)
		if err != nil {
			return lookup{}, nil, err
		}
		referring, err = t.ownFields(ctx, p.table, ref.Columns)
		if err != nil {
			return lookup{}, nil, err
		}
		child = p.fields
		relation = p.quoted
		list = concat(p.ownFlag(), plain(", "+p.fields.selected("")))
		if ref.OwnRowsOnly(w.view) {
			only = p.own()
		}
	}
	// Each table's filter must see its own columns alone, so the parents' come from a subquery, under other names.
	parent, parentList := t.dialect.renamed(slices.Concat(w.address, referred))
	address := parent[:len(w.address)]
	match := parent[len(w.address):].referredBy(relation, referring)
	head := concat(plain("SELECT "+address.selected(parentAlias+".")+", "), list, plain(" FROM (SELECT "+parentList+" FROM "+w.quoted))
	tail := concat(plain(t.dialect.ForShare+") AS "+parentAlias+" JOIN "+relation+" ON "+match), where(only), plain(t.dialect.ForShare))
	return lookup{head: head, by: w.address, condition: w.own(), tail: tail}, child, nil
}

// renamed returns the fields under names that no user's column has, and the list that selects them so.
func (d Dialect) renamed(fs fields) (fields, string) {
	aliases := make(fields, len(fs))
	list := make([]string, len(fs))
	for i, f := range fs {
		alias := *f
		alias.quoted = d.Quote("sverka " + strconv.Itoa(i))
		aliases[i] = &alias
		list[i] = f.quoted + " AS " + alias.quoted
	}
	return aliases, strings.Join(list, ", ")
}

func (t *tx) Holders(ctx context.Context, view *connector.View, rows [][]row.Value, yield func(int, *apply.Unique, []row.Value)) error {
	w := t.writing[view]
	for _, index := range w.table.Indexes {
		columns, condition, ok := w.clash(&index)
		if !ok {
			continue
		}
		by := pick(w.fields, columns)
		unique := &apply.Unique{Name: index.Name}
		for _, f := range by {
			if f.Nullable {
				unique.Nullable = append(unique.Nullable, f.Name)
			}
		}
		head := concat(plain("SELECT "), w.ownFlag(), plain(", "+w.fields.selected("")+" FROM "+w.quoted))
		query := head.sql + " WHERE " + condition.sql + t.dialect.ForShare
		for i, values := range rows {
			args, err := by.parameters(pick(values, columns))
			if err != nil {
				continue // no row holds what the columns cannot
			}
			err = t.session.Query(ctx, query, slices.Concat(head.args, condition.args, args), func(stored []driver.Value) error {
				yield(i, unique, ownValues(w.fields, stored))
				return nil
			})
			if err != nil {
				return t.blame(err)
			}
		}
	}
	return nil
}

// clash is the condition under which a stored row and new values of some columns clash on an index. Their parameters
// follow those that it has. It returns false unless the index is unique and each part is a column or a constant of the view.
func (w *writeTable) clash(index *Index) (columns []int, condition clause, ok bool) {
	var constants, compared []clause
	added := w.added()
	for _, part := range index.Parts {
		term := func(f *field, args ...driver.Value) clause {
			return clause{part.Form.Of(f.quoted) + " = " + part.Form.Of(f.Operand.Of(placeholder)), args}
		}
		column := w.fields.index(part.Column)
		switch at := slices.IndexFunc(added, func(c constant) bool { return c.field.Name == part.Column }); {
		case at >= 0:
			constants = append(constants, term(added[at].field, added[at].stored))
		case column >= 0:
			columns = append(columns, column)
			compared = append(compared, term(w.fields[column]))
		default:
			return nil, clause{}, false
		}
	}
	return columns, allOf(append(constants, compared...)...), index.Unique
}
