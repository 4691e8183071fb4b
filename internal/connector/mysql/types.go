package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

// asText keeps a parameter the text that it was sent as. MySQL 8 would convert it, before the statement runs, to the
// type that its place suggests, and by other rules: it misreads a TIME of 100 hours.
const asText = "CONVERT($ USING utf8mb4)"

// columnType is the Details of a column.
type columnType struct {
	name, full         string // decimal; decimal(10,2) unsigned
	length, bytes      int    // the most characters and bytes
	precision, scale   int
	fixed              bool // it has a scale: of a float, that makes the server round
	fraction           int  // the digits of a second
	charset, collation string
	sequence           string // the MariaDB sequence that gives its default, in SQL
}

func (t *columnType) kind() row.Kind {
	switch t.name {
	case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "decimal":
		return row.Number // BOOLEAN too, which is TINYINT(1) and may hold 2
	case "float":
		return row.Float32
	case "double":
		return row.Float64
	case "date":
		return row.Date
	case "datetime":
		return row.Timestamp
	case "timestamp":
		return row.Instant
	case "time":
		return row.Time
	case "char":
		return row.Char
	case "json":
		return row.JSON
	case "uuid":
		return row.UUID
	case "bit", "inet4", "inet6":
		return row.Text
	}
	if t.charset == "" || t.charset == "binary" && t.name != "enum" && t.name != "set" {
		return row.Bytes // geometries and vectors too
	}
	return row.Text
}

func (t *columnType) notation() row.Notation {
	switch {
	case t.name == "bit":
		return row.BitField
	case t.name == "set":
		return row.Members
	case t.name == "inet4" || t.name == "inet6":
		return row.Opaque
	case t.kind() == row.Bytes && !t.isString():
		return row.Geometry
	case t.kind() == row.Number && strings.Contains(t.full, "zerofill"):
		return row.Zerofill
	case t.isLegacy():
		return row.Legacy
	}
	return ""
}

// isString reports whether the type holds any characters or bytes.
func (t *columnType) isString() bool {
	return slices.ContainsFunc([]string{"char", "text", "binary", "blob"}, func(end string) bool { return strings.HasSuffix(t.name, end) })
}

// isLegacy reports whether the character set may have codes that Unicode lacks.
func (t *columnType) isLegacy() bool {
	return !strings.HasPrefix(t.charset, "utf") && !slices.Contains([]string{"", "binary", "latin1", "ucs2"}, t.charset)
}

func (e *engine) Codec(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, column *sqlbase.Column, as row.Type) (sqlbase.Codec, error) {
	t := column.Details.(*columnType)
	own := column.Type.Kind
	like, err := sample(ctx, s, table, column, as.Kind)
	if err != nil {
		return sqlbase.Codec{}, err
	}
	var codec sqlbase.Codec
	switch {
	case t.name == "bit":
		codec = bitCodec(t, as.Kind)
	case t.name == "json":
		codec = jsonCodec()
	case t.name == "enum" || t.name == "set":
		codec = memberCodec(t, as)
	case own == row.Number && as.Notation == row.Zerofill:
		codec = zerofilled(numberCodec(t, as.Kind), t)
	case own == row.Number:
		codec = numberCodec(t, as.Kind)
	case own == row.Float32 || own == row.Float64:
		codec = floatCodec(t, as.Kind)
	case own.IsMoment():
		codec = momentCodec(t)
	case own == row.Time:
		codec = timeCodec(t)
	case own == row.Bytes:
		codec = binaryCodec(t, as, like)
	case own == row.UUID:
		codec.Write = func(text string) (driver.Value, error) { return []byte(sqlbase.Canonical(row.UUID, text)), nil }
	case as.Kind == row.Bytes:
		codec = asBinary(textCodec(t, as.Kind))
	default:
		codec = spellingLike(textCodec(t, as.Kind), as, like)
	}
	if t.isLegacy() {
		reason := fmt.Sprintf("a value of %s is too long for the server to convert from %s; raise its max_allowed_packet", column.Name, t.charset)
		codec.Select = sqlbase.OrFail(undefinedAsBytes, reason)
	}
	if as.Kind == row.Text && own != row.Text {
		codec.Exact = false // the server pads and respells such values, which matters only when they compare as text
	}
	codec.Write = e.withinPacket(codec.Write)
	return codec, nil
}

// withinPacket refuses by name a value at which the server would drop the connection.
func (e *engine) withinPacket(write func(string) (driver.Value, error)) func(string) (driver.Value, error) {
	return func(text string) (driver.Value, error) {
		stored, err := write(text)
		if data, ok := stored.([]byte); ok && len(data) > e.maxPacket {
			return nil, fmt.Errorf("its %d bytes are more than the server's max_allowed_packet of %d", len(data), e.maxPacket)
		}
		return stored, err
	}
}

func (*engine) Cursor(column *sqlbase.Column, codec *sqlbase.Codec) sqlbase.Cursor {
	cursor := sqlbase.Cursor{Order: codec.Order, Bound: codec.Operand}
	if column.Type.Kind.IsMoment() {
		cursor.Earlier = func(by time.Duration) sqlbase.Template {
			// Nothing can be taken from a zero date, and nothing comes before it.
			return sqlbase.Template(fmt.Sprintf("COALESCE(%s - INTERVAL %d MICROSECOND, CAST(0 AS DATETIME))", codec.Operand, by.Microseconds()))
		}
	}
	return cursor
}

// shaped reports whether text is like a pattern in which 0 stands for any digit.
func shaped(text, pattern string) bool {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return '0'
		}
		return r
	}, text) == pattern
}

func allDigits(text string) bool { return strings.TrimLeft(text, "0123456789") == "" }
