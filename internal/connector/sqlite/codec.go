package sqlite

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"time"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

// strayBlob marks a blob in a column that is not compared as bytes. Being invalid UTF-8, it equals no text of another
// engine, and none will store it.
const strayBlob = "\xffblob "

func (*engine) Codec(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, column *sqlbase.Column, as row.Type) (sqlbase.Codec, error) {
	a, own := column.Details.(affinity), column.Type.Kind
	codec := sqlbase.Codec{Exact: true, Strictly: "$ COLLATE BINARY"}
	if own.IsMoment() {
		codec.Select = "+$" // the driver would parse the text of a column declared so, and lose its spelling
	}
	// Text has one spelling, and so has a number in a column that converts to numbers.
	codec.Spellings = as.Kind != row.Text && (as.Kind != row.Number && as.Kind != row.Float64 || a == textAffinity)
	if a == noAffinity && !as.Dynamic {
		codec.Spellings = true // 1 and '1' are read alike
	}

	read, write := readLiteral, writeLiteral
	if !as.Dynamic {
		like, err := sample(ctx, s, table, column, as.Kind)
		if err != nil {
			return codec, err
		}
		read, write = reader(as.Kind, column.Type.Dynamic), writer(as.Kind, a, like)
	}
	codec.Read = read
	codec.Write = func(text string) (driver.Value, error) { return a.convert(write(text)), nil }
	return codec, nil
}

// sample is a value that the column holds, which shows how its application spells a kind that SQLite lacks.
func sample(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, column *sqlbase.Column, as row.Kind) (like driver.Value, err error) {
	if !as.IsMoment() && as != row.UUID && as != row.Bool {
		return like, nil
	}
	query := fmt.Sprintf("SELECT +%[1]s FROM %[2]s WHERE +%[1]s <> '' COLLATE BINARY LIMIT 1", sqlbase.Quote(column.Name), sqlbase.Quote(table.Name))
	err = s.Query(ctx, query, nil, func(values []driver.Value) error {
		like = values[0]
		return nil
	})
	return like, err
}

// reader gives a stored value the form of the kind that it is compared as.
func reader(as row.Kind, dynamic bool) func(driver.Value) driver.Value {
	isMoment := as.IsMoment()
	return func(v driver.Value) driver.Value {
		switch stored := v.(type) {
		case []byte:
			switch {
			case as == row.Bytes:
				return sqlbase.Blob(stored)
			case as == row.UUID && len(stored) == 16:
				return sqlbase.Canonical(row.UUID, hex.EncodeToString(stored))
			}
			return strayBlob + hex.EncodeToString(stored)
		case string:
			switch {
			case as == row.Bytes && dynamic:
				return sqlbase.Blob(stored)
			case isMoment && len(stored) > len("2006-01-02 15:04") && (len(stored) != len(time.DateTime) || stored[16] != ':'):
				return sqlbase.Canonical(as, stored) // another engine might drop an offset when it stores the text
			}
		default:
			if !isMoment {
				break
			}
			if moment, ok := numberedMoment(v, as); ok {
				return sqlbase.Canonical(as, moment.Format(time.RFC3339Nano))
			}
		}
		return v
	}
}

// writer chooses what to store for portable text: for a kind that SQLite lacks, something like a value already there.
func writer(as row.Kind, a affinity, like driver.Value) func(string) driver.Value {
	return func(text string) driver.Value {
		if digits, ok := strings.CutPrefix(text, strayBlob); ok {
			if data, ok := sqlbase.ParseBlob(`\x` + digits); ok {
				return data
			}
		}
		switch as {
		case row.Bytes:
			if data, ok := sqlbase.ParseBlob(text); ok {
				return data
			}
		case row.UUID:
			return uuidLike(like, text)
		case row.Date, row.Timestamp, row.Instant:
			return momentLike(like, as, text)
		case row.Bool:
			if word, ok := like.(string); ok || a == textAffinity {
				return boolLike(word, text)
			}
			return number(sqlbase.Digits(as, text))
		case row.Number, row.Float32, row.Float64:
			if a != textAffinity {
				return number(text)
			}
		default:
		}
		return text
	}
}

// number is the integer or real that some text spells, or else the text. NaN stays text: as a real it would be NULL.
func number(text string) driver.Value {
	switch text {
	case "Infinity":
		return math.Inf(1)
	case "-Infinity":
		return math.Inf(-1)
	}
	n, ok := parseNumber(text)
	if !ok {
		return text
	}
	if _, isReal := n.(float64); isReal {
		if whole, ok := parseNumber(sqlbase.Canonical(row.Number, text)); ok && math.Abs(n.(float64)) >= 1<<53 {
			return whole // 9007199254740993.00 fits an integer and not a real
		}
	}
	return n
}

// readLiteral spells a value for another SQLite file, so that its storage class is compared and restored too.
func readLiteral(v driver.Value) driver.Value {
	switch stored := v.(type) {
	case []byte:
		return sqlbase.Blob(stored)
	case float64:
		text := strings.Replace(sqlbase.Spell(stored), "Infinity", "9e999", 1)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case string:
		if _, isNumber := parseNumber(stored); isNumber || strings.HasPrefix(stored, `\x`) || strings.HasPrefix(stored, "'") {
			return "'" + stored + "'"
		}
	}
	return v
}

// writeLiteral reverses readLiteral.
func writeLiteral(text string) driver.Value {
	if len(text) > 1 && text[0] == '\'' {
		return text[1 : len(text)-1]
	}
	if data, ok := sqlbase.ParseBlob(text); ok {
		return data
	}
	if n, ok := parseNumber(text); ok {
		return n
	}
	return text
}
