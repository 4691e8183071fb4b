package report

import (
	_ "embed"
	"html/template"
	"io"
	"sync"
)

//go:embed page.html
var pageText string

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(pageText))
})

func writeHTML(w io.Writer, d Document) error { return page().Execute(w, d) }

// HeadStyle returns the style of a column's heading, which stands to the right above numbers.
func (g Grid) HeadStyle(column int) Style {
	if g.Rows[0][column].Style == AsNumber {
		return AsNumber
	}
	return AsProse
}
