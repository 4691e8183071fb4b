package pairing

import (
	"slices"

	"sverka/internal/config"
	"sverka/internal/connector"
)

// entry is an entry of the config that applies to a table.
type entry struct {
	*config.Table
	byGlob bool
}

// entries finds, for each source table, the entries that apply to it, in the order in which they do.
func (p *pairer) entries() (map[*connector.Table][]entry, error) {
	entries := map[*connector.Table][]entry{}
	named := map[*connector.Table]*config.Table{}
	for _, section := range pointers(p.cfg.Tables) {
		if section.IsGlob() && p.source.exact[section.Name.Text] == nil {
			matched := filter(p.source.items, func(t *connector.Table) bool { return matches(t)(section.Name.Text) })
			if len(matched) == 0 {
				return nil, p.cfg.Errorf(section.Name.Line, "%q matches no table of the source", section.Name.Text)
			}
			for _, table := range matched {
				entries[table] = append(entries[table], entry{Table: section, byGlob: true})
			}
			continue
		}
		table, err := p.source.configured(p.cfg, section.Name, "the source has no table")
		if err != nil {
			return nil, err
		}
		if first, twice := named[table]; twice {
			return nil, p.cfg.Errorf(section.Name.Line, "%s is also set at line %d", table.Entity(), first.Name.Line)
		}
		named[table] = section
	}
	for table, section := range named {
		entries[table] = append(entries[table], entry{Table: section})
	}
	return entries, nil
}

// counterparts pairs the tables. One whose glob names a table that the target lacks has none, which is its own fault
// and not the config's.
func (p *pairer) counterparts(entries map[*connector.Table][]entry, selection Selection) (map[*connector.Table]*connector.Table, error) {
	renamed := map[*connector.Table]*connector.Table{}
	lines := map[*connector.Table]int{}
	for _, from := range p.source.items {
		name, byGlob := targetName(from, entries[from])
		if name.Text == "" {
			continue
		}
		to, err := p.target.configured(p.cfg, name, "the target has no table")
		first, twice := lines[to]
		switch {
		case byGlob && (err != nil || twice && selection.excludes(from)):
			renamed[from] = nil
			continue
		case err != nil:
			return nil, err
		case twice && first == name.Line:
			return nil, p.cfg.Errorf(name.Line, "%s is the target of several tables; each would call the others' rows extra", to.Entity())
		case twice:
			return nil, p.cfg.Errorf(name.Line, "%s is also the target at line %d; each would call the other's rows extra", to.Entity(), first)
		}
		renamed[from] = to
		if !byGlob || !selection.excludes(from) {
			lines[to] = name.Line
		}
	}
	return match(p.source, p.target, renamed), nil
}

// targetName returns the target.table that holds for a table, if any does.
func targetName(from *connector.Table, entries []entry) (name config.Name, byGlob bool) {
	for _, e := range slices.Backward(entries) {
		if e.Target.Table.Text != "" || e.Target.Query.Text != "" {
			return e.Target.TableFor(from.Schema, from.Name), e.byGlob
		}
	}
	return config.Name{}, false
}

// settings merges each table's entries. What a glob says of a column holds for the tables that have the column, and
// is a mistake if none has.
func (p *pairer) settings(entries map[*connector.Table][]entry, counterparts map[*connector.Table]*connector.Table) (map[*connector.Table]config.Table, error) {
	settings := map[*connector.Table]config.Table{}
	uses := &columnUses{found: map[config.Name]bool{}}
	for _, from := range p.source.items {
		var sections []config.Table
		for _, e := range entries[from] {
			section := *e.Table
			if e.byGlob {
				section = uses.narrow(section, from, counterparts[from])
			}
			sections = append(sections, section)
		}
		merged := config.Merge(sections)
		if err := p.checkRulesAreNotIgnored(from, entries[from], merged.Ignore); err != nil {
			return nil, err
		}
		merged.Target.Table = merged.Target.TableFor(from.Schema, from.Name)
		settings[from] = merged
	}
	for _, name := range uses.asked {
		if !uses.found[name] {
			return nil, p.cfg.Errorf(name.Line, "no table that this entry matches has a column %q", name.Text)
		}
	}
	return settings, nil
}

// checkRulesAreNotIgnored refuses a rule that a table's own entry gives to an ignored column: its author expects that
// column to be compared. A glob's rule may well be meant for the other tables.
func (p *pairer) checkRulesAreNotIgnored(table *connector.Table, entries []entry, ignored []config.Name) error {
	columns := columnNames(table)
	ignoredAt := map[*connector.Column]int{}
	for _, name := range ignored {
		if column, found := columns.find(name.Text); found {
			ignoredAt[column] = name.Line
		}
	}
	for _, e := range entries {
		if e.byGlob {
			continue
		}
		for _, rules := range e.Columns {
			column, _ := columns.find(rules.Of.Text)
			if line, isIgnored := ignoredAt[column]; isIgnored {
				return p.cfg.Errorf(rules.Of.Line, "%s.%s is ignored at line %d, so no rule can apply to it", table.Entity(), column.Name, line)
			}
		}
	}
	return nil
}

// columnUses keeps the columns that globs name, and whether some table has each.
type columnUses struct {
	asked []config.Name
	found map[config.Name]bool
}

// lacks reports whether a table lacks any of the columns.
func (u *columnUses) lacks(columns *names[*connector.Column], wanted ...config.Name) bool {
	lacking := false
	for _, name := range wanted {
		if name.Text == "" {
			continue
		}
		foundBefore, askedBefore := u.found[name]
		if !askedBefore {
			u.asked = append(u.asked, name)
		}
		_, found := columns.find(name.Text)
		u.found[name] = found || foundBefore
		lacking = lacking || !found
	}
	return lacking
}

// narrow returns an entry less what it says of columns that the tables lack. Constants stay, since a table that
// silently lost them would call other owners' rows extra.
func (u *columnUses) narrow(t config.Table, from, to *connector.Table) config.Table {
	ours := columnNames(from)
	t.Ignore = filter(t.Ignore, func(name config.Name) bool { return !u.lacks(ours, name) })
	t.Columns = filter(t.Columns, func(r config.Rules) bool { return !u.lacks(ours, r.Of) })
	t.References = filter(t.References, func(r config.Reference) bool { return !u.lacks(ours, r.Columns...) })
	if u.lacks(ours, t.Key...) {
		t.Key = nil
	}
	if u.lacks(ours, t.Partition.Columns()...) {
		t.Partition = nil
	}
	if u.lacks(ours, t.Label.Columns()...) {
		t.Label = nil
	}
	if u.lacks(ours, t.Version) {
		t.Version = config.Name{}
	}
	if u.lacks(ours, t.Cursor) {
		t.Cursor = config.Name{}
	}
	if to == nil {
		return t
	}
	theirs := columnNames(to)
	t.Target.Columns = filter(t.Target.Columns, func(r config.Rename) bool { return !u.lacks(ours, r.Source) && !u.lacks(theirs, r.Target) })
	if u.lacks(theirs, t.Target.Deleted) {
		t.Target.Deleted = config.Name{}
	}
	return t
}
