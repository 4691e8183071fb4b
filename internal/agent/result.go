package agent

import (
	"cmp"
	"slices"

	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Result is what a one-off run found and did. As JSON it is the link's status with more fields.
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

// TableResult is one table's part of a Result.
type TableResult struct {
	Entity string `json:"entity"`

	// Error says why the table was not compared.
	Error string `json:"error,omitempty"`

	// Unaudited says that rows were written to the table, but it was not compared: only Written is set.
	Unaudited bool `json:"unaudited,omitempty"`

	SourceRows int64                   `json:"source_rows"`
	TargetRows int64                   `json:"target_rows"`
	Open       map[protocol.Kind]int64 `json:"open"`
	Accepted   int64                   `json:"accepted"`

	// InFlight counts rows that kept changing, or came or went between the scan and the recheck, and so were not judged.
	InFlight int64 `json:"in_flight"`

	// Unread counts the link's open discrepancies whose rows this run's filter left out. They are not in Open.
	Unread int64 `json:"unread,omitzero"`

	// Written is what the run wrote or, in a dry run, would write.
	Written Written `json:"written"`

	// Rows are the first of the open discrepancies or, in a dry run, of the writes.
	Rows []Difference `json:"rows,omitempty"`
}

// Written counts rows by what was done to them.
type Written struct {
	Inserted int64 `json:"inserted"`
	Updated  int64 `json:"updated"`
	Deleted  int64 `json:"deleted"`
}

// Total is all three.
func (w Written) Total() int64 { return w.Inserted + w.Updated + w.Deleted }

// Difference is one row that differs.
type Difference struct {
	ID    string        `json:"id"`
	Kind  protocol.Kind `json:"kind"`
	UID   string        `json:"uid"`
	Label string        `json:"label,omitempty"`

	// Columns names what differs in a row that both sides have, when its bodies were uploaded.
	Columns []string `json:"columns,omitempty"`

	// Message says what else is known, such as that one side's filter leaves the row out.
	Message string `json:"message,omitempty"`

	Ref       *protocol.ObjectKey `json:"ref,omitempty"`
	Side      protocol.Side       `json:"side,omitempty"`
	MovedFrom string              `json:"moved_from,omitempty"`
	MovedTo   string              `json:"moved_to,omitempty"`
}

// Differences counts what is open in the table.
func (t *TableResult) Differences() int64 { return protocol.Total(t.Open) }

// Failed says that some table could not be compared.
func (r *Result) Failed() bool {
	return slices.ContainsFunc(r.Tables, func(t TableResult) bool { return t.Error != "" })
}

// Differs says that something in the run's tables remains to be mended.
func (r *Result) Differs() bool {
	return r.Refused > 0 || slices.ContainsFunc(r.Tables, func(t TableResult) bool { return t.Differences() > 0 })
}

// result sums up the session from the last audit, if there was one.
func (s *source) result() *Result {
	r := &Result{LinkKey: s.link.Key, TargetOnly: s.plan.TargetOnly, Troubles: s.troubles.outcomes, Refused: s.troubles.refused()}
	for _, t := range s.scope.tables(s.plan) {
		if s.audits > 0 || t.Err != nil || t.Cursor >= 0 {
			r.Tables = append(r.Tables, s.tableResult(t))
		}
	}
	return r
}

func (s *source) tableResult(t *pairing.Table) TableResult {
	summary := s.summary[t.Entity]
	result := TableResult{
		Entity: t.Entity, Error: s.errors[t.Entity], Unaudited: s.audits == 0,
		SourceRows: summary.SourceCount, TargetRows: summary.TargetCount,
		Open: map[protocol.Kind]int64{}, Accepted: summary.Accepted, InFlight: summary.InFlight,
		Unread: protocol.Total(summary.Unread),
	}
	for kind, count := range summary.Open {
		count -= summary.Unread[kind]
		switch {
		case count == 0:
		case s.lets(kind):
			result.Accepted += count
		default:
			result.Open[kind] = count
		}
	}
	if result.Differences() == 0 {
		result.InFlight = max(result.InFlight, summary.Unexplained, -summary.Unexplained)
	}
	if t.Err != nil {
		result.Error = t.Err.Error()
	}
	// Equal is said only of what the broker has really compared.
	if unjudged := protocol.Total(summary.Partitions) - summary.Partitions[protocol.StateMatch] - summary.Partitions[protocol.StateMismatch]; unjudged > 0 {
		result.Error = cmp.Or(result.Error, "the broker has no verdict on "+plural(unjudged, "partition")+
			": another run is on this link, or the audit outlasted the link's report_timeout_seconds")
	}
	return result
}

// lets says that this run's policy lets a kind of difference stand, though the link's does not.
func (s *source) lets(kind protocol.Kind) bool {
	return kind == protocol.KindExtra && s.Policy.Extra == protocol.ExtraKeep ||
		slices.Contains(changedKinds, kind) && s.Policy.Conflict == protocol.TargetWins
}
