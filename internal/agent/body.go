package agent

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/agent/pairing"
	"sverka/internal/agent/row"
)

// bodyCodec turns a table's rows into the bodies that cross the broker, and back. A body is an object by the source's
// column names. Each value is null or its portable text, so no number passes through a float; text that is not UTF-8,
// which a JSON string cannot hold, is {"hex": …}.
type bodyCodec struct {
	names  []string
	quoted [][]byte

	input   bytes.Buffer
	decoder jsontext.Decoder
}

type rawText struct {
	Hex string `json:"hex"`
}

// bodyCodecs makes each table's codec when it is first needed.
type bodyCodecs map[*pairing.Table]*bodyCodec

func (c bodyCodecs) of(t *pairing.Table) *bodyCodec {
	codec := c[t]
	if codec == nil {
		codec = &bodyCodec{}
		for _, column := range t.Source.Columns {
			quoted, _ := jsontext.AppendQuote(nil, column.Name)
			codec.names, codec.quoted = append(codec.names, column.Name), append(codec.quoted, quoted)
		}
		c[t] = codec
	}
	return codec
}

func (c *bodyCodec) encode(values []row.Value) []byte {
	size := 2
	for i, v := range values {
		size += len(c.quoted[i]) + len(v.Text) + len(`:null,`)
	}
	body := append(make([]byte, 0, size), '{')
	for i, v := range values {
		if i > 0 {
			body = append(body, ',')
		}
		body = append(append(body, c.quoted[i]...), ':')
		switch {
		case v.Null:
			body = append(body, "null"...)
		case utf8.ValidString(v.Text):
			body, _ = jsontext.AppendQuote(body, v.Text)
		default:
			body = append(hex.AppendEncode(append(body, `{"hex":"`...), []byte(v.Text)), `"}`...)
		}
	}
	return append(body, '}')
}

// decode insists on every column, since a default written in place of a forgotten one would be a silent loss.
func (c *bodyCodec) decode(body []byte) ([]row.Value, error) {
	c.input = *bytes.NewBuffer(body)
	c.decoder.Reset(&c.input, jsontext.AllowDuplicateNames(true))
	if token, err := c.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, errors.New("its body is not a JSON object")
	}
	values := make([]row.Value, len(c.names))
	var given []bool // only for a body whose columns come out of order
	count := 0
	for ; c.decoder.PeekKind() == '"'; count++ {
		name, err := c.decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		column := count
		if given != nil || count >= len(c.names) || !bytes.Equal(name, c.quoted[count]) {
			if given == nil {
				given = append(slices.Repeat([]bool{true}, count), make([]bool, len(c.names))...)
			}
			text, _ := jsontext.AppendUnquote(nil, name)
			if column = slices.Index(c.names, string(text)); column < 0 || given[column] {
				return nil, fmt.Errorf("its body has a column %s that is not paired, or is there twice", name)
			}
			given[column] = true
		}
		if values[column], err = c.value(); err != nil {
			return nil, fmt.Errorf("column %s of its body: %w", c.names[column], err)
		}
	}
	if count < len(c.names) {
		return nil, fmt.Errorf("its body has %d of the table's %d columns", count, len(c.names))
	}
	return values, nil
}

func (c *bodyCodec) value() (row.Value, error) {
	switch c.decoder.PeekKind() {
	case '{':
		var raw rawText
		if err := json.UnmarshalDecode(&c.decoder, &raw, json.RejectUnknownMembers(true)); err != nil {
			return row.Value{}, err
		}
		text, err := hex.DecodeString(raw.Hex)
		return row.Value{Text: string(text)}, err
	case '[':
		return row.Value{}, errors.New("want text, not a list")
	default:
		token, err := c.decoder.ReadToken()
		if err != nil || token.Kind() == 'n' {
			return row.Value{Null: true}, err
		}
		return row.Value{Text: token.String()}, nil
	}
}
