// Package report renders the record of a run for people who were not there: a page to print and sign, Markdown, or JUnit.
// It takes only wire types, so a command and the console give the same report.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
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

// Compose puts a run into words, for a page that lays them out itself.
func Compose(run *protocol.Run, words *locale.Locale) Document {
	return (&author{run: run, words: words}).document()
}

// Document is a report in words, with no markup. All its text is plain, and each format escapes it.
type Document struct {
	Language string
	Title    string
	RunID    string

	Outcome protocol.RunOutcome
	Verdict string
	Summary []string

	Facts     Grid
	Sections  []Section
	Signature []string // what a reviewer fills in by hand
}

// Section has a heading, and then its parts.
type Section struct {
	Title string
	Parts []Part
}

// Part has any of its fields, shown in this order.
type Part struct {
	Title string
	Lines []string
	Grid  Grid
}

// Grid is a table. The first cell of each row names the row.
type Grid struct {
	Head []Cell
	Rows [][]Cell
}

func (g Grid) withoutEmptyColumns() Grid {
	kept := Grid{Rows: make([][]Cell, len(g.Rows))}
	for column, head := range g.Head {
		if !slices.ContainsFunc(g.Rows, func(row []Cell) bool { return row[column].Text != "" }) {
			continue
		}
		kept.Head = append(kept.Head, head)
		for i, row := range g.Rows {
			kept.Rows[i] = append(kept.Rows[i], row[column])
		}
	}
	return kept
}

// Cell is one field of a Grid.
type Cell struct {
	Text  string
	Style Style

	// What the text names, for a page that can lead there. A Column is one of the Entity.
	Entity        string
	Column        string
	DiscrepancyID string
}

// Style is how a cell is set.
type Style string

// The styles.
const (
	AsProse  Style = ""
	AsNumber Style = "number"
	AsCode   Style = "code" // a name or a value, in which every character counts
)

func prose(text string) Cell { return Cell{Text: text} }

func code(text string) Cell { return Cell{Text: text, Style: AsCode} }
