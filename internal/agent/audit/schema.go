package audit

import (
	"maps"
	"reflect"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/pairing"
)

// Outdated returns the entities whose schemas, in a later pairing, are no longer as the audit read them.
// A table that the audit did not know is one of them.
func (a *Audit) Outdated(later *pairing.Pairing) []string {
	before := schemasOf(a.Subset.Tables(a.Source.Pairing))
	after := schemasOf(a.Subset.Tables(later))

	var outdated []string
	for _, entity := range slices.Sorted(maps.Keys(after)) {
		old, known := before[entity]
		if !known || !reflect.DeepEqual(old, after[entity]) {
			outdated = append(outdated, entity)
		}
	}
	return outdated
}

// tableSchema is all of two schemas that a table's verdict rests on. It is zero for a table that cannot be paired.
type tableSchema struct {
	counterpart   string
	sourceColumns []connector.Column
	targetColumns []connector.Column
	key           []int
}

func schemasOf(tables []*pairing.Table) map[string]tableSchema {
	schemas := make(map[string]tableSchema, len(tables))
	for _, table := range tables {
		if table.Err != nil {
			schemas[table.Entity] = tableSchema{}
			continue
		}
		schemas[table.Entity] = tableSchema{
			counterpart:   table.Target.Table.Entity(),
			sourceColumns: table.Source.Table.Columns,
			targetColumns: table.Target.Table.Columns,
			key:           table.Source.Key,
		}
	}
	return schemas
}
