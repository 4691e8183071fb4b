package odata

import (
	"slices"
	"strings"

	"sverka/internal/connector"
)

// subconto are in no set that can be read whole: RecordsWithExtDimensions, which has them, cannot be paged.
const subconto = "subconto (ExtDimension…)"

// classify says in the set's table how it is written, if at all. Sections must know their owners by then.
func (s *entitySet) classify() {
	table := &s.table
	class, _, _ := strings.Cut(table.Name, "_")
	if s.owner != nil {
		table.Owner = s.owner.table.Name
	}
	if s.isObject() && s.types[deletionMark] != "" {
		table.DeletionMark = deletionMark
	}
	if s.isObject() && class == "Document" && s.types[posted] != "" {
		table.Posted = posted
	}
	isSubconto := func(c connector.Column) bool { return strings.HasPrefix(c.Name, "ExtDimension") }
	if class == "AccountingRegister" && !slices.ContainsFunc(table.Columns, isSubconto) {
		table.Omitted = []string{subconto}
	}

	switch {
	case s.owner == nil && !s.isObject() && strings.HasSuffix(table.Name, recordsSuffix):
		table.ReadOnly = "register with a recorder"
	case class == "InformationRegister" && (len(table.Key) == 0 || slices.Contains(table.Key, "SurrogateKey")):
		table.ReadOnly = "register with no dimensions"
	case class == "InformationRegister":
	case (class == "Catalog" || class == "Document") && (table.DeletionMark != "" || s.owner != nil):
	default:
		table.ReadOnly = "1C " + class
	}
}
