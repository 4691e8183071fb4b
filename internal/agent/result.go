package agent

import (
	"maps"
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/plan"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Result is what a session found and did. As JSON it is the link's status with more fields.
type Result struct {
	protocol.Status
	protocol.LinkKey

	// RunID names the run in the history, and Record is all that is kept of it there, with the values that --no-bodies withholds.
	RunID  string       `json:"run"`
	Record protocol.Run `json:"-"`

	// Undo says that the run has left a journal on the target's machine.
	Undo bool `json:"undo,omitzero"`

	Applied int64                  `json:"applied"`
	Tables  []protocol.TableResult `json:"tables"`

	// InDoubt counts the rows, beyond Applied, that a run may have written just as it broke off.
	InDoubt int64 `json:"-"`

	// To1C says that the target is an infobase, where a delete may be a mark, and a write takes flags.
	To1C bool `json:"-"`

	// Schema has what --schema found in all the tables. It is nil without that flag.
	Schema []protocol.SchemaDifference `json:"schema,omitzero"`

	// TargetOnly names the tables that only the target has, which were left alone.
	TargetOnly []string `json:"target_only,omitempty"`

	// Troubles are rows of the last repair that were refused, held, or rewritten by a trigger.
	Troubles []protocol.Outcome `json:"-"`

	// Refused counts the rows of the last repair that did not arrive, for any reason but a hold.
	Refused int64 `json:"refused"`
}

// Failed reports whether some table could not be compared.
func (r *Result) Failed() bool {
	return slices.ContainsFunc(r.Tables, func(t protocol.TableResult) bool { return t.Error != "" })
}

// Differs reports whether something in the run's tables remains to be mended.
func (r *Result) Differs() bool {
	return r.Refused > 0 || slices.ContainsFunc(r.Tables, func(t protocol.TableResult) bool { return t.Differences() > 0 })
}

// Plans reports whether a dry run found anything to write.
func (r *Result) Plans() bool {
	return slices.ContainsFunc(r.Tables, func(t protocol.TableResult) bool { return t.Written.Total() > 0 })
}

func (s *sourceHalf) newResult() *Result {
	source := s.session.Side()
	return &Result{
		LinkKey:    source.Link.Key,
		To1C:       source.Pairing.TargetEngine == "1c",
		TargetOnly: source.Pairing.TargetOnly,
		Troubles:   s.outcomes.List(),
		Refused:    s.outcomes.Refused(),
	}
}

// auditResult sums up a session by its last audit.
func (s *sourceHalf) auditResult(found *audit.Audit) *Result {
	result := s.newResult()
	for _, table := range found.Tables() {
		verdict := found.Verdict(table, s.options.Policy)
		inForce := table.InForce()
		if verdict.Marked > 0 {
			inForce.Filters = append(inForce.Filters, "on the target: not the rows that are marked for deletion, and that the source lacks")
		}
		if found.OnlyOpen {
			inForce.Filters = append(inForce.Filters, "only the rows that were open")
		}
		var resumed *protocol.Resumed
		if read, kept := found.Kept[table.Entity]; kept {
			resumed = &protocol.Resumed{Run: read.Run, ReadAt: read.At}
		}
		result.Tables = append(result.Tables, protocol.TableResult{
			Entity:     table.Entity,
			Resumed:    resumed,
			Error:      verdict.Error,
			ReadOnly:   table.Err == nil && !table.Target.Table.Writable(),
			SourceRows: verdict.SourceRows,
			TargetRows: verdict.TargetRows,
			Open:       verdict.Open,
			Accepted:   verdict.Accepted,
			InFlight:   verdict.InFlight,
			Unread:     verdict.Unread,
			InForce:    inForce,
		})
	}
	if s.options.Schema {
		result.addSchema(found)
	}
	return result
}

// loadResult sums up an incremental load, given why some of its tables failed.
func (s *sourceHalf) loadResult(tables []*pairing.Table, failed map[string]string) *Result {
	result := s.newResult()
	for _, table := range tables {
		loaded := protocol.TableResult{Entity: table.Entity, Error: failed[table.Entity], Unaudited: true, Open: map[protocol.Kind]int64{}, InForce: table.InForce()}
		if table.Err != nil {
			loaded.Error = table.Err.Error()
		}
		result.Tables = append(result.Tables, loaded)
	}
	return result
}

// addWritten adds what the target committed.
func (r *Result) addWritten(written map[string]plan.Counts) {
	r.setCounts(written)
	for _, counts := range written {
		r.Applied += counts.Total()
	}
}

// addPlanned adds what a dry run counted.
func (r *Result) addPlanned(counted map[string]*plan.Counted) {
	planned := make(map[string]plan.Counts, len(counted))
	for entity, table := range counted {
		planned[entity] = table.Counts
	}
	r.setCounts(planned)
}

func (r *Result) setCounts(byEntity map[string]plan.Counts) {
	indexOf := make(map[string]int, len(r.Tables))
	for i, table := range r.Tables {
		indexOf[table.Entity] = i
	}
	for _, entity := range slices.Sorted(maps.Keys(byEntity)) {
		if i, listed := indexOf[entity]; listed {
			r.Tables[i].Written = protocol.Written(byEntity[entity])
		} else { // it only gave up rows that others refer to
			r.Tables = append(r.Tables, protocol.TableResult{Entity: entity, Unaudited: true, Written: protocol.Written(byEntity[entity])})
		}
	}
}
