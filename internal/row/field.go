package row

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
)

// FieldValue is a field's canonical text: portable text that is the same for all values that mean the same.
func FieldValue(field []byte) Value {
	if field[0] == tagNull {
		return Value{Null: true}
	}
	var short [64]byte
	return Value{Text: string(AppendFieldText(short[:0], field))}
}

// FieldIsNull reports whether a field is NULL.
func FieldIsNull(field []byte) bool { return field[0] == tagNull }

// AppendFieldText appends the text of FieldValue; for a NULL, nothing.
func AppendFieldText(dst, field []byte) []byte {
	dst, _ = appendFirstField(dst, field)
	return dst
}

// appendFirstField appends the canonical text of the first of some fields, and answers the others.
func appendFirstField(dst, fields []byte) (text, rest []byte) {
	tag := fields[0]
	rest = fields[1:]
	switch tag {
	case tagFalse, tagTrue:
		return strconv.AppendBool(dst, tag == tagTrue), rest
	case tagText, tagLongNumber:
		payload, rest := cutSized(rest)
		return append(dst, payload...), rest
	case tagBytes:
		payload, rest := cutSized(rest)
		return hex.AppendEncode(append(dst, `\x`...), payload), rest
	case tagNumber:
		mantissa, exponent, rest := cutPair(rest)
		return appendDecimal(dst, mantissa, exponent), rest
	case tagFloat32:
		return AppendFloat(dst, float64(math.Float32frombits(binary.BigEndian.Uint32(rest))), 32), rest[4:]
	case tagFloat64:
		return AppendFloat(dst, math.Float64frombits(binary.BigEndian.Uint64(rest)), 64), rest[8:]
	case tagDate, tagTimestamp, tagInstant:
		seconds, nanos, rest := cutPair(rest)
		return appendMoment(dst, tag, seconds, nanos), rest
	case tagTime:
		seconds, nanos, rest := cutPair(rest)
		return appendClock(dst, seconds, nanos), rest
	case tagUUID:
		for _, group := range [...][]byte{rest[:4], rest[4:6], rest[6:8], rest[8:10]} {
			dst = append(hex.AppendEncode(dst, group), '-')
		}
		return hex.AppendEncode(dst, rest[10:16]), rest[16:]
	default:
		return dst, rest
	}
}

func cutSized(data []byte) (payload, rest []byte) {
	size, n := binary.Uvarint(data)
	return data[n:][:size], data[n:][size:]
}

func cutPair(data []byte) (first, second int64, rest []byte) {
	middle := 1 + data[0]>>4
	end := middle + data[0]&15
	return unzigzag(data[1:middle]), unzigzag(data[middle:end]), data[end:]
}

func unzigzag(littleEndian []byte) int64 {
	var n uint64
	for i, c := range littleEndian {
		n |= uint64(c) << (8 * i)
	}
	return int64(n>>1) ^ -int64(n&1)
}

// Canonical is the canonical text of a value, taken as a type.
func Canonical(as Type, v Value) Value {
	var b Builder
	b.Value(as, v)
	return FieldValue(b.Bytes())
}
