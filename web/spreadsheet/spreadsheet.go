// Package spreadsheet writes CSV for people who open it with a double click.
package spreadsheet

import (
	"bufio"
	"io"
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
// number or a date ("007", "1e5", "3-4", twenty digits). It guards a formula after a separator or a line break too.
// Taking off one apostrophe at the start and after each of those always gives the text back.
func Text(text string) string {
	var guarded strings.Builder
	first, _ := utf8.DecodeRuneInString(text)
	if unicode.IsSpace(first) || text != "" && !unicode.IsGraphic(first) || startsFormula(text) || looksNumeric(text) && !isShortInteger(text) {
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

func looksNumeric(text string) bool {
	return strings.ContainsAny(text, "0123456789") && strings.Trim(text, "0123456789.,:/-+ eE%$()") == ""
}

// isShortInteger is true of the numbers that come back as written: from twelve digits on, Excel shows 1.23E+11.
func isShortInteger(text string) bool {
	return len(text) <= 11 && strings.Trim(text, "0123456789") == "" && (text[0] != '0' || text == "0")
}
