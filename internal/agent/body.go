package agent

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

// bodyCodec turns a table's rows into the bodies that cross the broker, and back. A body is an object by the source's
// column names. Each value is null or its portable text, so no number passes through a float; text that is not UTF-8,
// which a JSON string cannot hold, is {"hex": …}.
type bodyCodec struct {
	names    []string
	openings []string // what comes before each value
}

// bodyCodecs makes each table's codec when it is first needed.
type bodyCodecs map[*pairing.Table]*bodyCodec

func (c bodyCodecs) of(t *pairing.Table) *bodyCodec {
	codec := c[t]
	if codec == nil {
		codec = &bodyCodec{}
		for i, column := range t.Source.Columns {
			opening, _ := jsontext.AppendQuote([]byte(",")[:min(i, 1)], column.Name)
			codec.names, codec.openings = append(codec.names, column.Name), append(codec.openings, string(opening)+":")
		}
		c[t] = codec
	}
	return codec
}

func (c *bodyCodec) encode(values []row.Value) []byte {
	size := len("{}")
	for i, v := range values {
		size += len(c.openings[i]) + len(v.Text) + len(`""`)
	}
	body := append(make([]byte, 0, size), '{')
	for i, v := range values {
		body = append(body, c.openings[i]...)
		if v.Null {
			body = append(body, "null"...)
		} else if quoted, valid := compact.AppendString(body, v.Text); valid {
			body = quoted
		} else {
			body = append(hex.AppendEncode(append(body, `{"hex":"`...), []byte(v.Text)), `"}`...)
		}
	}
	return append(body, '}')
}

func (c *bodyCodec) decode(body []byte) ([]row.Value, error) {
	values, r := make([]row.Value, len(c.names)), compact.NewReader(string(body))
	r.Expect("{")
	for i := range values {
		r.Expect(c.openings[i])
		values[i].Text, values[i].Null = r.Text()
	}
	if r.Expect("}"); r.Done() {
		return values, nil
	}
	return values, c.decodeAnySpelling(body, values)
}

// decodeAnySpelling insists on every column, since a default written in place of a forgotten one would be a silent loss.
func (c *bodyCodec) decodeAnySpelling(body []byte, values []row.Value) error {
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(body, &fields); err != nil {
		return errors.New("its body is not a JSON object with each column once")
	}
	for i, name := range c.names {
		field, given := fields[name]
		if delete(fields, name); !given {
			return fmt.Errorf("its body lacks column %s", name)
		}
		var err error
		if values[i], err = decodeValue(field); err != nil {
			return fmt.Errorf("column %s of its body: %w", name, err)
		}
	}
	if len(fields) > 0 {
		return fmt.Errorf("its body has a column %s, which is not paired", slices.Sorted(maps.Keys(fields))[0])
	}
	return nil
}

func decodeValue(field jsontext.Value) (value row.Value, err error) {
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
