package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// Describe implements connector.Querier. The server parses the query, and does not run it.
func (db *Database) Describe(ctx context.Context, query string) ([]connector.Column, error) {
	columns, err := db.queryColumns(ctx, query)
	described := make([]connector.Column, len(columns))
	for i, c := range columns {
		described[i] = c.Column
	}
	return described, err
}

func (db *Database) queryColumns(ctx context.Context, query string) ([]*column, error) {
	if known, ok := db.queries.Load(query); ok {
		return known.([]*column), nil
	}
	if db.types.Load() == nil {
		if _, err := db.Catalog(ctx); err != nil {
			return nil, err
		}
	}
	fields, names, err := db.resultOf(ctx, "SELECT * FROM "+connector.Subquery(query)+" AS query")
	if err != nil {
		return nil, err
	}
	types := *db.types.Load()
	columns := make([]*column, len(fields))
	for i, field := range fields {
		if types[field.DataTypeOID] == nil {
			return nil, fmt.Errorf("the type of %s was created after the catalog was read; run again", field.Name)
		}
		c := &column{
			Column: connector.Column{Name: field.Name, Type: types.meaning(field.DataTypeOID), Native: string(names[i])},
			number: i + 1,
			base:   types.base(field.DataTypeOID),
		}
		c.domain = c.base.oid != field.DataTypeOID
		c.loose = c.Type.Kind == row.Text // its collation is not known
		columns[i] = c
	}
	db.queries.Store(query, columns)
	return columns, nil
}

// resultOf returns the fields of a statement's result, and the names of their types.
func (db *Database) resultOf(ctx context.Context, sql string) ([]pgconn.FieldDescription, record, error) {
	pooled, _, err := db.acquireWith(ctx, db.beginReading())
	if err != nil {
		return nil, nil, err
	}
	defer pooled.Release() // the pool discards a connection that a failure has left in a transaction
	conn := pooled.Conn().PgConn()
	statement, err := conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return nil, nil, err
	}
	names := make([]string, len(statement.Fields))
	for i, field := range statement.Fields {
		names[i] = fmt.Sprintf("pg_catalog.format_type(%d, %d)", field.DataTypeOID, field.TypeModifier)
	}
	results, err := execScript(ctx, conn, "SELECT "+strings.Join(names, ", ")+"; ROLLBACK")
	if err != nil {
		return nil, nil, err
	}
	return statement.Fields, results[0][0], nil
}
