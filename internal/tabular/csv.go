package tabular

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sverka/internal/spelling"
)

func readCSV(text io.Reader, s shape, query Query, yield func(Row) error) error {
	body, err := newBody(s, query, "line", yield)
	if err != nil {
		return err
	}
	r := newRecords(text, s.separator)
	var cells []Cell
	for {
		r.exact = query.Exact && r.line >= s.headerLine
		err := r.next()
		switch {
		case errors.Is(err, io.EOF):
			return body.finish()
		case err != nil:
			return err
		case r.start <= s.headerLine:
			continue
		case len(r.fields) == 1 && len(s.header) > 1 && !r.quoted[0] && strings.TrimSpace(r.fields[0]) == "":
			continue // a blank line is a NULL only where a row has one cell
		}
		cells = cells[:0]
		for i, field := range r.fields {
			cells = append(cells, Cell{Text: field, Null: field == "" && !r.quoted[i]})
		}
		if err := body.add(r.start, r.fields, cells, query.Exact && r.quoted[0]); err != nil {
			return err
		}
	}
}

// body makes rows of the records under the header of a CSV file or a sheet.
type body struct {
	shape  shape
	query  Query
	unit   string
	yield  func(Row) error
	places []int
	row    Row

	previous string // the first field of the last record
	footer   bool   // the last record looks like totals
}

func newBody(s shape, query Query, unit string, yield func(Row) error) (*body, error) {
	places, err := query.locate(s.header)
	return &body{shape: s, query: query, unit: unit, yield: yield, places: places, row: Row{Cells: make([]Cell, len(places))}}, err
}

// add takes a record, as text and as cells. One that is known to be data is not taken for a footer.
func (b *body) add(position int64, fields []string, cells []Cell, isData bool) error {
	if err := b.shape.fit(fields, b.query); err != nil {
		return fmt.Errorf("%s %d %w", b.unit, position, err)
	}
	if width(fields) > 0 {
		b.footer = !isData && fields[0] != b.previous && isFooter(fields)
		b.previous = fields[0]
	}
	b.row.Position = position
	for i, place := range b.places {
		b.row.Cells[i] = null
		if place >= 0 && place < len(cells) {
			b.row.Cells[i] = cells[place]
		}
	}
	return b.yield(b.row)
}

func (b *body) finish() error {
	if b.footer {
		return fmt.Errorf("%s %d looks like a row of totals, which would be counted as data; export without it", b.unit, b.row.Position)
	}
	return nil
}

// fit says why a record cannot be a row under the header. Empty fields at the end of either do not matter.
func (s shape) fit(fields []string, query Query) error {
	switch {
	case width(fields) > len(s.header) && s.separator == 0:
		return fmt.Errorf("has a value in column %d, and the header names %d", width(fields), len(s.header))
	case width(fields) > len(s.header):
		return fmt.Errorf("has %d fields, and the header has %d; a value that holds %q must be in quotes", width(fields), len(s.header), s.separator)
	case len(fields) < width(s.header) && !query.Ragged:
		return fmt.Errorf("has %d of the header's %d fields; the file may be cut off", len(fields), width(s.header))
	case len(fields) > 1 && slices.Equal(fields, s.header):
		return errors.New("repeats the header, as if two files had been joined")
	}
	for i, name := range s.header[:min(len(s.header), len(fields))] {
		if query.Exact && name == "" && fields[i] != "" {
			return fmt.Errorf("has a value in column %d, which has no name", i+1)
		}
	}
	return nil
}

func width(fields []string) int {
	n := len(fields)
	for n > 0 && fields[n-1] == "" {
		n--
	}
	return n
}

// isFooter spots a spreadsheet's last row: the word for a total, and then only numbers.
func isFooter(fields []string) bool {
	label := strings.TrimSuffix(fields[0], ":")
	return len(fields) > 1 &&
		slices.ContainsFunc([]string{"total", "totals", "grand total", "итого", "всего"}, func(word string) bool { return strings.EqualFold(word, label) }) &&
		!slices.ContainsFunc(fields[1:], func(field string) bool { return field != "" && !spelling.IsValue(field) })
}
