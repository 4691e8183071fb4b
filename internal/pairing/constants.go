package pairing

import (
	"slices"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/row"
)

// constantsOf finds the target's columns that the config gives constants to.
func constantsOf(to *connector.Table, cfg *config.Config, configured []config.Constant) ([]connector.Constant, error) {
	var constants []connector.Constant
	columns := columnNames(to)
	for _, constant := range configured {
		column, err := columns.configured(cfg, constant.Column, "the target's "+to.Entity()+" has no column")
		switch {
		case err != nil:
			return nil, err
		case column.Generated:
			return nil, cfg.Errorf(constant.Column.Line, "the target computes %s itself, so it cannot be a constant", column.Name)
		case slices.ContainsFunc(constants, func(c connector.Constant) bool { return c.Column == column.Name }):
			return nil, cfg.Errorf(constant.Column.Line, "%s is given two constants", column.Name)
		}
		constants = append(constants, connector.Constant{Column: column.Name, Value: row.Value{Text: constant.Value.Text}})
	}
	return constants, nil
}

// comparedKey returns the columns of the table's key that no added constant stands for.
func comparedKey(view *connector.View) []string {
	return slices.DeleteFunc(slices.Clone(view.Table.Key), view.Adds)
}

// forgottenOwner finds a column that names the owner in other tables of the config, and that this view neither
// compares nor filters by, though its key needs it. All owners' rows would then be taken for this source's.
func forgottenOwner(view *connector.View, cfg *config.Config) string {
	if view.Scoped() || view.KeyIsUnique() {
		return ""
	}
	for _, table := range cfg.Tables {
		for _, constant := range table.Target.Constants {
			for _, column := range view.Table.Columns {
				if loose(column.Name) == loose(constant.Column.Text) && indexes(view, []string{column.Name}) == nil {
					return column.Name
				}
			}
		}
	}
	return ""
}
