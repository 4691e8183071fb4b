package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"sverka/internal/connector"
	"sverka/internal/connector/script"
	"sverka/internal/connector/sqlbase"
)

var _ script.Database = (*Database)(nil)

// ScriptDialect implements script.Database, for the mysql and mariadb clients.
//
// Outside a stored program, only a bad value for a setting raises an error with a text of one's own. A client may go on
// after an error, so the checks that pass are counted, and the commit depends on that.
func (*Database) ScriptDialect() script.Dialect {
	return script.Dialect{
		Opening: "charset utf8mb4\n" + settings + ";\nSET @sverka_passed = 0;\nSTART TRANSACTION;",
		Closing: func(checks int) string {
			return fmt.Sprintf("SET @sverka_end = IF(@sverka_passed = %d, 'COMMIT', 'DO `a check has failed, so nothing was written`');\n"+
				"PREPARE sverka_end FROM @sverka_end;\nEXECUTE sverka_end;\nROLLBACK; -- undoes nothing after a commit", checks)
		},
		Check: func(rows, test, message string) string {
			return fmt.Sprintf("SET @sverka_found = NULL; SELECT COUNT(*) INTO @sverka_found FROM %s FOR UPDATE;\n"+
				"SET sql_warnings = IF(@sverka_found %s, 'OFF', %s), @sverka_passed = @sverka_passed + 1", rows, test, literal(message))
		},
		Together: func(statements []string) string { return strings.Join(statements, ";\n") }, // InnoDB defers nothing
	}
}

// SpellChanges implements script.Database.
func (db *Database) SpellChanges(ctx context.Context, view *connector.View, changes []script.Change) (*script.Table, []script.Spelling, error) {
	s, err := db.connectWith(ctx, []string{allowInvalidDates}, "START TRANSACTION READ ONLY")
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()
	speller := &sqlbase.Speller{Engine: writeEngine{Database: db}, Session: s, Transaction: &transaction{engine: &db.engine, session: s}, Literal: literal}
	return speller.SpellChanges(ctx, view, changes)
}

var literalEscapes = strings.NewReplacer(`\`, `\\`, "'", "''", "\x00", `\0`, "\n", `\n`, "\r", `\r`, "\x1a", `\Z`)

// literal spells a value under the session's settings. A float gets an exponent, without which it would be a decimal.
func literal(v driver.Value) string {
	switch v := v.(type) {
	case int64, uint64:
		return fmt.Sprint(v)
	case float32:
		return strconv.FormatFloat(float64(v), 'e', -1, 64)
	case float64:
		return strconv.FormatFloat(v, 'e', -1, 64)
	}
	text := sqlbase.Spell(v)
	if !utf8.ValidString(text) {
		return fmt.Sprintf("x'%x'", text)
	}
	return "'" + literalEscapes.Replace(text) + "'"
}
