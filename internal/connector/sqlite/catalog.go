package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	codes "modernc.org/sqlite/lib"

	"sverka/internal/connector/apply"
	"sverka/internal/connector/sqlbase"
)

// schema is all tables at one version of the file's schema.
type schema struct {
	version string
	tables  []*sqlbase.Table
}

// details is the Details of a table.
type details struct {
	definition string // its CREATE TABLE
	referrers  []apply.Reference
}

// Tables always describes every table, since any of them may refer to the one that is asked about.
func (e *engine) Tables(ctx context.Context, s *sqlbase.Session, _ string) ([]*sqlbase.Table, error) {
	// The definitions stand for the version: schema_version repeats after a rollback, and in a file swapped for another.
	version, err := s.Text(ctx, "SELECT group_concat(sql, ';') FROM sqlite_schema WHERE type IN ('table', 'index', 'view')")
	if err != nil {
		return nil, err
	}
	if latest := e.latest.Load(); latest != nil && latest.version == version {
		return latest.tables, nil
	}
	tables, err := readTables(ctx, s)
	if err != nil {
		return nil, err
	}
	byName := make(map[string]*sqlbase.Table, len(tables))
	for _, table := range tables {
		byName[foldName(table.Name)] = table
	}
	for _, table := range tables {
		if err := readForeignKeys(ctx, s, table, byName); err != nil {
			return nil, fmt.Errorf("%s: %w", table.Name, err)
		}
	}
	e.latest.Store(&schema{version: version, tables: tables})
	return tables, nil
}

// file is what all tables are described from. It is read once: sqlite_schema has no index, so a look into it
// for each table would take the square of their number.
type file struct {
	definitions map[string]string // the CREATE of each table and index, which share one set of names
	maxRows     int64             // that a file of this size can hold
}

func readFile(ctx context.Context, s *sqlbase.Session) (*file, error) {
	rows, err := s.Texts(ctx, "SELECT name, sql FROM sqlite_schema WHERE type IN ('table', 'index')")
	if err != nil {
		return nil, err
	}
	f := &file{definitions: make(map[string]string, len(rows))}
	for _, r := range rows {
		f.definitions[r[0]] = r[1]
	}
	maxRows, err := s.Text(ctx, "SELECT page_count * page_size / 8 FROM pragma_page_count, pragma_page_size")
	f.maxRows, _ = strconv.ParseInt(maxRows, 10, 64)
	return f, err
}

// storesFullText says that a table is the storage of a full-text index. SQLite tells such tables from the user's
// only for the modules that it has, and FTS4 is not one.
func (f *file) storesFullText(name string) bool {
	for _, suffix := range []string{"_content", "_segdir", "_segments", "_docsize", "_stat"} {
		if index, found := strings.CutSuffix(name, suffix); found {
			definition := strings.ToLower(f.definitions[index])
			return strings.HasPrefix(definition, "create virtual table") && strings.Contains(definition, "fts")
		}
	}
	return false
}

// foldName is equal for names that SQLite takes for one. It ignores the case of ASCII letters alone.
func foldName(name string) string {
	folded := []byte(name)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c + 'a' - 'A'
		}
	}
	return string(folded)
}

func readTables(ctx context.Context, s *sqlbase.Session) ([]*sqlbase.Table, error) {
	f, err := readFile(ctx, s)
	if err != nil {
		return nil, err
	}
	rows, err := s.Texts(ctx, `SELECT name, wr, strict, type FROM pragma_table_list
		WHERE schema = 'main' AND type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`)
	if err != nil {
		return nil, err
	}
	var tables []*sqlbase.Table
	for _, r := range rows {
		if f.storesFullText(r[0]) {
			continue
		}
		table := &sqlbase.Table{Name: r[0], Details: &details{definition: f.definitions[r[0]]}}
		table.View = r[3] == "view"
		table.Scanned = table.View // the arms of a UNION may convert a value in unlike ways
		err := f.describe(ctx, s, table, r[1] == "0" && !table.View, r[2] == "1")
		if table.View && errorCode(err)&0xff == codes.SQLITE_ERROR {
			continue // it names a table that is gone, or a function that only the file's own application has
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r[0], err)
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func (f *file) describe(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, hasRowID, strict bool) error {
	rows, err := s.Texts(ctx, "SELECT name, type, `notnull`, pk, hidden FROM pragma_table_xinfo(?) ORDER BY cid", table.Name)
	if err != nil {
		return err
	}
	var key []*sqlbase.Column
	for _, r := range rows {
		affinity := affinityOf(r[1], strict)
		column := &sqlbase.Column{Nullable: r[2] == "0", Details: affinity}
		column.Name = r[0]
		column.Native = r[1]
		column.Generated = r[4] != "0"
		column.Type = typeOf(r[1], affinity)
		table.Columns = append(table.Columns, column)
		if r[3] != "0" {
			key = append(key, column)
		}
	}
	if err := findUnknownCollations(ctx, s, table); err != nil {
		return err
	}
	if err := f.readIndexes(ctx, s, table); err != nil {
		return err
	}
	if len(key) == 1 && !slices.ContainsFunc(table.Indexes, func(index sqlbase.Index) bool { return index.Primary }) {
		key[0].Nullable = false // INTEGER PRIMARY KEY is the rowid: it has no index, and makes up a value for a NULL
		index := sqlbase.Index{Name: "the primary key", Primary: true, Unique: true, Parts: []sqlbase.IndexPart{{Column: key[0].Name}}}
		table.Indexes = slices.Insert(table.Indexes, 0, index)
	}
	if !hasRowID {
		return nil
	}
	for _, name := range []string{"rowid", "_rowid_", "oid"} {
		if table.Column(table.Spelling(name)) == nil {
			table.RowID = name
			return f.estimateRows(ctx, s, table)
		}
	}
	return nil
}

// findUnknownCollations marks the columns whose collation only the file's own application has.
func findUnknownCollations(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table) error {
	if !strings.Contains(strings.ToUpper(table.Details.(*details).definition), "COLLATE") {
		return nil
	}
	for _, column := range table.Columns {
		err := s.Run(ctx, "SELECT "+dialect.Quote(column.Name)+" < '' FROM "+dialect.Quote(table.Name)+" LIMIT 0")
		if errorCode(err)&0xff == codes.SQLITE_ERROR {
			column.Incomparable = true
		} else if err != nil {
			return err
		}
	}
	return nil
}

// estimateRows takes the span of the rowids, unless the file is too small to hold so many rows.
func (f *file) estimateRows(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table) error {
	text, err := s.Text(ctx, fmt.Sprintf("SELECT (SELECT max(%[1]s) FROM %[2]s) - (SELECT min(%[1]s) FROM %[2]s) + 1", table.RowID, dialect.Quote(table.Name)))
	if span, unreadable := strconv.ParseInt(text, 10, 64); unreadable == nil && span < f.maxRows {
		table.Rows = span
	}
	return err
}

func (f *file) readIndexes(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table) error {
	rows, err := s.Texts(ctx, "SELECT list.name, list.origin, list.`unique`, part.name, part.coll"+`
		FROM pragma_index_list(?) AS list, pragma_index_xinfo(list.name) AS part
		WHERE NOT list.partial AND part.key ORDER BY list.origin <> 'pk', list.name, part.seqno`, table.Name)
	for _, r := range rows {
		if last := len(table.Indexes) - 1; last < 0 || table.Indexes[last].Name != r[0] {
			table.Indexes = append(table.Indexes, sqlbase.Index{Name: r[0], Primary: r[1] == "pk", Unique: r[2] == "1"})
		}
		index := &table.Indexes[len(table.Indexes)-1]
		part := sqlbase.IndexPart{Column: r[3]}
		switch {
		case part.Column == "" && len(index.Parts) == 0:
			part = cursorPart(table, f.definitions[r[0]])
		case strings.EqualFold(r[4], "NOCASE") || strings.EqualFold(r[4], "RTRIM"):
			part.Form = sqlbase.Template("$ COLLATE " + r[4])
		}
		index.Parts = append(index.Parts, part)
	}
	return err
}

// cursorPart recognises the one expression that matters: that of the index which Pager.MissingIndex proposes.
func cursorPart(table *sqlbase.Table, definition string) sqlbase.IndexPart {
	bare := func(sql string) string {
		return strings.ToLower(strings.NewReplacer(" ", "", "`", "", `"`, "", "[", "", "]", "").Replace(sql))
	}
	for _, column := range table.Columns {
		if !strings.HasPrefix(definition, "CREATE UNIQUE") && strings.Contains(bare(definition), bare("("+chronological.Of(column.Name))) {
			return sqlbase.IndexPart{Column: column.Name, Form: chronological}
		}
	}
	return sqlbase.IndexPart{}
}

// readForeignKeys gives a table its foreign keys, and their parents their referrers.
func readForeignKeys(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, byName map[string]*sqlbase.Table) error {
	rows, err := s.Texts(ctx, "SELECT id, `table`, `from`, `to`, on_delete, on_update FROM pragma_foreign_key_list(?) ORDER BY id, seq", table.Name)
	for len(rows) > 0 {
		first := rows[0]
		var columns, referred []string
		for ; len(rows) > 0 && rows[0][0] == first[0]; rows = rows[1:] {
			columns = append(columns, table.Spelling(rows[0][2]))
			referred = append(referred, rows[0][3])
		}
		parent := byName[foldName(first[1])]
		if parent == nil {
			continue // SQLite checks a declaration only when it is used
		}
		if referred[0] == "" {
			referred = parent.Key()
		}
		for n, name := range referred {
			referred[n] = parent.Spelling(name)
		}
		if len(referred) != len(columns) {
			continue
		}
		name := fmt.Sprintf("the foreign key %s (%s)", table.Name, strings.Join(columns, ", "))
		table.ForeignKeys = append(table.ForeignKeys, sqlbase.ForeignKey{Name: name, Columns: columns, Parent: parent.Name, ParentColumns: referred})
		own := parent.Details.(*details)
		own.referrers = append(own.referrers, apply.Reference{
			Name: name, Child: table.Name, Relation: dialect.Quote(table.Name), Columns: columns, ParentColumns: referred,
			OnDelete: sqlbase.Acts(first[4]), OnUpdate: sqlbase.Acts(first[5]),
		})
	}
	return err
}
