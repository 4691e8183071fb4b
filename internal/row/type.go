// Package row gives values, keys and rows one form on every engine.
//
// A value has two spellings. Its portable text (Value) is faithful: written back, it restores the very value, scale,
// padding and key order included. Its canonical form (Builder) keeps the meaning alone, and is what gets hashed.
package row

// Kind is how a column's values are spelt and compared.
type Kind string

// The kinds, each with its portable text.
const (
	Text      Kind = "text"      // the bytes as they are
	Char      Kind = "char"      // text whose trailing spaces mean nothing
	Bool      Kind = "bool"      // true, false
	Number    Kind = "number"    // any exact number: -12, 12.500, NaN, Infinity
	Float32   Kind = "float32"   // the shortest digits that restore the value; NaN, Infinity, -Infinity
	Float64   Kind = "float64"   // likewise
	Date      Kind = "date"      // 2026-09-15; also infinity, 0044-03-15 BC, 0000-00-00
	Time      Kind = "time"      // 10:00:00.25
	Timestamp Kind = "timestamp" // a wall clock: 2026-09-15 10:00:00.25
	Instant   Kind = "instant"   // a moment, always in UTC: 2026-09-15 10:00:00.25+00
	UUID      Kind = "uuid"      // 36 characters
	Bytes     Kind = "bytes"     // \x00ff
	JSON      Kind = "json"      // JSON text; where it is compared with an array, Of holds the element type
	Array     Kind = "array"     // PostgreSQL's literal; Of holds the element type
	Range     Kind = "range"     // PostgreSQL's literal of a range or multirange; Of holds the bound type
	Record    Kind = "record"    // PostgreSQL's literal; Of holds the field types
)

// IsMoment reports whether the kind has a date.
func (k Kind) IsMoment() bool { return k == Date || k == Timestamp || k == Instant }

// IsText reports whether the kind is text, padded or not.
func (k Kind) IsText() bool { return k == Text || k == Char }

// IsNumeric reports whether the kind is a number, exact or floating.
func (k Kind) IsNumeric() bool { return k == Number || k == Float32 || k == Float64 }

// Type is a kind, with the types inside it when it has any.
type Type struct {
	Kind Kind   `json:"kind"`
	Of   []Type `json:"of,omitempty"`

	// Padded is set by Common when a Char is compared as a richer kind, so that its padding still means nothing.
	Padded bool `json:"padded,omitempty"`

	// Dynamic marks a column that may store one kind in several ways, as SQLite's do. Common keeps the mark only
	// between two such columns, whose values then travel as they are stored.
	Dynamic bool `json:"dynamic,omitempty"`

	// Lax marks a column that may hold a value of any kind, as all of SQLite's may. Common keeps the mark only between
	// two such columns, where a blob stays a blob.
	Lax bool `json:"lax,omitempty"`

	// Textual marks a Bytes column that applications also keep text in, as they do MySQL's. Against a kind that is not
	// binary it is taken for text, and its portable text is then the bytes themselves. Common sets the mark when text is
	// compared as Bytes: text that is not like \x00ff then stands for its UTF-8.
	Textual bool `json:"textual,omitempty"`

	// Notation narrows what the column can be compared with, and how. Common keeps Zerofill and Legacy.
	Notation Notation `json:"notation,omitempty"`
}

// Value is one field in portable text. The zero Value is the empty string, not NULL.
type Value struct {
	Text string
	Null bool
}
