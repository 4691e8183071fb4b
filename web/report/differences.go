package report

import (
	"slices"
	"strconv"
	"strings"

	"sverka/internal/protocol"
	"sverka/web/locale"
)

// shownRows bounds a table's sample, so that a report stays short enough to print.
const shownRows = 20

func (a *author) differences() Section {
	s := Section{Title: a.text("section.differences")}
	for _, t := range a.run.Tables {
		parts := a.differencesOf(&t)
		if len(parts) > 0 {
			parts[0].Title = t.Entity
		}
		s.Parts = append(s.Parts, parts...)
	}
	return s
}

func (a *author) differencesOf(t *protocol.TableResult) []Part {
	first := Part{Grid: a.columns(t)}
	for _, r := range t.Ranges {
		first.Lines = append(first.Lines, a.text("range."+string(r.Kind), "rows", a.count("rows", r.Rows), "column", r.Column, "first", r.First, "last", r.Last))
	}
	for _, d := range t.Schema {
		first.Lines = append(first.Lines, a.text("schema", "detail", a.message(d.Detail)))
	}
	return slices.DeleteFunc([]Part{first, a.sample(t)}, func(p Part) bool { return len(p.Lines)+len(p.Grid.Rows) == 0 })
}

func (a *author) columns(t *protocol.TableResult) Grid {
	g := Grid{Head: a.head("column", "rows", "pattern", "sampled", "rule")}
	for _, column := range t.Columns {
		name := Cell{Text: column.Name, Style: AsCode, Entity: t.Entity, Column: column.Name}
		rows := a.number(column.Rows)
		if len(column.Patterns) == 0 {
			g.Rows = append(g.Rows, []Cell{name, rows, {}, {Style: AsNumber}, {}})
		}
		for _, pattern := range column.Patterns {
			share := a.text("share", "rows", a.words.Number(pattern.Rows), "sampled", a.words.Number(pattern.Sampled))
			g.Rows = append(g.Rows, []Cell{name, rows, prose(PatternText(pattern, a.words)), {Text: share, Style: AsNumber}, code(pattern.Rule)})
			name = Cell{}
			rows = Cell{Style: AsNumber}
		}
	}
	return g.withoutEmptyColumns()
}

// PatternText says how a pattern's rows differ. One whose detail was withheld is named by its kind.
func PatternText(pattern protocol.Pattern, words *locale.Locale) string {
	if pattern.Detail == "" {
		return words.Text("report.pattern." + string(pattern.Kind))
	}
	text, _ := words.Message(pattern.Detail)
	return text
}

func (a *author) sample(t *protocol.TableResult) Part {
	rows := variedRows(t.Rows)
	if len(rows) == 0 {
		return Part{}
	}
	p := Part{Grid: Grid{Head: a.head("key", "kind", "column", "source", "target")}}
	p.Lines = []string{a.text("sample", "shown", a.words.Number(int64(len(rows))), "all", a.words.Number(protocol.Total(t.Open)))}
	for _, d := range rows {
		key := Cell{Text: strings.TrimSpace(d.UID + " " + d.Label), Style: AsCode, DiscrepancyID: d.ID}
		kind := prose(a.kindOf(d))
		unshown := slices.Clone(d.Columns)
		for _, pair := range d.Values {
			p.Grid.Rows = append(p.Grid.Rows, []Cell{key, kind, code(pair.Column), value(pair.Source), value(pair.Target)})
			unshown = slices.DeleteFunc(unshown, func(name string) bool { return name == pair.Column })
			key = Cell{}
			kind = Cell{}
		}
		if len(d.Values) == 0 || len(unshown) > 0 {
			p.Grid.Rows = append(p.Grid.Rows, []Cell{key, kind, code(strings.Join(unshown, ", ")), {}, {}})
		}
	}
	p.Grid = p.Grid.withoutEmptyColumns()
	return p
}

// variedRows takes rows of each kind and set of columns in turn, and keeps their order.
func variedRows(all []protocol.Difference) []protocol.Difference {
	turns := make([]int, len(all))
	seen := map[string]int{}
	indexes := make([]int, len(all))
	for i, d := range all {
		way := string(d.Kind) + string(protocol.NewColumnSet(d.Columns...))
		turns[i] = seen[way]
		seen[way]++
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return turns[a] - turns[b] })
	indexes = indexes[:min(len(indexes), shownRows)]
	slices.Sort(indexes)
	rows := make([]protocol.Difference, len(indexes))
	for n, i := range indexes {
		rows[n] = all[i]
	}
	return rows
}

func (a *author) kindOf(d protocol.Difference) string {
	text := a.kind(d.Kind)
	switch {
	case d.MovedFrom+d.MovedTo != "":
		return a.text("moved")
	case d.Ref != nil:
		return text + ": " + d.Ref.Entity + " " + string(d.Ref.UID)
	case d.Message != "":
		return text + ": " + a.message(d.Message)
	}
	return text
}

// value tells NULL, the empty text and spaces apart, and spells out what cannot be seen.
func value(text *string) Cell {
	if text == nil {
		return prose("NULL")
	}
	quoted := strconv.Quote(*text)
	hidden := strings.ContainsFunc(*text, func(r rune) bool { return !strconv.IsPrint(r) })
	if hidden || *text == "" || *text == "NULL" || strings.TrimSpace(*text) != *text || strings.HasPrefix(*text, `"`) {
		return code(quoted)
	}
	return code(*text)
}
