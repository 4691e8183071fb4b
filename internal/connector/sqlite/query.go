package sqlite

import (
	"context"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

// Describe implements connector.Querier.
func (db *Database) Describe(ctx context.Context, query string) ([]connector.Column, error) {
	s, hooks, err := db.beginRead(ctx)
	if err != nil {
		return nil, err
	}
	defer sqlbase.NewSnapshot(&db.engine, s, hooks).Close()
	return sqlbase.Describe(ctx, &db.engine, s, query)
}

// QueryColumn takes an expression, which has no declared type, for a column that was declared with none.
func (*engine) QueryColumn(result sqlbase.ResultColumn) *sqlbase.Column {
	affinity := affinityOf(result.TypeName, false)
	column := &sqlbase.Column{Nullable: true, Details: affinity}
	column.Name = result.Name
	column.Native = result.TypeName
	column.Type = typeOf(result.TypeName, affinity)
	return column
}
