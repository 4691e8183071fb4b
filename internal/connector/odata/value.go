package odata

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
	"sverka/internal/row"
)

const (
	edmString = "Edm.String"
	edmGUID   = "Edm.Guid"
	edmStream = "Edm.Stream"

	emptyRef      = "00000000-0000-0000-0000-000000000000"
	emptyDate     = "0001-01-01T00:00:00"
	undefinedType = "StandardODATA.Undefined"
)

// object is one row as 1C sends it. Values stay raw, so that no number passes through a float.
type object map[string]jsontext.Value

// text is a string's content, or any other value as it is written.
func (o object) text(field string) string {
	raw := o[field]
	if raw.Kind() != '"' {
		return string(raw)
	}
	unquoted, _ := jsontext.AppendUnquote(nil, raw) // The decoder has checked it.
	return string(unquoted)
}

// value gives a column in portable text. An absent field is an error: taken for NULL, it would be synced as one.
func (s *entitySet) value(o object, column connector.Column, empties nulls) (row.Value, error) {
	raw, present := o[column.Name]
	if !present {
		return row.Value{}, fmt.Errorf("1C's answer lacks the field %s, which its $metadata lists", column.Name)
	}
	text := o.text(column.Name)
	if raw.Kind() == 'n' || !slices.Contains(s.table.Key, column.Name) && s.isEmpty(o, column, text, empties) {
		return row.Value{Null: true}, nil
	}
	switch column.Type.Kind {
	case row.Timestamp:
		text = strings.Replace(text, "T", " ", 1)
	case row.JSON:
		text = string(raw)
	case row.Bytes:
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return row.Value{}, fmt.Errorf("the field %s is not Base64: %w", column.Name, err)
		}
		text = `\x` + hex.EncodeToString(data)
	default:
	}
	return row.Value{Text: text}, nil
}

// isEmpty spots 1C's ways of saying "no value", for which it has no null.
func (s *entitySet) isEmpty(o object, column connector.Column, text string, empties nulls) bool {
	switch {
	case s.isComposite(column.Name):
		valueType := o.text(column.Name + typeSuffix)
		return valueType == undefinedType || empties.refs && text == emptyRef && !strings.HasPrefix(valueType, "Edm.")
	case column.Type.Kind == row.UUID:
		return empties.refs && text == emptyRef && strings.HasSuffix(column.Name, keySuffix)
	}
	return empties.dates && text == emptyDate && column.Type.Kind == row.Timestamp
}
