package pairing

import (
	"cmp"
	"fmt"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// chooseTypes sets the type by which each pair of the views' columns compares. It refuses, by name, the pairs whose
// types have no meaning in common.
func chooseTypes(source, target *connector.View) error {
	var unrelated []string
	for i := range source.Columns {
		ours := &source.Columns[i]
		theirs := &target.Columns[i]
		if !row.Related(ours.Type, theirs.Type) {
			unrelated = append(unrelated, fmt.Sprintf("%s is %s on the source and %s on the target", ours.Name, typeName(ours), typeName(theirs)))
		}
		ours.As = row.Common(ours.Type, theirs.Type)
		theirs.As = ours.As
	}
	if len(unrelated) > 0 {
		return fmt.Errorf("%s, and such types cannot be compared; change the type, or ignore the column in --config", strings.Join(unrelated, "; "))
	}
	return nil
}

func typeName(c *connector.ViewColumn) string { return cmp.Or(c.Native, string(c.Type.Kind)) }
