package mysql

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

// momentCodec serves DATE, DATETIME and TIMESTAMP. The session's zone is UTC.
func momentCodec(t *columnType) sqlbase.Codec {
	codec := sqlbase.Codec{Exact: true, Operand: "CAST(" + asText + " AS DATETIME(6))"}
	kind := row.Timestamp
	pattern := "0000-00-00 00:00:00"
	switch t.name {
	case "date":
		kind = row.Date
		pattern = "0000-00-00"
	case "timestamp":
		codec.Read = func(v driver.Value) driver.Value { return string(v.([]byte)) + "+00" }
	}
	codec.Write = func(text string) (driver.Value, error) {
		if !shaped(text, pattern) {
			text = sqlbase.Canonical(kind, text)
		}
		whole, fraction, _ := strings.Cut(text, ".")
		switch {
		case t.name == "date" && shaped(whole, "0000-00-00 00:00:00"):
			return nil, errors.New("it would lose its time of day")
		case !shaped(whole, pattern) || !allDigits(fraction):
			return nil, errors.New("it is not a date in the years up to 9999 AD")
		case len(strings.TrimRight(fraction, "0")) > t.fraction:
			return nil, errRounded
		}
		return []byte(text), nil
	}
	return codec
}

func timeCodec(t *columnType) sqlbase.Codec {
	return sqlbase.Codec{
		// With more digits than the column has, MySQL 8.4 finds nothing in an IN list.
		Operand: sqlbase.Template(fmt.Sprintf("CAST(%s AS TIME(%d))", asText, t.fraction)),
		Assign:  asText,
		Write: func(text string) (driver.Value, error) {
			text = sqlbase.Canonical(row.Time, text)
			whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
			switch {
			case !shaped(whole, "00:00:00") && !shaped(whole, "000:00:00") || !allDigits(fraction):
				return nil, errors.New("it is not a time")
			case len(fraction) > t.fraction:
				return nil, errRounded
			}
			return []byte(text), nil
		},
	}
}
