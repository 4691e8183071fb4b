package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

// sample returns a value of a string column that shows how its application spells a kind. For a column with none, it
// makes up one that fits, or returns "".
func sample(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, column *sqlbase.Column, as row.Kind) (string, error) {
	t := column.Details.(*columnType)
	if !as.HasSpellings() || as == row.Bytes || !t.isString() || column.Type.Kind == row.JSON {
		return "", nil
	}
	query := fmt.Sprintf("SELECT v FROM (SELECT %s AS v FROM %s LIMIT %d) AS first_rows WHERE LENGTH(v) > 0 LIMIT 1",
		dialect.Quote(column.Name), dialect.From(table.Name, table.Query), connector.SampledRows)
	found, err := s.Text(ctx, query)
	if found == "" {
		found = row.SampleFor(as, t.length)
	}
	return found, err
}

// spellingLike has a codec of text write each value as the sample is spelt.
func spellingLike(codec sqlbase.Codec, as row.Type, sample string) sqlbase.Codec {
	write := codec.Write
	codec.Write = func(text string) (driver.Value, error) { return write(row.Respell(as, sample, text)) }
	if codec.Spellings {
		codec.Adopts = func(stored driver.Value) bool {
			text, isText := stored.([]byte)
			kept, err := write(string(text))
			return isText && err == nil && sqlbase.Spell(kept) == string(text)
		}
	}
	return codec
}

// zerofilled has a codec of numbers give and take the digits that the server prints for a ZEROFILL column.
func zerofilled(codec sqlbase.Codec, t *columnType) sqlbase.Codec {
	var width int
	_, size, _ := strings.Cut(t.full, "(")
	_, _ = fmt.Sscanf(size, "%d", &width) // with no width, nothing is filled
	write := codec.Write
	codec.Read = func(v driver.Value) driver.Value {
		whole, fraction, _ := strings.Cut(sqlbase.Spell(v), ".")
		whole = strings.TrimLeft(whole, "0")
		whole = strings.Repeat("0", max(0, width-t.scale-len(whole))) + whole
		if t.scale == 0 {
			return whole
		}
		if whole == "" {
			whole = "0"
		}
		return whole + "." + fraction + strings.Repeat("0", max(0, t.scale-len(fraction)))
	}
	codec.Write = func(text string) (driver.Value, error) {
		for len(text) > 1 && text[0] == '0' && text[1] != '.' {
			text = text[1:]
		}
		return write(text)
	}
	return codec
}
