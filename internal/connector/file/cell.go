package file

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/spelling"
	"sverka/internal/tabular"
)

// cellError says that a cell is no value of the type that the other side has for its column.
type cellError struct {
	column string
	text   string
	kind   row.Kind
}

func (e *cellError) Error() string {
	return fmt.Sprintf("%s is %.60q, which is not %s, as the other side has there; correct the file, or give the column null_values or a map in --config",
		e.column, e.text, expected[e.kind])
}

// expected has the kinds whose cells are checked. No other spelling is guessed at: 1,234 and 01/02/2026 have two readings.
var expected = map[row.Kind]string{
	row.Bool:      "true or false",
	row.Number:    "a number such as -1234.5",
	row.Float32:   "a number such as -1234.5",
	row.Float64:   "a number such as -1234.5",
	row.Date:      "a date such as 2026-09-15",
	row.Time:      "a time such as 10:00:00",
	row.Timestamp: "a time such as 2026-09-15 10:00:00",
	row.Instant:   "a time such as 2026-09-15 10:00:00+02:00",
	row.UUID:      "a UUID",
	row.JSON:      "JSON",
}

// beyondCalendar is what a database may hold as a date, though it is none.
var beyondCalendar = regexp.MustCompile(`^(-?infinity|\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d+)?)?)$`)

// spacedZone joins a zone to the time that it follows.
var spacedZone = strings.NewReplacer(" UTC", "Z", " +", "+", " -", "-")

// cellReader turns cells into values, by the types of a view.
type cellReader struct{ scratch row.Builder }

func (r *cellReader) read(view *connector.View, cells []tabular.Cell, into []row.Value) error {
	for i, cell := range cells {
		column := &view.Columns[i]
		value, ok := r.value(column, cell)
		if !ok {
			return &cellError{column: column.Name, text: cell.Text, kind: column.Type.Kind}
		}
		into[i] = value
	}
	return nil
}

func (r *cellReader) value(column *connector.ViewColumn, cell tabular.Cell) (value row.Value, ok bool) {
	value = row.Value{Text: cell.Text, Null: cell.Null}
	switch kind := column.Type.Kind; {
	case cell.Null || !column.Untyped:
	case cell.Binary && (column.As.Kind == row.Bytes || kind == row.UUID && len(cell.Text) == 16):
		value.Text = `\x` + hex.EncodeToString([]byte(cell.Text))
	case cell.String && kind == row.JSON:
		quoted, err := jsontext.AppendQuote(nil, cell.Text)
		return row.Value{Text: string(quoted)}, err == nil
	case column.As.Kind == row.Array:
		if literal, isJSON := row.ArrayFromJSON(column.As.Of[0], cell.Text); isJSON && strings.HasPrefix(cell.Text, "[") {
			value.Text = literal
		}
	case kind != row.Text && !r.scratch.Spells(column.Type, cell.Text):
		return unusual(column, cell.Text)
	}
	return value, true
}

// unusual reads text that is not spelt as its column's type is, where it has just one meaning.
func unusual(column *connector.ViewColumn, text string) (value row.Value, ok bool) {
	value = row.Value{Text: text}
	if column.Rule.Normalizes() {
		normal := row.FieldValue(column.Rule.Field(value))
		if normal.Null || row.Spells(column.Rule.CompareAs(), normal.Text) {
			return value, true
		}
	}
	switch kind := column.Type.Kind; {
	case text == "": // a writer that quotes every cell has no other way to spell NULL
		return row.Value{Null: true}, true
	case kind == row.Bool:
		truth, ok := spelling.Bool(text)
		return row.Value{Text: fmt.Sprint(truth)}, ok
	case kind.IsMoment():
		if joined := spacedZone.Replace(text); row.Spells(column.Type, joined) {
			return row.Value{Text: joined}, true
		}
		return value, beyondCalendar.MatchString(text)
	case kind == row.Number && strings.EqualFold(text, "true"): // MySQL and SQLite keep a boolean as a number
		return row.Value{Text: "1"}, true
	case kind == row.Number && strings.EqualFold(text, "false"):
		return row.Value{Text: "0"}, true
	case kind == row.Number:
		return value, slices.Contains([]string{"NaN", "Infinity", "-Infinity"}, text)
	}
	return value, false
}

// portable returns a copy of a row that every engine would store as it was compared. A server may drop an offset,
// or refuse an exponent. A plain number keeps its scale, and JSON its layout.
func portable(view *connector.View, values []row.Value) []row.Value {
	values = slices.Clone(values)
	for i, value := range values {
		own := view.Columns[i].Type
		switch {
		case value.Null || own.Kind == row.Text || own.Kind == row.JSON || own.Kind != view.Columns[i].As.Kind && !own.Kind.IsMoment():
		case own.Kind == row.Number && !strings.ContainsAny(value.Text, "eE+"):
		case view.Columns[i].As.Kind.IsText():
		default:
			values[i] = row.Canonical(own, value)
		}
	}
	return values
}
