package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/spelling"
)

const (
	separators    = ",;\t|"
	sampleRecords = 50
)

var errNoHeader = errors.New("no line looks like a header that names every column")

// shape is one way to read a CSV file.
type shape struct {
	separator  byte
	headerLine int64
	header     []string
	misfits    int   // sampled rows that the header does not fit
	lacking    error // why the header cannot answer the query
}

// leads reports whether the file begins with several names, as an export does.
func (s shape) leads() bool { return s.headerLine == 1 && len(s.header) > 1 }

// columns returns the header's names. Those of an Exact query leave out the margins.
func (s shape) columns(query Query) []string {
	return slices.DeleteFunc(slices.Clone(s.header), func(name string) bool { return name == "" && query.Exact })
}

type record struct {
	line   int64
	fields []string
}

// sniff tries each separator on the start of a file, and keeps the one that makes the best table of it.
func sniff(sample []byte, query Query) (shape, error) {
	if len(bytes.TrimSpace(sample)) == 0 {
		return shape{}, errors.New("the file is blank; an empty part still has its header")
	}
	var shapes []shape
	for _, separator := range []byte(separators) {
		if s, ok := shapeWith(separator, sample, query); ok {
			shapes = append(shapes, s)
		}
	}
	if len(shapes) == 0 {
		return shape{}, errNoHeader
	}
	best := slices.MinFunc(shapes, func(a, b shape) int {
		return cmp.Or(
			prefer(a.lacking == nil, b.lacking == nil),
			prefer(query.Exact && a.leads(), query.Exact && b.leads()), prefer(query.Exact && a.misfits == 0, query.Exact && b.misfits == 0),
			prefer(len(a.header) > 1, len(b.header) > 1),
			cmp.Compare(a.misfits, b.misfits), cmp.Compare(len(b.header), len(a.header)))
	})
	if best.lacking == nil && query.Exact {
		return best, checkPadding(sample, best)
	}
	return best, best.lacking
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func shapeWith(separator byte, sample []byte, query Query) (shape, bool) {
	var sampled []record
	for r := newRecords(bytes.NewReader(sample), separator); len(sampled) < sampleRecords && r.next() == nil; {
		if isHint := r.start == 1 && strings.HasPrefix(r.fields[0], "sep="); !isHint {
			sampled = append(sampled, record{line: r.start, fields: slices.Clone(r.fields)})
		}
	}
	return shapeOf(sampled, separator, query)
}

// shapeOf finds the header among the first records of a file or, with no separator, of a sheet.
func shapeOf(sampled []record, separator byte, query Query) (shape, bool) {
	at := findHeader(sampled, query)
	if at < 0 {
		return shape{}, false
	}
	s := shape{separator: separator, headerLine: sampled[at].line, header: sampled[at].fields}
	if query.Exact {
		s.header = allNamed(s.header, sampled[at+1:])
	}
	_, s.lacking = query.locate(s.header)
	if separator != 0 && (s.lacking != nil || len(query.Columns) == 0 || query.Exact) {
		// Under the wrong separator, a whole line passes for one name.
		if len(s.header) == 1 && strings.ContainsAny(s.header[0], separators) {
			return shape{}, false
		}
	}
	for _, r := range sampled[at+1:] {
		if s.fit(r.fields, query) != nil {
			s.misfits++
		}
	}
	return s, true
}

// findHeader returns the header's index, or -1. For an Exact query it does not depend on the columns that are asked for.
func findHeader(sampled []record, query Query) int {
	if query.Exact && beginsWithHeader(sampled) {
		return 0
	}
	if at := namedHeader(sampled, query); at >= 0 && !query.Exact {
		return at
	}
	return likelyHeader(sampled)
}

// beginsWithHeader reports whether the first record has a name for each field of the others, as an export has.
// The names may then be anything, such as years. The others may stop early only as a sheet's rows do.
func beginsWithHeader(sampled []record) bool {
	if len(sampled) == 0 {
		return false
	}
	names := sampled[0].fields[:width(sampled[0].fields)]
	isWider := func(r record) bool { return width(r.fields) > len(names) }
	return !slices.Contains(names, "") && !slices.ContainsFunc(sampled, isWider) && !spelling.IsValue(names[0])
}

// allNamed drops a header's empty fields at the end. It names the others by their place, unless they are only a margin.
func allNamed(header []string, rows []record) []string {
	names := slices.Clone(header[:width(header)])
	for i, name := range names {
		if name == "" && slices.ContainsFunc(rows, func(r record) bool { return i < len(r.fields) && r.fields[i] != "" }) {
			names[i] = "column" + strconv.Itoa(i+1)
		}
	}
	return names
}

// checkPadding refuses a file that is laid out with spaces, all of which an Exact query would take for data.
// It knows one by a header that is padded as every sampled value under it is.
func checkPadding(sample []byte, s shape) error {
	r := newRecords(bytes.NewReader(sample), s.separator)
	r.exact = true
	var padded []bool
	rows := 0
	for rows < sampleRecords && r.next() == nil {
		if r.start == s.headerLine {
			padded = slices.Repeat([]bool{true}, len(r.fields))
		}
		if r.start > s.headerLine {
			rows++
		}
		for i, field := range r.fields[:min(len(r.fields), len(padded))] {
			isBlankRow := r.start > s.headerLine && field == ""
			padded[i] = padded[i] && (isBlankRow || !r.quoted[i] && field != strings.TrimSpace(field))
		}
	}
	if at := slices.Index(padded, true); at >= 0 && rows > 0 {
		return fmt.Errorf("column %d is padded with spaces, in the header too, and cells are never trimmed; export without the padding", at+1)
	}
	return nil
}

func isAllQuoted(sample []byte, s shape) bool {
	r := newRecords(bytes.NewReader(sample), s.separator)
	rows := 0
	for rows < sampleRecords && r.next() == nil {
		if r.start < s.headerLine {
			continue
		}
		if slices.Contains(r.quoted, false) {
			return false
		}
		rows++
	}
	return rows > 1
}

// namedHeader finds the record that has the query's columns. A title may be such a name too, but the header is wider.
func namedHeader(sampled []record, query Query) int {
	at := -1
	for i, r := range sampled {
		if _, err := query.locate(r.fields); err == nil && query.requires(0) && (at < 0 || filled(sampled[at]) == 1 && filled(r) > 1) {
			at = i
		}
	}
	return at
}

// likelyHeader finds the header by its looks: it has names, not values, and more of them than any title above it.
func likelyHeader(sampled []record) int {
	widest := 0
	for _, r := range sampled {
		widest = max(widest, filled(r))
	}
	at := -1
	for i, r := range sampled {
		values := len(matching(r.fields, spelling.IsValue))
		switch {
		case at < 0 && values*2 <= filled(r), values == 0 && filled(r) > filled(sampled[at]):
			at = i
		case at < 0:
			return -1
		case values > 0 && filled(sampled[at])*2 > widest:
			return at // The rows have begun.
		}
	}
	if at < 0 || filled(sampled[at])*2 <= widest {
		return -1
	}
	return at
}

// filled counts the fields that have text. It counts a blank first one too: a data frame's index has no name.
func filled(r record) int {
	return 1 + len(matching(r.fields[1:], func(field string) bool { return field != "" }))
}
