package row

import (
	"encoding/binary"
	"math"
	"strconv"
)

// AddField adds a field of another builder.
func (b *Builder) AddField(field []byte) { b.end(append(b.form, field...)) }

// Truncate drops all but the first n fields.
func (b *Builder) Truncate(n int) {
	b.ends = b.ends[:n]
	b.form = b.form[:0]
	if n > 0 {
		b.form = b.form[:b.ends[n-1]]
	}
}

// FieldText returns the bytes of a field that is text, or that did not parse as its type.
func FieldText(field []byte) ([]byte, bool) {
	if field[0] != tagText {
		return nil, false
	}
	text, _ := cutSized(field[1:])
	return text, true
}

// FieldIsTrue reports whether a field is the boolean true.
func FieldIsTrue(field []byte) bool { return field[0] == tagTrue }

// FieldIsNumber reports whether a field is a finite number, exact or floating.
func FieldIsNumber(field []byte) bool { return tagNumber <= field[0] && field[0] <= tagFloat64 }

// FieldDecimal returns a number as mantissa times ten to the exponent; a float, by its shortest digits.
// It returns false for what is no finite number, or has over 18 digits.
func FieldDecimal(field []byte) (mantissa int64, exponent int, ok bool) {
	var space [32]byte
	var digits []byte
	switch field[0] {
	case tagNumber:
		mantissa, power, _ := cutPair(field[1:])
		return mantissa, int(power), true
	case tagFloat32:
		digits = strconv.AppendFloat(space[:0], float64(math.Float32frombits(binary.BigEndian.Uint32(field[1:]))), 'e', -1, 32)
	case tagFloat64:
		digits = strconv.AppendFloat(space[:0], math.Float64frombits(binary.BigEndian.Uint64(field[1:])), 'e', -1, 64)
	default:
		return 0, 0, false
	}
	n, _ := scanNumber(borrow(digits))
	mantissa, ok = n.mantissa()
	return mantissa, int(n.exponent), ok
}

// FieldMoment returns what Builder.Moment was given for a field, or false if it is no moment.
func FieldMoment(field []byte) (seconds, nanos int64, ok bool) {
	if field[0] < tagDate || field[0] > tagInstant {
		return 0, 0, false
	}
	seconds, nanos, _ = cutPair(field[1:])
	return seconds, nanos, true
}

// FieldSeconds is FieldMoment for a time of day too. Both parts of a negative time are negative.
func FieldSeconds(field []byte) (seconds, nanos int64, ok bool) {
	if field[0] != tagTime {
		return FieldMoment(field)
	}
	seconds, nanos, _ = cutPair(field[1:])
	return seconds, nanos, true
}
