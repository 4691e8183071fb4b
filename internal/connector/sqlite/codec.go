package sqlite

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"time"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

func (e *engine) Codec(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, column *sqlbase.Column, as row.Type) (sqlbase.Codec, error) {
	a := column.Details.(affinity)
	own := column.Type.Kind
	codec := sqlbase.Codec{Exact: true, Strictly: "$ COLLATE BINARY"}
	if own.IsMoment() {
		codec.Select = "+$" // the driver would parse the text of a column declared so, and lose its spelling
	}
	// Text has one spelling, and so has a number in a column that converts to numbers.
	codec.Spellings = as.Kind != row.Text && (as.Kind != row.Number && as.Kind != row.Float64 || a == textAffinity)
	if a == noAffinity {
		codec.Class = "typeof($)"
	}
	if a == noAffinity && !as.Dynamic {
		codec.Spellings = true // 1 and '1' are read alike
	}

	if as.Dynamic {
		codec.Read = readLiteral
		codec.Write = func(text string) (driver.Value, error) { return a.convert(writeLiteral(text)), nil }
		return codec, nil
	}

	if own == row.Bool && as.Kind == row.JSON {
		return e.jsonBoolCodec(ctx, s, table, column)
	}
	like, err := e.sample(ctx, s, table, column, as)
	if err != nil {
		return codec, err
	}
	write := writer(as, a, like)
	codec.Read = reader(as.Kind, column.Type.Dynamic)
	holdsText := !as.Lax && (own == row.Text || own == row.JSON) || own == row.Bytes
	if holdsText && as.Kind != row.Bytes {
		codec.Read = readingBlobsAsText(codec.Read, as.Kind)
		codec.Stray = "$ >= x''" // blobs sort last, so an index finds them
	}
	codec.Write = func(text string) (driver.Value, error) {
		stored := a.convert(write(text))
		if as.Kind == row.Text && like != nil && isNumber(stored) != isNumber(like) {
			return nil, errors.New("the column spells its values in another way, as numbers and not text or the reverse")
		}
		return stored, nil
	}
	if codec.Spellings || codec.Stray != "" {
		codec.Adopts = a.keeps
	}
	return codec, nil
}

// jsonBoolCodec serves a boolean that is compared with JSON, which spells it as true or false and not as a number.
func (e *engine) jsonBoolCodec(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, column *sqlbase.Column) (sqlbase.Codec, error) {
	codec, err := e.Codec(ctx, s, table, column, row.Type{Kind: row.Bool})
	read := codec.Read
	codec.Read = func(v driver.Value) driver.Value { return sqlbase.Canonical(row.Bool, sqlbase.Spell(read(v))) }
	return codec, err
}

// readingBlobsAsText makes a reader take a blob of UTF-8 for its text, as some drivers store all their strings so.
func readingBlobsAsText(read func(driver.Value) driver.Value, as row.Kind) func(driver.Value) driver.Value {
	return func(v driver.Value) driver.Value {
		if data, ok := v.([]byte); ok && row.IsPlainText(data) && (as != row.UUID || len(data) != 16) {
			v = string(data)
		}
		return read(v)
	}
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
			return row.StrayBlob + hex.EncodeToString(stored)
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
func writer(as row.Type, a affinity, like driver.Value) func(string) driver.Value {
	word, isWord := like.(string)
	data, isBlob := like.([]byte)
	return func(text string) driver.Value {
		if digits, ok := strings.CutPrefix(text, row.StrayBlob); ok {
			if data, ok := sqlbase.ParseBlob(`\x` + digits); ok {
				return data
			}
		}
		switch as.Kind {
		case row.Bytes:
			if a == textAffinity && isWord {
				return row.Respell(as, word, text)
			}
			if data, ok := sqlbase.ParseBlob(row.Canonical(as, row.Value{Text: text}).Text); ok {
				if isWord && a == noAffinity && row.IsPlainText(data) {
					return string(data)
				}
				return data
			}
		case row.UUID:
			return uuidLike(like, text)
		case row.Date, row.Timestamp, row.Instant:
			return momentLike(like, as.Kind, text)
		case row.Bool:
			if isWord || a == textAffinity {
				return row.Respell(as, word, text)
			}
			return number(sqlbase.Digits(as.Kind, text))
		case row.Number, row.Float32, row.Float64:
			if a != textAffinity {
				return number(text)
			}
		case row.Array:
			return row.Respell(as, word+string(data), text)
		case row.JSON:
			if isBlob {
				return []byte(text)
			}
		default:
		}
		return text
	}
}

func isNumber(v driver.Value) bool {
	switch v.(type) {
	case int64, float64:
		return true
	}
	return false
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
		if _, numeric := parseNumber(stored); numeric || strings.HasPrefix(stored, `\x`) || strings.HasPrefix(stored, "'") {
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
