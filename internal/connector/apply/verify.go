package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// storesExactly says that a row is sure to read back as it was written, and in the view's scope.
func (b *batch) storesExactly(t *table, values []row.Value) bool {
	if t.untransferable(values) != "" {
		return false
	}
	return t.writesStayInScope && !t.Triggers && !t.exposed && len(t.writable) == len(t.view.Columns) && b.tx.Exact(t.view, values)
}

// untransferable says why some value of a row must not be written, or returns "".
func (t *table) untransferable(values []row.Value) string {
	for _, i := range t.writable {
		column := &t.view.Columns[i]
		if reason := row.Untransferable(column.As, values[i]); reason != "" {
			return "column " + column.Name + ": " + reason
		}
	}
	return ""
}

// verify reads back what may not have been stored as it was sent. If a row must not stay as it is now, verify refuses
// it and returns errNextPass, so that the batch is written again without it.
func (b *batch) verify(ctx context.Context) error {
	written := pick(b.items, func(*item) bool { return true })
	var verdicts []func()
	for _, t := range b.tables {
		doubtful := pick(t.items, func(it *item) bool {
			return t.Triggers || it.op != Delete && !b.storesExactly(t, it.values)
		})
		if len(doubtful) == 0 {
			continue
		}
		stored, err := b.read(ctx, t, doubtful)
		if err != nil {
			return err
		}
		t.dropDeleted(stored)
		odd := t.unexpected(doubtful, stored)
		err = b.queryItems(ctx, odd, "", func(run []*item) error {
			kept := pick(run, func(it *item) bool { return it.op != Delete })
			coerced, err := b.coerce(ctx, t, kept)
			if err != nil {
				return err
			}
			rewritten, err := b.rewrittenCopies(ctx, t)
			if err != nil {
				return err
			}
			for _, it := range run {
				verdicts = append(verdicts, func() { b.explain(it, coerced[it], stored[it.identity], rewritten[it]) })
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	// Refusals wait until all is read, since each takes with it rows that are still there to be counted.
	for _, verdict := range verdicts {
		verdict()
	}
	if slices.ContainsFunc(written, func(it *item) bool { return it.failure != nil }) {
		for _, it := range written {
			it.altered = ""
		}
		return errNextPass
	}
	return nil
}

// unexpected returns the items whose rows are not as they should be.
func (t *table) unexpected(items []*item, stored map[string][]Row) []*item {
	if len(t.view.Key) == 0 {
		gained := map[string]int{}
		for _, it := range t.items {
			if it.pending() && it.op == Insert {
				gained[it.identity]++
			} else if it.pending() {
				gained[it.identity]--
			}
		}
		return pick(items, func(it *item) bool { return len(stored[it.identity]) != t.copies[it.identity]+gained[it.identity] })
	}
	return pick(items, func(it *item) bool {
		rows := stored[it.identity]
		if it.removes() {
			return len(rows) > 0
		}
		return len(rows) != 1 || rows[0].Outside && !it.outside || len(t.differences(rows[0].Values, it.wanted)) > 0
	})
}

func (b *batch) coerce(ctx context.Context, t *table, items []*item) (map[*item][]row.Value, error) {
	coerced := make(map[*item][]row.Value, len(items))
	if len(items) == 0 {
		return coerced, nil
	}
	rows, err := b.tx.Coerce(ctx, t.view, each(items, newValues))
	for i, values := range rows {
		coerced[items[i]] = values
	}
	return coerced, err
}

// rewrittenCopies returns, for each row inserted into a multiset, the columns whose value none of the new rows has.
// It returns nothing unless those rows can be found, and are as many as were sent.
func (b *batch) rewrittenCopies(ctx context.Context, t *table) (map[*item][]int, error) {
	if len(t.view.Key) > 0 || !t.Triggers {
		return nil, nil
	}
	inserted := pick(t.items, func(it *item) bool { return it.op == Insert })
	rows, err := b.tx.Recall(ctx, t.view)
	if err != nil || len(rows) != len(inserted) {
		return nil, err
	}
	rewritten := map[*item][]int{}
	for i := range t.view.Columns {
		held := make(map[row.Value]bool, len(rows))
		for _, r := range rows {
			held[t.view.Compared(i, r.Values[i])] = true
		}
		for _, it := range inserted {
			if !held[t.view.Compared(i, it.values[i])] {
				rewritten[it] = append(rewritten[it], i)
			}
		}
	}
	return rewritten, nil
}

// describeCoercion says what the types of some columns would make of a row's values. It blames cutting or rounding
// only where that is what happens: the target may also read a spelling otherwise than the comparison does.
func (t *table) describeCoercion(columns []int, sent, coerced []row.Value) string {
	var cut []int
	var parts []string
	for _, i := range columns {
		if column := &t.view.Columns[i]; isCutOrRounded(column, sent[i].Text, coerced[i].Text) {
			cut = append(cut, i)
		} else {
			parts = append(parts, fmt.Sprintf("column %s (%s) cannot hold %.60q: it would become %.60q", column.Name, column.Native, sent[i].Text, coerced[i].Text))
		}
	}
	if len(cut) > 0 {
		parts = append(parts, "the target would cut or round its value of "+t.list(cut))
	}
	return strings.Join(parts, "; ")
}

func isCutOrRounded(column *connector.ViewColumn, sent, coerced string) bool {
	switch column.As.Kind {
	case row.Text, row.Char:
		return column.Type.Notation == "" && strings.HasPrefix(sent, coerced)
	case row.Number, row.Float32, row.Float64, row.Date, row.Time, row.Timestamp, row.Instant:
		return row.Spells(column.As, sent)
	default:
		return false
	}
}

// explain says why a row is not as it was sent. Only a trigger's or a generated column's work on a row that is
// otherwise right may stay.
func (b *batch) explain(it *item, coerced []row.Value, stored []Row, rewrittenInCopy []int) {
	t := it.table
	refuse := func(message string) { b.fail(it, connector.Refused, message+"; it was left as it was") }
	if it.removes() {
		refuse("a trigger or rule kept it from being deleted")
		return
	}
	generated := func(i int) bool { return t.view.Columns[i].Generated }
	if cut := slices.DeleteFunc(t.differences(coerced, it.wanted), generated); len(cut) > 0 {
		refuse(t.describeCoercion(cut, it.values, coerced))
		return
	}
	if len(rewrittenInCopy) > 0 {
		refuse("a trigger changed " + t.list(rewrittenInCopy) + ", which in a table with no key makes it another row")
		return
	}
	if it.leftScope(stored) {
		return
	}
	if message := it.strayed(stored); message != "" {
		refuse(message)
		return
	}
	if len(t.view.Key) == 0 || len(stored) != 1 {
		refuse("it was not there once written: a trigger, rule or cascade dropped it, or changed what identifies it")
		return
	}

	now := stored[0].Values
	different := t.differences(now, it.wanted)
	rewritten := slices.DeleteFunc(slices.Clone(different), generated)
	switch {
	case len(rewritten) == 0:
		it.altered = "it was written, but the target computes another value of " + t.list(different)
	case t.exposed && t.refers(rewritten):
		refuse("a cascade from its parent would overwrite " + t.list(rewritten))
	case !t.Triggers:
		refuse("the target would store another value of " + t.list(rewritten))
	case it.op == Update && len(t.differences(now, it.old.Values)) == 0:
		refuse("a trigger or rule undid the change to " + t.list(rewritten))
	default:
		it.altered = "it was written, but a trigger changed " + t.list(rewritten)
	}
}
