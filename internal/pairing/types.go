package pairing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/rules"
)

// chooseTypes sets the type by which each pair of the views' columns compares, and its rules. The views must have their
// key. It refuses, by name, the pairs whose types have no meaning in common; a rule that cannot apply goes to columns.
func (t *Table) chooseTypes(source, target *connector.View, columns *configuredColumns, settings config.Table) error {
	own := map[string][]rules.Rule{}
	for _, of := range settings.Columns {
		if column := columns.find(of.Of); column != nil {
			own[column.Name] = append(own[column.Name], of.Rules...)
		}
	}
	var unrelated []string
	for i := range source.Columns {
		ours := &source.Columns[i]
		theirs := &target.Columns[i]
		ours.HashedAsText = row.WasComparedAsText(ours.Type, theirs.Type)
		theirs.HashedAsText = ours.HashedAsText
		pair := rules.Pair{Source: declared(&ours.Column), Target: declared(&theirs.Column), IsKey: slices.Contains(source.Key, i)}
		bound, err := rules.Bind(pair, rulesOfType(settings, ours.Type.Kind), own[ours.Name])
		if mistake, ok := errors.AsType[*rules.Mistake](err); ok {
			columns.fail(columns.cfg.Errorf(mistake.Rule.Line, "%s.%s: %w", t.Entity, ours.Name, mistake))
		}
		for _, rule := range bound.InForce {
			t.Rules = append(t.Rules, ColumnRule{Column: i, Rule: rule})
		}
		if bound.Source != nil {
			ours.Rule = bound.Source
			ours.As = bound.Source.ReadAs
			theirs.Rule = bound.Target
			theirs.As = bound.Target.ReadAs
			continue
		}
		if !row.Related(ours.Type, theirs.Type) {
			unrelated = append(unrelated, fmt.Sprintf("%s is %s on the source and %s on the target", ours.Name, typeName(ours), typeName(theirs)))
		}
		ours.As = row.Common(ours.Type, theirs.Type)
		theirs.As = ours.As
	}
	if len(unrelated) > 0 {
		return fmt.Errorf("%s, and such types cannot be compared; change the type, or give the column a map or a unit, or ignore it in --config",
			strings.Join(unrelated, "; "))
	}
	return t.checkToleranceHasKey(source, columns.cfg)
}

// checkToleranceHasKey refuses a tolerance in a table whose rows are known only by their values.
func (t *Table) checkToleranceHasKey(source *connector.View, cfg *config.Config) error {
	for _, r := range t.Rules {
		if len(source.Key) == 0 && r.Rule.IsTolerance() {
			return cfg.Errorf(r.Rule.Line, "the %s of %s needs a key to tell which two rows to compare, and the table has none; declare one with key",
				r.Rule.Name, source.Columns[r.Column].Name)
		}
	}
	return nil
}

func rulesOfType(settings config.Table, kind row.Kind) []rules.Rule {
	var all []rules.Rule
	for _, of := range settings.Types {
		if of.Of.Text == rules.TypeName(kind) {
			all = append(all, of.Rules...)
		}
	}
	return all
}

func declared(c *connector.Column) rules.Declared {
	return rules.Declared{Type: c.Type, Native: c.Native, NotNull: c.NotNull}
}

func typeName(c *connector.ViewColumn) string { return cmp.Or(c.Native, string(c.Type.Kind)) }
