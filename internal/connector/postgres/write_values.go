package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// bitStrings is the category of bit and varbit.
const bitStrings = 'V'

// modifierHeader is what PostgreSQL adds to the modifier of a numeric, a varchar or a char.
const modifierHeader = 4

// spell returns the rows with each value as its column's type reads it. It changes none of its argument.
func (t *writeTable) spell(rows [][]row.Value) [][]row.Value {
	spelt := rows
	shared := true
	for i := range t.columns {
		respell := t.speller(i)
		for n := 0; respell != nil && n < len(rows); n++ {
			v := rows[n][i]
			if v.Null {
				continue
			}
			v.Text = respell(v)
			if v == rows[n][i] {
				continue
			}
			if shared {
				spelt = slices.Clone(rows)
				shared = false
			}
			spelt[n] = slices.Clone(spelt[n])
			spelt[n][i] = v
		}
	}
	return spelt
}

// speller turns a source's spelling into the column's, where a source of another type may have one that the column
// would refuse or misread. It is nil where none can.
func speller(c *column, as row.Type, sample string) func(row.Value) string {
	canonical := func(v row.Value) string { return row.Canonical(as, v).Text }
	switch kind := c.Type.Kind; {
	case as.Kind == row.Bool && (kind == row.Number || kind == row.Float32 || kind == row.Float64 || c.base.category == bitStrings):
		return func(v row.Value) string {
			switch canonical(v) {
			case "true":
				return "1"
			case "false":
				return "0"
			}
			return v.Text
		}
	case as.Kind == row.UUID && kind == row.Bytes:
		return func(v row.Value) string {
			if text := canonical(v); isUUID(text) {
				return `\x` + strings.ReplaceAll(text, "-", "")
			}
			return v.Text
		}
	case c.Type.Notation.IsStrict() && (as.Kind == row.Char || as.Kind == row.Number):
		return canonical // it takes no padding, and 1.00 is a bit too
	case kind.IsText() && as.Kind.HasSpellings():
		return func(v row.Value) string { return row.Respell(as, sample, v.Text) }
	case c.inJSON:
		return func(v row.Value) string {
			if literal, ok := row.ArrayFromJSON(c.Type.Of[0], v.Text); ok {
				return row.Canonical(c.Type, row.Value{Text: literal}).Text
			}
			return v.Text
		}
	case kind == row.Array:
		return unless(func(text string) bool { return strings.HasPrefix(text, "{") && as.Equal(c.Type) || hasBounds(text) }, canonical)
	case kind == row.Bytes && as.Textual:
		return canonical
	case kind.IsMoment():
		return unless(hasNoOffset, canonical) // a column with no zone would drop the offset
	case kind == row.UUID:
		return unless(isUUID, canonical)
	case kind == row.Bool:
		return unless(isBool, canonical)
	case c.base.oid == pgtype.Int2OID || c.base.oid == pgtype.Int4OID || c.base.oid == pgtype.Int8OID || c.base.oid == pgtype.OIDOID:
		return unless(func(text string) bool { return isDecimal(text, 0) }, canonical) // 12.0 is an integer too
	}
	return nil
}

func unless(fine func(string) bool, respell func(row.Value) string) func(row.Value) string {
	return func(v row.Value) string {
		if fine(v.Text) {
			return v.Text
		}
		return respell(v)
	}
}

func (tx *writeTx) Exact(view *connector.View, values []row.Value) bool {
	t := tx.tables[view]
	for i, v := range values {
		if !t.keeps(i, v) {
			return false
		}
	}
	return true
}

// keeps says that column i either stores a value with its meaning intact or refuses it. It knows only the common
// types, and their plainest spellings.
func (t *writeTable) keeps(i int, v row.Value) bool {
	c := t.columns[i]
	modifier := t.modifiers[i]
	as := t.view.Columns[i].As.Kind
	switch {
	case v.Null, c.base.oid == pgtype.TextOID, c.base.oid == pgtype.JSONOID, c.base.class == 'e':
		return true
	case c.base.oid == pgtype.VarcharOID:
		return modifier < 0 || !strings.HasSuffix(v.Text, " ") // spaces past the limit are dropped without a word
	case as != c.Type.Kind:
		return false
	}
	switch c.base.oid {
	case pgtype.BPCharOID:
		return true
	case pgtype.BoolOID:
		return isBool(v.Text)
	case pgtype.UUIDOID:
		return isUUID(v.Text)
	case pgtype.ByteaOID:
		return strings.HasPrefix(v.Text, `\x`) && !strings.ContainsAny(v.Text, " \t\r\n")
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		return isDecimal(v.Text, 0)
	case pgtype.Float8OID:
		return isDecimal(v.Text, 17) && len(v.Text) <= len("-1234567890123.45") // no more digits than survive
	case pgtype.NumericOID:
		if modifier < 0 {
			return isDecimal(v.Text, len(v.Text))
		}
		scale := ((modifier-modifierHeader)&0x7ff ^ 0x400) - 0x400 // eleven bits with a sign
		return scale >= 0 && isDecimal(v.Text, scale)
	case pgtype.DateOID:
		return hasShape(v.Text, "9999-99-99")
	case pgtype.TimestampOID:
		return isTimestamp(v.Text, modifier)
	case pgtype.TimestamptzOID:
		text, inUTC := strings.CutSuffix(v.Text, "+00")
		return inUTC && isTimestamp(text, modifier)
	}
	return false
}

// hasBounds reports whether text is the literal of an array that does not start at 1.
func hasBounds(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, "[]:-0123456789"), "={")
}

// hasNoOffset reports whether a moment's text has no offset, or that of UTC.
func hasNoOffset(text string) bool {
	clock := text[min(len(text), len("2006-01-02")):]
	return !strings.ContainsAny(strings.TrimSuffix(clock, "+00"), "+-")
}

func isBool(text string) bool { return text == "true" || text == "false" }

func isUUID(text string) bool {
	return len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-'
}

// isDecimal accepts a number with no exponent or leading zero, and at most so many digits after the point.
func isDecimal(text string, scale int) bool {
	whole, fraction, pointed := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return allDigits(whole) && (whole[0] != '0' || len(whole) == 1) && (!pointed || allDigits(fraction) && len(fraction) <= scale)
}

// isTimestamp accepts a wall clock that needs no rounding. The server would carry a 24th hour or a 60th second over.
func isTimestamp(text string, precision int) bool {
	if precision < 0 {
		precision = 6
	}
	clock, fraction, pointed := strings.Cut(text, ".")
	return hasShape(clock, "9999-99-99 29:59:59") && clock[11:13] < "24" && (!pointed || allDigits(fraction) && len(fraction) <= precision)
}

// hasShape matches text to a pattern in which a digit stands for any digit up to it.
func hasShape(text, pattern string) bool {
	if len(text) != len(pattern) {
		return false
	}
	for i := range len(text) {
		c := text[i]
		p := pattern[i]
		if c != p && (c < '0' || c > p || p > '9') {
			return false
		}
	}
	return true
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// Coerce casts to the columns' full types, which cuts and rounds as storing would.
func (tx *writeTx) Coerce(ctx context.Context, view *connector.View, rows [][]row.Value) ([][]row.Value, error) {
	t := tx.tables[view]
	var s statement
	sql := fmt.Sprintf("SELECT t.%s, %s FROM %s t", ordinalColumn, selectList("t", t.columns), s.incoming(t, rows, func(c *column) string { return c.Native }))
	coerced := make([][]row.Value, len(rows))
	_, err := tx.query(ctx, sql, s.params, func(r record) { coerced[ordinal(r[0])] = decode(t.columns, r[1:]) })
	return coerced, err
}
