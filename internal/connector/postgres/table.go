package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/connector"
	"sverka/internal/row"
)

type tableName struct{ schema, name string }

// table is a table or a partition, with what only this engine needs to know of it. It never changes once loaded.
type table struct {
	connector.Table
	oid     uint32
	columns []*column

	foreign     bool
	partitioned bool
	splitBy     []int // the numbers of the columns that it is partitioned by; 0 for an expression
	parent      *table
	partitions  []*table

	isEntity bool
	heirs    []*table // the tables that inherit from it directly

	// inherited says that the rows of its heirs count as its own, but for the descendants in apart. See withHeirs.
	inherited bool
	apart     []uint32

	uniques [][]string // the keys that its own indexes declare, best first
	pages   int64      // an estimate; of the largest partition, where it has any

	// addressable says that its system columns, such as ctid and xmin, exist and may be read.
	addressable bool
}

// column is a column with what only this engine needs to know of it.
type column struct {
	connector.Column
	number    int
	base      *dataType // its type, or the one under its domain
	domain    bool
	notNull   bool
	collation string // empty for the default, or none

	// unvalidated says that it refuses a new NULL, but may hold old ones.
	unvalidated bool

	// period says that it is the range of a key WITHOUT OVERLAPS.
	period bool

	// loose says that = may hold between values that differ, as it does for citext.
	loose bool

	// inJSON marks a selection's own copy of an array column that is compared with JSON, and so is read as JSON.
	inJSON bool
}

// table finds what the latest Catalog saw of a table, and reads the catalog if that saw nothing.
func (db *Database) table(ctx context.Context, of *connector.Table) (*table, error) {
	if of.Kind == connector.KindQuery {
		columns, err := db.queryColumns(ctx, of.Query)
		return &table{Table: *of, columns: columns}, err
	}
	name := tableName{of.Schema, of.Name}
	if known := db.tables.Load(); known == nil || (*known)[name] == nil {
		if _, err := db.Catalog(ctx); err != nil {
			return nil, err
		}
	}
	if t := (*db.tables.Load())[name]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("table %s does not exist", of.Entity())
}

// sql is the table's quoted name, or a query's alias.
func (t *table) sql() string {
	if t.Kind == connector.KindQuery {
		return quote(t.Name)
	}
	return quote(t.Schema, t.Name)
}

// from names the table with its partitions, and with its heirs only if some of them count. See also ownRows.
func (t *table) from() string {
	if t.Kind == connector.KindQuery {
		return connector.Subquery(t.Query) + " AS " + t.sql()
	}
	if t.partitioned || t.inherited {
		return t.sql()
	}
	return "ONLY " + t.sql()
}

func (t *table) column(name string) (*column, error) {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.Name == name }); i >= 0 {
		return t.columns[i], nil
	}
	return nil, fmt.Errorf("%s has no column %q", t.Entity(), name)
}

// in names the column in a table or alias, which is quoted already.
func (c *column) in(relation string) string { return relation + "." + quote(c.Name) }

// portable is the expression to select the column by.
func (c *column) portable(relation string) string { return c.base.portable(c.in(relation)) }

// text is the column's text as a value of type text. A cast will not do: some have functions of their own.
func (c *column) text(relation string) string {
	return fmt.Sprintf("CASE WHEN pg_catalog.num_nulls(%s) = 0 THEN pg_catalog.concat(%s) END", c.in(relation), c.portable(relation))
}

// operand is the column as one side of a comparison, and the type that the other side must be cast to.
// It is the column itself, which an index can serve, unless the type has no = operator.
func (c *column) operand(relation string) (expression, sqlType string) {
	switch {
	case c.base.oid == pgtype.JSONOID:
		return c.in(relation) + "::pg_catalog.jsonb", "pg_catalog.jsonb"
	case c.Type.Kind == row.Text && !c.base.ordered && !c.base.plainText():
		return c.text(relation), "pg_catalog.text"
	case c.domain: // a domain over an enum has no operators of its own
		return c.in(relation) + "::" + c.base.sql(), c.base.sql()
	default:
		return c.in(relation), c.base.sql()
	}
}
