// Package body turns rows into the bodies that cross the broker, and back.
//
// A body is a JSON object by the source's column names. Each value is null or its portable text, so no number passes
// through a float. Text that is not UTF-8, which a JSON string cannot hold, is {"hex": …}.
package body

import (
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/compact"
	"sverka/internal/pairing"
	"sverka/internal/row"
)

// Codec encodes and decodes the rows of one table.
type Codec struct {
	names    []string
	openings []string // what comes before each value
}

// NewCodec makes a table's codec.
func NewCodec(table *pairing.Table) *Codec {
	codec := &Codec{}
	for i, column := range table.Source.Columns {
		var opening []byte
		if i > 0 {
			opening = append(opening, ',')
		}
		opening, _ = jsontext.AppendQuote(opening, column.Name) // it mends a name that is not UTF-8, and only reports that
		codec.names = append(codec.names, column.Name)
		codec.openings = append(codec.openings, string(opening)+":")
	}
	return codec
}

// Codecs makes each table's codec when it is first needed. The zero value is ready to use.
type Codecs struct {
	byTable map[*pairing.Table]*Codec
}

// Of returns a table's codec.
func (c *Codecs) Of(table *pairing.Table) *Codec {
	if codec := c.byTable[table]; codec != nil {
		return codec
	}
	if c.byTable == nil {
		c.byTable = map[*pairing.Table]*Codec{}
	}
	c.byTable[table] = NewCodec(table)
	return c.byTable[table]
}

// Encode returns the body of a row with these values.
func (c *Codec) Encode(values []row.Value) []byte {
	size := len("{}")
	for i, value := range values {
		size += len(c.openings[i]) + len(value.Text) + len(`""`)
	}
	body := make([]byte, 0, size)
	body = append(body, '{')
	for i, value := range values {
		body = append(body, c.openings[i]...)
		body = AppendValue(body, value)
	}
	return append(body, '}')
}

// AppendValue appends one value as JSON.
func AppendValue(body []byte, value row.Value) []byte {
	if value.Null {
		return append(body, "null"...)
	}
	if quoted, isUTF8 := compact.AppendString(body, value.Text); isUTF8 {
		return quoted
	}
	body = append(body, `{"hex":"`...)
	body = hex.AppendEncode(body, []byte(value.Text))
	return append(body, `"}`...)
}

// Decode returns a body's values. It is quick for a body spelt as Encode spells it, and takes any other spelling too.
func (c *Codec) Decode(body []byte) ([]row.Value, error) {
	values := make([]row.Value, len(c.names))
	r := compact.NewReader(string(body))
	r.Expect("{")
	for i := range values {
		r.Expect(c.openings[i])
		values[i].Text, values[i].Null = r.Text()
	}
	r.Expect("}")
	if r.Done() {
		return values, nil
	}
	return values, c.decodeAnySpelling(body, values)
}

// decodeAnySpelling insists on every column, since a default written in place of a forgotten one would be a silent loss.
func (c *Codec) decodeAnySpelling(body []byte, values []row.Value) error {
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(body, &fields); err != nil {
		return errors.New("its body is not a JSON object with each column once")
	}
	for i, name := range c.names {
		field, given := fields[name]
		if !given {
			return fmt.Errorf("its body lacks column %s", name)
		}
		delete(fields, name)
		value, err := DecodeValue(field)
		if err != nil {
			return fmt.Errorf("column %s of its body: %w", name, err)
		}
		values[i] = value
	}
	if len(fields) > 0 {
		return fmt.Errorf("its body has a column %s, which is not paired", slices.Sorted(maps.Keys(fields))[0])
	}
	return nil
}

// DecodeValue reads what AppendValue wrote.
func DecodeValue(field jsontext.Value) (value row.Value, err error) {
	switch field.Kind() {
	case 'n':
		return row.Value{Null: true}, nil
	case '"':
		err = json.Unmarshal(field, &value.Text)
		return value, err
	case '{', '[':
		var raw struct {
			Hex *string `json:"hex"`
		}
		if json.Unmarshal(field, &raw, json.RejectUnknownMembers(true)) != nil || raw.Hex == nil {
			return value, errors.New("want text, not a list or an object")
		}
		text, err := hex.DecodeString(*raw.Hex)
		return row.Value{Text: string(text)}, err
	default:
		return row.Value{Text: string(field)}, nil
	}
}
