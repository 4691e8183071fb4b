package sqlbase

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"

	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// One INSERT stays well inside the protocol's count of parameters and the smallest usual packet limit.
const (
	maxParameters     = 30_000
	maxStatementBytes = 1 << 20
)

func (t *tx) Write(ctx context.Context, steps []apply.Step, tied bool) error {
	if tied {
		return t.blame(t.writeTied(ctx, steps))
	}
	for i := range steps {
		if err := t.write(ctx, &steps[i]); err != nil {
			return t.blame(err)
		}
	}
	return nil
}

func (t *tx) write(ctx context.Context, step *apply.Step) error {
	w := t.writing[step.View]
	if w.hasLaxValues(step) {
		return t.laxly(ctx, func() error { return t.writeStep(ctx, w, step) })
	}
	return t.writeStep(ctx, w, step)
}

func (t *tx) writeStep(ctx context.Context, w *writeTable, step *apply.Step) error {
	if err := t.findParentSpellings(ctx, w, step); err != nil {
		return err
	}
	columns := pick(w.fields, step.Columns)
	switch {
	case step.Op == apply.Insert:
		return t.insert(ctx, w, step)
	case step.Op != apply.Delete && !w.mayBeReferredTo(columns):
	case w.rules.Unguarded != "":
		return &apply.Fault{Kind: apply.Denied, Message: w.rules.Unguarded}
	case w.rules.Caveat != "":
		t.writer.options.Warn(w.rules.Caveat)
	}
	if step.Op == apply.Delete {
		return t.change(ctx, w, "DELETE FROM "+w.quoted, step)
	}
	set := columns.join(", ", func(f *field) string { return f.quoted + " = " + f.Assign.Of(placeholder) })
	for _, f := range w.fields {
		if f.Touched && !slices.Contains(columns, f) {
			set += ", " + f.quoted + " = " + f.quoted
		}
	}
	return t.change(ctx, w, "UPDATE "+w.rules.OnConflict+w.quoted+" SET "+set, step)
}

func (w *writeTable) mayBeReferredTo(columns fields) bool {
	return slices.ContainsFunc(w.table.Indexes, func(index Index) bool {
		return index.Unique && slices.ContainsFunc(index.Parts, func(part IndexPart) bool { return columns.index(part.Column) >= 0 })
	})
}

// appendParameters appends what to send for some columns of a row.
func (w *writeTable) appendParameters(args []driver.Value, values []row.Value, columns []int) ([]driver.Value, error) {
	for _, i := range columns {
		arg, err := w.parameter(i, values[i])
		if err != nil {
			return nil, &apply.Fault{Message: err.Error()}
		}
		args = append(args, arg)
	}
	return args, nil
}

func (t *tx) insert(ctx context.Context, w *writeTable, step *apply.Step) error {
	columns := pick(w.fields, step.Columns)
	var constants []driver.Value
	for _, c := range w.added() {
		columns = append(columns, c.field)
		constants = append(constants, c.stored)
	}
	head := "INSERT " + w.rules.OnConflict + "INTO " + w.quoted +
		" (" + columns.join(", ", func(f *field) string { return f.quoted }) + ") VALUES "
	tuple := "(" + columns.join(", ", func(f *field) string { return f.Assign.Of(placeholder) }) + ")"
	var (
		args       []driver.Value
		statement  string
		statedRows int
	)
	for rows := step.New; len(rows) > 0; {
		n := t.rowsThatFit(rows, len(columns))
		args = args[:0]
		for _, values := range rows[:n] {
			var err error
			args, err = w.appendParameters(args, values, step.Columns)
			if err != nil {
				return err
			}
			args = append(args, constants...)
			t.noteNewKey(w, values)
		}
		if n != statedRows {
			statement = head + repeat(tuple, ", ", n)
			statedRows = n
		}
		if _, err := t.session.Exec(ctx, statement, args); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// rowsThatFit returns how many of the first rows one INSERT takes: at least one.
func (t *tx) rowsThatFit(rows [][]row.Value, columns int) int {
	most := min(len(rows), t.dialect.RowsPerStatement, maxParameters/max(columns, 1))
	size := 0
	for n, values := range rows[:most] {
		for _, v := range values {
			size += len(v.Text)
		}
		if size > maxStatementBytes {
			return max(n, 1)
		}
	}
	return most
}

// noteNewKey lets a row that is written with an odd key be found again.
func (t *tx) noteNewKey(w *writeTable, values []row.Value) {
	if !w.hasSpellings() {
		return
	}
	if odd := t.odd[w.keyID()]; odd != nil {
		if key, err := w.appendParameters(nil, values, w.view.Key); err == nil {
			odd.note(w.selection, key)
		}
	}
}

// change runs an UPDATE or DELETE, given up to its WHERE, for each row of a step.
func (t *tx) change(ctx context.Context, w *writeTable, head string, step *apply.Step) error {
	statement := head + " WHERE " + w.address.join(" AND ", t.equals)
	strict := []int(nil)
	if !w.table.uniqueBy(w.completed(w.address.names())) { // the collation may find a second row, which is another
		for i, f := range w.address {
			if f.Strictly != "" {
				statement += " AND " + f.Strictly.Of(f.quoted) + t.dialect.Is + f.Strictly.Of(f.Operand.Of(placeholder))
				strict = append(strict, i)
			}
		}
	}
	own := w.own()
	if own.sql != "" {
		statement += " AND " + own.sql
	}
	if len(w.key) == 0 {
		statement += t.dialect.OneRow
	}
	for i, old := range step.Old {
		address, err := w.addressOf(old)
		if err != nil {
			return err
		}
		var args []driver.Value
		if step.Op == apply.Update {
			args, err = w.appendParameters(nil, step.New[i], step.Columns)
			if err != nil {
				return err
			}
		}
		if err := t.changeOne(ctx, statement, slices.Concat(args, address, pick(address, strict), own.args)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) equals(f *field) string { return f.quoted + t.dialect.Is + f.Operand.Of(placeholder) }

func (t *tx) changeOne(ctx context.Context, statement string, args []driver.Value) error {
	switch n, err := t.session.Exec(ctx, statement, args); {
	case err != nil:
		return err
	case n == 0:
		return &apply.Fault{Message: "it was not written: a trigger skipped it, or a trigger or cascade had changed its key"}
	case n > 1:
		return &apply.Fault{Message: fmt.Sprintf("the database takes %d rows for this one", n)}
	}
	return nil
}
