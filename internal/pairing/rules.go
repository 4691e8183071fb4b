package pairing

import (
	"fmt"
	"slices"
	"strings"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
	"sverka/internal/rules"
)

// ColumnRule is a rule that is in force for a column.
type ColumnRule struct {
	Column int // index into the views' Columns
	Rule   rules.Rule
}

// Equal reports whether a value of the source and one of the target, in column i, count as equal.
func (t *Table) Equal(i int, source, target row.Value) bool {
	var b row.Builder
	t.Source.Columns[i].AddNormal(&b, source)
	t.Target.Columns[i].AddNormal(&b, target)
	return t.Target.Columns[i].Rule.Equal(b.Field(0), b.Field(1))
}

// InTargetForm returns what the target should hold for a row of the source. It changes no argument.
func (t *Table) InTargetForm(values []row.Value) []row.Value {
	if len(t.Rules) == 0 || len(values) != len(t.Source.Columns) {
		return values
	}
	converted := slices.Clone(values)
	for i, column := range t.Source.Columns {
		if column.Rule.Normalizes() {
			converted[i] = column.Rule.InTargetForm(values[i])
		}
	}
	return converted
}

// InForce lists all that narrows or loosens the table's comparison.
func (t *Table) InForce() protocol.InForce {
	var in protocol.InForce
	if t.Err != nil {
		return in
	}
	for _, r := range t.Rules {
		in.Rules = append(in.Rules, t.describe(r))
	}
	in.Rules = append(in.Rules, t.describeMark()...)

	if t.Source.Where == t.Target.Where && t.Source.Where != "" {
		in.Filters = append(in.Filters, t.Source.Where)
	} else {
		for _, side := range []protocol.Side{protocol.Source, protocol.Target} {
			if where := t.View(side).Where; where != "" {
				in.Filters = append(in.Filters, fmt.Sprintf("on the %s: %s", side, where))
			}
		}
	}
	for _, side := range []protocol.Side{protocol.Source, protocol.Target} {
		if query := t.View(side).Table.Query; query != "" {
			in.Filters = append(in.Filters, fmt.Sprintf("on the %s: %s", side, strings.Join(strings.Fields(query), " ")))
		}
	}
	for _, constant := range t.Target.Constants {
		in.Filters = append(in.Filters, fmt.Sprintf("on the target: %s = %s", constant.Column, constant.Value.Text))
	}

	for _, column := range t.Source.Table.Columns {
		if indexes(t.Source, []string{column.Name}) == nil {
			in.Ignored = append(in.Ignored, column.Name)
		}
	}
	in.Ignored = append(in.Ignored, slices.Compact(slices.Concat(t.Source.Table.Omitted, t.Target.Table.Omitted))...)
	return in
}

// KeyRules lists those of InForce's rules that change which rows there are, and not only whether two are equal.
func (t *Table) KeyRules() []string {
	var described []string
	for _, r := range t.Rules {
		if slices.Contains(t.Source.Key, r.Column) {
			described = append(described, t.describe(r))
		}
	}
	return append(described, t.describeMark()...)
}

func (t *Table) describe(r ColumnRule) string {
	return t.Source.Columns[r.Column].Name + ": " + r.Rule.String()
}

func (t *Table) describeMark() []string {
	if t.Target.Marked == nil {
		return nil
	}
	return []string{t.Target.Marked.Columns[len(t.Target.Columns)].Name + ": marks the target's deleted rows"}
}

// setMarks gives the target's views their target.deleted. It comes last, since it copies them.
func (p *pairer) setMarks(settings map[*connector.Table]config.Table) error {
	for _, t := range p.pairing.Paired() {
		name := settings[t.Source.Table].Target.Deleted
		if name.Text == "" {
			name.Text = t.impliedMark(settings[t.Source.Table])
		}
		if name.Text == "" {
			continue
		}
		column, err := columnNames(t.Target.Table).configured(p.cfg, name, "the target's "+t.Target.Table.Entity()+" has no column")
		if err != nil {
			return err
		}
		mark := rules.NewMark(declared(column))
		_, isConstant := t.Target.Constant(column.Name)
		switch {
		case mark == nil:
			return p.cfg.Errorf(name.Line, "%s of %s is %s; what marks a row as deleted is a boolean, a number or a time", column.Name, t.Entity, column.Native)
		case isConstant:
			return p.cfg.Errorf(name.Line, "%s of %s is a constant, so it cannot mark deleted rows", column.Name, t.Entity)
		case indexes(t.Target, []string{column.Name}) != nil:
			return p.cfg.Errorf(name.Line, "%s of %s is compared with a column of the source, so it cannot mark deleted rows; "+
				"ignore that column, and leave the source's deleted rows out with where", column.Name, t.Entity)
		}
		t.Target.SetMark(connector.ViewColumn{Column: *column, As: mark.ReadAs, Rule: mark})
	}
	return nil
}

// impliedMark names the target's own mark of deletion if the source has no such column, so that a row which was marked
// does not pass for the source's.
func (t *Table) impliedMark(settings config.Table) string {
	mark := t.Target.Table.DeletionMark
	isMark := func(name string) bool { return loose(name) == loose(mark) }
	inSource := slices.ContainsFunc(t.Source.Table.Columns, func(c connector.Column) bool { return isMark(c.Name) })
	isRenamed := slices.ContainsFunc(settings.Target.Columns, func(r config.Rename) bool { return isMark(r.Target.Text) })
	if inSource || isRenamed {
		return ""
	}
	return mark
}
