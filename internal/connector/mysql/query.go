package mysql

import (
	"context"
	"fmt"
	"math"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

// Describe implements connector.Querier.
func (db *Database) Describe(ctx context.Context, query string) ([]connector.Column, error) {
	s, err := db.connect(ctx, "START TRANSACTION READ ONLY")
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return sqlbase.Describe(ctx, &db.engine, s, query)
}

// QueryColumn knows only as much as reading needs. A result tells no length, members or collation.
func (*engine) QueryColumn(result sqlbase.ResultColumn) *sqlbase.Column {
	name, unsigned := strings.CutPrefix(strings.ToLower(result.TypeName), "unsigned ")
	native := &columnType{name: name, full: name, bytes: math.MaxInt32, fraction: 6}
	switch {
	case name == "enum" || name == "null" || name == "set" || strings.HasSuffix(name, "char") || strings.HasSuffix(name, "text"):
		if name != "char" {
			native.name = "longtext"
		}
		native.charset = "utf8mb4" // the session's, in which the result comes
		native.collation = "utf8mb4_bin"
	case name == "decimal":
		native.precision = result.Precision
		native.scale = result.Scale
		native.full = fmt.Sprintf("decimal(%d,%d)", result.Precision, result.Scale)
	case name == "bit":
		native.precision = 64
	}
	if unsigned {
		native.full += " unsigned"
	}
	column := &sqlbase.Column{Nullable: true, Details: native}
	column.Name = result.Name
	column.Native = native.full
	column.Type = row.Type{Kind: native.kind(), Textual: native.kind() == row.Bytes, Notation: native.notation()}
	if name == "bit" {
		column.Type.Kind = row.Number // its ones and zeros cannot be spelt without its width
	}
	return column
}
