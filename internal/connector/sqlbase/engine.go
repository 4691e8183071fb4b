// Package sqlbase reads and writes a database through a database/sql driver. It holds what such engines have in
// common. An Engine, with its Dialect, supplies the rest.
package sqlbase

import (
	"context"
	"strings"
	"time"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// Engine is what differs between engines when reading.
type Engine interface {
	// Tables describes every table and view, or at least the one named when only is not empty.
	Tables(ctx context.Context, s *Session, only string) ([]*Table, error)

	// QueryColumn describes a column of a query's result.
	QueryColumn(result ResultColumn) *Column

	// Codec says how a column's values are read and written when they are compared as a type.
	Codec(ctx context.Context, s *Session, table *Table, column *Column, as row.Type) (Codec, error)

	// Cursor says how rows are ordered by a column that tells when they changed.
	Cursor(column *Column, codec *Codec) Cursor

	// Position is connector.Snapshot's, asked inside the snapshot's transaction.
	Position(ctx context.Context, s *Session) (string, error)
}

// Cursor orders rows by a column.
type Cursor struct {
	// Order turns the column, and Bound a parameter, into what is compared. Order gives NULL where it finds no order.
	Order, Bound Template

	// Earlier is Bound less a duration. It is nil for a column that holds no moments.
	Earlier func(by time.Duration) Template
}

// Table is a table with all that its statements depend on.
type Table struct {
	Name        string
	Columns     []*Column
	Indexes     []Index // the primary key first; without partial indexes
	ForeignKeys []ForeignKey
	Rows        int64

	// View says that it is a view. Query is the SQL of one that is only a query.
	View  bool
	Query string

	// Scanned says that its rows are looked up by one scan, since a condition on its columns is not sure to find them.
	Scanned bool

	// RowID names the hidden column that singles a row out, where there is one.
	RowID string

	// Details is for the engine's own use.
	Details any
}

// Column is a column of a Table.
type Column struct {
	connector.Column
	Nullable bool

	// Touched says that an update sets the column to the present time, unless the update names it.
	Touched bool

	// Incomparable says that the engine lacks the column's collation, so that it can compare its values only strictly.
	Incomparable bool

	// Details is for the engine's own use.
	Details any
}

// Index is an index of a Table.
type Index struct {
	Name            string
	Primary, Unique bool
	Parts           []IndexPart
}

// IndexPart is a column of an index, or an expression.
type IndexPart struct {
	Column string   // empty for an expression that is not understood
	Form   Template // what the index makes of the column: a prefix, another collation, a function
}

// ForeignKey is a declared reference, seen from the table that refers.
type ForeignKey struct {
	Name          string
	Columns       []string
	Parent        string
	ParentColumns []string
}

// Template is SQL with $ in place of an expression. The empty one stands for the expression itself.
type Template string

// Of puts an expression into the template.
func (t Template) Of(expression string) string {
	if t == "" {
		return expression
	}
	return strings.ReplaceAll(string(t), "$", expression)
}
