package mysql

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

var (
	errNotWhole = errors.New("it is not a whole number of at most 64 bits")
	errRounded  = errors.New("it would be rounded")
)

// numberCodec serves the integers, YEAR and DECIMAL.
func numberCodec(t *columnType, as row.Kind) sqlbase.Codec {
	codec := sqlbase.Codec{Exact: true}
	if t.name != "decimal" {
		codec.Write = func(text string) (driver.Value, error) {
			if n, err := strconv.ParseInt(text, 10, 64); err == nil && t.name != "year" {
				return n, nil
			}
			n, err := integer(sqlbase.Digits(as, text))
			if year, _ := n.(int64); t.name == "year" && 0 < year && year < 100 {
				return nil, errors.New("it would be given a century")
			}
			return n, err
		}
		if t.name == "bigint" && strings.Contains(t.full, "unsigned") {
			codec.Operand = "CAST($ AS DECIMAL(20))" // the upper half is sent as text, which would compare as a double
		}
		return codec
	}
	if strings.Contains(t.full, "zerofill") {
		codec.Select = "$ + 0"
	}
	codec.Operand = sqlbase.Template(fmt.Sprintf("CAST($ AS DECIMAL(%d, %d))", t.precision, t.scale))
	codec.Write = func(text string) (driver.Value, error) {
		digits := sqlbase.Digits(as, text)
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(digits, "-"), ".")
		switch {
		case !allDigits(whole+fraction) || whole == "" || whole[0] == '0' && len(whole) > 1 || strings.HasSuffix(digits, "."):
			return nil, errors.New("it is not a decimal number")
		case len(fraction) > t.scale:
			return nil, errRounded
		case whole != "0" && len(whole) > t.precision-t.scale:
			return nil, errors.New("it is out of range")
		}
		return []byte(digits), nil
	}
	return codec
}

// integer returns a whole number as the driver gives it: as text when it is too large for an int64.
func integer(digits string) (driver.Value, error) {
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return n, nil
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return nil, errNotWhole
	}
	return strconv.AppendUint(nil, n, 10), nil
}

func floatCodec(t *columnType, as row.Kind) sqlbase.Codec {
	bits := 64
	if t.name == "float" {
		bits = 32
	}
	// DOUBLE(M,D) rounds the fraction apart from the whole, and so stores 1.14 as 1.1400000000000001. It means its D digits.
	skewed := t.fixed && bits == 64
	codec := sqlbase.Codec{
		Exact:     !t.fixed,
		Spellings: skewed || bits == 64 && as == row.Float32,
		Write: func(text string) (driver.Value, error) {
			v, err := strconv.ParseFloat(sqlbase.Digits(as, text), bits)
			if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, errors.New("it is not a finite number in range")
			}
			if _, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, bits), "."); t.fixed && len(fraction) > t.scale {
				return nil, errRounded
			}
			if bits == 32 {
				return float32(v), nil
			}
			if skewed {
				whole := math.Floor(v)
				unit := math.Pow10(t.scale)
				v = whole + math.RoundToEven((v-whole)*unit)/unit
			}
			return v, nil
		},
	}
	switch {
	case skewed:
		codec.Read = func(v driver.Value) driver.Value {
			meant, _ := strconv.ParseFloat(strconv.FormatFloat(v.(float64), 'f', t.scale, 64), 64)
			return meant
		}
	case t.fixed && as == row.Number:
		// A FLOAT(10,6) that is printed, and so copied, as 47.606209 has the shortest digits 47.60621.
		codec.Read = func(v driver.Value) driver.Value { return strconv.FormatFloat(float64(v.(float32)), 'f', t.scale, 64) }
	}
	return codec
}

// bitCodec gives BIT(n) the form of the column that it is paired with: a number, bytes, or else n ones and zeros.
func bitCodec(t *columnType, as row.Kind) sqlbase.Codec {
	const unsigned = "CAST(CAST($ AS DECIMAL(20)) AS UNSIGNED)"
	size := (t.precision + 7) / 8
	toBytes := func(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n)[8-size:] }
	isNumber := as == row.Number || as == row.Bool
	return sqlbase.Codec{
		Select:  "CAST($ + 0 AS UNSIGNED)",
		Operand: unsigned,
		Assign:  unsigned, // text would be taken for the bits themselves
		Read: func(v driver.Value) driver.Value {
			if isNumber {
				return v
			}
			n, _ := strconv.ParseUint(sqlbase.Spell(v), 10, 64)
			if as == row.Bytes {
				return sqlbase.Blob(toBytes(n))
			}
			return fmt.Sprintf("%0*b", t.precision, n)
		},
		Write: func(text string) (driver.Value, error) {
			n, err := strconv.ParseUint(text, 2, t.precision)
			if data, ok := sqlbase.ParseBlob(text); ok && as == row.Bytes {
				n, err = strconv.ParseUint(fmt.Sprintf("%x", data), 16, t.precision)
			} else if isNumber {
				n, err = strconv.ParseUint(sqlbase.Digits(as, text), 10, t.precision)
			}
			if err != nil {
				return nil, fmt.Errorf("it is not a value of %d bits", t.precision)
			}
			return integer(strconv.FormatUint(n, 10))
		},
	}
}
