package agent

import (
	"maps"
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/explain"
	"sverka/internal/agent/plan"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Result is what a session found and did. As JSON it is the link's status with more fields.
type Result struct {
	protocol.Status
	protocol.LinkKey

	Applied int64         `json:"applied"`
	Tables  []TableResult `json:"tables"`

	// InDoubt counts the rows, beyond Applied, that a run may have written just as it broke off.
	InDoubt int64 `json:"-"`

	// TargetOnly names the tables that only the target has, which were left alone.
	TargetOnly []string `json:"target_only,omitempty"`

	// Troubles are rows of the last repair that were refused, held, or rewritten by a trigger.
	Troubles []protocol.Outcome `json:"-"`

	// Refused counts the rows of the last repair that did not arrive, for any reason but a hold.
	Refused int64 `json:"refused"`
}

// TableResult is one table's part of a Result. See audit.Verdict for the fields that they share.
type TableResult struct {
	Entity string `json:"entity"`
	Error  string `json:"error,omitempty"`

	// Unaudited says that rows were written to the table, but it was not compared: only Written is set.
	Unaudited bool `json:"unaudited,omitempty"`

	SourceRows int64                   `json:"source_rows"`
	TargetRows int64                   `json:"target_rows"`
	Open       map[protocol.Kind]int64 `json:"open"`
	Accepted   int64                   `json:"accepted"`
	InFlight   int64                   `json:"in_flight"`
	Unread     int64                   `json:"unread,omitzero"`

	// Written is what the run wrote or, in a dry run, would write.
	Written plan.Counts `json:"written"`

	// Rows are the first of the open discrepancies or, in a dry run, of the writes.
	Rows []explain.Difference `json:"rows,omitempty"`
}

// Differences counts what is open in the table.
func (t *TableResult) Differences() int64 { return protocol.Total(t.Open) }

// Failed reports whether some table could not be compared.
func (r *Result) Failed() bool {
	return slices.ContainsFunc(r.Tables, func(t TableResult) bool { return t.Error != "" })
}

// Differs reports whether something in the run's tables remains to be mended.
func (r *Result) Differs() bool {
	return r.Refused > 0 || slices.ContainsFunc(r.Tables, func(t TableResult) bool { return t.Differences() > 0 })
}

func (s *sourceHalf) newResult() *Result {
	source := s.session.Side()
	return &Result{LinkKey: source.Link.Key, TargetOnly: source.Pairing.TargetOnly, Troubles: s.outcomes.List(), Refused: s.outcomes.Refused()}
}

// auditResult sums up a session by its last audit.
func (s *sourceHalf) auditResult(found *audit.Audit) *Result {
	result := s.newResult()
	for _, table := range found.Tables() {
		verdict := found.Verdict(table, s.options.Policy)
		result.Tables = append(result.Tables, TableResult{
			Entity:     table.Entity,
			Error:      verdict.Error,
			SourceRows: verdict.SourceRows,
			TargetRows: verdict.TargetRows,
			Open:       verdict.Open,
			Accepted:   verdict.Accepted,
			InFlight:   verdict.InFlight,
			Unread:     verdict.Unread,
		})
	}
	return result
}

// loadResult sums up an incremental load, given why some of its tables failed.
func (s *sourceHalf) loadResult(tables []*pairing.Table, failed map[string]string) *Result {
	result := s.newResult()
	for _, table := range tables {
		loaded := TableResult{Entity: table.Entity, Error: failed[table.Entity], Unaudited: true, Open: map[protocol.Kind]int64{}}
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
			r.Tables[i].Written = byEntity[entity]
		} else { // it only gave up rows that others refer to
			r.Tables = append(r.Tables, TableResult{Entity: entity, Unaudited: true, Written: byEntity[entity]})
		}
	}
}
