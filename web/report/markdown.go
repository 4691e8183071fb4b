package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

func writeMarkdown(w io.Writer, d Document) error {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s %s\n\n**%s**\n\n", escape(d.Title), escape(d.RunID), escape(d.Verdict))
	for _, line := range d.Summary {
		fmt.Fprintf(&out, "%s\n\n", escape(line))
	}
	for _, fact := range d.Facts.Rows {
		fmt.Fprintf(&out, "- %s: %s\n", escape(fact[0].Text), fact[1].markdown())
	}
	for _, s := range d.Sections {
		fmt.Fprintf(&out, "\n## %s\n", escape(s.Title))
		for _, p := range s.Parts {
			if p.Title != "" {
				fmt.Fprintf(&out, "\n### %s\n", code(p.Title).markdown())
			}
			for _, line := range p.Lines {
				fmt.Fprintf(&out, "\n%s\n", escape(line))
			}
			p.Grid.writeMarkdown(&out)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (g Grid) writeMarkdown(out *strings.Builder) {
	if len(g.Rows) == 0 {
		return
	}
	writeRow := func(cells []Cell) {
		for _, c := range cells {
			out.WriteString("| " + strings.ReplaceAll(c.markdown(), "|", `\|`) + " ")
		}
		out.WriteString("|\n")
	}
	out.WriteString("\n")
	writeRow(g.Head)
	for i := range g.Head {
		if g.HeadStyle(i) == AsNumber {
			out.WriteString("|--:")
		} else {
			out.WriteString("|---")
		}
	}
	out.WriteString("|\n")
	for _, row := range g.Rows {
		writeRow(row)
	}
}

// markdown puts code between more backticks than it holds in a row.
func (c Cell) markdown() string {
	if c.Style != AsCode || c.Text == "" {
		return escape(c.Text)
	}
	text := oneLine.Replace(c.Text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

var (
	oneLine = strings.NewReplacer("\r", " ", "\n", " ")
	markup  = regexp.MustCompile("[\\\\`*_<>\\[\\]#&~$]|^[-+=]")
)

func escape(text string) string { return markup.ReplaceAllString(oneLine.Replace(text), `\$0`) }
