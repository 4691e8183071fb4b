package connector

import (
	"sverka/internal/row"
	"sverka/internal/rules"
)

// View is a table as one side reads it for a comparison. The two sides' views of a table list the paired columns in
// one order, with the same Key and the same comparison types, so that equal rows hash alike.
type View struct {
	Table   *Table
	Columns []ViewColumn
	Key     []int  // indexes into Columns; empty for a multiset
	Where   string // the user's row filter, in the engine's own language
	Refs    []Ref

	// Heirs names the entities that inherit from the table, and whose rows count as its own.
	Heirs []string

	// KeyIsBorrowed says that the table has no key, and goes by one that is unique on the other side.
	KeyIsBorrowed bool

	// Constants name the owner of the rows in a shared table. They filter it, and are written on insert.
	Constants []Constant

	// Marked is nil unless the table marks its deleted rows. It is then this view with the mark as a last column.
	Marked *View

	// ScanLimit, if positive, lets a Scan stop after so many rows. To break off a scan instead costs what is on the line.
	ScanLimit int `json:"-"`
}

// ViewColumn is one of this side's columns, and how to compare it.
type ViewColumn struct {
	Column

	// As is the type by which the column is read and written. Without a rule it is row.Common of both sides' types.
	As row.Type

	// Rule is nil unless the config has rules for the column. An engine need not look at it.
	Rule *rules.Column

	// HashedAsText says that the exact hash takes the column's portable text, as the hashes of stored decisions do.
	HashedAsText bool
}

// Ref is a reference from a view's rows to another view's, declared or not.
type Ref struct {
	Columns []int // indexes into the referring view's Columns
	Parent  *View

	// ParentColumns names the columns referred to. When they are not the parent's key, the connector joins for it.
	ParentColumns []string
}

// Filter asks for the rows that meet any one of its alternatives; nil asks for all. It is a hint that spares reading:
// a connector may give more rows than it matches, never fewer.
type Filter [][]Bound

// Bound holds for a column whose value is Equal. Without one, it holds for a time that is at least From and below To,
// and for a number from Least to Most.
type Bound struct {
	Column   int // index into View.Columns
	Equal    *row.Value
	From, To string // dates, at midnight UTC

	Least, Most string // whole numbers
}
