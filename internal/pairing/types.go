package pairing

import (
	"sverka/internal/connector"
	"sverka/internal/row"
)

// chooseTypes sets the type by which each pair of the views' columns compares.
func chooseTypes(source, target *connector.View) error {
	for i := range source.Columns {
		as := row.Common(source.Columns[i].Type, target.Columns[i].Type)
		source.Columns[i].As = as
		target.Columns[i].As = as
	}
	return nil
}
