package display

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"sverka/internal/agent"
	"sverka/internal/agent/planfile"
	"sverka/internal/agent/replay"
	"sverka/internal/row"
	"sverka/internal/words"
)

// shownApplyTroubles is how many rows of one fate are named. --json names them all.
const shownApplyTroubles = 100

// Changes lists every change of a plan or a journal, old against new. Nothing is shortened, since this is what gets approved.
func Changes(w io.Writer, file *planfile.File) error {
	title := "Plan"
	if file.Header.Kind == planfile.Journal {
		title = "Undo"
	}
	fmt.Fprintf(w, "%s of run %s (%s) for %s: %s\n\n", title, printable(file.Header.Run), file.Header.Created.Format(time.RFC3339),
		printable(file.Header.Target), words.Count(file.Rows(), "change"))
	for _, batch := range file.Batches {
		changes, err := file.Read(batch)
		if err != nil {
			return err
		}
		for i := range changes {
			if _, err := io.WriteString(w, describeChange(&changes[i])); err != nil {
				return err
			}
		}
	}
	return nil
}

func describeChange(c *planfile.Change) string {
	verb := "update"
	switch {
	case c.Inserts():
		verb = "insert"
	case c.Deletes():
		verb = "delete"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s %s\n", verb, printable(c.View.Table.Entity()), uid(c.UID))
	if c.Old == nil && c.New == nil {
		text.WriteString("  the row that the run inserted\n")
		return text.String()
	}
	if c.Deletes() && c.View.Marked != nil {
		fmt.Fprintf(&text, "  it stays, marked by %s\n", printable(c.View.Marked.Columns[len(c.View.Columns)].Name))
	}
	stored := c.Stored()
	for i, column := range c.View.Columns {
		name := printable(column.Name)
		switch {
		case c.Inserts():
			fmt.Fprintf(&text, "  + %s: %s\n", name, exactValue(stored[i]))
		case c.Deletes():
			fmt.Fprintf(&text, "  - %s: %s\n", name, exactValue(c.Old[i]))
		case c.Differs(i, c.Old):
			fmt.Fprintf(&text, "  ~ %s: %s -> %s\n", name, exactValue(c.Old[i]), exactValue(stored[i]))
		}
	}
	for _, constant := range c.View.Constants {
		if c.Inserts() && c.View.Adds(constant.Column) {
			fmt.Fprintf(&text, "  + %s: %s\n", printable(constant.Column), exactValue(constant.Value))
		}
	}
	return text.String()
}

// exactValue tells NULL from "NULL", and shows spaces at the edges and characters that do not print.
func exactValue(value row.Value) string {
	if value.Null {
		return "NULL"
	}
	return strconv.Quote(value.Text)
}

// ApplyTroubles names the rows that `apply` or `undo` did not bring to what was wanted. It belongs on standard error.
func ApplyTroubles(w io.Writer, r *agent.ApplyResult) {
	printApplyTroubles(w, r.Changed, "neither as expected nor as wanted")
	printApplyTroubles(w, r.Refused, "not written")
	printApplyTroubles(w, r.Altered, "written, but changed on arrival")
}

func printApplyTroubles(w io.Writer, troubles []replay.Trouble, fate string) {
	if len(troubles) == 0 {
		return
	}
	fmt.Fprintf(w, "sverka: %s %s\n", words.Count(len(troubles), "row"), fate)
	for _, t := range troubles[:min(len(troubles), shownApplyTroubles)] {
		fmt.Fprintf(w, "  %s %s: %s\n", printable(t.Entity), uid(t.UID), printable(t.Message))
	}
	if more := len(troubles) - shownApplyTroubles; more > 0 {
		fmt.Fprintf(w, "  and %s more, which --json names\n", words.Number(more))
	}
}

// ApplyWritten says what `apply` or `undo` wrote. It is all that is known of one that broke off.
func ApplyWritten(r *agent.ApplyResult) string {
	return Applied(&agent.Result{RunID: r.Run, Undo: r.Undo, Tables: r.Tables, InDoubt: r.InDoubt, To1C: r.To1C})
}

// ApplySummary says how `apply` or `undo` ended, a sentence a line.
func ApplySummary(w io.Writer, r *agent.ApplyResult, options agent.ApplyOptions) {
	if options.DryRun {
		due := tallyOf(&agent.Result{Tables: r.Tables}).written
		fmt.Fprintf(w, "\nDry run: nothing was changed. As the target is now, there are %s to insert, %s to update and %s to delete.\n",
			words.Count(due.Inserted, "row"), words.Number(due.Updated), words.Number(due.Deleted))
	} else {
		fmt.Fprintln(w, ApplyWritten(r))
	}
	if r.Already > 0 {
		fmt.Fprintf(w, "As wanted already: %s.\n", words.Count(r.Already, "row"))
	}
	switch {
	case len(r.Changed) == 0:
	case options.Replay.SkipChanged:
		fmt.Fprintf(w, "Left alone, for having changed since: %s.\n", words.Count(len(r.Changed), "row"))
	default:
		fmt.Fprintf(w, "Changed since: %s. Nothing is written while that is so; --skip-changed writes the others.\n", words.Count(len(r.Changed), "row"))
	}
}
