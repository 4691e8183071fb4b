package sqlite

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"
	"unicode/utf8"

	"sverka/internal/connector"
	"sverka/internal/connector/script"
	"sverka/internal/connector/sqlbase"
)

var _ script.Database = (*Database)(nil)

// scriptOpening stops the shell at the first error, since it would otherwise go on to the commit.
const scriptOpening = ".bail on\nPRAGMA foreign_keys = ON;\nBEGIN IMMEDIATE;\nPRAGMA defer_foreign_keys = ON;\n" +
	"CREATE TEMP TABLE sverka_failed (message, CONSTRAINT `the check on this line has failed, so nothing was written` CHECK (0));"

// ScriptDialect implements script.Database, for the sqlite3 shell.
func (*Database) ScriptDialect() script.Dialect {
	return script.Dialect{
		Opening: scriptOpening,
		Closing: func(int) string { return "DROP TABLE sverka_failed;\nCOMMIT;" },
		Check: func(rows, test, message string) string {
			return fmt.Sprintf("INSERT OR ROLLBACK INTO sverka_failed SELECT %s WHERE NOT (SELECT count(*) %s FROM %s)", literal(message), test, rows)
		},
		Together: func(statements []string) string { return strings.Join(statements, ";\n") }, // foreign keys are deferred
	}
}

// SpellChanges implements script.Database.
func (db *Database) SpellChanges(ctx context.Context, view *connector.View, changes []script.Change) (*script.Table, []script.Spelling, error) {
	s, hooks, err := db.beginRead(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer sqlbase.NewSnapshot(&db.engine, s, hooks).Close()
	speller := &sqlbase.Speller{Engine: writeEngine{db}, Session: s, Transaction: &transaction{session: s}, Literal: literal}
	return speller.SpellChanges(ctx, view, changes)
}

// literal spells a value so that it keeps its storage class. Text that the shell would not pass on goes as its bytes.
func literal(v driver.Value) string {
	switch v := v.(type) {
	case []byte:
		return fmt.Sprintf("x'%x'", v)
	case string:
		if !utf8.ValidString(v) || strings.ContainsAny(v, "\x00\r\x1a") {
			return fmt.Sprintf("CAST(x'%x' AS TEXT)", v)
		}
		return "'" + strings.ReplaceAll(v, "'", "''") + "'"
	default:
		return sqlbase.Spell(readLiteral(v))
	}
}
