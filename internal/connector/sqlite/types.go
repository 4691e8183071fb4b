package sqlite

import (
	"database/sql/driver"
	"math"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/row"
)

// affinity is the Details of a column: what SQLite converts its values to, where it can.
type affinity int

const (
	noAffinity affinity = iota
	textAffinity
	numericAffinity // INTEGER too, which stores alike
	realAffinity
)

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// affinityOf follows SQLite's rules, in their order.
func affinityOf(declared string, strict bool) affinity {
	switch declared = strings.ToUpper(declared); {
	case containsAny(declared, "INT"):
		return numericAffinity
	case containsAny(declared, "CHAR", "CLOB", "TEXT"):
		return textAffinity
	case containsAny(declared, "BLOB") || declared == "" || declared == "ANY" && strict:
		return noAffinity
	case containsAny(declared, "REAL", "FLOA", "DOUB"): //nolint:misspell // SQLite looks for four letters
		return realAffinity
	}
	return numericAffinity
}

// typeOf takes a declared type for what its author meant. Where that does not fix how a value is stored, it is Dynamic.
func typeOf(declared string, a affinity) row.Type {
	declared = strings.ToUpper(declared)
	t := meantBy(declared, a)
	t.Lax = true
	if declared == "NUM" || declared == "NUMERIC" {
		t.Notation = row.Untyped
	}
	return t
}

func meantBy(declared string, a affinity) row.Type {
	dynamic := func(kind row.Kind) row.Type { return row.Type{Kind: kind, Dynamic: true} }
	switch {
	case containsAny(declared, "JSON"):
		return row.Type{Kind: row.JSON}
	case containsAny(declared, "UUID", "GUID", "UNIQUEIDENTIFIER"):
		return dynamic(row.UUID)
	case containsAny(declared, "BOOL"):
		return dynamic(row.Bool)
	case containsAny(declared, "TIMESTAMPTZ", "DATETIMEOFFSET") || containsAny(declared, "TIMESTAMP") && containsAny(declared, "WITH TIME ZONE"):
		return dynamic(row.Instant)
	case containsAny(declared, "DATETIME", "TIMESTAMP"):
		return dynamic(row.Timestamp)
	case declared == "DATE":
		return dynamic(row.Date)
	case strings.HasPrefix(declared, "TIME"):
		return dynamic(row.Time)
	case containsAny(declared, "BLOB", "BINARY", "BYTEA"):
		return dynamic(row.Bytes)
	case a == textAffinity:
		return row.Type{Kind: row.Text}
	case a == realAffinity:
		return row.Type{Kind: row.Float64}
	case containsAny(declared, "INT", "NUM", "DEC", "MONEY", "SERIAL") && !containsAny(declared, "POINT", "INTERVAL", "ENUM"):
		return row.Type{Kind: row.Number}
	}
	return dynamic(row.Text)
}

// convert returns what a column of this affinity stores for a value.
func (a affinity) convert(v driver.Value) driver.Value {
	if a == noAffinity || a == textAffinity {
		return v // no number is ever sent to a column of text
	}
	if text, ok := v.(string); ok {
		text, _, _ = strings.Cut(text, "\x00") // SQLite reads no further
		if n, ok := parseNumber(strings.Trim(text, " \t\n\v\f\r")); ok {
			v = n
		}
	}
	switch n := v.(type) {
	case int64:
		if a == realAffinity {
			return float64(n)
		}
	case float64:
		if a == numericAffinity && n == math.Trunc(n) && math.Abs(n) < math.MaxInt64 {
			return int64(n)
		}
	}
	return v
}

// keeps reports whether a column of this affinity stores a value just as it is.
func (a affinity) keeps(v driver.Value) bool {
	if _, isBlob := v.([]byte); isBlob {
		return true
	}
	return a.convert(v) == v && (a != textAffinity || !isNumber(v))
}

// parseNumber reads what SQLite takes for a number: decimal digits with an optional sign, point and exponent.
func parseNumber(text string) (driver.Value, bool) {
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" || strings.ContainsAny(text, "_xX") {
		return nil, false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil || math.IsInf(n, 0)
}
