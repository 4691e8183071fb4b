package sqlbase

import (
	"bytes"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"sverka/internal/row"
)

// Codec carries one column's values between the driver and portable text. NULL never reaches its functions.
type Codec struct {
	// Select reads the column.
	Select Template

	// Operand makes a parameter, or another table's column, fit to be compared with the column.
	Operand Template

	// Assign makes a parameter fit to be stored in the column.
	Assign Template

	// Order is what to sort by, where the column's own order is not that of its comparisons.
	Order Template

	// Strictly is what to compare, on both sides, where the column's equality takes different values for one.
	Strictly Template

	// Class tells apart the stored numbers that even Strictly takes for one, such as 2 and 2.0.
	Class Template

	// Read corrects what the driver gave. Without it, and after it, a number stands for its digits, a Blob for a
	// row.Bytes, and a string or []byte for portable text.
	Read func(driver.Value) driver.Value

	// Write returns the value that the column would store for some portable text, as the driver would give it back.
	// It need not notice that the meaning has changed. Its error says why the column cannot hold the text.
	Write func(text string) (driver.Value, error)

	// EmptyIfLax says that the column can hold empty text though Write refuses it, once a lax session has stored that.
	// Such a codec is never Exact.
	EmptyIfLax bool

	// Exact says that the database either stores what Write returns or fails.
	Exact bool

	// Spellings says that different stored values may mean the same, so that an index cannot find them all.
	Spellings bool

	// Stray holds for the stored values that an index cannot find by their meaning, in a column that seldom has any.
	Stray Template

	// Adopts reports whether the column would store, just as it is, a key that it refers to. It is nil where a
	// reference need not follow its parent's spelling.
	Adopts func(stored driver.Value) bool
}

// Blob is binary data, as opposed to text in a byte slice.
type Blob []byte

// ParseBlob reads the portable text of a row.Bytes.
func ParseBlob(text string) ([]byte, bool) {
	digits, ok := strings.CutPrefix(text, `\x`)
	data, err := hex.AppendDecode([]byte{}, []byte(digits)) // never nil, which a driver would send as NULL
	return data, ok && err == nil
}

// ParseUUID reads the portable text of a row.UUID into its 16 bytes.
func ParseUUID(text string) ([]byte, bool) {
	data, ok := ParseBlob(`\x` + strings.ReplaceAll(Canonical(row.UUID, text), "-", ""))
	return data, ok && len(data) == 16
}

// Digits is the canonical text of a number, or of a boolean as 1 or 0, where the column is compared as one.
func Digits(as row.Kind, text string) string {
	if as == row.Bool {
		switch Canonical(row.Bool, text) {
		case "true":
			return "1"
		case "false":
			return "0"
		}
	}
	return Canonical(row.Number, text)
}

// Canonical is the canonical text of some portable text, taken as a kind.
func Canonical(as row.Kind, text string) string {
	return row.Canonical(row.Type{Kind: as}, row.Value{Text: text}).Text
}

// field is a column with the type that it is compared as.
type field struct {
	*Column
	Codec
	as     row.Type
	quoted string

	scratch []byte
}

// value is the portable text of what the driver gave.
func (f *field) value(v driver.Value) row.Value {
	if v == nil {
		return row.Value{Null: true}
	}
	if f.Read != nil {
		v = f.Read(v)
	}
	return row.Value{Text: Spell(v)}
}

// add puts what the driver gave into a builder, as b.Value(f.as, f.value(v)) would, but with no text in between.
func (f *field) add(b *row.Builder, v driver.Value) {
	if v != nil && f.Read != nil {
		v = f.Read(v)
	}
	switch v := v.(type) {
	case nil:
		b.Null()
	case []byte:
		b.Portable(f.as, v)
	case int64:
		if f.as.Kind == row.Number {
			b.Int(v)
		} else {
			f.addText(b, strconv.AppendInt(f.scratch, v, 10))
		}
	case float64:
		if f.as.Kind == row.Float64 {
			b.Float64(v)
		} else {
			f.addText(b, row.AppendFloat(f.scratch, v, 64))
		}
	case Blob:
		if f.as.Kind == row.Bytes {
			b.Blob(v)
		} else {
			b.Value(f.as, row.Value{Text: Spell(v)})
		}
	default:
		b.Value(f.as, row.Value{Text: Spell(v)})
	}
}

// addText adds text that was appended to the scratch buffer, and keeps that for the next.
func (f *field) addText(b *row.Builder, text []byte) {
	b.Portable(f.as, text)
	f.scratch = text[:0]
}

// parameter is what to send for a value. It fails, naming the column, unless the value would read back with its meaning.
func (f *field) parameter(v row.Value) (driver.Value, error) {
	if v.Null {
		if !f.Nullable { // an auto-increment or TIMESTAMP column would make up a value instead of failing
			return nil, fmt.Errorf("column %s cannot hold NULL", f.Name)
		}
		return nil, nil
	}
	text := v.Text
	if f.as.Padded || f.as.Kind == row.Char && f.Type.Notation.IsStrict() {
		text = strings.TrimRight(text, " ")
	}
	stored, err := f.Write(text)
	if err == nil {
		if back := f.value(stored); back != v && row.Canonical(f.as, back) != row.Canonical(f.as, v) {
			err = fmt.Errorf("it would become %.60q", back.Text)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("column %s (%s) cannot hold %.60q: %w", f.Name, f.Native, v.Text, err)
	}
	return stored, nil
}

// probe is what to look for to find a value, in its usual spelling. It returns false if the column cannot hold it.
func (f *field) probe(v row.Value) (driver.Value, bool) {
	if f.Spellings {
		v = row.Canonical(f.as, v)
	}
	stored, err := f.parameter(v)
	return stored, err == nil
}

// Spell is the portable text of a value that a driver or a Codec.Read gave.
func Spell(v driver.Value) string {
	var short [32]byte
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case []byte:
		return string(v)
	case Blob:
		return string(hex.AppendEncode([]byte(`\x`), v))
	case int64:
		return strconv.FormatInt(v, 10)
	case float32:
		return string(row.AppendFloat(short[:0], float64(v), 32))
	case float64:
		return string(row.AppendFloat(short[:0], v, 64))
	default:
		return fmt.Sprint(v)
	}
}

// keep copies values out of the driver's buffer.
func keep(values []driver.Value) []driver.Value {
	kept := make([]driver.Value, len(values))
	for i, v := range values {
		if data, ok := v.([]byte); ok {
			v = append([]byte{}, data...)
		}
		kept[i] = v
	}
	return kept
}

// fingerprint is text that is the same only for the very same stored values.
func fingerprint(values []driver.Value) string {
	var text bytes.Buffer
	for _, v := range values {
		spelt := Spell(v)
		fmt.Fprintf(&text, "%T %d %s", v, len(spelt), spelt)
	}
	return text.String()
}
