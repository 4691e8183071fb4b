package postgres

import (
	"context"
	"fmt"
	"math"
	"strings"

	"sverka/internal/connector/apply"
)

// Write uses one statement, since PostgreSQL checks foreign keys at a statement's end.
func (tx *writeTx) Write(ctx context.Context, steps []apply.Step, _ bool) error {
	for _, step := range steps {
		t := tx.tables[step.View]
		for _, c := range t.pick(step.Columns) {
			t.written[c.Name] = true
		}
		if err := tx.findParentSpellings(ctx, t, step); err != nil {
			return err
		}
	}
	if len(steps) > 1 {
		return tx.writeTogether(ctx, steps)
	}
	step := steps[0]
	t := tx.tables[steps[0].View]
	if step.Op == apply.Insert && !t.rewritten && len(step.Columns) > 0 {
		return tx.copyIn(ctx, t, step)
	}
	var s statement
	sql := s.step(t, step)
	tag, err := tx.query(ctx, sql, s.params, nil)
	if fault := apply.AsFault(err); fault != nil && fault.Kind == apply.Invalid && step.Op == apply.Update {
		fault.Message = "setting " + strings.Join(columnNames(t.pick(step.Columns)), ", ") + ": " + fault.Message
	}
	if err != nil {
		return err
	}
	return checkCount(t, step, tag.RowsAffected())
}

// writeTogether makes each step a CTE. They run in the order in which the main query counts their rows.
func (tx *writeTx) writeTogether(ctx context.Context, steps []apply.Step) error {
	var s statement
	ctes := make([]string, len(steps))
	counts := make([]string, len(steps))
	for i, step := range steps {
		ctes[i] = fmt.Sprintf("step%d AS (%s RETURNING 1)", i, s.step(tx.tables[step.View], step))
		counts[i] = fmt.Sprintf("SELECT pg_catalog.count(*) FROM step%d", i)
	}
	if len(s.params) > math.MaxUint16 {
		return &apply.Fault{Message: "their changes are too varied for one statement"}
	}
	var touched []int64
	_, err := tx.query(ctx, "WITH "+strings.Join(ctes, ", ")+" "+strings.Join(counts, " UNION ALL "), s.params, func(r record) {
		touched = append(touched, integer(r[0]))
	})
	for i := 0; err == nil && i < len(steps); i++ {
		err = checkCount(tx.tables[steps[i].View], steps[i], touched[i])
	}
	return err
}

// checkCount refuses an update or delete that did not reach just the rows that were locked for it.
// Where a trigger may have kept some back, reading back tells which.
func checkCount(t *writeTable, step apply.Step, touched int64) error {
	if locked := int64(len(step.Old)); step.Op != apply.Insert && (touched > locked || touched < locked && !t.rules.Triggers) {
		return &apply.Fault{Message: fmt.Sprintf("a write meant for %d rows of %s reached %d", locked, t.table.Entity(), touched)}
	}
	return nil
}

// step is the statement that carries out one step.
func (s *statement) step(t *writeTable, step apply.Step) string {
	f := rowSource{statement: s}
	columns := t.pick(step.Columns)
	values := f.values(t, t.spell(step.New), step.Columns)
	switch step.Op {
	case apply.Delete:
		condition := f.locate(t, step.Old)
		return fmt.Sprintf("DELETE FROM %s t USING %s WHERE %s", t.table.from(), f.from(), condition)
	case apply.Update:
		for i := range values {
			values[i] = quote(columns[i].Name) + " = " + values[i]
		}
		condition := f.locate(t, step.Old)
		return fmt.Sprintf("UPDATE %s t SET %s FROM %s WHERE %s", t.table.from(), strings.Join(values, ", "), f.from(), condition)
	default:
		source := fmt.Sprintf("pg_catalog.generate_series(1, %d)", len(step.New))
		if len(columns) > 0 {
			source = f.from()
		}
		for _, c := range t.added() {
			columns = append(columns, c.column)
			values = append(values, c.as(c.column.base.sql()))
		}
		if len(columns) == 0 {
			return fmt.Sprintf("INSERT INTO %s SELECT FROM %s", t.table.sql(), source)
		}
		return fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s",
			t.table.sql(), quotedNames(columns), strings.Join(values, ", "), source)
	}
}
