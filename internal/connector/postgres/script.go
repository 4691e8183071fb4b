package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/connector/script"
	"sverka/internal/row"
)

var _ script.Database = (*Database)(nil)

// ScriptDialect implements script.Database, for psql.
func (db *Database) ScriptDialect() script.Dialect {
	settings := slices.Concat([]string{"client_encoding = UTF8", "plpgsql.check_asserts = on"}, db.settings)
	return script.Dialect{
		Opening: "\\set ON_ERROR_STOP on\nBEGIN;\nSET LOCAL " + strings.Join(settings, ";\nSET LOCAL ") + ";\nSET CONSTRAINTS ALL DEFERRED;",
		Closing: func(int) string { return "COMMIT;" },
		Check: func(rows, test, message string) string {
			body := fmt.Sprintf("BEGIN ASSERT (SELECT count(*) FROM (SELECT FROM %s FOR UPDATE) locked) %s, %s; END", rows, test, scriptLiteral(message))
			tag := "$$"
			for n := 0; strings.Contains(body, tag); n++ {
				tag = fmt.Sprintf("$check%d$", n)
			}
			return "DO " + tag + body + tag
		},
		// The parts run in the order in which the main query counts their rows.
		Together: func(statements []string) string {
			parts := make([]string, len(statements))
			counts := make([]string, len(statements))
			for i, statement := range statements {
				parts[i] = fmt.Sprintf("step%d AS (%s RETURNING 1)", i, statement)
				counts[i] = fmt.Sprintf("SELECT count(*) FROM step%d", i)
			}
			return "WITH " + strings.Join(parts, ",\n") + "\n" + strings.Join(counts, " UNION ALL ")
		},
	}
}

// scriptLiteral spells text as plainly as it can, and on one line.
func scriptLiteral(text string) string {
	if !strings.ContainsAny(text, "\\\r\n\x1a") {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strings.NewReplacer("\r", `\r`, "\n", `\n`, "\x1a", `\x1a`).Replace(literal(text))
}

// SpellChanges implements script.Database. It asks what a writer asks, but in a read-only transaction and with no lock.
func (db *Database) SpellChanges(ctx context.Context, view *connector.View, changes []script.Change) (*script.Table, []script.Spelling, error) {
	conn, err := db.connect(ctx, pgx.QueryExecModeCacheDescribe)
	if err != nil {
		return nil, nil, err
	}
	session := &writeSession{conn: conn, keeper: conn, beginning: db.beginReading()}
	defer session.close()
	if err := session.begin(ctx, ""); err != nil {
		return nil, nil, err
	}
	tx := &writeTx{writer: &writer{writeSession: session, db: db}, tables: map[*connector.View]*writeTable{}}
	s, err := db.selection(ctx, view)
	if err != nil {
		return nil, nil, err
	}
	if err := tx.checkConstants(ctx, s); err != nil {
		return nil, nil, err
	}
	t, err := tx.describe(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	spellings, err := tx.spellChanges(ctx, t, changes)
	return t.scriptTable(), spellings, err
}

func (tx *writeTx) spellChanges(ctx context.Context, t *writeTable, changes []script.Change) ([]script.Spelling, error) {
	step := apply.Step{View: t.view}
	for i := range t.columns {
		step.Columns = append(step.Columns, i)
	}
	var writes []int // the index of each of step.New
	for i, change := range changes {
		if slices.ContainsFunc(change.New, func(v row.Value) bool { return strings.Contains(v.Text, "\x00") }) {
			return nil, &script.RowError{Change: i, Reason: "PostgreSQL cannot store a NUL character"}
		}
		if change.New != nil {
			step.New = append(step.New, change.New)
			writes = append(writes, i)
		}
	}
	if err := tx.findParentSpellings(ctx, t, step); err != nil {
		return nil, err
	}
	if err := tx.checkKept(ctx, t, step.New, writes); err != nil {
		return nil, err
	}

	spellings := make([]script.Spelling, len(changes))
	for n, values := range t.spell(step.New) {
		spellings[writes[n]].New = t.scriptValues(values)
	}
	for i, change := range changes {
		spellings[i].Old = t.scriptValues(t.withArrays(change.Old))
	}
	return spellings, nil
}

// checkKept refuses a row that the columns' types would cut or round.
func (tx *writeTx) checkKept(ctx context.Context, t *writeTable, rows [][]row.Value, changes []int) error {
	var doubtful [][]row.Value
	var indexes []int
	for n, values := range rows {
		if !tx.Exact(t.view, values) {
			doubtful = append(doubtful, values)
			indexes = append(indexes, changes[n])
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	coerced, err := tx.Coerce(ctx, t.view, doubtful)
	if err != nil {
		return err
	}
	for n, values := range doubtful {
		for i, c := range t.view.Columns {
			if !c.Generated && row.Canonical(c.As, values[i]) != row.Canonical(c.As, coerced[n][i]) {
				reason := fmt.Sprintf("column %s (%s) cannot hold %.60q: it would become %.60q", c.Name, c.Native, values[i].Text, coerced[n][i].Text)
				return &script.RowError{Change: indexes[n], Reason: reason}
			}
		}
	}
	return nil
}

// withArrays returns a stored row with the arrays that were read as JSON spelt as arrays again.
func (t *writeTable) withArrays(values []row.Value) []row.Value {
	values = slices.Clone(values)
	for i := range values {
		if t.columns[i].inJSON && !values[i].Null {
			values[i].Text = t.speller(i)(values[i])
		}
	}
	return values
}

func (t *writeTable) scriptValues(values []row.Value) []script.Value {
	if values == nil {
		return nil
	}
	spelt := make([]script.Value, len(values))
	for i, value := range values {
		spelt[i] = t.columns[i].scriptValue(quote(t.table.Name), value, slices.Contains(t.view.Key, i))
	}
	return spelt
}

// scriptValue compares by text where a type's = is loose, or may not exist.
func (c *column) scriptValue(relation string, value row.Value, inKey bool) script.Value {
	if value.Null {
		return script.Value{Literal: "NULL", Equal: "pg_catalog.num_nulls(" + c.in(relation) + ") = 1"}
	}
	spelt := script.Value{Literal: scriptLiteral(value.Text)}
	operand, sqlType := c.operand(relation)
	byOperator := operand + " = " + c.parse(spelt.Literal, sqlType)
	byText := "(" + c.text(relation) + `) COLLATE "C" = ` + spelt.Literal
	switch kind := c.Type.Kind; {
	case c.inJSON:
		spelt.Equal = byOperator
	case len(c.Type.Of) == 0 && kind != row.JSON && !c.loose && (kind != row.Text || c.base.plainText()):
		spelt.Equal = byOperator
	case inKey:
		spelt.Equal = byOperator
		spelt.Exact = byText
	default:
		spelt.Equal = byText
		spelt.Unsure = true
	}
	return spelt
}

func (t *writeTable) scriptTable() *script.Table {
	from := t.table.from()
	table := &script.Table{
		Insert:      "INSERT INTO " + t.table.sql(),
		Update:      "UPDATE " + from,
		From:        from,
		Own:         allOf(t.hasConstants(t.table.sql()), t.view.OwnWhere(), t.table.ownRows()),
		InScope:     allOf(t.hasConstants(t.table.sql()), t.view.Where, t.table.ownRows()),
		KeyIsUnique: t.rules.KeyIsUnique,
		OneOf: func(condition string) string {
			return "(tableoid, ctid) = (SELECT tableoid, ctid FROM " + from + " WHERE " + condition + " LIMIT 1)"
		},
	}
	if len(t.rules.Fixed) > 0 {
		table.BeforeValues = "OVERRIDING SYSTEM VALUE "
	}
	for i, c := range t.columns {
		table.Columns = append(table.Columns, quote(c.Name))
		table.Nullable = append(table.Nullable, slices.Contains(t.nullable, c.Name))
		if slices.Contains(t.rules.Fixed, c.Name) {
			table.Fixed = append(table.Fixed, i)
		}
	}
	for _, c := range t.added() {
		table.AddedColumns = append(table.AddedColumns, quote(c.column.Name))
		table.AddedValues = append(table.AddedValues, scriptLiteral(c.text))
	}
	for _, ref := range t.rules.Referrers {
		table.Cascades = append(table.Cascades, script.Cascade{
			Child: ref.Child, ParentColumns: slices.Concat(ref.ParentColumns, ref.Watched), OnDelete: ref.OnDelete, OnUpdate: ref.OnUpdate,
			Referrers: func(condition string) string {
				return "(SELECT * FROM " + from + " WHERE " + condition + ") t WHERE EXISTS (SELECT FROM " + ref.Relation + ")"
			},
		})
	}
	// A sequence is no part of a transaction, and may be refused to a user who can write the rows.
	for _, s := range t.sequences {
		if i := t.position(s.Column); i >= 0 && s.Direct && t.columns[i].Type.Kind == row.Number {
			table.AfterCommit = append(table.AfterCommit, s.advance(t.table, t.columns[i]))
		}
	}
	return table
}
