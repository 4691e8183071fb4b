package spelling

import (
	"cmp"
	"fmt"

	"github.com/shopspring/decimal"
)

// Sum adds up a column exactly, in constant memory. A value such as 1,234 is set aside until the column's other values
// have shown which mark is the decimal one.
type Sum struct {
	// Stated, if set, is the decimal mark, and a value that shows the other is refused.
	Stated Mark

	sure         decimal.Decimal
	point, comma evidence
}

// evidence is what a column has shown of one mark.
type evidence struct {
	isDecimal bool
	doubtful  decimal.Decimal // read with this mark as the decimal one
	example   string
}

func (s *Sum) about(mark Mark) *evidence {
	if mark == Point {
		return &s.point
	}
	return &s.comma
}

// Add adds a number as a person wrote it. The error completes a sentence that begins with the text.
func (s *Sum) Add(text string) error {
	n, err := s.read(text)
	switch {
	case err != nil:
		return err
	case n.doubtful:
		e := s.about(n.mark)
		e.doubtful = e.doubtful.Add(n.value)
		e.example = text
	default:
		s.sure = s.sure.Add(n.value)
	}
	return nil
}

// AddTyped adds a number that its file stores as one, and so has only one reading.
func (s *Sum) AddTyped(text string) error {
	n, err := parseNumber(text)
	s.sure = s.sure.Add(n.value)
	return err
}

// Notice learns the decimal mark from a value that is not to be added.
func (s *Sum) Notice(text string) {
	_, _ = s.read(text) // What is left out need not be a number.
}

func (s *Sum) read(text string) (numeral, error) {
	n, err := parseNumber(text)
	if err != nil || n.mark == "" || n.doubtful {
		return n, err
	}
	if s.Stated != "" && s.Stated != n.mark {
		return n, fmt.Errorf("does not have %q as its decimal mark", s.Stated)
	}
	s.about(n.mark).isDecimal = true
	return n, nil
}

// Total is the sum, with all its decimal places. pointIsUsual says that nothing about the file suggests a locale with a
// decimal comma: 1.234 then needs no further evidence.
func (s *Sum) Total(pointIsUsual bool) (string, error) {
	mark := s.Stated
	switch {
	case mark != "":
	case s.comma.isDecimal && !s.point.isDecimal:
		mark = Comma
	case !s.comma.isDecimal && (s.point.isDecimal || pointIsUsual && s.comma.example == ""):
		mark = Point
	case s.point.example+s.comma.example != "":
		return "", fmt.Errorf("%q could be a fraction or thousands; say which mark is the decimal one with --decimal-mark",
			cmp.Or(s.comma.example, s.point.example))
	}
	total := s.sure
	if e := s.about(mark); e.example != "" {
		total = total.Add(e.doubtful)
	}
	if e := s.about(mark.other()); e.example != "" {
		total = total.Add(e.doubtful.Shift(3))
	}
	return total.StringFixed(max(0, -total.Exponent())), nil
}
