// Package report renders the record of a run for people who were not there: a page to print and sign, Markdown, or JUnit.
// It takes only wire types, so a command and the console give the same report.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"sverka/internal/protocol"
	"sverka/web/locale"
)

// Format is the ending of a report's file.
type Format string

// The formats.
const (
	HTML     Format = ".html"
	Markdown Format = ".md"
	JUnit    Format = ".xml"
)

var contentTypes = map[Format]string{
	HTML:     "text/html; charset=utf-8",
	Markdown: "text/markdown; charset=utf-8",
	JUnit:    "application/xml; charset=utf-8",
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(name string) (format Format, known bool) {
	format = Format(strings.ToLower(filepath.Ext(name)))
	return format, contentTypes[format] != ""
}

// ContentType returns the format's media type.
func (f Format) ContentType() string { return contentTypes[f] }

// Write renders a run, in whatever state it is.
func Write(w io.Writer, format Format, run *protocol.Run, words *locale.Locale) error {
	a := &author{run: run, words: words}
	switch format {
	case HTML:
		return writeHTML(w, a.document())
	case Markdown:
		return writeMarkdown(w, a.document())
	case JUnit:
		return writeJUnit(w, a)
	}
	return fmt.Errorf("there is no report in the format %q", format)
}

// document is a report in words, with no markup. All its text is plain, and each format escapes it.
type document struct {
	Language string
	Title    string
	RunID    string

	Outcome protocol.RunOutcome
	Verdict string
	Summary []string

	Facts     grid
	Sections  []section
	Signature []string // what a reviewer fills in by hand
}

// section has a heading, and then its parts.
type section struct {
	Title string
	Parts []part
}

// part has any of its fields, shown in this order.
type part struct {
	Title string
	Lines []string
	Grid  grid
}

// grid is a table. The first cell of each row names the row.
type grid struct {
	Head []cell
	Rows [][]cell
}

type cell struct {
	Text  string
	Style style
}

type style string

const (
	asProse  style = ""
	asNumber style = "number"
	asCode   style = "code" // a name or a value, in which every character counts
)

func prose(text string) cell { return cell{Text: text} }

func code(text string) cell { return cell{Text: text, Style: asCode} }
