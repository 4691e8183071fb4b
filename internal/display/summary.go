package display

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"sverka/internal/agent"
	"sverka/internal/protocol"
	"sverka/internal/words"
)

// maxQuietTables is how many tables with nothing to say are still listed one by one.
const maxQuietTables = 30

// Summary writes a run's result for people: a line a table, the rows that differ, and a verdict.
func Summary(w io.Writer, r *agent.Result, options agent.Options) {
	printTables(w, r, options)
	for i := range r.Tables {
		printRows(w, &r.Tables[i], options.DryRun)
	}
	printSchema(w, r.Schema)
	printInForce(w, r.Tables)
	if len(r.TargetOnly) > 0 {
		fmt.Fprintf(w, "\nOnly the target has, and left alone: %s\n", printable(strings.Join(r.TargetOnly, ", ")))
	}
	fmt.Fprintf(w, "\n%s\n", verdict(r, options))
}

// column is one column of numbers. It is shown if any table has something in it, or always.
type column struct {
	title  string
	value  func(*protocol.TableResult) int64
	always bool
}

func changed(t *protocol.TableResult) int64 {
	return t.Open[protocol.KindBodyMismatch] + t.Open[protocol.KindVersionMismatch]
}

func columns(r *agent.Result, options agent.Options) []column {
	open := func(kind protocol.Kind) func(*protocol.TableResult) int64 {
		return func(t *protocol.TableResult) int64 { return t.Open[kind] }
	}
	written := []string{"INSERTED", "UPDATED", "DELETED"}
	switch {
	case options.DryRun:
		written = []string{"TO INSERT", "TO UPDATE", "TO DELETE"}
	case options.Incremental != nil:
		written[1] = "LOADED"
	}
	audited := options.Incremental == nil
	return slices.DeleteFunc([]column{
		{"SOURCE", func(t *protocol.TableResult) int64 { return t.SourceRows }, audited},
		{"TARGET", func(t *protocol.TableResult) int64 { return t.TargetRows }, audited},
		{written[0], func(t *protocol.TableResult) int64 { return t.Written.Inserted }, false},
		{written[1], func(t *protocol.TableResult) int64 { return t.Written.Updated }, !audited},
		{written[2], func(t *protocol.TableResult) int64 { return t.Written.Deleted }, false},
		{"MISSING", open(protocol.KindMissing), false},
		{"CHANGED", changed, false},
		{"EXTRA", open(protocol.KindExtra), false},
		{"BROKEN REFS", open(protocol.KindRefBroken), false},
		{"DUPLICATES", open(protocol.KindDuplicate), false},
		{"ACCEPTED", func(t *protocol.TableResult) int64 { return t.Accepted }, false},
		{"UNREAD", func(t *protocol.TableResult) int64 { return t.Unread }, false},
	}, func(c column) bool {
		return !c.always && !slices.ContainsFunc(r.Tables, func(t protocol.TableResult) bool { return t.Error == "" && c.value(&t) > 0 })
	})
}

func printTables(w io.Writer, r *agent.Result, options agent.Options) {
	shown := columns(r, options)
	lines := [][]string{{"TABLE"}}
	for _, c := range shown {
		lines[0] = append(lines[0], c.title)
	}
	states := []string{""}
	for i := range r.Tables {
		t := &r.Tables[i]
		if len(r.Tables) > maxQuietTables && state(t) == "equal"+qualifier(*t) && t.Unread == 0 && t.Written.Total() == 0 {
			continue
		}
		line := []string{printable(t.Entity)}
		for i, c := range shown {
			switch value := c.value(t); {
			case t.Error != "" || value == 0 && (!c.always || t.Unaudited && i < 2 && options.Incremental == nil):
				line = append(line, "-")
			default:
				line = append(line, words.Number(value))
			}
		}
		lines = append(lines, line)
		states = append(states, state(t)+ageOf(t))
	}
	if len(lines) > 1 {
		printAligned(w, lines, states)
	}
}

// printAligned puts the first column to the left and the numbers to the right, which tabwriter cannot mix.
func printAligned(w io.Writer, lines [][]string, states []string) {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for n, line := range lines {
		text := fmt.Sprintf("%-*s", widths[0], line[0])
		for i, cell := range line[1:] {
			text += fmt.Sprintf("  %*s", widths[i+1], cell)
		}
		fmt.Fprintln(w, strings.TrimRight(text+"  "+states[n], " "))
	}
}

func state(t *protocol.TableResult) string {
	switch {
	case t.Error != "":
		return "not compared"
	case t.Unaudited:
		return ""
	case t.Differences() > 0:
		return "differs"
	case t.Accepted > 0:
		return "differs, as accepted"
	case t.InFlight > 0:
		return "equal but for rows in flight"
	default:
		return "equal" + qualifier(*t)
	}
}

func printRows(w io.Writer, t *protocol.TableResult, dryRun bool) {
	if len(t.Rows)+len(t.Columns) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s\n", printable(t.Entity))
	printExplanation(w, t)
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, d := range t.Rows {
		fmt.Fprintf(aligned, "  %s\t%s\t%s\n", word(d, dryRun), uid(d.UID), printable(detail(d)))
	}
	_ = aligned.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
	all := protocol.Total(t.Open)
	if dryRun {
		all = t.Written.Total()
	}
	if more := all - int64(len(t.Rows)); more > 0 {
		fmt.Fprintf(w, "  and %s more, which the console lists\n", words.Number(more))
	}
}

func word(d protocol.Difference, dryRun bool) string {
	found := string(d.Kind)
	planned := ""
	switch {
	case d.MovedFrom != "":
		found = "moved"
		planned = "update"
	case d.MovedTo != "":
		found = "moved"
	case d.Kind == protocol.KindMissing:
		planned = "insert"
	case d.Kind == protocol.KindExtra:
		planned = "delete"
	case d.Kind == protocol.KindBodyMismatch || d.Kind == protocol.KindVersionMismatch:
		found = "changed"
		planned = "update"
	case d.Kind == protocol.KindRefBroken:
		found = "broken ref"
	}
	if dryRun {
		return planned
	}
	return found
}

func detail(d protocol.Difference) string {
	parts := []string{d.Label, strings.Join(d.Columns, ", "), d.Message}
	if d.MovedFrom != "" {
		parts = append(parts, "from "+d.MovedFrom)
	}
	if d.MovedTo != "" {
		parts = append(parts, "to "+d.MovedTo)
	}
	if d.Ref != nil {
		parts = append(parts, fmt.Sprintf("the %s has no %s %s", d.Side, d.Ref.Entity, d.Ref.UID))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
