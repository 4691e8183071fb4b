package protocol

import (
	"slices"
	"time"
)

// TableResult is what a run found in one table, and did to it.
type TableResult struct {
	Entity string `json:"entity"`
	Error  string `json:"error,omitempty" doc:"Why the table was not compared."`

	Unaudited bool `json:"unaudited,omitzero" doc:"Rows were written to the table, but it was not compared."`
	ReadOnly  bool `json:"read_only,omitzero" doc:"The target is a view, a query, a file, or a table of 1C that no repair writes."`

	Resumed *Resumed `json:"resumed,omitempty" doc:"The table was not read again: its result is that of a run that was broken off."`

	SourceRows int64          `json:"source_rows"`
	TargetRows int64          `json:"target_rows"`
	Open       map[Kind]int64 `json:"open"`
	Accepted   int64          `json:"accepted"`
	InFlight   int64          `json:"in_flight" doc:"Rows that kept changing, and so were not judged."`
	Unread     int64          `json:"unread,omitzero" doc:"Open discrepancies of the link whose rows the run's filter left out. They are not in open."`

	Written Written `json:"written" doc:"What the run wrote or, in a dry run, would write."`
	InForce InForce `json:"in_force,omitzero"`

	Schema []SchemaDifference `json:"schema,omitempty" doc:"What --schema found."`

	Columns     []ChangedColumn `json:"columns,omitempty" doc:"The columns in which the open changed rows differ, the most frequent first."`
	Ranges      []RowRange      `json:"ranges,omitempty"`
	Acceptances []Acceptance    `json:"acceptances,omitempty"`
	Rows        []Difference    `json:"rows,omitempty" doc:"A sample of the open discrepancies or, in a dry run, of the writes."`
}

// Resumed says where a table's result comes from, and how old it is.
type Resumed struct {
	Run    string    `json:"run" example:"20260915-100000-K3J7QX"`
	ReadAt time.Time `json:"read_at" doc:"When that run's audit began. The result says nothing of changes since."`
}

// Differences counts what is open in the table, and what differs in its schema.
func (t *TableResult) Differences() int64 { return Total(t.Open) + int64(len(t.Schema)) }

// Changed counts the open rows that both sides have.
func (t *TableResult) Changed() int64 { return t.Open[KindBodyMismatch] + t.Open[KindVersionMismatch] }

// WithoutValues returns a copy that holds no value of any row but its key and label, and nothing that was worked out from values
// but the kinds of pattern. It is what a run with --no-bodies may give the broker.
func (t *TableResult) WithoutValues() TableResult {
	bare := *t
	bare.Columns = slices.Clone(t.Columns)
	for i := range bare.Columns {
		column := &bare.Columns[i]
		column.Patterns = slices.Clone(column.Patterns)
		for j := range column.Patterns {
			column.Patterns[j].Detail = ""
			column.Patterns[j].Rule = ""
		}
	}
	bare.Ranges = slices.DeleteFunc(slices.Clone(t.Ranges), func(r RowRange) bool { return !r.Key })
	bare.Rows = slices.Clone(t.Rows)
	for i := range bare.Rows {
		bare.Rows[i].Values = nil
	}
	return bare
}

// Written counts changes to a table's rows.
type Written struct {
	Inserted int64 `json:"inserted"`
	Updated  int64 `json:"updated"`
	Deleted  int64 `json:"deleted"`
}

// Total is all three.
func (w Written) Total() int64 { return w.Inserted + w.Updated + w.Deleted }

// Caveat is why a table with no open discrepancy may yet not be called equal.
type Caveat string

// The caveats, the gravest first.
const (
	CaveatWritten   Caveat = "written"   // an apply or an undo has changed it since it was compared
	CaveatFailed    Caveat = "failed"    // it could not be compared
	CaveatSchema    Caveat = "schema"    // its schemas differ
	CaveatQualified Caveat = "qualified" // a filter, a rule or an ignored column was in force
)

// Caveat returns the gravest that the result itself shows, or none.
func (t *TableResult) Caveat() Caveat {
	switch {
	case t.Error != "":
		return CaveatFailed
	case len(t.Schema) > 0:
		return CaveatSchema
	case len(t.InForce.Rules)+len(t.InForce.Filters)+len(t.InForce.Ignored) > 0:
		return CaveatQualified
	}
	return ""
}

// InForce is all that narrowed or loosened a table's comparison.
type InForce struct {
	Rules   []string `json:"rules,omitempty"`
	Filters []string `json:"filters,omitempty"`
	Ignored []string `json:"ignored,omitempty" doc:"The columns that were not compared."`
}

// ChangedColumn is a column in which some rows differ.
type ChangedColumn struct {
	Name     string    `json:"name"`
	Rows     int64     `json:"rows" doc:"Exact, over all open changed rows."`
	Patterns []Pattern `json:"patterns" doc:"The most frequent first."`
}

// PatternKind is a way in which two values differ.
type PatternKind string

// The kinds of pattern. Noise is PatternOther.
const (
	PatternShift      PatternKind = "shift"
	PatternRounding   PatternKind = "rounding"
	PatternNull       PatternKind = "null"
	PatternWhitespace PatternKind = "whitespace"
	PatternCase       PatternKind = "case"
	PatternTruncation PatternKind = "truncation"
	PatternEncoding   PatternKind = "encoding"
	PatternOther      PatternKind = "other"
)

// Pattern is how some of a column's sampled rows differ.
type Pattern struct {
	Kind    PatternKind `json:"kind" enum:"shift,rounding,null,whitespace,case,truncation,encoding,other"`
	Detail  string      `json:"detail" example:"3 h later on the target" doc:"Empty for other, and on the broker after --no-bodies."`
	Rows    int64       `json:"rows" doc:"Of sampled."`
	Sampled int64       `json:"sampled" doc:"How many of the column's rows were looked at."`
	Rule    string      `json:"rule,omitempty" example:"total: {tolerance: 0.005}" doc:"A line for the table's columns in the config, under which these rows are equal."`
}

// RowRange says that the missing, or the extra, rows of a table are all the rows of one range of a column.
type RowRange struct {
	Kind   Kind   `json:"kind" enum:"missing,extra"`
	Column string `json:"column"`
	Key    bool   `json:"key,omitzero" doc:"The column is the table's key. Otherwise it is a time."`
	First  string `json:"first"`
	Last   string `json:"last"`
	Rows   int64  `json:"rows"`
}

// Acceptance is some differences that were let stand by one decision or, with no By, by a policy.
type Acceptance struct {
	Kind    Kind      `json:"kind"`
	Rows    int64     `json:"rows"`
	By      string    `json:"by,omitempty"`
	At      time.Time `json:"at,omitzero"`
	Comment string    `json:"comment,omitempty"`
}

// Difference is one row that differs, as a run shows it.
type Difference struct {
	ID    string `json:"id" doc:"The discrepancy's."`
	Kind  Kind   `json:"kind"`
	UID   string `json:"uid"`
	Label string `json:"label,omitempty"`

	Columns []string    `json:"columns,omitempty" doc:"What differs in a row that both sides have."`
	Values  []ValuePair `json:"values,omitempty" doc:"Both sides' values of the first of those columns. A long one is cut."`
	Message string      `json:"message,omitempty" doc:"What else is known, such as that one side's filter leaves the row out."`

	Ref       *ObjectKey `json:"ref,omitempty"`
	Side      Side       `json:"side,omitempty" enum:"source,target"`
	MovedFrom string     `json:"moved_from,omitempty"`
	MovedTo   string     `json:"moved_to,omitempty"`
}

// ValuePair is a column's value on each side. A NULL is null.
type ValuePair struct {
	Column string  `json:"column"`
	Source *string `json:"source"`
	Target *string `json:"target"`
}
