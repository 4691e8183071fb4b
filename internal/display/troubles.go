package display

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"sverka/internal/agent"
	"sverka/internal/protocol"
	"sverka/internal/words"
)

// shownTroubles is how many rows of one table and one fate are named.
const shownTroubles = 10

// Troubles says which tables were not compared and which rows were not written, and why. It belongs on standard error.
func Troubles(w io.Writer, r *agent.Result) {
	for _, t := range r.Tables {
		if t.Error != "" {
			fmt.Fprintf(w, "sverka: %s was not compared: %s\n", printable(t.Entity), printable(t.Error))
		}
		if t.InFlight > 0 {
			fmt.Fprintf(w, "sverka: %s: %s kept changing on both sides and could not be judged\n", printable(t.Entity), words.Count(t.InFlight, "row"))
		}
	}
	for _, group := range groupTroubles(r.Troubles) {
		group.print(w)
	}
}

// troubleGroup is the rows of one table that met one fate.
type troubleGroup struct {
	state protocol.ObjectState
	rows  []protocol.Outcome
}

func groupTroubles(outcomes []protocol.Outcome) []troubleGroup {
	compare := func(a, b protocol.Outcome) int {
		return cmp.Or(strings.Compare(a.Entity, b.Entity), cmp.Compare(a.State, b.State), strings.Compare(holdReason(a), holdReason(b)))
	}
	var groups []troubleGroup
	for _, outcome := range slices.SortedStableFunc(slices.Values(outcomes), compare) {
		if len(groups) == 0 || compare(groups[len(groups)-1].rows[0], outcome) != 0 {
			groups = append(groups, troubleGroup{state: outcome.State})
		}
		last := &groups[len(groups)-1]
		last.rows = append(last.rows, outcome)
	}
	return groups
}

func holdReason(outcome protocol.Outcome) string {
	if outcome.State != protocol.ObjectHeld {
		return ""
	}
	return cmp.Or(holdReasons[outcome.Message], outcome.Message)
}

var holdReasons = map[string]string{
	protocol.HoldAccepted:       "the difference is accepted",
	protocol.HoldUndecided:      "an operator has yet to decide",
	protocol.HoldUnaudited:      "inserts wait for an operator; audit the table, so that one can decide",
	protocol.HoldParent:         "it refers to a missing row that is held",
	protocol.HoldMoved:          "the row has moved to another partition",
	protocol.GuardEmptySource:   "the source has no rows at all there, so deleting takes an operator's approval",
	protocol.GuardMaxAutoDelete: "there are more extras than may be deleted unasked; raise --max-delete, or approve them",
	protocol.GuardSimilarUID:    "the source has a key that differs only in letter case or spaces, so deleting takes an operator's approval",
	protocol.GuardUnread:        "the latest audit's filter left the row out",
	protocol.GuardPartial:       "an audit of the table was left unfinished",
	protocol.GuardLapsed:        "the row has changed since its difference was accepted, and waits for a new decision",
}

func (g troubleGroup) verb() string {
	switch g.state {
	case protocol.ObjectApplied:
		return "written, but changed on arrival"
	case protocol.ObjectHeld:
		return "left alone"
	case protocol.ObjectBlocked:
		return "not sent, for want of another row"
	case protocol.ObjectUnavailable:
		return "referred to, but absent from the source"
	default:
		return "not written"
	}
}

func (g troubleGroup) print(w io.Writer) {
	first := g.rows[0]
	if first.Entity == "" {
		fmt.Fprintln(w, "sverka:", printable(first.Message))
		return
	}
	fmt.Fprintf(w, "sverka: %s: %s %s", printable(first.Entity), words.Count(int64(len(g.rows)), "row"), g.verb())
	if g.state == protocol.ObjectHeld {
		fmt.Fprintf(w, ": %s\n", printable(holdReason(first)))
		return
	}
	fmt.Fprintln(w)
	for _, outcome := range g.rows[:min(len(g.rows), shownTroubles)] {
		fmt.Fprintln(w, strings.TrimSuffix("  "+uid(string(outcome.UID))+": "+printable(outcome.Message), ": "))
	}
	if more := len(g.rows) - shownTroubles; more > 0 {
		fmt.Fprintf(w, "  and %s more\n", words.Number(int64(more)))
	}
}
