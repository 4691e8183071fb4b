package mysql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/connector/sqlbase"
)

// transaction is a sqlbase.Transaction.
type transaction struct {
	*engine
	session  *sqlbase.Session
	options  connector.WriteOptions
	prepared []*sqlbase.Table

	unguarded, caveat string // for the rules of every table; see checkHiddenKeys
}

func (t *transaction) Prepare(ctx context.Context, table *sqlbase.Table) (rules sqlbase.Rules, err error) {
	if name := table.Details.(storage); name != "InnoDB" {
		return rules, apply.Deny("%s is a %s table, and only InnoDB can undo a batch; run ALTER TABLE %s ENGINE=InnoDB",
			table.Name, name, dialect.Quote(table.Name))
	}
	if err := t.readTriggers(ctx, table, &rules); err != nil {
		return rules, err
	}
	rules.Referrers, err = t.referrers(ctx, table)
	if err != nil {
		return rules, err
	}
	if len(t.prepared) == 0 {
		if err := t.checkHiddenKeys(ctx); err != nil {
			return rules, err
		}
	}
	rules.Unguarded = t.unguarded
	rules.Caveat = t.caveat
	t.prepared = append(t.prepared, table)
	return rules, nil
}

// checkHiddenKeys asks whether a foreign key could be hidden: the catalog leaves out the tables that the user has no privilege on.
func (t *transaction) checkHiddenKeys(ctx context.Context) error {
	// Only one who may read the whole database is told that a table is not there.
	err := t.session.Run(ctx, "SELECT 1 FROM `sverka: no such table`")
	if errorNumber(err) == errTableDenied {
		t.unguarded = fmt.Sprintf("a table that this user cannot see may refer to it; GRANT SELECT ON %s.*", dialect.Quote(t.name))
	} else if errorNumber(err) != errNoSuchTable && err != nil {
		return err
	}
	// Only one with a privilege on every database is shown the keys of the server's own tables.
	keys, err := t.session.Show(ctx, "SELECT 1 FROM information_schema.key_column_usage WHERE table_schema = 'mysql' AND table_name = 'db'")
	if len(keys) == 0 {
		t.caveat = "this user cannot see foreign keys from the server's other databases, so a delete could cascade there unnoticed; " +
			"to have them guarded, GRANT REFERENCES ON *.*"
	}
	return err
}

func (t *transaction) readTriggers(ctx context.Context, table *sqlbase.Table, rules *sqlbase.Rules) error {
	triggers, err := t.session.Texts(ctx, `SELECT trigger_name, event_manipulation FROM information_schema.triggers
		WHERE event_object_schema = ? AND event_object_table = ?`, t.name, table.Name)
	if err != nil {
		return err
	}
	if len(triggers) > 0 && t.options.TriggersOff {
		return apply.Deny("%s has the trigger %s, and MySQL cannot turn triggers off", table.Name, triggers[0][0])
	}
	grants, err := t.session.Show(ctx, "SHOW GRANTS")
	if err != nil {
		return err
	}
	// The catalog hides triggers from a user without the TRIGGER privilege.
	pattern := regexp.MustCompile(`^GRANT (ALL PRIVILEGES|[A-Z ,]*\bTRIGGER\b[A-Z ,]*) ON (\*|` + regexp.QuoteMeta(dialect.Quote(t.name)) + `)\.\* `)
	hidden := !slices.ContainsFunc(grants, func(r []string) bool { return pattern.MatchString(strings.ReplaceAll(r[0], `\_`, "_")) })
	if hidden && t.options.TriggersOff {
		return apply.Deny("%s may have triggers that this user cannot see, and MySQL cannot turn triggers off", table.Name)
	}
	rules.Triggers = hidden || len(triggers) > 0
	rules.DeleteTriggers = hidden || slices.ContainsFunc(triggers, func(r []string) bool { return strings.Contains(r[1], "DELETE") })
	return nil
}

// referrers finds the foreign keys that lead to a table, from other databases of the server too.
func (t *transaction) referrers(ctx context.Context, table *sqlbase.Table) ([]apply.Reference, error) {
	rows, err := t.session.Texts(ctx, `SELECT table_schema, table_name, constraint_name, column_name,
			referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage WHERE referenced_table_schema = ? AND referenced_table_name = ?
			AND table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')
		ORDER BY table_schema, table_name, constraint_name, ordinal_position`, t.name, table.Name)
	if err != nil {
		return nil, err
	}
	var references []apply.Reference
	for _, r := range rows {
		if !t.sameName(r[4], t.name) || !t.sameName(r[5], table.Name) {
			continue
		}
		relation := dialect.Quote(r[0]) + "." + dialect.Quote(r[1])
		if last := len(references) - 1; last < 0 || references[last].Relation != relation || references[last].Name != r[2] {
			reference := apply.Reference{Name: r[2], Child: r[1], Relation: relation}
			if !t.sameName(r[0], t.name) {
				reference.Child = r[0] + "." + r[1]
			}
			reference.OnDelete, reference.OnUpdate, err = t.actions(ctx, r[0], r[1], r[2])
			if err != nil {
				return nil, err
			}
			references = append(references, reference)
		}
		last := &references[len(references)-1]
		last.Columns = append(last.Columns, r[3])
		last.ParentColumns = append(last.ParentColumns, table.Spelling(r[6]))
	}
	return references, nil
}

// actions reports whether a foreign key changes its rows with their parent. MariaDB does not tell a user who may only
// read the referring table, and then the worst is assumed.
func (t *transaction) actions(ctx context.Context, schema, table, name string) (onDelete, onUpdate bool, err error) {
	rows, err := t.session.Texts(ctx, `SELECT delete_rule, update_rule FROM information_schema.referential_constraints
		WHERE constraint_schema = ? AND table_name = ? AND constraint_name = ?`, schema, table, name)
	if len(rows) == 0 {
		return true, true, err
	}
	return sqlbase.Acts(rows[0][0]), sqlbase.Acts(rows[0][1]), nil
}

// Deferred cannot defer: InnoDB checks each row as it is written.
func (*transaction) Deferred(_ context.Context, fn func() error) error { return fn() }

func (*transaction) Check() error { return nil }

// Finish advances the MariaDB sequences that the tables draw on. AUTO_INCREMENT advances by itself.
func (t *transaction) Finish(ctx context.Context) error {
	for _, table := range t.prepared {
		for _, column := range table.Columns {
			sequence := column.Details.(*columnType).sequence
			if sequence == "" {
				continue
			}
			highest, err := t.session.Text(ctx, "SELECT MAX("+dialect.Quote(column.Name)+") FROM "+dialect.Quote(table.Name))
			if err != nil {
				return err
			}
			if number(highest) <= 0 {
				continue
			}
			statement := fmt.Sprintf("DO SETVAL(%s, %d)", sequence, number(highest)) // it never lowers one
			if err := t.session.Run(ctx, statement); errorNumber(err) == errTableDenied {
				t.options.Warn(fmt.Sprintf("the sequence of %s.%s could not be advanced; have its owner run: %s", table.Name, column.Name, statement))
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}
