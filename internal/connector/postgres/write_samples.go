package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// takeSamples reads, from each text column that is compared as a kind with several spellings, a value that shows
// which the application uses.
func (tx *writeTx) takeSamples(ctx context.Context, t *writeTable) error {
	t.samples = make([]string, len(t.columns))
	t.spellings = make([]map[row.Value]string, len(t.columns))
	for i, c := range t.columns {
		as := t.view.Columns[i].As.Kind
		if c.base.class == 'e' && as != row.Text {
			if err := tx.takeLabels(ctx, t, i); err != nil {
				return err
			}
			continue
		}
		if !c.Type.Kind.IsText() || !as.HasSpellings() {
			continue
		}
		if c.base.oid == pgtype.VarcharOID || c.base.oid == pgtype.BPCharOID {
			t.samples[i] = row.SampleFor(as, t.modifiers[i]-modifierHeader)
		}
		sql := fmt.Sprintf("SELECT v FROM (SELECT %s::pg_catalog.text AS v FROM %s t LIMIT %d) first_rows WHERE v <> '' LIMIT 1",
			c.in("t"), t.table.from(), connector.SampledRows)
		if _, err := tx.query(ctx, sql, nil, func(r record) { t.samples[i] = string(r[0]) }); err != nil {
			return err
		}
	}
	return nil
}

// takeLabels reads the labels of an enum that is compared as another kind, as they are the only spellings that it takes.
func (tx *writeTx) takeLabels(ctx context.Context, t *writeTable, column int) error {
	sql := fmt.Sprintf("SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = %d ORDER BY enumsortorder DESC", t.columns[column].base.oid)
	_, err := tx.query(ctx, sql, nil, func(r record) { t.noteSpelling(column, string(r[0])) })
	return err
}

// noteSpelling has a column write, in this spelling, every value that means the same.
func (t *writeTable) noteSpelling(column int, text string) {
	if t.spellings[column] == nil {
		t.spellings[column] = map[row.Value]string{}
	}
	t.spellings[column][row.Canonical(t.view.Columns[column].As, row.Value{Text: text})] = text
}

// speller returns what respells values for a column, or nil if they need no respelling.
func (t *writeTable) speller(column int) func(row.Value) string {
	as := t.view.Columns[column].As
	respell := speller(t.columns[column], as, t.samples[column])
	if t.spellings[column] == nil {
		return respell
	}
	return func(v row.Value) string {
		if text, ok := t.spellings[column][row.Canonical(as, v)]; ok {
			return text
		}
		if respell == nil {
			return v.Text
		}
		return respell(v)
	}
}

// findParentSpellings notes how the keys that a step's rows refer to are stored, where they are text that is compared
// as another kind, or without its padding. A foreign key finds its parent by that spelling alone.
func (tx *writeTx) findParentSpellings(ctx context.Context, t *writeTable, step apply.Step) error {
	for _, ref := range t.view.Refs {
		for n, column := range ref.Columns {
			if !t.columns[column].Type.Kind.IsText() || t.view.Columns[column].As.Kind == row.Text || !slices.Contains(step.Columns, column) {
				continue
			}
			parent, err := tx.db.table(ctx, ref.Parent.Table)
			if err != nil {
				return err
			}
			referred, err := parent.column(ref.ParentColumns[n])
			if err != nil {
				return err
			}
			if referred.base.category != 'S' {
				continue
			}
			if err := tx.findSpellings(ctx, t, column, step.New, parent, referred); err != nil {
				return err
			}
		}
	}
	return nil
}

// findSpellings reads the parent's whole column, but only if its index does not find every value as it would be written.
func (tx *writeTx) findSpellings(ctx context.Context, t *writeTable, column int, rows [][]row.Value, parent *table, referred *column) error {
	operand, sqlType := referred.operand("p")
	var unknown []string
	sql := fmt.Sprintf("SELECT v FROM pg_catalog.unnest($1::pg_catalog.text[]) v WHERE v IS NOT NULL AND NOT EXISTS (SELECT FROM %s p WHERE %s = v::%s)",
		parent.from(), operand, sqlType)
	_, err := tx.query(ctx, sql, [][]byte{arrayOf(t.spell(rows), column)}, func(r record) { unknown = append(unknown, string(r[0])) })
	if err != nil || len(unknown) == 0 {
		return err
	}
	as := t.view.Columns[column].As
	wanted := map[row.Value]bool{}
	for _, text := range unknown {
		wanted[row.Canonical(as, row.Value{Text: text})] = true
	}
	sql = fmt.Sprintf("SELECT %s::pg_catalog.text FROM %s p WHERE %[1]s IS NOT NULL", referred.in("p"), parent.from())
	_, err = tx.query(ctx, sql, nil, func(r record) {
		if text := string(r[0]); wanted[row.Canonical(as, row.Value{Text: text})] {
			t.noteSpelling(column, text)
		}
	})
	return err
}
