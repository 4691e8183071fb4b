package agent

import (
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/protocol"
	"sverka/internal/schemadiff"
)

// addSchema compares the schemas of the audit's tables, which are the result's and in the same order.
func (r *Result) addSchema(found *audit.Audit) {
	r.Schema = []protocol.SchemaDifference{}
	for i, table := range found.Tables() {
		r.Tables[i].Schema = slices.Concat(schemadiff.Compare(found.Source.Pairing, table), found.Sequences[table.Entity])
		r.Schema = append(r.Schema, r.Tables[i].Schema...)
	}
}
