package row

import (
	"slices"
	"strings"
)

// Notation says what a column's values stand for, where its kind does not say it all.
type Notation string

// The notations. Most columns have none.
const (
	Duration Notation = "duration" // an interval, or a time with an offset
	Bits     Notation = "bits"     // ones and zeros that are no number
	OneBit   Notation = "one_bit"  // 1 or 0
	BitField Notation = "bitfield" // bits that the connector can also give as a number or as bytes
	Members  Notation = "members"  // a set, which the connector can also give as an array
	Geometry Notation = "geometry" // a shape or a vector
	Opaque   Notation = "opaque"   // means nothing in any other kind: an address, an hstore, a tsvector

	Zerofill Notation = "zerofill" // a number that, against text, has its leading zeros
	Legacy   Notation = "legacy"   // text in a character set that has codes which Unicode lacks
	Untyped  Notation = "untyped"  // SQLite's bare NUM, which CREATE TABLE AS also gives to a date or a UUID
)

// meets lists, for each notation that is no free text, the other kinds that it has a meaning in.
var meets = map[Notation][]Kind{
	Duration: {Time},
	Bits:     {Bool},
	OneBit:   {Bool, Number, Float32, Float64},
	BitField: {Bool, Number, Float32, Float64, Bytes},
	Members:  {Array},
	Geometry: {},
	Opaque:   {},
}

// IsStrict reports whether the notation is that of values which are no free text.
func (n Notation) IsStrict() bool {
	_, limited := meets[n]
	return limited
}

// allows reports whether the type's notation lets it be compared with another type.
func (t Type) allows(other Type) bool {
	switch {
	case !t.Notation.IsStrict(), other.Kind == t.Kind, other.Notation == t.Notation:
		return true
	case other.Kind.IsText():
		return other.Notation != BitField
	case t.Notation == Duration && other.Kind == Bytes:
		return other.Notation == "" && (other.Textual || other.Dynamic) // it has no binary form that the column might hold instead
	}
	return slices.Contains(meets[t.Notation], other.Kind)
}

// These begin the portable text of what a text column holds though it is no text. Not being UTF-8, they equal no text.
const (
	StrayBlob     = "\xffblob " // a blob in SQLite; its hexadecimal digits follow
	UndefinedCode = "\xff"      // Legacy text with a code that Unicode lacks; its bytes follow
)

// Untransferable says why a value, compared as a type, cannot be written to the other side. It returns "" if it can.
func Untransferable(as Type, v Value) string {
	switch {
	case !as.Lax && strings.HasPrefix(v.Text, StrayBlob):
		return "the source holds binary data there, which is no value of the column's type"
	case as.Notation == Legacy && strings.HasPrefix(v.Text, UndefinedCode):
		return "the source's text has a code that stands for no character"
	}
	return ""
}
