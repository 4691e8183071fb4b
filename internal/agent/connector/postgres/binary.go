package postgres

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/agent/row"
)

const (
	textFormat   = pgtype.TextFormatCode
	binaryFormat = pgtype.BinaryFormatCode

	epoch         = 946_684_800 // PostgreSQL counts from 2000-01-01, this many seconds after 1970
	secondsPerDay = 86_400
	microsPerSec  = 1_000_000
)

// adder adds a field that is not NULL to a row, with the bytes that its portable text would give.
// It may keep a buffer, so each goroutine needs its own.
type adder func(b *row.Builder, field []byte)

// adderFor chooses how a column is sent. Binary spares the server the formatting and the agent the parsing, but fits
// only a built-in scalar that is compared as what it is: containers embed OIDs, and some types have no binary form.
func adderFor(c *column, as row.Type) (adder, int16) {
	if add := binaryAdders[c.base.oid]; add != nil && c.Type.Kind == as.Kind {
		return add, binaryFormat
	}
	switch kind := c.Type.Kind; {
	case c.base.oid == pgtype.NumericOID && as.Kind == row.Number:
		return new(numericAdder).add, binaryFormat
	case kind == row.Bool:
		return func(b *row.Builder, field []byte) {
			b.Value(as, row.Value{Text: strconv.FormatBool(isTrue(field))})
		}, textFormat
	case kind == row.Float32 || kind == row.Float64:
		var text []byte
		return func(b *row.Builder, field []byte) {
			text = appendShortest(text[:0], field, kind)
			b.Portable(as, text)
		}, textFormat
	default:
		return func(b *row.Builder, field []byte) { b.Portable(as, field) }, textFormat
	}
}

var binaryAdders = map[uint32]adder{
	pgtype.TextOID:        (*row.Builder).Text,
	pgtype.VarcharOID:     (*row.Builder).Text,
	pgtype.ByteaOID:       (*row.Builder).Blob,
	pgtype.BoolOID:        func(b *row.Builder, f []byte) { b.Bool(f[0] != 0) },
	pgtype.Int2OID:        func(b *row.Builder, f []byte) { b.Int(int64(int16At(f))) },
	pgtype.Int4OID:        func(b *row.Builder, f []byte) { b.Int(int64(int32At(f))) },
	pgtype.Int8OID:        func(b *row.Builder, f []byte) { b.Int(int64At(f)) },
	pgtype.Float4OID:      func(b *row.Builder, f []byte) { b.Float32(math.Float32frombits(binary.BigEndian.Uint32(f))) },
	pgtype.Float8OID:      func(b *row.Builder, f []byte) { b.Float64(math.Float64frombits(binary.BigEndian.Uint64(f))) },
	pgtype.UUIDOID:        func(b *row.Builder, f []byte) { b.UUID([16]byte(f)) },
	pgtype.TimeOID:        func(b *row.Builder, f []byte) { b.Time(time.Duration(int64At(f)) * time.Microsecond) },
	pgtype.TimestampOID:   func(b *row.Builder, f []byte) { addTimestamp(b, row.Timestamp, int64At(f)) },
	pgtype.TimestamptzOID: func(b *row.Builder, f []byte) { addTimestamp(b, row.Instant, int64At(f)) },
	pgtype.DateOID:        addDate,
}

func int16At(f []byte) int16 { return int16(binary.BigEndian.Uint16(f)) }
func int32At(f []byte) int32 { return int32(binary.BigEndian.Uint32(f)) }
func int64At(f []byte) int64 { return int64(binary.BigEndian.Uint64(f)) }

func addWord(b *row.Builder, as row.Kind, word string) {
	b.Value(row.Type{Kind: as}, row.Value{Text: word})
}

func addDate(b *row.Builder, field []byte) {
	switch days := int32At(field); days {
	case math.MaxInt32:
		addWord(b, row.Date, "infinity")
	case math.MinInt32:
		addWord(b, row.Date, "-infinity")
	default:
		b.Moment(row.Date, epoch+int64(days)*secondsPerDay, 0)
	}
}

func addTimestamp(b *row.Builder, as row.Kind, micros int64) {
	switch seconds, rest := micros/microsPerSec, micros%microsPerSec; {
	case micros == math.MaxInt64:
		addWord(b, as, "infinity")
	case micros == math.MinInt64:
		addWord(b, as, "-infinity")
	case rest < 0:
		b.Moment(as, epoch+seconds-1, (rest+microsPerSec)*1000)
	default:
		b.Moment(as, epoch+seconds, rest*1000)
	}
}

// The signs of a binary numeric.
const (
	numericMinus         = 0x4000
	numericNaN           = 0xC000
	numericInfinity      = 0xD000
	numericMinusInfinity = 0xF000
)

type numericAdder struct{ text []byte }

// add reads a count, a weight, a sign and a scale, and then digits in base 10,000.
// The weight is the power of the first digit.
func (a *numericAdder) add(b *row.Builder, field []byte) {
	sign, digits := binary.BigEndian.Uint16(field[4:]), field[8:]
	exponent := 4 * (int(int16At(field[2:])) + 1 - len(digits)/2)
	switch {
	case sign == numericNaN:
		addWord(b, row.Number, "NaN")
	case sign == numericInfinity:
		addWord(b, row.Number, "Infinity")
	case sign == numericMinusInfinity:
		addWord(b, row.Number, "-Infinity")
	case len(digits) > 2*4: // more than an int64 is sure to hold
		a.spell(sign, digits, exponent)
		b.Portable(row.Type{Kind: row.Number}, a.text)
	default:
		var mantissa int64
		for ; len(digits) > 0; digits = digits[2:] {
			mantissa = mantissa*10_000 + int64(int16At(digits))
		}
		if sign == numericMinus {
			mantissa = -mantissa
		}
		b.Decimal(mantissa, exponent)
	}
}

func (a *numericAdder) spell(sign uint16, digits []byte, exponent int) {
	text := a.text[:0]
	if sign == numericMinus {
		text = append(text, '-')
	}
	text = strconv.AppendInt(text, int64(int16At(digits)), 10)
	for digits = digits[2:]; len(digits) > 0; digits = digits[2:] {
		d := int16At(digits)
		text = append(text, '0'+byte(d/1000), '0'+byte(d/100%10), '0'+byte(d/10%10), '0'+byte(d%10))
	}
	a.text = strconv.AppendInt(append(text, 'e'), int64(exponent), 10)
}
