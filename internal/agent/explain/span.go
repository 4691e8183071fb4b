package explain

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/explain/pattern"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// spannedTimes bounds the columns of time in which a range is looked for.
const spannedTimes = 4

// span is the least and the greatest of some rows' values in one column.
type span struct {
	column int
	name   string
	isKey  bool
	isTime bool
	isText bool

	first, last point
	widened     bool

	within int64 // the rows that were counted
}

// point is a value with its place in the column's order: a number, a time in microseconds, or else its text.
type point struct {
	number int64
	text   string
}

// spansOf returns an empty span for a key of one column, and for the first columns of time.
func spansOf(view *connector.View) []*span {
	var spans []*span
	times := 0
	for i, column := range view.Columns {
		kind := column.As.Kind
		sp := &span{column: i, name: audit.ColumnName(column), isKey: slices.Equal(view.Key, []int{i}), isTime: kind.IsMoment(), isText: kind.IsText()}
		switch {
		case sp.isTime && times < spannedTimes:
			times++
			spans = append(spans, sp)
		case sp.isKey && (sp.isTime || sp.isText || kind == row.Number):
			spans = append(spans, sp)
		}
	}
	return spans
}

// pointOf returns false for a value that has no place in the order, such as NULL.
func (s *span) pointOf(value row.Value) (point, bool) {
	p := point{text: value.Text}
	switch {
	case value.Null:
		return p, false
	case s.isText:
		return p, true
	case s.isTime:
		moment, ok := pattern.ParseTime(value.Text)
		p.number = moment.UnixMicro()
		return p, ok
	}
	var err error
	p.number, err = strconv.ParseInt(value.Text, 10, 64)
	return p, err == nil
}

func (p point) shown() string { return protocol.Clip(protocol.Storable(p.text), shownRunes) }

func (p point) compare(other point) int {
	return cmp.Or(cmp.Compare(p.number, other.number), cmp.Compare(p.text, other.text))
}

// widen reports whether the span could take in the value.
func (s *span) widen(value row.Value) bool {
	p, ok := s.pointOf(value)
	if !s.widened || p.compare(s.first) < 0 {
		s.first = p
	}
	if !s.widened || p.compare(s.last) > 0 {
		s.last = p
	}
	s.widened = true
	return ok
}

// count counts a row that lies within. A key that has no place in the order, such as a fraction, may do so.
func (s *span) count(value row.Value) {
	p, ok := s.pointOf(value)
	if !ok && s.isKey || ok && p.compare(s.first) >= 0 && p.compare(s.last) <= 0 {
		s.within++
	}
}

// bounds spares a database the rows outside a span of numbers, and those that are days away from one of time.
// Text has none, since a database may order it otherwise.
func (s *span) bounds() []connector.Bound {
	if s.isText {
		return nil
	}
	if !s.isTime {
		return []connector.Bound{{Column: s.column, Least: s.first.text, Most: s.last.text}}
	}
	from := time.UnixMicro(s.first.number).UTC()
	to := time.UnixMicro(s.last.number).UTC().AddDate(0, 0, 1)
	return []connector.Bound{{Column: s.column, From: from.Format(time.DateOnly), To: to.Format(time.DateOnly)}}
}
