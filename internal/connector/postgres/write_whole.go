package postgres

import (
	"context"
	"fmt"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

func (tx *writeTx) Whole(ctx context.Context, view, whole *connector.View, rows []apply.Row, yield func(int, []row.Value)) error {
	t := tx.tables[view]
	all, err := tx.db.selection(ctx, whole)
	if err != nil {
		return err
	}
	var s statement
	f := rowSource{statement: &s}
	condition := f.locate(t, rows)
	sql := fmt.Sprintf("SELECT s.n, %s FROM %s JOIN %s t ON %s", selectList("t", all.columns), f.from(), t.table.from(), condition)
	_, err = tx.query(ctx, sql, s.params, func(r record) { yield(ordinal(r[0]), decode(all.columns, r[1:])) })
	return err
}
