package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// settings make a value's text the same whatever the server, database, role or URL has set.
// The search_path is left alone, since triggers and the user's row filter depend on it.
func settings(version int, encoding string) []string {
	list := []string{
		"timezone = 'UTC'",
		"datestyle = 'ISO, YMD'",
		"intervalstyle = postgres",
		"extra_float_digits = 3",
		"bytea_output = hex",
		"lc_monetary = 'C'",
		"xmloption = content",
		"array_nulls = on",
		"standard_conforming_strings = on",
		"quote_all_identifiers = off",
		"row_security = off", // rows that a policy would hide become an error
		"idle_in_transaction_session_timeout = 0",
		"jit = off", // compiling costs more than it saves on a plain scan
	}
	if version >= 17 {
		list = append(list, "transaction_timeout = 0")
	}
	if encoding == "SQL_ASCII" {
		// Such a database holds bytes in no known encoding, which pass only if nobody checks them.
		list = append(list, "client_encoding = SQL_ASCII")
	}
	return list
}

// localSettings applies the settings to the transaction alone, so that a pooler hands none of them to its other clients.
func (db *Database) localSettings() string {
	return "SET LOCAL " + strings.Join(slices.Concat(db.settings, db.timeoutSettings()), "; SET LOCAL ") + ";"
}

func (db *Database) beginReading() string {
	return "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;" + db.localSettings()
}

// record is a row of a result in text, where NULL is nil.
type record = [][]byte

// execScript runs statements in one round trip, and returns the rows of each SELECT among them.
func execScript(ctx context.Context, conn *pgconn.PgConn, sql string) ([][]record, error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, err
	}
	var selected [][]record
	for _, result := range results {
		if result.CommandTag.Select() {
			selected = append(selected, result.Rows)
		}
	}
	return selected, nil
}

// runScript runs a script on a connection of the pool.
func (db *Database) runScript(ctx context.Context, sql string) ([][]record, error) {
	conn, results, err := db.acquireWith(ctx, sql)
	if err != nil {
		return nil, err
	}
	conn.Release()
	return results, nil
}

// acquireWith takes a connection from the pool and runs a script on it, which must be safe to run twice.
// The pool sends no ping, which would cost a round trip, so the script is the first to notice a connection that has died.
func (db *Database) acquireWith(ctx context.Context, sql string) (*pgxpool.Conn, [][]record, error) {
	for retried := false; ; retried = true {
		conn, err := db.pool.Acquire(ctx)
		if err != nil {
			return nil, nil, err
		}
		results, err := execScript(ctx, conn.Conn().PgConn(), sql)
		if err == nil {
			return conn, results, nil
		}
		lost := conn.Conn().IsClosed() && ctx.Err() == nil
		conn.Release()
		if !lost || retried {
			return nil, nil, err
		}
		db.pool.Reset() // the other idle ones have probably died with it
	}
}

func isTrue(field []byte) bool { return string(field) == "t" }

// quote spells a name, with its schema if it is given one.
func quote(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	return strings.Join(quoted, ".")
}

// literal spells text, which must hold no NUL, as a constant.
func literal(text string) string {
	return "E'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", "''") + "'"
}

// isBadValue reports whether the server refused a value for its type or its encoding.
func isBadValue(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(failure.Code, "22") || failure.Code == "54000")
}

// isWithheld reports whether the server denies a function to this user, or lacks it, as managed services may.
func isWithheld(err error) bool {
	const denied, undefinedFunction, unsupported = "42501", "42883", "0A000"
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains([]string{denied, undefinedFunction, unsupported}, failure.Code)
}

// explain words the server's refusal to read a table.
func (db *Database) explain(t *table, err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok || failure.Code != "42501":
		return explainTimeout(err)
	case failure.Routine == "check_enable_rls": // the message itself may be in any language
		return fmt.Errorf("row-level security may hide rows of %s from %q; use a role that sees every row (BYPASSRLS): %w", t.Entity(), db.role, err)
	default:
		return fmt.Errorf("%q may not read %s, or a table that it refers to: %w", db.role, t.Entity(), err)
	}
}
