package sqlbase

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/connector/script"
	"sverka/internal/row"
)

// childAlias names the referring table in a script's check.
const childAlias = "sverka_child"

// Speller does the work of script.Database.SpellChanges. It asks what a writer asks, in a session that only reads.
type Speller struct {
	Engine      WriteEngine
	Session     *Session
	Transaction Transaction

	// Literal spells a value that the driver would send.
	Literal func(driver.Value) string
}

// SpellChanges implements part of script.Database.
func (s *Speller) SpellChanges(ctx context.Context, view *connector.View, changes []script.Change) (*script.Table, []script.Spelling, error) {
	t := &tx{
		reader:   newReader(s.Engine, s.Session, oddKeyCache{}),
		writer:   &Writer{engine: s.Engine},
		engineTx: s.Transaction,
		writing:  map[*connector.View]*writeTable{},
	}
	if _, err := t.Prepare(ctx, view); err != nil {
		return nil, nil, err
	}
	w := t.writing[view]
	step := apply.Step{View: view}
	for i := range view.Columns {
		step.Columns = append(step.Columns, i)
	}
	var oldRows [][]row.Value
	for _, change := range changes {
		if change.New != nil {
			step.New = append(step.New, change.New)
		} else if w.rules.Unguarded != "" {
			return nil, nil, errors.New(w.rules.Unguarded)
		}
		if change.Old != nil {
			oldRows = append(oldRows, change.Old)
		}
	}
	if err := t.findParentSpellings(ctx, w, &step); err != nil {
		return nil, nil, err
	}
	stored, err := t.storedRows(ctx, w, oldRows)
	if err != nil {
		return nil, nil, err
	}

	spellings := make([]script.Spelling, len(changes))
	for i, change := range changes {
		spellings[i], err = s.spell(w, change, stored)
		if err != nil {
			return nil, nil, &script.RowError{Change: i, Reason: err.Error()}
		}
	}
	return s.table(w), spellings, nil
}

// storedRows returns how some rows are stored, by their hash. Portable text does not tell that.
func (t *tx) storedRows(ctx context.Context, w *writeTable, rows [][]row.Value) (map[row.Hash][][]driver.Value, error) {
	found := make(map[row.Hash][][]driver.Value, len(rows))
	var keys [][]row.Value
	for _, values := range rows {
		found[w.exactHash(values)] = nil
		keys = append(keys, pick(values, w.view.Key))
	}
	note := func(stored []driver.Value) error {
		hash := w.exactHash(w.fields.values(stored))
		if copies, wanted := found[hash]; wanted {
			found[hash] = append(copies, keep(stored))
		}
		return nil
	}
	head := plain("SELECT " + w.fields.selected("") + " FROM " + w.quoted)
	switch {
	case len(rows) == 0:
		return found, nil
	case len(w.key) == 0:
		return found, t.query(ctx, concat(head, where(w.own())), note)
	default:
		return found, t.byKey(ctx, w.selection, lookup{head: head, by: w.key, condition: w.own()}, keys, note)
	}
}

// exactHash tells apart even the rows that rules, or a mark, would let pass for one.
func (w *writeTable) exactHash(values []row.Value) row.Hash {
	var b row.Builder
	w.view.Build(&b, values)
	return b.Hash()
}

// spell takes the change's old row out of stored, so that each copy of a row is used once.
func (s *Speller) spell(w *writeTable, change script.Change, stored map[row.Hash][][]driver.Value) (script.Spelling, error) {
	var spelling script.Spelling
	var old []driver.Value
	if change.Old != nil {
		hash := w.exactHash(change.Old)
		if len(stored[hash]) == 0 {
			return spelling, errors.New("it changed on the target while the script was being made")
		}
		old = stored[hash][0]
		stored[hash] = stored[hash][1:]
		for i, v := range old {
			spelling.Old = append(spelling.Old, s.value(w.fields[i], v))
		}
	}
	for i, value := range change.New {
		if old != nil && value == change.Old[i] {
			spelling.New = append(spelling.New, spelling.Old[i])
			continue
		}
		v, err := w.parameter(i, value)
		if err != nil && !w.fields[i].Generated {
			return spelling, err
		}
		spelling.New = append(spelling.New, s.value(w.fields[i], v))
	}
	return spelling, nil
}

func (s *Speller) value(f *field, v driver.Value) script.Value {
	if v == nil {
		return script.Value{Literal: "NULL", Equal: f.quoted + " IS NULL"}
	}
	literal := s.Literal(v)
	value := script.Value{Literal: f.Assign.Of(literal), Equal: f.quoted + " = " + f.Operand.Of(literal), Unsure: !f.Exact || f.Generated}
	if _, isNumber := v.(int64); f.Strictly != "" && !isNumber {
		value.Exact = f.Strictly.Of(f.quoted) + " = " + f.Strictly.Of(f.Operand.Of(literal))
	}
	if _, isText := v.(string); f.Class != "" && !isText {
		value.Exact = f.Class.Of(f.quoted) + " = " + f.Class.Of(literal)
	}
	if f.Incomparable {
		value.Equal = cmp.Or(value.Exact, value.Equal)
	}
	return value
}

// inline returns a clause with its parameters spelt out.
func (s *Speller) inline(c clause) string {
	var text strings.Builder
	for n, piece := range strings.Split(c.sql, placeholder) {
		if n > 0 {
			text.WriteString(s.Literal(c.args[n-1]))
		}
		text.WriteString(piece)
	}
	return text.String()
}

func (s *Speller) table(w *writeTable) *script.Table {
	dialect := s.Session.dialect
	table := &script.Table{
		Insert:      "INSERT " + w.rules.OnConflict + "INTO " + w.quoted,
		Update:      "UPDATE " + w.rules.OnConflict + w.quoted,
		From:        w.quoted,
		Own:         s.inline(w.own()),
		InScope:     s.inline(w.meets(w.view.Where)),
		KeyIsUnique: len(w.key) > 0 && w.table.uniqueBy(w.view.CompletedKey()) && !slices.ContainsFunc(w.key, func(f *field) bool { return f.Nullable }),
		OneOf: func(condition string) string {
			if w.table.RowID == "" {
				return condition + dialect.OneRow
			}
			return fmt.Sprintf("%[1]s = (SELECT %[1]s FROM %s WHERE %s LIMIT 1)", w.table.RowID, w.quoted, condition)
		},
	}
	for i, f := range w.fields {
		table.Columns = append(table.Columns, f.quoted)
		table.Nullable = append(table.Nullable, f.Nullable)
		if f.Touched {
			table.Restated = append(table.Restated, i)
		}
	}
	for _, c := range w.added() {
		table.AddedColumns = append(table.AddedColumns, c.field.quoted)
		table.AddedValues = append(table.AddedValues, c.field.Assign.Of(s.Literal(c.stored)))
	}
	for _, ref := range w.rules.Referrers {
		matches := make([]string, len(ref.Columns))
		for n, name := range ref.Columns {
			matches[n] = parentAlias + "." + dialect.Quote(ref.ParentColumns[n]) + " = " + childAlias + "." + dialect.Quote(name)
		}
		table.Cascades = append(table.Cascades, script.Cascade{
			Child: ref.Child, ParentColumns: ref.ParentColumns, OnDelete: ref.OnDelete, OnUpdate: ref.OnUpdate,
			Referrers: func(condition string) string {
				return fmt.Sprintf("(SELECT * FROM %s WHERE %s) AS %s JOIN %s AS %s ON %s",
					w.quoted, condition, parentAlias, ref.Relation, childAlias, strings.Join(matches, " AND "))
			},
		})
	}
	return table
}
