package display

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"sverka/internal/protocol"
	"sverka/internal/words"
)

// shownError is how much of a run's error a list has room for.
const shownError = 100

// Runs lists runs, a line each.
func Runs(w io.Writer, runs []protocol.Run) error {
	if len(runs) == 0 {
		_, err := fmt.Fprintln(w, "No run is recorded.")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tSTARTED\tTOOK\tCOMMAND\tOUTCOME\tDIFFERENCES\tWRITTEN\tLINK\tNOTE")
	for _, run := range runs {
		differences := words.Number(run.Totals.Differences)
		if run.Totals.Tables == 0 || run.Incremental {
			differences = "-"
		}
		note := overrides(run)
		if run.Error != "" {
			note = protocol.Clip(run.Error, shownError)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", printable(run.ID), run.StartedAt.Local().Format(time.DateTime), took(run),
			printable(run.CommandLine()), run.Outcome, differences, appliedBy(run), printable(run.SourceID+" → "+run.TargetID), printable(note))
	}
	return table.Flush()
}

// Run shows one run with its tables.
func Run(w io.Writer, run protocol.Run) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fact := func(name, value string) {
		if value != "" {
			fmt.Fprintf(table, "%s\t%s\n", name, printable(value))
		}
	}
	fact("run", run.ID)
	fact("command", run.CommandLine())
	fact("link", run.SourceID+" → "+run.TargetID)
	fact("source", run.Source.Address)
	fact("target", run.Target.Address)
	fact("by", run.By)
	fact("started", run.StartedAt.Local().Format(time.DateTime+" MST"))
	fact("took", took(run))
	fact("outcome", string(run.Outcome))
	fact("error", run.Error)
	fact("rows written", appliedBy(run))
	fact("overrode", overrides(run))
	fact("left out", strings.Join(run.Excluded, ", "))
	for _, warning := range run.Warnings {
		fact("warning", warning)
	}
	if run.Undoable {
		fact("to undo", run.UndoCommand())
	}
	if len(run.Tables) > 0 {
		fmt.Fprintln(table, "\nTABLE\tSOURCE\tTARGET\tDIFFERENCES\tINSERTED\tUPDATED\tDELETED\tERROR")
	}
	for _, t := range run.Tables {
		compared := words.Number(t.SourceRows) + "\t" + words.Number(t.TargetRows) + "\t" + words.Number(t.Differences())
		if t.Unaudited || t.Error != "" {
			compared = "-\t-\t-"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", printable(t.Entity), compared,
			words.Number(t.Written.Inserted), words.Number(t.Written.Updated), words.Number(t.Written.Deleted), printable(t.Error))
	}
	return table.Flush()
}

func took(run protocol.Run) string {
	if run.EndedAt == nil {
		return "-"
	}
	return run.EndedAt.Sub(run.StartedAt).Round(100 * time.Millisecond).String()
}

func appliedBy(run protocol.Run) string {
	switch {
	case !run.KnowsApplied():
		return "unknown"
	case run.InDoubt > 0:
		return words.Number(run.Applied) + " to " + words.Number(run.Applied+run.InDoubt)
	}
	return words.Number(run.Applied)
}

func overrides(run protocol.Run) string {
	var texts []string
	for _, o := range run.Overrides() {
		texts = append(texts, fmt.Sprintf("%s: %s in place of %s", o.Setting, o.Run, o.Link))
	}
	return strings.Join(texts, "; ")
}
