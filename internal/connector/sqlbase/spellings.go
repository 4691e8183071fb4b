package sqlbase

import (
	"context"
	"database/sql/driver"
	"slices"
	"time"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// findStrayKeys marks each column of a key that has stray values as having several spellings, so that a lookup finds
// those rows too. Most columns have none, and are spared the scan for odd keys.
func (r *reader) findStrayKeys(ctx context.Context, p *selection) error {
	for _, f := range p.key {
		condition := " FROM " + p.from + " WHERE " + f.Stray.Of(f.quoted)
		if f.Stray == "" || f.Spellings || f.Incomparable || r.odd[condition] != nil {
			continue
		}
		start := time.Now()
		found, err := r.session.Text(ctx, r.dialect.Limit("SELECT 1"+condition, 1))
		if err != nil {
			return err
		}
		f.Spellings = found != ""
		if !f.Spellings {
			r.odd[condition] = &oddKeys{trusted: time.Now().Add(restAfterScan * time.Since(start))}
		}
	}
	return nil
}

// parentSpelling names a value of one of a view's columns.
type parentSpelling struct {
	column    int
	canonical row.Value
}

// findParentSpellings looks up how the rows that a step's new rows refer to have their keys stored. Where a key has
// several spellings, a foreign key or a join finds the parent by its own alone.
func (t *tx) findParentSpellings(ctx context.Context, w *writeTable, step *apply.Step) error {
	w.parentSpellings = map[parentSpelling]driver.Value{}
	for i := range w.view.Refs {
		ref := &w.view.Refs[i]
		written := slices.ContainsFunc(ref.Columns, func(column int) bool {
			return w.fields[column].Adopts != nil && slices.Contains(step.Columns, column)
		})
		if !written {
			continue
		}
		if err := t.findSpellingsOf(ctx, w, ref, step.New); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) findSpellingsOf(ctx context.Context, w *writeTable, ref *connector.Ref, rows [][]row.Value) error {
	referred := &connector.View{Table: ref.Parent.Table, Constants: ref.Parent.Constants}
	for n, name := range ref.ParentColumns {
		column := connector.ViewColumn{Column: connector.Column{Name: name}, As: w.fields[ref.Columns[n]].as}
		referred.Columns = append(referred.Columns, column)
		referred.Key = append(referred.Key, n)
	}
	parent, err := t.selection(ctx, referred)
	if err != nil || !parent.hasSpellings() {
		return err
	}
	var keys [][]row.Value
	for _, values := range rows {
		key := pick(values, ref.Columns)
		if !slices.ContainsFunc(key, func(v row.Value) bool { return v.Null }) {
			keys = append(keys, key)
		}
	}
	head := plain("SELECT " + parent.fields.selected("") + " FROM " + parent.quoted)
	l := lookup{head: head, by: parent.key, condition: parent.meets("")}
	return t.byKey(ctx, parent, l, keys, func(stored []driver.Value) error {
		for n, v := range keep(stored) {
			column := ref.Columns[n]
			if f := w.fields[column]; f.Adopts != nil && f.Adopts(v) {
				w.parentSpellings[parentSpelling{column, row.Canonical(f.as, f.value(v))}] = v
			}
		}
		return nil
	})
}

// parameter returns what to send for a value of a column: the parent's own spelling of it, if there is one.
func (w *writeTable) parameter(column int, v row.Value) (driver.Value, error) {
	f := w.fields[column]
	if w.needsLaxSession(column, v) {
		return []byte{}, nil
	}
	if f.Adopts != nil && len(w.parentSpellings) > 0 {
		if stored, ok := w.parentSpellings[parentSpelling{column, row.Canonical(f.as, v)}]; ok {
			return stored, nil
		}
	}
	return f.parameter(v)
}
