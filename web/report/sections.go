package report

import (
	"cmp"
	"slices"
	"strings"

	"sverka/internal/protocol"
)

// only returns a section with one table, or with no part if that has no row.
func only(title string, g Grid) Section {
	if len(g.Rows) == 0 {
		return Section{}
	}
	return Section{Title: title, Parts: []Part{{Grid: g}}}
}

func (a *author) tables() Section {
	g := Grid{Head: a.head("table", "source_rows", "target_rows", "missing", "changed", "extra", "other", "state")}
	for _, t := range a.run.Tables {
		missing := t.Open[protocol.KindMissing]
		extra := t.Open[protocol.KindExtra]
		row := []Cell{{Text: t.Entity, Style: AsCode, Entity: t.Entity}}
		for _, n := range []int64{t.SourceRows, t.TargetRows, missing, t.Changed(), extra, t.Differences() - missing - t.Changed() - extra} {
			if isCompared(&t) {
				row = append(row, a.number(n))
			} else {
				row = append(row, Cell{Text: "–", Style: AsNumber})
			}
		}
		g.Rows = append(g.Rows, append(row, prose(a.state(&t))))
	}
	return only(a.text("section.tables"), g)
}

func (a *author) state(t *protocol.TableResult) string {
	switch {
	case !isCompared(t):
		return a.text("state.uncompared")
	case t.Differences() > 0:
		return a.text("state.differs")
	case t.Accepted > 0:
		return a.text("state.accepted")
	case len(a.omissionsOf(t)) > 0:
		return a.text("state.qualified")
	}
	return a.text("state.equal")
}

// omission is one thing that was not compared, or not exactly.
type omission struct {
	table  string
	what   string
	detail Cell
}

func (a *author) omissionsOf(t *protocol.TableResult) []omission {
	var all []omission
	add := func(id string, detail Cell) { all = append(all, omission{t.Entity, a.text("left." + id), detail}) }
	if t.Error != "" {
		add("failed", prose(a.message(t.Error)))
	} else if t.Unaudited {
		add("unaudited", Cell{})
	}
	if t.Resumed != nil {
		add("resumed", prose(a.text("resumed", "when", moment(t.Resumed.ReadAt), "run", t.Resumed.Run)))
	}
	if len(t.InForce.Ignored) > 0 {
		add("columns", code(strings.Join(t.InForce.Ignored, ", ")))
	}
	for _, filter := range t.InForce.Filters {
		add("filter", code(filter))
	}
	for _, rule := range t.InForce.Rules {
		add("rule", code(rule))
	}
	if t.InFlight > 0 {
		add("in_flight", prose(a.count("rows", t.InFlight)))
	}
	if t.Unread > 0 {
		add("unread", prose(a.count("rows", t.Unread)))
	}
	return all
}

func (a *author) omissions() []omission {
	var all []omission
	if a.run.Partial {
		all = append(all, omission{what: a.text("left.partial")})
	}
	for _, t := range a.run.Tables {
		all = append(all, a.omissionsOf(&t)...)
	}
	if len(a.run.Excluded) > 0 {
		all = append(all, omission{what: a.text("left.excluded"), detail: code(strings.Join(a.run.Excluded, ", "))})
	}
	if len(a.run.TargetOnly) > 0 {
		all = append(all, omission{what: a.text("left.target_only"), detail: code(strings.Join(a.run.TargetOnly, ", "))})
	}
	for _, warning := range a.run.Warnings {
		all = append(all, omission{what: a.text("left.warning"), detail: prose(a.message(warning))})
	}
	return all
}

// notCompared is never left out: a reader must be able to tell that there is nothing.
func (a *author) notCompared() Section {
	p := Part{Grid: Grid{Head: a.head("table", "what", "detail")}}
	for _, o := range a.omissions() {
		p.Grid.Rows = append(p.Grid.Rows, []Cell{code(o.table), prose(o.what), o.detail})
	}
	p.Grid = p.Grid.withoutEmptyColumns()
	switch {
	case a.tally().tables == 0:
		p.Lines = []string{a.text("left.everything")}
	case len(p.Grid.Rows) == 0:
		p.Lines = []string{a.text("left.nothing")}
	}
	return Section{Title: a.text("section.not_compared"), Parts: []Part{p}}
}

func (a *author) written() Section {
	g := Grid{Head: a.head("table", "inserted", "updated", "deleted")}
	for _, t := range a.run.Tables {
		if w := t.Written; w.Total() > 0 {
			g.Rows = append(g.Rows, []Cell{code(t.Entity), a.number(w.Inserted), a.number(w.Updated), a.number(w.Deleted)})
		}
	}
	if a.run.DryRun {
		return only(a.text("section.planned"), g)
	}
	return only(a.text("section.written"), g)
}

func (a *author) accepted() Section {
	g := Grid{Head: a.head("table", "kind", "rows", "by", "when", "comment")}
	for _, t := range a.run.Tables {
		unnamed := t.Accepted
		for _, acceptance := range t.Acceptances {
			unnamed -= acceptance.Rows
			when := ""
			if !acceptance.At.IsZero() {
				when = moment(acceptance.At)
			}
			g.Rows = append(g.Rows, []Cell{code(t.Entity), prose(a.kind(acceptance.Kind)), a.number(acceptance.Rows),
				prose(cmp.Or(acceptance.By, a.text("by_policy"))), prose(when), prose(acceptance.Comment)})
		}
		if unnamed > 0 {
			g.Rows = append(g.Rows, []Cell{code(t.Entity), {}, a.number(unnamed), {}, {}, prose(a.text("accepted_unnamed"))})
		}
	}
	return only(a.text("section.accepted"), g)
}

func (a *author) kind(kind protocol.Kind) string {
	if !slices.Contains(protocol.Kinds(), kind) {
		return string(kind)
	}
	return a.words.Text("kind." + string(kind))
}
