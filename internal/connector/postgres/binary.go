package postgres

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/row"
)

const (
	epoch         = 946_684_800 // PostgreSQL counts from 2000-01-01, this many seconds after 1970
	secondsPerDay = 86_400
	microsPerSec  = 1_000_000
)

// directTypes need no portable text. Most are read in binary, which spares the server the formatting and the agent the
// parsing. The others come as text: containers embed OIDs, and some types have no binary form.
var directTypes = []uint32{
	pgtype.TextOID, pgtype.VarcharOID, pgtype.ByteaOID, pgtype.BoolOID, pgtype.UUIDOID,
	pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID,
	pgtype.DateOID, pgtype.TimeOID, pgtype.TimestampOID, pgtype.TimestamptzOID,
}

// isCheaperAsText says which of the directTypes come as text all the same. The server takes a new buffer for each binary
// value, which costs it more than to spell these.
func isCheaperAsText(oid uint32) bool {
	switch oid {
	case pgtype.TextOID, pgtype.VarcharOID, pgtype.BoolOID, pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		return true
	}
	return false
}

// rowScanner turns rows into the canonical form that their portable text would give.
type rowScanner struct {
	*selection
	types []uint32 // for each column, its type if that is one of directTypes, else 0

	builder row.Builder
	text    []byte
}

func newRowScanner(sel *selection) *rowScanner {
	s := &rowScanner{selection: sel, types: make([]uint32, len(sel.columns))}
	for i, c := range sel.columns {
		if slices.Contains(directTypes, c.base.oid) && c.Type.Kind == sel.view.Columns[i].As.Kind {
			s.types[i] = c.base.oid
		}
	}
	return s
}

// build returns a builder that is valid until the next call.
func (s *rowScanner) build(fields [][]byte) *row.Builder {
	b := &s.builder
	b.Reset()
	for i, f := range fields {
		if f == nil {
			b.Null()
			continue
		}
		switch s.types[i] {
		case pgtype.TextOID, pgtype.VarcharOID:
			b.Text(f)
		case pgtype.ByteaOID:
			b.Blob(f)
		case pgtype.BoolOID:
			b.Bool(f[0] == 't')
		case pgtype.UUIDOID:
			b.UUID([16]byte(f))
		case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
			b.Int(parseInteger(f))
		case pgtype.NumericOID:
			s.addNumeric(f)
		case pgtype.Float4OID:
			b.Float32(math.Float32frombits(binary.BigEndian.Uint32(f)))
		case pgtype.Float8OID:
			b.Float64(math.Float64frombits(binary.BigEndian.Uint64(f)))
		case pgtype.DateOID:
			addDate(b, f)
		case pgtype.TimeOID:
			b.Time(time.Duration(int64At(f)) * time.Microsecond)
		case pgtype.TimestampOID:
			addTimestamp(b, row.Timestamp, int64At(f))
		case pgtype.TimestamptzOID:
			addTimestamp(b, row.Instant, int64At(f))
		default:
			s.text = appendPortable(s.text[:0], s.columns[i], f)
			b.Portable(s.view.Columns[i].As, s.text)
		}
	}
	return b
}

// parseInteger takes the server's own spelling. The least int64 wraps around twice, and so comes out right.
func parseInteger(text []byte) int64 {
	if text[0] == '-' {
		return -parseInteger(text[1:])
	}
	var n int64
	for _, digit := range text {
		n = n*10 + int64(digit-'0')
	}
	return n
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
	seconds := micros / microsPerSec
	rest := micros % microsPerSec
	switch {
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

// addNumeric reads a count, a weight, a sign and a scale, and then digits in base 10,000.
// The weight is the power of the first digit.
func (s *rowScanner) addNumeric(field []byte) {
	b := &s.builder
	sign := binary.BigEndian.Uint16(field[4:])
	digits := field[8:]
	exponent := 4 * (int(int16At(field[2:])) + 1 - len(digits)/2)
	switch {
	case sign == numericNaN:
		addWord(b, row.Number, "NaN")
	case sign == numericInfinity:
		addWord(b, row.Number, "Infinity")
	case sign == numericMinusInfinity:
		addWord(b, row.Number, "-Infinity")
	case len(digits) > 2*4: // more than an int64 is sure to hold
		s.text = appendNumeric(s.text[:0], sign, digits, exponent)
		b.Portable(row.Type{Kind: row.Number}, s.text)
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

func appendNumeric(text []byte, sign uint16, digits []byte, exponent int) []byte {
	if sign == numericMinus {
		text = append(text, '-')
	}
	text = strconv.AppendInt(text, int64(int16At(digits)), 10)
	for digits = digits[2:]; len(digits) > 0; digits = digits[2:] {
		d := int16At(digits)
		text = append(text, '0'+byte(d/1000), '0'+byte(d/100%10), '0'+byte(d/10%10), '0'+byte(d%10))
	}
	return strconv.AppendInt(append(text, 'e'), int64(exponent), 10)
}
