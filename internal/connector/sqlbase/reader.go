package sqlbase

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// errGone marks a table or column that has been dropped since the catalog was read.
var errGone = errors.New("no longer exists")

// reader is what a snapshot and a writing transaction share. It describes each table anew, when first used, so that
// its statements suit the table as the transaction sees it.
type reader struct {
	engine  Engine
	dialect Dialect
	session *Session
	tables  map[string]*Table
	queries map[*connector.Table]*Table
	fields  map[fieldID]*field
	odd     oddKeyCache
}

type fieldID struct {
	column *Column
	as     string
}

func newReader(engine Engine, session *Session, odd oddKeyCache) *reader {
	return &reader{
		engine: engine, dialect: session.dialect, session: session,
		tables: map[string]*Table{}, queries: map[*connector.Table]*Table{}, fields: map[fieldID]*field{}, odd: odd,
	}
}

func (r *reader) table(ctx context.Context, name string) (*Table, error) {
	if r.tables[name] == nil {
		tables, err := r.engine.Tables(ctx, r.session, name)
		if err != nil {
			return nil, err
		}
		for _, t := range tables {
			if r.tables[t.Name] == nil {
				r.tables[t.Name] = t
			}
		}
	}
	if r.tables[name] == nil {
		return nil, fmt.Errorf("table %s %w", name, errGone)
	}
	return r.tables[name], nil
}

func (r *reader) field(ctx context.Context, table *Table, name string, as *row.Type) (*field, error) {
	column := table.Column(name)
	if column == nil {
		return nil, fmt.Errorf("column %s of %s %w", name, table.Name, errGone)
	}
	if as == nil {
		as = &column.Type
	}
	id := fieldID{column, fmt.Sprint(*as)}
	if r.fields[id] == nil {
		codec, err := r.engine.Codec(ctx, r.session, table, column, *as)
		if err != nil {
			return nil, err
		}
		r.fields[id] = &field{Column: column, Codec: codec, as: *as, quoted: r.dialect.Quote(name)}
	}
	return r.fields[id], nil
}

// ownFields returns some columns of a table, each compared as its own type.
func (r *reader) ownFields(ctx context.Context, table *Table, names []string) (fields, error) {
	own := make(fields, len(names))
	for i, name := range names {
		var err error
		own[i], err = r.field(ctx, table, name, nil)
		if err != nil {
			return nil, err
		}
	}
	return own, nil
}

// selection is a view made ready for statements.
type selection struct {
	view   *connector.View
	table  *Table
	quoted string
	from   string // the item of FROM that goes by the name quoted
	fields fields // one for each of the view's columns
	key    fields

	constants []constant
}

func (r *reader) selection(ctx context.Context, view *connector.View) (*selection, error) {
	table, err := r.tableOrQuery(ctx, view.Table)
	if err != nil {
		return nil, err
	}
	p := &selection{view: view, table: table, quoted: r.dialect.Quote(table.Name), fields: make(fields, len(view.Columns))}
	p.from = r.dialect.From(table.Name, table.Query)
	for i := range view.Columns {
		p.fields[i], err = r.field(ctx, table, view.Columns[i].Name, &view.Columns[i].As)
		if err != nil {
			return nil, err
		}
	}
	p.key = pick(p.fields, view.Key)
	if err := r.findStrayKeys(ctx, p); err != nil {
		return nil, err
	}
	p.constants, err = r.constants(ctx, p)
	return p, err
}

type fields []*field

func (fs fields) join(separator string, spell func(*field) string) string {
	parts := make([]string, len(fs))
	for i, f := range fs {
		parts[i] = spell(f)
	}
	return strings.Join(parts, separator)
}

// selected is the list that reads the fields. The qualifier is empty, or a table's name and a dot.
func (fs fields) selected(qualifier string) string {
	return fs.join(", ", func(f *field) string { return f.Select.Of(qualifier + f.quoted) })
}

func (fs fields) names() []string {
	names := make([]string, len(fs))
	for i, f := range fs {
		names[i] = f.Name
	}
	return names
}

func (fs fields) index(name string) int {
	return slices.IndexFunc(fs, func(f *field) bool { return f.Name == name })
}

// values is the portable text of the first len(fs) values that the driver gave.
func (fs fields) values(stored []driver.Value) []row.Value {
	values := make([]row.Value, len(fs))
	for i, f := range fs {
		values[i] = f.value(stored[i])
	}
	return values
}

// parameters is what to send for some values.
func (fs fields) parameters(values []row.Value) ([]driver.Value, error) {
	args := make([]driver.Value, len(fs))
	for i, f := range fs {
		var err error
		args[i], err = f.parameter(values[i])
		if err != nil {
			return nil, err
		}
	}
	return args, nil
}

// probe is what to look for to find some values. It returns false if no row can hold them.
func (fs fields) probe(values []row.Value) ([]driver.Value, bool) {
	args := make([]driver.Value, len(fs))
	for i, f := range fs {
		var ok bool
		args[i], ok = f.probe(values[i])
		if !ok {
			return nil, false
		}
	}
	return args, true
}

// referredBy is the condition under which a row of the table named child refers to the row named parentAlias, which
// has these fields. It converts only the columns that need it, since a converted one is not found by its index.
func (fs fields) referredBy(child string, columns fields) string {
	parts := make([]string, len(fs))
	for i, f := range fs {
		column := child + "." + columns[i].quoted
		if columns[i].Operand != f.Operand {
			column = f.Operand.Of(column)
		}
		if f.Incomparable {
			column = f.Strictly.Of(column)
		}
		parts[i] = parentAlias + "." + f.quoted + " = " + column
	}
	return strings.Join(parts, " AND ")
}

func pick[S ~[]E, E any](all S, indexes []int) S {
	picked := make(S, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}

func repeat(text, separator string, n int) string {
	return strings.Repeat(text+separator, n-1) + text
}
