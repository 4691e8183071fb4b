package postgres

import (
	"bytes"
	"context"
	"fmt"

	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// copyIn inserts by COPY, which stores as an assignment does and takes values for identity columns.
func (tx *writeTx) copyIn(ctx context.Context, t *writeTable, step apply.Step) error {
	columns := t.pick(step.Columns)
	text := &copyText{rows: t.spell(step.New), columns: step.Columns}
	for _, c := range t.added() {
		columns = append(columns, c.column)
		text.constants = append(appendCopyField(text.constants, row.Value{Text: c.text}), '\t')
	}
	sql := fmt.Sprintf("COPY %s (%s) FROM STDIN", t.table.sql(), quotedNames(columns))
	_, err := tx.conn.PgConn().CopyFrom(ctx, text, sql)
	return classify(err)
}

// copyText spells rows as they are read, so that the server works on the first while the others are spelt.
type copyText struct {
	rows      [][]row.Value // those that are not spelt yet
	columns   []int
	constants []byte // the fields that end every line, each with its tab

	spelt bytes.Buffer
}

func (c *copyText) Read(p []byte) (int, error) {
	for len(c.rows) > 0 && c.spelt.Len() < len(p) {
		line := c.spelt.AvailableBuffer()
		for _, i := range c.columns {
			line = append(appendCopyField(line, c.rows[0][i]), '\t')
		}
		line = append(line, c.constants...)
		line[len(line)-1] = '\n'
		c.spelt.Write(line)
		c.rows = c.rows[1:]
	}
	return c.spelt.Read(p)
}

// copyEscapes gives the letter that follows the backslash, for each byte that COPY's text must escape.
var copyEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendCopyField(data []byte, v row.Value) []byte {
	if v.Null {
		return append(data, `\N`...)
	}
	start := 0
	for i := range len(v.Text) {
		if letter := copyEscapes[v.Text[i]]; letter != 0 {
			data = append(append(data, v.Text[start:i]...), '\\', letter)
			start = i + 1
		}
	}
	return append(data, v.Text[start:]...)
}
