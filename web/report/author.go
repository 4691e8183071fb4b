package report

import (
	"cmp"
	"slices"
	"time"

	"sverka/internal/protocol"
	"sverka/web/locale"
)

// author puts a run into words.
type author struct {
	run   *protocol.Run
	words *locale.Locale
}

func (a *author) text(id string, args ...string) string { return a.words.Text("report."+id, args...) }

func (a *author) count(id string, n int64, args ...string) string {
	return a.words.Count("report."+id, n, args...)
}

func (a *author) number(n int64) Cell { return Cell{Text: a.words.Number(n), Style: AsNumber} }

// message translates one of Sverka's own, if it is known.
func (a *author) message(english string) string {
	text, _ := a.words.Message(english)
	return text
}

func (a *author) head(ids ...string) []Cell {
	cells := make([]Cell, len(ids))
	for i, id := range ids {
		cells[i] = prose(a.text("head." + id))
	}
	return cells
}

func moment(at time.Time) string { return at.UTC().Format(time.DateTime) + " UTC" }

func (a *author) document() Document {
	sections := []Section{a.tables(), a.notCompared(), a.written(), a.accepted(), a.differences()}
	return Document{
		Language:  a.words.Code,
		Title:     a.text("title"),
		RunID:     a.run.ID,
		Outcome:   a.run.Outcome,
		Verdict:   a.verdict(),
		Summary:   a.summary(),
		Facts:     a.facts(),
		Sections:  slices.DeleteFunc(sections, func(s Section) bool { return len(s.Parts) == 0 }),
		Signature: []string{a.text("sign.name"), a.text("sign.date"), a.text("sign.signature")},
	}
}

func isCompared(t *protocol.TableResult) bool { return t.Error == "" && !t.Unaudited }

// tally is the sums over the tables that were compared.
type tally struct {
	tables, differing, rows, differences, accepted int64
}

func (a *author) tally() tally {
	var sum tally
	for _, t := range a.run.Tables {
		if isCompared(&t) {
			sum.tables++
			sum.differing += min(t.Differences(), 1)
			sum.rows += t.SourceRows
			sum.differences += t.Differences()
			sum.accepted += t.Accepted
		}
	}
	return sum
}

// verdict says a bare "Equal" only if nothing was left out or let stand.
func (a *author) verdict() string {
	sum := a.tally()
	switch {
	case a.run.Outcome != protocol.RunEqual:
		return a.text("verdict." + string(a.run.Outcome))
	case sum.tables == 0:
		return a.text("verdict.uncompared")
	case sum.accepted > 0:
		return a.text("verdict.accepted")
	case len(a.omissions()) > 0:
		return a.text("verdict.qualified")
	}
	return a.text("verdict.equal")
}

func (a *author) summary() []string {
	sum := a.tally()
	var lines []string
	if a.run.Error != "" {
		lines = append(lines, a.message(a.run.Error))
	}
	if a.run.Silent {
		lines = append(lines, a.text("silent"))
	}
	if sum.tables > 0 {
		lines = append(lines, a.text("compared", "tables", a.count("tables", sum.tables), "rows", a.count("rows", sum.rows)))
	}
	if sum.differences > 0 {
		lines = append(lines, a.count("open", sum.differences, "tables", a.count("in_tables", sum.differing)))
	}
	if sum.accepted > 0 {
		lines = append(lines, a.count("accepted_count", sum.accepted))
	}
	switch {
	case a.run.Applied > 0:
		lines = append(lines, a.text("applied", "rows", a.words.Number(a.run.Applied)))
	case a.run.InDoubt == 0 && a.run.Outcome != protocol.RunRunning && a.run.Outcome != protocol.RunInterrupted:
		lines = append(lines, a.text("applied_none"))
	}
	if a.run.InDoubt > 0 {
		lines = append(lines, a.text("in_doubt", "rows", a.words.Number(a.run.InDoubt)))
	}
	if a.run.Refused > 0 {
		lines = append(lines, a.text("refused", "rows", a.words.Number(a.run.Refused)))
	}
	return lines
}

func (a *author) facts() Grid {
	run := a.run
	var facts Grid
	add := func(id string, value Cell) {
		if value.Text != "" {
			facts.Rows = append(facts.Rows, []Cell{prose(a.text("fact." + id)), value})
		}
	}
	source := cmp.Or(run.Source.Address, run.SourceID)
	target := cmp.Or(run.Target.Address, run.TargetID)
	add("source", code(source))
	add("target", code(target))
	if run.SourceID != source || run.TargetID != target {
		add("link", code(run.LinkKey.String()))
	}
	add("command", code(run.CommandLine()))
	add("started", prose(moment(run.StartedAt)))
	if run.EndedAt != nil {
		add("ended", prose(moment(*run.EndedAt)))
	}
	add("by", prose(run.By))
	add("version", code(run.Version))

	for _, o := range run.Overrides() {
		add("override", prose(a.text("override", "name", o.Setting, "value", o.Run, "link", cmp.Or(o.Link, "?"))))
	}
	return facts
}
