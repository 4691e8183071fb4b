package display

import (
	"fmt"
	"io"

	"sverka/internal/protocol"
	"sverka/internal/words"
)

// maxChangedColumns is how many of a table's changed columns are explained. --json has them all.
const maxChangedColumns = 20

// printExplanation says in which columns and ranges a table's rows differ, and what would forgive that.
func printExplanation(w io.Writer, t *protocol.TableResult) {
	var rules []string
	for _, column := range t.Columns[:min(len(t.Columns), maxChangedColumns)] {
		printColumn(w, column)
		if line := suggestion(column.Patterns); line != "" {
			rules = append(rules, line)
		}
	}
	if more := len(t.Columns) - maxChangedColumns; more > 0 {
		fmt.Fprintf(w, "  and %s, which --json lists\n", words.Count(more, "more column"))
	}
	for _, r := range t.Ranges {
		fmt.Fprintf(w, "  %s: %s, all those with %s from %s to %s\n", r.Kind, words.Count(r.Rows, "row"), printable(r.Column), uid(r.First), uid(r.Last))
	}
	if len(rules) > 0 {
		fmt.Fprintf(w, "  If that is expected, --config forgives it with this under the table's columns:\n")
	}
	for _, rule := range rules {
		fmt.Fprintf(w, "    %s\n", printable(rule))
	}
	if len(t.Columns)+len(t.Ranges) > 0 && len(t.Rows) > 0 {
		fmt.Fprintln(w)
	}
}

// printColumn states a pattern of all the rows only if all were looked at.
func printColumn(w io.Writer, column protocol.ChangedColumn) {
	head := fmt.Sprintf("  %s: %s", printable(column.Name), words.Count(column.Rows, "row"))
	if len(column.Patterns) != 1 {
		fmt.Fprintln(w, head)
		for _, pattern := range column.Patterns {
			fmt.Fprintf(w, "    %s (%s of %s sampled)\n", patternText(pattern), words.Number(pattern.Rows), words.Number(pattern.Sampled))
		}
		return
	}
	pattern := column.Patterns[0]
	if pattern.Sampled == column.Rows {
		fmt.Fprintf(w, "%s, %s\n", head, patternText(pattern))
	} else {
		fmt.Fprintf(w, "%s, %s (all of %s sampled)\n", head, patternText(pattern), words.Number(pattern.Sampled))
	}
}

func patternText(pattern protocol.Pattern) string {
	if pattern.Kind == protocol.PatternOther {
		return "no pattern"
	}
	return printable(pattern.Detail)
}
