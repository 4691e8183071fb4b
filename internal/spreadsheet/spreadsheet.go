// Package spreadsheet writes CSV for people who open it with a double click.
package spreadsheet

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Writer writes UTF-8 with a byte order mark, without which Excel guesses a legacy code page.
// It quotes every cell, so that a program which splits at both commas and semicolons finds the same cells.
type Writer struct {
	out       *bufio.Writer
	separator string
}

// NewWriter starts a file. Excel expects a semicolon wherever the comma is the decimal mark.
func NewWriter(out io.Writer, separator string) *Writer {
	w := &Writer{out: bufio.NewWriter(out), separator: separator}
	w.write("\uFEFF")
	return w
}

// Row adds a line. Cells that hold users' text must come from Text.
func (w *Writer) Row(cells ...string) {
	for i, cell := range cells {
		if i > 0 {
			w.write(w.separator)
		}
		w.write(`"`, strings.ReplaceAll(cell, `"`, `""`), `"`)
	}
	w.write("\r\n")
}

// Flush sends what is buffered, and reports the first failure of any write.
func (w *Writer) Flush() error { return w.out.Flush() }

func (w *Writer) write(pieces ...string) {
	for _, piece := range pieces {
		_, _ = w.out.WriteString(piece) // bufio keeps the error for Flush
	}
}

const (
	// formulaStarts has the apostrophe too, so that a guard can be told from the text.
	formulaStarts = "=+-@'＝＋－＠"
	// cellEnds is where a spreadsheet that expects another separator cuts a cell, quotes or no quotes.
	cellEnds = ",;\t\r\n"
)

// Text puts an apostrophe before what a spreadsheet would run as a formula, or would change by reading it as a
// number, date or truth value ("007", "1e5", "MAR3", "true"). It guards a formula after a separator or a line break too.
// Taking off one apostrophe at the start and after each of those always gives the text back.
func Text(text string) string {
	var guarded strings.Builder
	first, _ := utf8.DecodeRuneInString(text)
	if unicode.IsSpace(first) || text != "" && !unicode.IsGraphic(first) || startsFormula(text) || readsAsValue(text) {
		guarded.WriteByte('\'')
	}
	for i := range len(text) {
		guarded.WriteByte(text[i])
		if strings.IndexByte(cellEnds, text[i]) >= 0 && startsFormula(text[i+1:]) {
			guarded.WriteByte('\'')
		}
	}
	return guarded.String()
}

func startsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, `"`))
	return strings.ContainsRune(formulaStarts, first)
}

var (
	truthValue = regexp.MustCompile(`(?i)^(true|false|истина|ложь) *$`)

	// numberOrDate is digits, and the signs and words that may stand among them.
	numberOrDate = regexp.MustCompile(`(?i)^([-\d.,:/+ \x{a0}%()\p{Sc}etz]|[ap]m|` +
		`jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|(octo|novem|decem)ber|oct|nov|dec|` +
		`(янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек)\p{Cyrillic}*)+$`)
)

func readsAsValue(text string) bool {
	if strings.ContainsAny(text, "0123456789") {
		return !isShortInteger(text) && numberOrDate.MatchString(text)
	}
	return truthValue.MatchString(text)
}

// isShortInteger is true of the numbers that come back as written: from twelve digits on, Excel shows 1.23E+11.
func isShortInteger(text string) bool {
	return len(text) <= 11 && strings.Trim(text, "0123456789") == "" && (text[0] != '0' || text == "0")
}
