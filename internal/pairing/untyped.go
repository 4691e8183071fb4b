package pairing

import (
	"slices"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/rules"
)

// adoptTypes gives each untyped column of a file the type of its counterpart, so that rules apply to it as to a database's.
func adoptTypes(source, target *connector.View, columns *configuredColumns, settings config.Table) {
	for i := range source.Columns {
		file := &source.Columns[i]
		other := &target.Columns[i]
		if other.Untyped {
			file, other = other, file
		}
		if !file.Untyped || other.Untyped {
			continue
		}
		given := rulesOfType(settings, other.Type.Kind)
		for _, of := range settings.Columns {
			if column := columns.find(of.Of); column != nil && column.Name == source.Columns[i].Name {
				given = append(given, of.Rules...)
			}
		}
		file.Type.Kind = adoptedKind(other.Type.Kind, given)
	}
}

// adoptedKind is the kind of a file's cells beside a column of the other kind. A rule that converts says that the two differ.
func adoptedKind(other row.Kind, given []rules.Rule) row.Kind {
	has := func(name rules.Name) bool {
		return slices.ContainsFunc(given, func(r rules.Rule) bool { return r.Name == name })
	}
	switch {
	case has(rules.Map):
		return row.Text
	case has(rules.Unit) && other.IsMoment():
		return row.Number
	case has(rules.Unit), has(rules.Timezone) && other == row.Timestamp:
		return row.Instant
	case has(rules.Timezone) && other == row.Instant:
		return row.Timestamp
	}
	switch other {
	case row.Bool, row.Number, row.Float32, row.Float64, row.Date, row.Time, row.Timestamp, row.Instant, row.UUID, row.JSON:
		return other
	default:
		return row.Text // which every other kind reads
	}
}

// warnOfQuotedNulls speaks of a file whose empty cells may be meant as NULL, unless the config has said what stands for that.
func (p *pairer) warnOfQuotedNulls(t *Table) {
	if t.Err != nil || !t.Selected || slices.ContainsFunc(t.Rules, func(r ColumnRule) bool { return r.Rule.Name == rules.NullValues }) {
		return
	}
	if t.Source.Table.CannotSpellNull || t.Target.Table.CannotSpellNull {
		p.warn(`the file of %s has its cells in quotes, so an empty one is read as empty text and not as NULL; `+
			`if it means NULL, give the table types: {text: {null_values: [""]}} in --config`, t.Entity)
	}
}
