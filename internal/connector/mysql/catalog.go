package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

// catalog collects tables from information_schema, one query a topic: MariaDB is very slow to join its tables.
type catalog struct {
	*engine
	session *sqlbase.Session
	only    string
	tables  []*sqlbase.Table
	byName  map[string]*sqlbase.Table
}

// storage is the Details of a table: the name of its storage engine.
type storage string

func (e *engine) Tables(ctx context.Context, s *sqlbase.Session, only string) ([]*sqlbase.Table, error) {
	if only != "" {
		if err := selectAllColumns(ctx, s, only); err != nil {
			return nil, err
		}
	}
	c := &catalog{engine: e, session: s, only: only, byName: map[string]*sqlbase.Table{}}
	for _, read := range []func(context.Context) error{c.readTables, c.readColumns, c.readJSONChecks, c.readIndexes, c.readForeignKeys} {
		if err := read(ctx); err != nil {
			return nil, err
		}
	}
	return c.tables, nil
}

// selectAllColumns fails if the user may not read some column. The catalog hides such a one, which must not go
// uncompared. It also keeps the table from being altered until the transaction ends.
func selectAllColumns(ctx context.Context, s *sqlbase.Session, table string) error {
	return s.Run(ctx, "SELECT * FROM "+dialect.Quote(table)+" LIMIT 0")
}

// query reads a view of information_schema. Each row begins with its table's name.
func (c *catalog) query(ctx context.Context, list, view, rest string) ([][]string, error) {
	schema := "table_schema"
	if view == "check_constraints" {
		schema = "constraint_schema"
	}
	query := "SELECT table_name, " + list + " FROM information_schema." + view + " WHERE " + schema + " = " + literal(c.name)
	if c.only != "" {
		query += " AND table_name = " + literal(c.only)
	}
	return c.session.Show(ctx, query+rest)
}

// each is query for the rows about tables that are known, without the name.
func (c *catalog) each(ctx context.Context, list, view, rest string, visit func(*sqlbase.Table, []string)) error {
	rows, err := c.query(ctx, list, view, rest)
	for _, r := range rows {
		if table := c.byName[r[0]]; table != nil {
			visit(table, r[1:])
		}
	}
	return err
}

func (c *catalog) readTables(ctx context.Context) error {
	rows, err := c.query(ctx, "engine, table_rows, table_type", "tables", " AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'VIEW') ORDER BY table_name")
	for _, r := range rows {
		table := &sqlbase.Table{Name: r[0], Details: storage(r[1]), Rows: int64(number(r[2])), View: r[3] == "VIEW"}
		c.tables = append(c.tables, table)
		c.byName[table.Name] = table
	}
	return err
}

func (c *catalog) readColumns(ctx context.Context) error {
	const list = `column_name, data_type, column_type, is_nullable, extra, generation_expression, character_maximum_length,
		character_octet_length, numeric_precision, numeric_scale, datetime_precision, character_set_name, collation_name,
		column_default`
	return c.each(ctx, list, "columns", " ORDER BY ordinal_position", func(table *sqlbase.Table, r []string) {
		if r[5] == "ROW START" || r[5] == "ROW END" {
			return // MariaDB's own history, which it also appends to every unique index
		}
		native := &columnType{
			name: strings.ToLower(r[1]), full: r[2], length: number(r[6]), bytes: number(r[7]),
			precision: number(r[8]), scale: number(r[9]), fixed: r[9] != "", fraction: number(r[10]),
			charset: r[11], collation: r[12],
		}
		if sequence, ok := strings.CutPrefix(r[13], "nextval(`"); ok && c.mariaDB && strings.HasSuffix(sequence, "`)") {
			native.sequence = "`" + strings.TrimSuffix(sequence, ")")
		}
		column := &sqlbase.Column{Nullable: r[3] == "YES", Touched: strings.Contains(strings.ToLower(r[4]), "on update"), Details: native}
		column.Name = r[0]
		column.Native = r[2]
		column.Generated = r[5] != ""
		column.Type = row.Type{Kind: native.kind()}
		extra := strings.ToLower(r[4])
		column.Surrogate = strings.Contains(extra, "auto_increment") && strings.Contains(extra, "invisible")
		column.Type.Textual = column.Type.Kind == row.Bytes
		column.Type.Notation = native.notation()
		table.Columns = append(table.Columns, column)
	})
}

// readJSONChecks finds MariaDB's JSON columns, which are text with a check.
func (c *catalog) readJSONChecks(ctx context.Context) error {
	if !c.mariaDB {
		return nil
	}
	return c.each(ctx, "check_clause", "check_constraints", "", func(table *sqlbase.Table, r []string) {
		for _, column := range table.Columns {
			if column.Type.Kind == row.Text && r[0] == "json_valid("+dialect.Quote(column.Name)+")" {
				column.Type.Kind = row.JSON
			}
		}
	})
}

func (c *catalog) readIndexes(ctx context.Context) error {
	const rest = " AND index_type IN ('BTREE', 'HASH') ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index"
	return c.each(ctx, "index_name, non_unique, column_name, sub_part", "statistics", rest, func(table *sqlbase.Table, r []string) {
		if last := len(table.Indexes) - 1; last < 0 || table.Indexes[last].Name != r[0] {
			table.Indexes = append(table.Indexes, sqlbase.Index{Name: r[0], Primary: r[0] == "PRIMARY", Unique: r[1] == "0"})
		}
		part := sqlbase.IndexPart{Column: r[2]}
		if r[3] != "" {
			part.Form = sqlbase.Template(fmt.Sprintf("LEFT($, %d)", number(r[3])))
		}
		if index := &table.Indexes[len(table.Indexes)-1]; len(index.Parts) == 0 || part.Column == "" || table.Column(part.Column) != nil {
			index.Parts = append(index.Parts, part)
		}
	})
}

func (c *catalog) readForeignKeys(ctx context.Context) error {
	const list = "constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name"
	const rest = " AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position"
	return c.each(ctx, list, "key_column_usage", rest, func(table *sqlbase.Table, r []string) {
		if !c.sameName(r[2], c.name) {
			return // the parent is no entity of this database
		}
		parent := r[3]
		column := r[4]
		if i := slices.IndexFunc(c.tables, func(t *sqlbase.Table) bool { return c.sameName(t.Name, parent) }); i >= 0 {
			parent = c.tables[i].Name
			column = c.tables[i].Spelling(column)
			if referred := c.tables[i].Column(column); referred != nil {
				referred.Surrogate = false // other rows hold its values, so they are data
			}
		}
		if last := len(table.ForeignKeys) - 1; last < 0 || table.ForeignKeys[last].Name != r[0] {
			table.ForeignKeys = append(table.ForeignKeys, sqlbase.ForeignKey{Name: r[0], Parent: parent})
		}
		fk := &table.ForeignKeys[len(table.ForeignKeys)-1]
		fk.Columns = append(fk.Columns, table.Spelling(r[1]))
		fk.ParentColumns = append(fk.ParentColumns, column)
	})
}
