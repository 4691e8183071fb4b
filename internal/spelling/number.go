package spelling

import (
	"errors"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"
)

// Mark is a decimal mark. The zero value is "not known".
type Mark string

// The decimal marks.
const (
	Point Mark = "."
	Comma Mark = ","
)

func (m Mark) other() Mark {
	if m == Point {
		return Comma
	}
	return Point
}

const (
	maxNumberBytes    = 400 // Any double, written out in full.
	maxExponentDigits = 2
)

var errNotNumber = errors.New("is not a number")

// numeral is one number as written.
type numeral struct {
	value decimal.Decimal
	// mark is the decimal mark that the spelling shows, if it shows one.
	mark Mark
	// doubtful says that mark could as well part thousands, as in 1,234. value then reads it as the decimal mark.
	doubtful bool
}

func parseNumber(text string) (numeral, error) {
	sign, text := cutSign(norm.NFKC.String(text))
	exponent := ""
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent = text[at:]
		text = text[:at]
	}
	if len(text) > maxNumberBytes || len(strings.TrimLeft(exponent, "eE+-0")) > maxExponentDigits {
		return numeral{}, errNotNumber
	}
	var n numeral
	whole := text
	fraction := ""
	if at := strings.LastIndexAny(text, ".,"); at >= 0 {
		n.mark = Mark(text[at : at+1])
		if strings.Contains(text[:at], string(n.mark)) {
			n.mark = n.mark.other() // What comes twice parts thousands.
		} else {
			whole = text[:at]
			fraction = text[at+1:]
			n.doubtful = len(fraction) == 3 && len(whole) <= 3 && isDigits(whole) && whole[0] != '0' && exponent == ""
		}
	}
	whole, grouped := ungroup(whole)
	if !grouped || !isDigits(whole+fraction) {
		return numeral{}, errNotNumber
	}
	var err error
	n.value, err = decimal.NewFromString(sign + whole + "." + fraction + exponent)
	if err != nil {
		return numeral{}, errNotNumber
	}
	return n, nil
}

// cutSign takes off a currency symbol, and a minus in any of the places where accountants put it.
func cutSign(text string) (sign, rest string) {
	trim := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool {
			return unicode.IsSpace(r) || r == '$' || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r)
		})
	}
	text = trim(strings.ReplaceAll(text, "−", "-"))
	switch last := len(text) - 1; {
	case last < 1:
	case text[0] == '(' && text[last] == ')':
		return "-", trim(text[1:last])
	case text[0] == '-' || text[0] == '+':
		return text[:1], trim(text[1:])
	case text[last] == '-':
		return "-", trim(text[:last])
	}
	return "", text
}

// ungroup removes the marks between thousands. They must be all alike and in their places, so 1.12.2026 is no number.
func ungroup(whole string) (string, bool) {
	for _, mark := range []string{",", ".", " ", "'", "’"} {
		if !strings.Contains(whole, mark) {
			continue
		}
		groups := strings.Split(whole, mark)
		for i, group := range groups {
			lakh := len(group) == 2 && mark == "," && i < len(groups)-1
			if group == "" || len(group) > 3 || len(group) < 3 && i > 0 && !lakh {
				return "", false
			}
		}
		return strings.Join(groups, ""), true
	}
	return whole, true
}
