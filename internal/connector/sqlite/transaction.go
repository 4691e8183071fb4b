package sqlite

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"modernc.org/sqlite"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/connector/sqlbase"
)

const foreignKeyFailed = "FOREIGN KEY constraint failed"

// transaction is a sqlbase.Transaction.
type transaction struct {
	session *sqlbase.Session
	options connector.WriteOptions
	dropped []string // the definitions of the triggers that are off
}

func (t *transaction) Prepare(ctx context.Context, table *sqlbase.Table) (rules sqlbase.Rules, err error) {
	own := table.Details.(*details)
	rules.Referrers = own.referrers
	if slices.Contains(words(own.definition), "CONFLICT") {
		// ON CONFLICT REPLACE would delete the row in the way. The override is not used otherwise, since it also
		// overrides each OR IGNORE inside the table's triggers.
		rules.OnConflict = "OR ABORT "
	}
	triggers, err := t.session.Texts(ctx,
		"SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE ORDER BY rowid", table.Name)
	if err != nil {
		return rules, err
	}
	if t.options.TriggersOff {
		return rules, t.drop(ctx, triggers)
	}
	rules.Triggers = len(triggers) > 0
	rules.DeleteTriggers = slices.ContainsFunc(triggers, func(r []string) bool {
		return strings.Contains(strings.Join(words(r[1]), " "), "DELETE ON")
	})
	return rules, nil
}

func words(sql string) []string {
	return strings.FieldsFunc(strings.ToUpper(sql), func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
}

// drop turns triggers off until Finish. That is part of the transaction, so no other connection sees them gone.
func (t *transaction) drop(ctx context.Context, triggers [][]string) error {
	var definitions []string
	for _, r := range triggers {
		if err := t.session.Run(ctx, "DROP TRIGGER "+dialect.Quote(r[0])); err != nil {
			return err
		}
		definitions = append(definitions, r[1])
	}
	t.dropped = append(t.dropped, definitions...)
	return nil
}

func (t *transaction) Finish(ctx context.Context) error { return t.session.Run(ctx, t.dropped...) }

// Deferred checks before it stops deferring, as that makes SQLite forget the violations.
func (t *transaction) Deferred(ctx context.Context, fn func() error) error {
	if err := t.session.Run(ctx, "PRAGMA defer_foreign_keys = ON"); err != nil {
		return err
	}
	err := fn()
	if err == nil {
		err = t.Check()
	}
	if restore := t.session.Run(ctx, "PRAGMA defer_foreign_keys = OFF"); restore != nil {
		return restore
	}
	return err
}

func (t *transaction) Check() error {
	broken, _, err := t.session.Driver().(sqlite.DBStatus).Status(sqlite.DBStatusDeferredFKs, false)
	if err == nil && broken != 0 {
		return &apply.Fault{Kind: apply.ForeignKey, Message: foreignKeyFailed}
	}
	return err
}
