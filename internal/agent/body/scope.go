package body

import (
	"bytes"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// outsideEnding ends the body of a row that fails the source's filter. No column's value is spelt like this member.
const outsideEnding = `,"":{"outside":true}}`

// EncodeRow is Encode for a row that is to be written, where it matters whether the row is in the source's scope.
func (c *Codec) EncodeRow(r connector.Row) []byte {
	body := c.Encode(r.Values)
	if r.Outside {
		return append(body[:len(body)-1], outsideEnding...)
	}
	return body
}

// DecodeRow reads what EncodeRow wrote.
func (c *Codec) DecodeRow(body []byte) (values []row.Value, outside bool, err error) {
	columns, outside := bytes.CutSuffix(body, []byte(outsideEnding))
	if outside {
		body = append(bytes.Clone(columns), '}')
	}
	values, err = c.Decode(body)
	return values, outside, err
}
