package unlike

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
)

// Contents is the rows of a side's tables, each value as its engine prints it.
type Contents map[string][]record

// Read reads a side through database/sql alone.
func (c *Case) Read(tb testing.TB, side Side, db *enginetest.DB) Contents {
	tb.Helper()
	contents := Contents{}
	for _, t := range c.tables {
		contents[t.names[Source]] = t.read(tb, side, db)
	}
	return contents
}

func (t *table) read(tb testing.TB, side Side, db *enginetest.DB) []record {
	d := dialects[db.Engine.Name]
	columns := t.columnsOn(side)
	values := make([]sql.NullString, len(columns))
	var expressions []string
	var into []any
	for i, c := range columns {
		format := d.asText
		if c.meaning == binary {
			format = d.asHex
		}
		expressions = append(expressions, fmt.Sprintf(format, c.nameOn(side)))
		into = append(into, &values[i])
	}

	rows, err := db.SQL.QueryContext(tb.Context(), "select "+strings.Join(expressions, ", ")+" from "+t.names[side])
	require.NoError(tb, err)
	defer rows.Close()
	var records []record
	for rows.Next() {
		require.NoError(tb, rows.Scan(into...))
		r := record{}
		for i, value := range values {
			if value.Valid {
				columns[i].put(r, side, value.String)
			}
		}
		records = append(records, r)
	}
	require.NoError(tb, rows.Err())
	return records
}

func (c *column) put(r record, side Side, text string) {
	r[c.name] = text
	if c.rule == nil {
		return
	}
	if meaning, isSet := c.rule.means[side](text); isSet {
		r[c.judged()] = meaning
	}
}

// spell returns the meaning of some of a row's columns, alike for every engine and type.
func (t *table) spell(r record, include func(*column) bool) string {
	var parts []string
	for _, c := range t.columns {
		if value, set := r[c.judged()]; set && include(c) {
			parts = append(parts, fmt.Sprintf("%s=%q", c.name, c.meaning.normal(value)))
		}
	}
	return strings.Join(parts, " ")
}
