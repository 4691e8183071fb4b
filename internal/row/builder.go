package row

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"strings"
	"unsafe"
)

// A field is one of these tags and a payload whose end can be told, so that fields never run together.
// The values are hashed: changing one makes agents of different versions disagree.
const (
	tagNull  byte = iota
	tagText       // length, bytes; also JSON and containers in canonical text, and whatever did not parse
	tagBytes      // length, bytes
	tagFalse
	tagTrue
	tagNumber     // mantissa, exponent
	tagLongNumber // length, canonical text
	tagFloat32    // 4 bytes
	tagFloat64    // 8 bytes
	tagDate       // seconds since 1970, nanoseconds
	tagTimestamp  // likewise
	tagInstant    // likewise
	tagTime       // seconds since midnight, nanoseconds; both negative in a negative time
	tagUUID       // 16 bytes
)

// Builder collects a row's canonical form. Two values added as the same type give the same field exactly when they
// mean the same. The zero Builder is ready; one that is reset and reused soon stops allocating.
//
// Value is the reference. Each method named after a kind is a shortcut that gives the same bytes as Value does for
// that kind, and may be used only for a column that is compared as it.
type Builder struct {
	form []byte
	ends []int

	scratch   []byte
	json      jsonWriter
	container *containerWriter
}

// Reset empties the builder and keeps its memory.
func (b *Builder) Reset() {
	b.form = b.form[:0]
	b.ends = b.ends[:0]
}

// Len is the number of fields.
func (b *Builder) Len() int { return len(b.ends) }

// Bytes is all the fields, end to end. It is valid until the next Reset.
func (b *Builder) Bytes() []byte { return b.form }

// Field is the i-th field. It is valid until the next Reset.
func (b *Builder) Field(i int) []byte {
	start := 0
	if i > 0 {
		start = b.ends[i-1]
	}
	return b.form[start:b.ends[i]:b.ends[i]]
}

// Value adds a value from its portable text. Text that does not parse as the type is kept as it is.
func (b *Builder) Value(as Type, v Value) {
	if as.Padded || as.Kind == Char {
		v.Text = strings.TrimRight(v.Text, " ")
	}
	switch {
	case v.Null:
		b.Null()
	case !b.parse(as, v.Text):
		b.sized(tagText, v.Text)
	}
}

// Portable is Value for text that is not NULL and lies in a buffer. The buffer is not kept.
func (b *Builder) Portable(as Type, text []byte) {
	b.Value(as, Value{Text: borrow(text)})
}

// parse adds text by its meaning, or adds nothing and answers false.
func (b *Builder) parse(as Type, text string) bool {
	switch as.Kind {
	case Bool:
		return b.parseBool(text)
	case Number:
		return b.parseNumber(text)
	case Float32, Float64:
		return b.parseFloat(as.Kind, text)
	case Date, Timestamp, Instant:
		return b.parseMoment(as.Kind, text)
	case Time:
		return b.parseTime(text)
	case UUID:
		return b.parseUUID(text)
	case Bytes:
		if b.parseBytes(text) {
			return true
		}
		if as.Textual {
			b.sized(tagBytes, text)
		}
		return as.Textual
	case JSON:
		if len(as.Of) == 1 {
			return b.parseJSONArray(as.Of[0], text)
		}
		return b.parseJSON(text)
	case Array, Range, Record:
		return b.parseContainer(as, text)
	default:
		return false
	}
}

// Null adds a NULL, which is the same for every type.
func (b *Builder) Null() { b.end(append(b.form, tagNull)) }

// Text adds a Text.
func (b *Builder) Text(text []byte) { b.sized(tagText, borrow(text)) }

// Blob adds a Bytes from the bytes themselves.
func (b *Builder) Blob(data []byte) { b.sized(tagBytes, borrow(data)) }

// UUID adds a UUID.
func (b *Builder) UUID(id [16]byte) { b.end(append(append(b.form, tagUUID), id[:]...)) }

// Bool adds a Bool.
func (b *Builder) Bool(v bool) {
	tag := tagFalse
	if v {
		tag = tagTrue
	}
	b.end(append(b.form, tag))
}

func (b *Builder) parseBool(text string) bool {
	switch text {
	case "true", "t", "TRUE", "True":
		b.Bool(true)
		return true
	case "false", "f", "FALSE", "False":
		b.Bool(false)
		return true
	}
	n, ok := scanNumber(text)
	if !ok {
		return false
	}
	if mantissa, fits := n.mantissa(); fits && n.exponent == 0 && (mantissa == 0 || mantissa == 1) {
		b.Bool(mantissa == 1)
	} else {
		b.number(n)
	}
	return true
}

// parseUUID reads the usual 36 characters, 32 bare digits, or 16 bytes in portable text.
func (b *Builder) parseUUID(text string) bool {
	digits := b.scratch[:0]
	if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
		for _, group := range [...]string{text[:8], text[9:13], text[14:18], text[19:23], text[24:]} {
			digits = append(digits, group...)
		}
	} else if len(text) <= 34 {
		digits = append(digits, strings.TrimPrefix(text, `\x`)...)
	}
	b.scratch = digits
	var id [16]byte
	if len(digits) != 2*len(id) {
		return false
	}
	if _, err := hex.Decode(id[:], digits); err != nil {
		return false
	}
	b.UUID(id)
	return true
}

func (b *Builder) parseBytes(text string) bool {
	digits, ok := strings.CutPrefix(text, `\x`)
	if !ok {
		return false
	}
	form := binary.AppendUvarint(append(b.form, tagBytes), uint64(len(digits)/2))
	form, err := hex.AppendDecode(form, unsafe.Slice(unsafe.StringData(digits), len(digits)))
	if err != nil {
		return false
	}
	b.end(form)
	return true
}

func (b *Builder) sized(tag byte, payload string) {
	b.end(append(binary.AppendUvarint(append(b.form, tag), uint64(len(payload))), payload...))
}

// pair adds two integers: a byte with the size of each, then just the bytes that they need. Unlike varints, that takes
// no branch that depends on the values.
func (b *Builder) pair(tag byte, first, second int64) {
	const longest = 2 + 8 + 8
	if cap(b.form)-len(b.form) < longest {
		b.form = slices.Grow(b.form, longest)
	}
	x := zigzag(first)
	y := zigzag(second)
	xSize := (bits.Len64(x) + 7) >> 3
	ySize := (bits.Len64(y) + 7) >> 3
	start := len(b.form)
	field := b.form[start : start+longest]
	field[0] = tag
	field[1] = byte(xSize<<4 | ySize)
	binary.LittleEndian.PutUint64(field[2:], x)
	binary.LittleEndian.PutUint64(field[2+xSize:], y)
	b.form = b.form[:start+2+xSize+ySize]
	b.ends = append(b.ends, len(b.form))
}

// zigzag moves the sign to the lowest bit, so that small numbers of either sign are short.
func zigzag(n int64) uint64 { return uint64(n<<1 ^ n>>63) }

// end takes the form with one more field.
func (b *Builder) end(form []byte) {
	b.form = form
	b.ends = append(b.ends, len(form))
}

// borrow views bytes as a string without copying. The string must be dropped before the bytes change.
func borrow(text []byte) string {
	return unsafe.String(unsafe.SliceData(text), len(text))
}
