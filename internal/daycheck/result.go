package daycheck

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"sverka/internal/protocol"
)

// Result is the outcome of a check.
type Result struct {
	Dataset string
	// Verdict is the broker's. Its Changed compares with the publication that stood before this check.
	Verdict protocol.Verdict
	// Refused says why a publish was refused.
	Refused string
	// Changed has a sentence for each part that is not as the day's publication had it.
	Changed []string
	// Growing and Ignored are the locations of files that are still being written, and of those that are not parts.
	Growing, Ignored []string
	// Remarks say what else the verdict rests on: withdrawals, waivers, an earlier manifest.
	Remarks []string

	zone *time.Location // the dataset's
}

func newResult(dataset string, zone *time.Location, verdict protocol.Verdict, parts []protocol.Part, ignored []string) Result {
	r := Result{Dataset: dataset, Verdict: verdict, Changed: publicationNotes(verdict, parts), Ignored: ignored, zone: zone}
	for _, part := range parts {
		if part.Status == protocol.DeliveryWriting {
			r.Growing = append(r.Growing, part.Location)
		}
	}
	return r
}

// Passed says that the day is ready, that none of its files is still being written, and that no publish was refused.
func (r Result) Passed() bool { return r.Verdict.Ready && r.Refused == "" && len(r.Growing) == 0 }

// Print writes the result for a person: expected against received keys, then each thing that is wrong.
func (r Result) Print(out io.Writer) error {
	v := r.Verdict
	state := "not ready"
	if v.Ready && len(r.Growing) == 0 {
		state = "ready"
	}
	if v.SnapshotID != nil && *v.SnapshotID != plainSnapshot {
		state += ", snapshot " + *v.SnapshotID
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, printable(fmt.Sprintf("%s, %s: %s", r.Dataset, v.Date, state)))
	line := func(label, text string) { fmt.Fprintf(w, "  %s\t%s\n", label, printable(text)) }
	line("expected", counted(v.Expected))
	line("received", counted(v.Received))
	for _, list := range append(obstacles(v), keyList{"empty", v.Empty}, keyList{"optional, absent", v.OptionalMissing}, keyList{"ignored", r.Ignored}) {
		if len(list.keys) > 0 {
			line(list.label, strings.Join(list.keys, ", "))
		}
	}
	for _, late := range v.Late {
		if slices.Contains(v.Stale, late.Key) { // It has come, though in another set.
			continue
		}
		owner := ownerName(*cmp.Or(late.Owner, new("")))
		line("late", fmt.Sprintf("%s (%s), due %s %s", late.Key, owner, late.Deadline.In(r.zone).Format("2006-01-02 15:04"), r.zone))
	}
	for _, problem := range v.Problems {
		line("problem", describe(problem))
	}
	for _, note := range r.Notes() {
		line("note", note)
	}
	if p := v.Published; p != nil {
		line("published", fmt.Sprintf("revision %d, %s", p.Revision, p.PublicationID))
	}
	return w.Flush()
}

// Notes are what a person should hear beyond the verdict.
func (r Result) Notes() []string {
	notes := slices.Concat(r.Changed, r.Remarks)
	for _, location := range r.Growing {
		notes = append(notes, location+" is still being written")
	}
	if r.Refused != "" {
		notes = append(notes, r.Refused)
	}
	for i := range notes {
		notes[i] = printable(notes[i])
	}
	return notes
}

// awaited says in a few words what the day still lacks.
func (r Result) awaited() string {
	const named = 5
	v := r.Verdict
	words := fmt.Sprintf("%d of %d parts", v.Coverage.Received, v.Coverage.Expected)
	for _, list := range append(obstacles(v), keyList{"being written", r.Growing}) {
		if len(list.keys) > named {
			words += fmt.Sprintf("; %d %s", len(list.keys), list.label)
		} else if len(list.keys) > 0 {
			words += "; " + list.label + " " + strings.Join(list.keys, ", ")
		}
	}
	if len(v.Problems) > 0 {
		words += "; " + describe(v.Problems[0])
	}
	return printable(words)
}

func describe(problem protocol.DayProblem) string {
	subject := problem.Check
	if problem.Key != nil {
		subject = *problem.Key + ", " + subject
	}
	return subject + ": " + problem.Message
}

type keyList struct {
	label string
	keys  []string
}

func obstacles(v protocol.Verdict) []keyList {
	return []keyList{{"missing", v.Missing}, {"stale", v.Stale}, {"extra", v.Extra}, {"duplicate", v.Duplicates}}
}

func counted(keys []string) string {
	if len(keys) == 0 {
		return "0"
	}
	return fmt.Sprintf("%d: %s", len(keys), strings.Join(keys, ", "))
}
