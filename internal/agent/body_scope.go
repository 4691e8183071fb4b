package agent

import (
	"bytes"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// outsideEnding ends the body of a row that fails the source's filter. No column's value is spelt like this member.
const outsideEnding = `,"":{"outside":true}}`

// encodeRow is encode for a row that is to be written, where it matters whether the row is in the source's scope.
func (c *bodyCodec) encodeRow(r *connector.Row) []byte {
	body := c.encode(r.Values)
	if r.Outside {
		return append(body[:len(body)-1], outsideEnding...)
	}
	return body
}

// decodeRow reads what encodeRow wrote.
func (c *bodyCodec) decodeRow(body []byte) (values []row.Value, outside bool, err error) {
	columns, outside := bytes.CutSuffix(body, []byte(outsideEnding))
	if outside {
		body = append(bytes.Clone(columns), '}')
	}
	values, err = c.decode(body)
	return values, outside, err
}
