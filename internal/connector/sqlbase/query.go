package sqlbase

import (
	"context"
	"database/sql/driver"

	"sverka/internal/connector"
)

// ResultColumn is what a driver tells of a column of a result.
type ResultColumn struct {
	Name, TypeName   string
	Precision, Scale int
}

// From is the item of FROM for a table or, if query is not empty, for that under the table's name.
func (d Dialect) From(name, query string) string {
	if query == "" {
		return d.Quote(name)
	}
	return connector.Subquery(query) + " AS " + d.Quote(name)
}

// Describe is connector.Querier's, in a session whose read-only transaction has begun.
func Describe(ctx context.Context, engine Engine, s *Session, query string) ([]connector.Column, error) {
	columns, err := queryColumns(ctx, engine, s, query)
	described := make([]connector.Column, len(columns))
	for i, c := range columns {
		described[i] = c.Column
	}
	return described, err
}

func queryColumns(ctx context.Context, engine Engine, s *Session, query string) ([]*Column, error) {
	prepared, err := s.prepare(ctx, s.dialect.Limit("SELECT * FROM "+s.dialect.From("query", query), 0))
	if err != nil {
		return nil, err
	}
	rows, err := prepared.QueryContext(ctx, nil)
	if err != nil {
		return nil, err
	}
	var columns []*Column
	for i, name := range rows.Columns() {
		result := ResultColumn{Name: name, TypeName: rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)}
		if precision, scale, ok := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i); ok {
			result.Precision = int(precision)
			result.Scale = int(scale)
		}
		columns = append(columns, engine.QueryColumn(result))
	}
	return columns, rows.Close()
}

func (r *reader) tableOrQuery(ctx context.Context, of *connector.Table) (*Table, error) {
	if of.Kind != connector.KindQuery {
		return r.table(ctx, of.Name)
	}
	if r.queries[of] == nil {
		columns, err := queryColumns(ctx, r.engine, r.session, of.Query)
		if err != nil {
			return nil, err
		}
		r.queries[of] = &Table{Name: of.Name, Columns: columns, Query: of.Query, Scanned: true}
	}
	return r.queries[of], nil
}
