package mysql

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

// binaryCodec gives bytes the form of the column that they are paired with: binary, a UUID, or text. The sample shows
// whether the column spells its UUIDs out.
func binaryCodec(t *columnType, compared row.Type, sample string) sqlbase.Codec {
	as := compared.Kind
	isText := as != row.Bytes && as != row.UUID
	isString := t.isString()
	speltOut := as == row.UUID && (row.Spells(compared, sample) || t.name == "binary" && t.bytes > 16)
	codec := sqlbase.Codec{Exact: t.bytes > 0, Strictly: asBytes, Spellings: isText && as != row.Text || as == row.UUID && t.bytes > 16}
	codec.Read = func(v driver.Value) driver.Value {
		switch data := v.([]byte); {
		case as == row.UUID && len(data) == 16:
			return sqlbase.Canonical(row.UUID, sqlbase.Spell(sqlbase.Blob(data)))
		case isText && isString, as == row.UUID && row.Spells(compared, string(data)):
			return v
		case isText && isPoint(data):
			return spellPoint(data)
		default:
			return sqlbase.Blob(data)
		}
	}
	codec.Write = func(text string) (driver.Value, error) {
		data, ok := sqlbase.ParseBlob(text)
		switch {
		case isText && isString, speltOut:
			data = []byte(row.Respell(compared, sample, text))
			ok = true
		case !ok && isText:
			data, ok = parsePoint(text)
		case !ok && as == row.UUID:
			data, ok = sqlbase.ParseUUID(text)
		}
		switch {
		case !ok:
			return nil, errors.New("it is not binary data")
		case t.name == "binary" && len(data) < t.bytes:
			return nil, errors.New("it would be padded with zero bytes")
		}
		return data, nil
	}
	return codec
}

// asBinary has a text column give and take its UTF-8 as binary data.
func asBinary(codec sqlbase.Codec) sqlbase.Codec {
	writeText := codec.Write
	codec.Read = func(v driver.Value) driver.Value { return sqlbase.Blob(v.([]byte)) }
	codec.Write = func(text string) (driver.Value, error) {
		data, ok := sqlbase.ParseBlob(text)
		if !ok {
			return nil, errors.New("it is not binary data")
		}
		return writeText(string(data))
	}
	return codec
}

// pointHeader begins a stored point: SRID 0, little-endian, geometry type 1. Two doubles follow.
const pointHeader = "\x00\x00\x00\x00" + "\x01" + "\x01\x00\x00\x00"

func isPoint(data []byte) bool {
	return len(data) == len(pointHeader)+16 && string(data[:len(pointHeader)]) == pointHeader
}

// spellPoint spells a stored point as PostgreSQL does.
func spellPoint(data []byte) string {
	coordinate := func(at int) string {
		v := math.Float64frombits(binary.LittleEndian.Uint64(data[len(pointHeader)+at:]))
		format := byte('f')
		if size := math.Abs(v); size != 0 && (size < 1e-4 || size >= 1e15) {
			format = 'e'
		}
		return strconv.FormatFloat(v, format, -1, 64)
	}
	return "(" + coordinate(0) + "," + coordinate(8) + ")"
}

// parsePoint reverses spellPoint.
func parsePoint(text string) ([]byte, bool) {
	var x, y float64
	_, err := fmt.Sscanf(text, "(%g,%g)", &x, &y)
	data := binary.LittleEndian.AppendUint64([]byte(pointHeader), math.Float64bits(x))
	return binary.LittleEndian.AppendUint64(data, math.Float64bits(y)), err == nil
}
