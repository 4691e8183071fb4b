package tabular

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// maxJSONColumns bounds memory when each row has names of its own.
const maxJSONColumns = 10_000

// objects reads JSON objects as rows. Writers leave out nulls, so a column is only missing if no row has it.
type objects struct {
	decoder *jsontext.Decoder
	query   Query
	row     Row
	seen    []bool // by column of the query
	columns map[string]bool

	names  []string // of the present object
	values []Cell
	layout []string // the names for which places was worked out
	places []int
}

// readJSON reads objects that follow each other, or that one array holds. It enters the names of their members in columns.
func readJSON(text io.Reader, query Query, columns map[string]bool, yield func(Row) error) error {
	o := objects{
		decoder: jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(!query.Exact)),
		query:   Query{Columns: query.Columns, Optional: len(query.Columns), Exact: query.Exact},
		row:     Row{Cells: make([]Cell, len(query.Columns))}, seen: make([]bool, len(query.Columns)),
		columns: columns,
	}
	for {
		token, err := o.decoder.ReadToken()
		switch kind := token.Kind(); {
		case errors.Is(err, io.EOF) && o.decoder.InputOffset() == 0:
			return errors.New("the file is blank; an empty part in JSON is []")
		case errors.Is(err, io.EOF):
			return o.missingColumn(query)
		case err != nil:
		case kind == '[' && o.decoder.StackDepth() == 1, kind == ']':
			continue
		case kind == '{':
			err = o.readMembers()
		default:
			err = errors.New("it is not an object")
		}
		o.row.Position++
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("the file is cut off in row %d", o.row.Position)
		} else if err != nil {
			return fmt.Errorf("row %d is not valid JSON Lines: %w", o.row.Position, err)
		}
		if err := yield(o.row); err != nil {
			return err
		}
	}
}

func (o *objects) readMembers() error {
	o.names = o.names[:0]
	o.values = o.values[:0]
	for {
		name, err := o.decoder.ReadToken()
		if err != nil {
			return err
		}
		if name.Kind() == '}' {
			return o.pick()
		}
		o.names = append(o.names, name.String())
		value, err := o.decoder.ReadValue()
		if err != nil {
			return err
		}
		o.values = append(o.values, o.cell(value))
	}
}

func (o *objects) pick() (err error) {
	if o.places == nil || !slices.Equal(o.names, o.layout) {
		o.places, err = o.query.locate(o.names)
		if err != nil {
			return err
		}
		o.layout = append(o.layout[:0], o.names...)
		for _, name := range o.names {
			if len(o.columns) < maxJSONColumns {
				o.columns[name] = true
			} else if o.query.Exact && !o.columns[name] {
				return fmt.Errorf("the rows have more than %d names between them", maxJSONColumns)
			}
		}
	}
	for i, place := range o.places {
		o.row.Cells[i] = null
		if place >= 0 {
			o.row.Cells[i] = o.values[place]
			o.seen[i] = true
		}
	}
	return nil
}

func (o *objects) missingColumn(query Query) error {
	if i := slices.Index(o.seen, false); o.row.Position > 0 && i >= 0 && query.requires(i) {
		return noColumn(query.Columns[i], o.names)
	}
	return nil
}

func (o *objects) cell(value jsontext.Value) Cell {
	switch value.Kind() {
	case 'n':
		return null
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // Only invalid UTF-8 is left to object to, and that is replaced.
		return Cell{Text: o.query.trim(string(text)), String: true}
	}
	return Cell{Text: string(value), Typed: value.Kind() == '0'}
}
