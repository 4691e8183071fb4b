package display

import (
	"cmp"
	"fmt"
	"strings"

	"sverka/internal/agent"
	"sverka/internal/agent/plan"
	"sverka/internal/protocol"
	"sverka/internal/words"
)

// tally is a result's totals over its tables.
type tally struct {
	compared, failed, differing    int64
	rows, open, accepted, inFlight int64
	missingOrChanged, extras       int64 // in the tables that a sync can write
	inReadOnly                     int64 // open in the others
	unread                         int64
	written                        plan.Counts
}

func tallyOf(r *agent.Result) (sum tally) {
	for _, t := range r.Tables {
		sum.written.Inserted += t.Written.Inserted
		sum.written.Updated += t.Written.Updated
		sum.written.Deleted += t.Written.Deleted
		switch {
		case t.Error != "":
			sum.failed++
		case !t.Unaudited:
			sum.compared++
			sum.differing += min(t.Differences(), 1)
			sum.rows += t.SourceRows
			sum.open += t.Differences()
			sum.accepted += t.Accepted
			sum.inFlight += t.InFlight
			sum.unread += t.Unread
			if t.ReadOnly {
				sum.inReadOnly += protocol.Total(t.Open)
			} else {
				sum.missingOrChanged += t.Open[protocol.KindMissing] + changed(&t)
				sum.extras += t.Open[protocol.KindExtra]
			}
		}
	}
	return sum
}

// Applied says what a run wrote, in one sentence. It is all that is known of a run that broke off.
func Applied(r *agent.Result) string {
	written := tallyOf(r).written
	var sentences []string
	if written.Total() > 0 {
		sentences = append(sentences, fmt.Sprintf("Wrote %s to the target: %s inserted, %s updated, %s deleted.",
			words.Count(written.Total(), "row"), words.Number(written.Inserted), words.Number(written.Updated), words.Number(written.Deleted)))
	}
	if r.To1C && written.Deleted > 0 {
		sentences = append(sentences, "In 1C, the delete of a catalog item or a document is only a mark.")
	}
	if r.InDoubt > 0 {
		sentences = append(sentences, fmt.Sprintf("The last batch, of %s, may have been written; the next run will see.", words.Count(r.InDoubt, "row")))
	}
	switch {
	case r.Undo && r.To1C:
		sentences = append(sentences, fmt.Sprintf("To take that back: sverka undo %s --target URL --write-1c --post", r.RunID))
	case r.Undo:
		sentences = append(sentences, fmt.Sprintf("To take that back: sverka undo %s --target URL", r.RunID))
	}
	return cmp.Or(strings.Join(sentences, " "), "Nothing was changed.")
}

// verdict says what was done, what stands, and what to do next, a sentence a line.
func verdict(r *agent.Result, options agent.Options) string {
	sum := tallyOf(r)
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch {
	case options.DryRun:
		say("Dry run: nothing was changed. A sync would insert %s, update %s and delete %s.",
			words.Count(sum.written.Inserted, "row"), words.Number(sum.written.Updated), words.Number(sum.written.Deleted))
	case options.Incremental != nil:
		say("Loaded %s.", words.Count(r.Applied, "row"))
	case options.Repair:
		say("%s", Applied(r))
	}

	switch {
	case options.OnlyOpen && len(r.Tables) == 0:
		say("Nothing is open on this link, so no row was read. To compare the tables, leave out --only-open.")
	case sum.compared == 0:
	case sum.open > 0:
		say("%s in %s of %s.", words.Count(sum.open, "difference"), words.Number(sum.differing), words.Count(sum.compared, "table"))
	case sum.accepted > 0 || sum.inFlight > 0:
		say("Nothing is open in %s: %s accepted, %s in flight.", words.Count(sum.compared, "table"), words.Count(sum.accepted, "difference"), words.Count(sum.inFlight, "row"))
	case sum.failed > 0:
		say("No difference in the %s compared.", words.Count(sum.compared, "table"))
	default:
		say("Equal%s: %s, %s.", qualifier(r.Tables...), words.Count(sum.compared, "table"), words.Count(sum.rows, "row"))
	}
	if options.Resume {
		say("%s", resumed(r))
	}
	if r.Schema != nil && len(r.Schema) == 0 && sum.compared > 0 {
		say("No difference in their schemas.")
	}
	if sum.unread > 0 {
		say("Left unread, outside the filter, and still open on the link: %s found earlier.", words.Count(sum.unread, "difference"))
	}
	if sum.failed > 0 {
		say("%s could not be compared.", words.Count(sum.failed, "table"))
	}

	if options.Incremental != nil && r.Refused > 0 {
		say("%s did not arrive; the cursor stays before the first, so the next run tries again.", words.Count(r.Refused, "row"))
	}
	if sum.missingOrChanged > 0 && !options.Repair && !options.DryRun {
		say("`sverka sync` repairs missing and changed rows.")
	}
	if sum.extras > 0 && options.Policy.Extra != protocol.ExtraDelete {
		say("To delete extra rows, sync with --extra delete or approve them in the console.")
	}
	switch {
	case sum.inReadOnly > 0 && r.To1C:
		say("The tables that are never written have %s. A register with a recorder changes as its documents are posted.",
			words.Count(sum.inReadOnly, "difference"))
	case sum.inReadOnly > 0:
		say("No sync can mend %s: a view, a query or a file is never written.", words.Count(sum.inReadOnly, "difference"))
	}
	return strings.Join(sentences, "\n")
}
