// Package script spells changes as SQL for a target's own client. A script is one transaction, in which a check comes
// before each statement, and fails the whole if the row is no longer as it was read.
//
// This package orders the statements and puts them together. An engine supplies names, values and its few phrases, and
// only reads the target for that.
package script

import (
	"context"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// Database is a connector.Database for which scripts can be written.
type Database interface {
	connector.Database

	ScriptDialect() Dialect

	// SpellChanges describes a view's table, and spells the values of some changes to it, in their order.
	// It fails, with a *RowError, if a row would not be stored as it is given.
	SpellChanges(ctx context.Context, view *connector.View, changes []Change) (*Table, []Spelling, error)
}

// Dialect is the phrases in which the engines' scripts differ.
type Dialect struct {
	// Opening begins the transaction, under the settings that the values are spelt for. Closing commits it, unless one of
	// so many checks has failed.
	Opening string
	Closing func(checks int) string

	// Check is a statement that locks some rows, and fails with the message unless their number passes a test such as "= 1".
	// The rows are given as what follows FROM.
	Check func(rows, test, message string) string

	// Together makes one of several statements whose foreign keys hold only once all are done.
	Together func(statements []string) string
}

// Change is one row to insert, update or delete.
type Change struct {
	View *connector.View
	UID  string

	// Old is the row as it is stored, and New as it is to be. Each is nil for no row.
	Old []row.Value
	New []row.Value

	// Outside says that New may fail the view's filter.
	Outside bool
}

// Table is how statements name a view's table.
type Table struct {
	// Insert and Update are how those statements begin, up to the table's name. From names it after FROM.
	Insert string
	Update string
	From   string

	// BeforeValues, if not empty, goes between an insert's columns and its values.
	BeforeValues string

	// Columns has the quoted name of each of the view's columns, and Nullable says whether it takes NULL.
	Columns  []string
	Nullable []bool

	// Restated are the columns that an update would change by itself unless it names them. Fixed are those that it cannot set.
	Restated []int
	Fixed    []int

	// AddedColumns and AddedValues are the constants that an insert writes besides.
	AddedColumns []string
	AddedValues  []string

	// Own is the condition that a row is not another's, and InScope that it meets the filter too. They may be empty.
	Own     string
	InScope string

	// KeyIsUnique says that the database refuses a second row that it takes for one with the same key.
	KeyIsUnique bool

	// OneOf narrows the condition of an update or a delete, which ends the statement, to one of the rows that meet it.
	OneOf func(condition string) string

	// Cascades are the foreign keys by which the database would change other rows with this table's.
	Cascades []Cascade

	// AfterCommit are statements for the script's end, due if the table gets new values.
	AfterCommit []string
}

// Cascade is a foreign key with an action.
type Cascade struct {
	Child         string
	ParentColumns []string
	OnDelete      bool
	OnUpdate      bool

	// Referrers returns what follows FROM in a query that finds a row if any refers to the one that meets the condition.
	Referrers func(condition string) string
}

// Spelling is a change's values in SQL, one for each column. Either is nil for no row.
type Spelling struct {
	Old []Value
	New []Value
}

// Value is one column's value in SQL.
type Value struct {
	// Literal is what to assign. Only a new value needs it.
	Literal string

	// Equal is the condition that the column holds the value, by the equality that an index serves.
	Equal string

	// Exact is a further condition, where that equality also holds for other values.
	Exact string

	// Unsure says that the database may spell the value otherwise once it has stored it, so that the conditions could miss it.
	Unsure bool
}

// RowError says why one change cannot be spelt.
type RowError struct {
	Change int
	Reason string
}

func (e *RowError) Error() string { return e.Reason }
