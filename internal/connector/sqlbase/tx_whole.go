package sqlbase

import (
	"context"
	"database/sql/driver"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// rowMark tells a stored row from all those that differ from it in the view, or in their address.
type rowMark struct {
	at   string
	hash row.Hash
}

// wantedAt is the rows that are asked for at one address, by their indexes. Several may share an address that is not unique.
type wantedAt struct {
	address []driver.Value
	indexes map[rowMark][]int
}

func (t *tx) Whole(ctx context.Context, view, whole *connector.View, rows []apply.Row, yield func(int, []row.Value)) error {
	w := t.writing[view]
	all := make(fields, len(whole.Columns))
	for i := range whole.Columns {
		var err error
		all[i], err = t.field(ctx, w.table, whole.Columns[i].Name, &whole.Columns[i].As)
		if err != nil {
			return t.blame(err)
		}
	}
	wanted, err := w.groupByAddress(rows)
	if err != nil {
		return err
	}
	own := w.rowFields()
	l := lookup{
		head: plain("SELECT " + slices.Concat(own, all).selected("") + " FROM " + w.quoted),
		by:   w.address,
		tail: plain(t.dialect.ForUpdate),
	}
	// A statement answers only for its own addresses, since a collation may bring it the rows of others too.
	for chunk := range slices.Chunk(wanted, t.dialect.RowsPerStatement) {
		indexes := map[rowMark][]int{}
		var probes [][]driver.Value
		for _, at := range chunk {
			probes = append(probes, at.address)
			for mark, some := range at.indexes {
				indexes[mark] = some
			}
		}
		take := func(_ int, stored []driver.Value) error {
			found := w.row(w.fields.values(stored), stored[:len(own)])
			mark := rowMark{at: found.At, hash: w.exactHash(found.Values)}
			if left := indexes[mark]; len(left) > 0 {
				yield(left[0], all.values(stored[len(own):]))
				indexes[mark] = left[1:]
			}
			return nil
		}
		for _, condition := range w.ownRowsFirst() {
			l.condition = condition
			if err := t.each(ctx, l, probes, take); err != nil {
				return t.blame(err)
			}
		}
	}
	return nil
}

// ownRowsFirst splits the rows at an address by the filter. Another's row may be like an own one in every compared
// column, and must not be taken for it.
func (w *writeTable) ownRowsFirst() []clause {
	filter := w.view.OwnWhere()
	if filter == "" {
		return []clause{w.meets("")}
	}
	return []clause{w.meets(filter), w.meets("CASE WHEN (" + filter + "\n) THEN 0 ELSE 1 END = 1")}
}

func (w *writeTable) groupByAddress(rows []apply.Row) ([]*wantedAt, error) {
	var wanted []*wantedAt
	byAddress := make(map[string]*wantedAt, len(rows))
	for i, r := range rows {
		address, err := w.addressOf(r)
		if err != nil {
			return nil, err
		}
		id := fingerprint(address)
		if byAddress[id] == nil {
			byAddress[id] = &wantedAt{address: address, indexes: map[rowMark][]int{}}
			wanted = append(wanted, byAddress[id])
		}
		mark := rowMark{at: r.At, hash: w.exactHash(r.Values)}
		byAddress[id].indexes[mark] = append(byAddress[id].indexes[mark], i)
	}
	return wanted, nil
}
