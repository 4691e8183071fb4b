// Package pairing derives, from two catalogs and the config, which tables and columns stand for each other.
// It is pure, so the two sides reach the same pairing from the same notes.
package pairing

import (
	"errors"
	"fmt"
	"slices"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/suggest"
)

// Offer is what one side brings to a pairing.
type Offer struct {
	Catalog   connector.Catalog `json:"catalog"`
	Selection Selection         `json:"selection"`

	// Repairs says that this side will send or write rows, and AllowReverse that it was given --allow-reverse.
	Repairs      bool `json:"repairs,omitempty"`
	AllowReverse bool `json:"allow_reverse,omitempty"`

	// Plans says that the run saves a repair, to be written later by something that does not see the source.
	Plans bool `json:"plans,omitempty"`

	// Access is a digest of the user and the parameters with which the side reads, since they may change what it sees.
	Access string `json:"access,omitempty"`
}

// Pairing says which table and column of the source is which of the target.
type Pairing struct {
	// Tables are the source's that are not excluded, by name.
	Tables []*Table

	// SourceEngine and TargetEngine are those of the two catalogs.
	SourceEngine, TargetEngine string

	// TargetOnly names the selected tables that only the target has. They are left alone.
	TargetOnly []string

	// NotSelected names the source's tables that --table or --exclude left out.
	NotSelected []string

	// SourceInstance and TargetInstance are those of the two catalogs.
	SourceInstance, TargetInstance string

	// SourceAccess and TargetAccess are those of the two offers.
	SourceAccess, TargetAccess string

	// ComparesWithItself says that both sides are one database, and some selected table is its own counterpart.
	ComparesWithItself bool

	// SameEngine says that both sides are one kind of database.
	SameEngine bool

	// Warnings say what the user should know of the pairing, such as rows or columns that are not compared.
	Warnings []string

	byEntity map[string]*Table
}

// Table is a source table and its counterpart.
type Table struct {
	// Entity is the source's name for the table, which both sides use on the broker.
	Entity string

	// Selected tables are compared. The others only give up rows that a repaired row refers to.
	Selected bool

	// Err says why the table cannot be paired. The fields below are then unset.
	Err error

	Source, Target *connector.View

	// KeyIsDeclared says that the config has chosen the key, which an audit must then prove to be unique.
	KeyIsDeclared bool

	Partition Format
	Label     Format
	Version   int // index of the version column, or -1
	Cursor    int // index of the incremental loader's column, or -1

	// Rules are those in force, by column.
	Rules []ColumnRule

	// Refs describes each of the views' Refs, which both list in one order.
	Refs []Ref

	// Owner is set for a tabular section of the target, and Sections for the table that owns some. The two may have an Err.
	Owner    *Table
	Sections []*Table
}

// Ref is one of a table's references.
type Ref struct {
	Parent *Table

	// Configured references come from the config: no schema vouches for them, so an audit checks them.
	Configured bool

	// Enforced references are checked by the target's own foreign key.
	Enforced bool
}

// View is the table as a side reads it.
func (t *Table) View(side protocol.Side) *connector.View {
	if side == protocol.Source {
		return t.Source
	}
	return t.Target
}

// Table finds an entity's table, or nil.
func (p *Pairing) Table(entity string) *Table { return p.byEntity[entity] }

// Selected lists the tables of the run, those that cannot be paired too.
func (p *Pairing) Selected() []*Table {
	return slices.DeleteFunc(slices.Clone(p.Tables), func(t *Table) bool { return !t.Selected })
}

// Paired lists the tables that rows can be written to.
func (p *Pairing) Paired() []*Table {
	return slices.DeleteFunc(slices.Clone(p.Tables), func(t *Table) bool { return t.Err != nil })
}

// TablesRead lists a side's tables that a run may read: the selected ones, and all that those refer to.
func (p *Pairing) TablesRead(side protocol.Side) []*connector.Table {
	var tables []*connector.Table
	seen := map[*Table]bool{}
	queue := p.Selected()
	for len(queue) > 0 {
		t := queue[0]
		queue = queue[1:]
		if seen[t] || t.Err != nil {
			continue
		}
		seen[t] = true
		tables = append(tables, t.View(side).Table)
		for _, ref := range t.Refs {
			queue = append(queue, ref.Parent)
		}
	}
	return tables
}

// Pair fails for a mistake in the config or the selection, and for a repair in the wrong direction.
// A table that merely cannot be paired carries its own Err.
func Pair(source, target Offer, cfg *config.Config) (*Pairing, error) {
	source, target = withViewsAndQueries(source, target, cfg)
	if err := errors.Join(source.Selection.check(source.Catalog, protocol.Source), target.Selection.check(target.Catalog, protocol.Target)); err != nil {
		return nil, err
	}
	p := &pairer{cfg: cfg, source: tableNames(source, source.Selection), target: tableNames(target, source.Selection), pairing: &Pairing{byEntity: map[string]*Table{}}}
	p.pairing.SourceEngine = source.Catalog.Engine
	p.pairing.TargetEngine = target.Catalog.Engine
	p.targetViews = target.Catalog.Views
	p.repairs = source.Repairs && target.Repairs
	warning, err := checkDirection(source, target)
	if err != nil {
		return nil, err
	}
	if warning != "" {
		p.warn("%s", warning)
	}
	entries, err := p.entries()
	if err != nil {
		return nil, err
	}
	counterparts, err := p.counterparts(entries, source.Selection)
	if err != nil {
		return nil, err
	}
	taken := p.pairTargetQueries(entries, counterparts, target.Catalog.Queries)
	settings, err := p.settings(entries, counterparts)
	if err != nil {
		return nil, err
	}

	p.pairing.SourceInstance = source.Catalog.Instance
	p.pairing.TargetInstance = target.Catalog.Instance
	p.pairing.SourceAccess = source.Access
	p.pairing.TargetAccess = target.Access
	p.pairing.SameEngine = source.Catalog.Engine == target.Catalog.Engine
	oneDatabase := source.Catalog.Instance != "" && source.Catalog.Instance == target.Catalog.Instance
	for _, from := range p.source.items {
		to := counterparts[from]
		taken[to] = true
		if source.Selection.excludes(from) || to != nil && target.Selection.excludes(to) {
			p.pairing.NotSelected = append(p.pairing.NotSelected, from.Entity())
			continue
		}
		selected := source.Selection.includes(from) && (len(target.Selection.Include) == 0 || to != nil && target.Selection.includes(to))
		if !selected {
			p.pairing.NotSelected = append(p.pairing.NotSelected, from.Entity())
		}
		if to == nil && p.isShadowed(from) {
			if selected {
				p.warnOfShadowed(from)
			}
			continue
		}
		if to != nil && selected {
			p.warnOfOverruledPath(from, to, counterparts)
		}
		if err := p.add(from, to, settings[from], selected); err != nil {
			return nil, err
		}
		if oneDatabase && selected && to != nil && to.Entity() == from.Entity() {
			p.pairing.ComparesWithItself = true
		}
	}
	for _, to := range p.target.items {
		if !taken[to] && to.Kind != connector.KindView && source.Selection.selects(to) && target.Selection.selects(to) {
			p.pairing.TargetOnly = append(p.pairing.TargetOnly, to.Entity())
		}
	}
	p.mergeAllHeirs(source.Selection, target.Selection, counterparts, taken)
	p.linkSections(counterparts)
	if err := p.link(settings); err != nil {
		return nil, err
	}
	return p.pairing, p.setMarks(settings)
}

// pairer holds what the steps of Pair share.
type pairer struct {
	cfg            *config.Config
	source, target *names[*connector.Table]
	targetViews    []connector.Table // those that nothing names too
	repairs        bool
	pairing        *Pairing
}

func (p *pairer) add(from, to *connector.Table, settings config.Table, selected bool) error {
	t := &Table{Entity: from.Entity(), Selected: selected}
	if twin := p.pairing.byEntity[t.Entity]; twin != nil {
		*twin = Table{Entity: t.Entity, Selected: selected, Err: errors.New("two tables of the source have this name")}
		return nil
	}
	p.pairing.Tables = append(p.pairing.Tables, t)
	p.pairing.byEntity[t.Entity] = t
	if from.Unreadable != "" {
		t.Err = fmt.Errorf("on the source: %s", from.Unreadable)
		return nil
	}
	if to == nil && settings.Target.Table.Text != "" {
		t.Err = fmt.Errorf("the target has no table %s; create it, name its counterpart in --config, or add --exclude %s", settings.Target.Table.Text, t.Entity)
		return nil
	}
	if to == nil {
		t.Err = fmt.Errorf("the target has no such table; create it, name its counterpart in --config, or add --exclude %s%s", t.Entity, p.lookalike(from))
		return nil
	}
	if to.Unreadable != "" {
		t.Err = fmt.Errorf("on the target: %s", to.Unreadable)
		return nil
	}
	if selected {
		settings = narrowed(settings, p.cfg)
	}
	if selected && p.repairs && !to.Writable() {
		p.warn("the target's %s is a %s, so it is compared and never written", to.Entity(), to.WhyReadOnly())
	}
	if err := t.pairColumns(from, to, p.cfg, settings); err != nil {
		return err
	}
	p.warnOfQuotedNulls(t)
	return nil
}

// lookalike explains a table that the target has several candidates for.
func (p *pairer) lookalike(from *connector.Table) string {
	var candidates []string
	for _, to := range p.target.loose[loose(from.Name)] {
		candidates = append(candidates, to.Entity())
	}
	if len(candidates) == 0 && slices.ContainsFunc(p.targetViews, func(view connector.Table) bool { return view.Name == from.Name }) {
		return " (the target has a view of this name, which is compared when --table or the config names it)"
	}
	if len(candidates) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s is like it, but not the only match)", suggest.Nearest(from.Entity(), candidates))
}
