package odata

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
	"sverka/internal/row"
)

const (
	edmString = "Edm.String"
	edmGUID   = "Edm.Guid"
	edmStream = "Edm.Stream"
	edmDate   = "Edm.DateTime"
	edmInt64  = "Edm.Int64"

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

// isTrue reports whether the object has a boolean field, and that is set.
func (o object) isTrue(field string) bool { return o.text(field) == "true" }

// lines returns the rows of one of the object's tabular sections, each with the object's key.
func (o object) lines(section *entitySet) ([]object, error) {
	var lines []object
	if err := json.Unmarshal(o[section.property], &lines); err != nil || slices.ContainsFunc(lines, func(line object) bool { return line == nil }) {
		return nil, fmt.Errorf("1C's answer lacks the tabular section %s, which its $metadata lists", section.property)
	}
	for _, line := range lines {
		line[refKey] = o[refKey]
	}
	return lines, nil
}

func (s *entitySet) values(o object, columns []connector.Column, empties nulls) ([]row.Value, error) {
	values := make([]row.Value, len(columns))
	for i, column := range columns {
		var err error
		values[i], err = s.value(o, column, empties)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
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
