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
	places, err := query.locate(s.header)
	if err != nil {
		return err
	}
	row := Row{Cells: make([]Cell, len(places))}
	r := newRecords(text, s.separator)
	var footer bool
	var previous string
	for err = r.next(); err == nil; err = r.next() {
		if r.start <= s.headerLine {
			continue
		}
		if err := s.fit(r.fields, query); err != nil {
			return fmt.Errorf("line %d %w", r.start, err)
		}
		footer, previous = r.fields[0] != previous && isFooter(r.fields), r.fields[0]
		row.Position = r.start
		for i, place := range places {
			row.Cells[i].Text = ""
			if place >= 0 && place < len(r.fields) {
				row.Cells[i].Text = r.fields[place]
			}
		}
		if err := yield(row); err != nil {
			return err
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case footer:
		return fmt.Errorf("line %d looks like a row of totals, which would be counted as data; export without it", row.Position)
	}
	return nil
}

// fit says why a record cannot be a row under the header. Empty fields at the end of either do not matter.
func (s shape) fit(fields []string, query Query) error {
	switch {
	case width(fields) > len(s.header):
		return fmt.Errorf("has %d fields, and the header has %d; a value that holds %q must be in quotes", width(fields), len(s.header), s.separator)
	case len(fields) < width(s.header) && !query.Ragged:
		return fmt.Errorf("has %d of the header's %d fields; the file may be cut off", len(fields), width(s.header))
	case len(fields) > 1 && slices.Equal(fields, s.header):
		return errors.New("repeats the header, as if two files had been joined")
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
