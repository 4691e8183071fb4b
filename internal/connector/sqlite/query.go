package sqlite

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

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

// semicolonsAndQuotes matches a semicolon, and each kind of string, quoted name and comment, in which one means nothing.
var semicolonsAndQuotes = regexp.MustCompile(`;|'[^']*'|"[^"]*"|\x60[^\x60]*\x60|\[[^\]]*\]|--[^\n]*|/\*(?s:.*?)(?:\*/|$)`)

// checkSingleStatement refuses what the other engines refuse by themselves. This driver would run every statement of the text,
// so a user's query or filter could end the read-only transaction that it runs in.
func checkSingleStatement(statement string) error {
	if strings.Contains(statement, ";") && slices.Contains(semicolonsAndQuotes.FindAllString(statement, -1), ";") {
		return errors.New("a query or a filter must be one statement, and this has a semicolon before its end")
	}
	return nil
}
