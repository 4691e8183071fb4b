package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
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
			prefer(a.lacking == nil, b.lacking == nil), prefer(len(a.header) > 1, len(b.header) > 1),
			cmp.Compare(a.misfits, b.misfits), cmp.Compare(len(b.header), len(a.header)))
	})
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
	at := namedHeader(sampled, query)
	if at < 0 {
		at = likelyHeader(sampled)
	}
	if at < 0 {
		return shape{}, false
	}
	s := shape{separator: separator, headerLine: sampled[at].line, header: sampled[at].fields}
	if _, s.lacking = query.locate(s.header); s.lacking != nil || len(query.Columns) == 0 {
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
