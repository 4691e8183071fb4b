package audit

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sverka/internal/agent/side"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/words"
)

// Request describes one audit. The source sends it to the target.
type Request struct {
	// Number counts the session's audits from 1, and RunID marks this one's reports. Target.OrderAudit sets both.
	Number int    `json:"number"`
	RunID  string `json:"run_id"`

	Subset Subset `json:"subset,omitempty"`

	// OnlyOpen says that just the rows of unresolved discrepancies are read. Target.OrderAudit then sets Open, by entity.
	OnlyOpen bool                 `json:"only_open,omitzero"`
	Open     map[string]OpenTable `json:"open,omitempty"`

	// Sequences has the target check its sequences against its rows.
	Sequences bool `json:"sequences,omitzero"`

	// Fill says that the source will stream the tables that are empty on the target, and not list their rows.
	Fill bool `json:"fill,omitzero"`

	// Missing is the run's policy. A table whose inserts wait for an operator is listed and not filled, so that one can decide.
	Missing protocol.MissingPolicy `json:"missing,omitempty"`

	// Resumable says that tables are compared as they are finished, and noted for a later audit (see resume.go).
	// Basis then names all that every table's verdict rests on, and Earlier has what BrokenOff returned, if that is to be used.
	Resumable bool                 `json:"resumable,omitzero"`
	Basis     string               `json:"-"`
	Earlier   map[string]TableRead `json:"-"`

	// Kept has the tables of Earlier that are not read again. Target.OrderAudit sets it.
	Kept map[string]TableRead `json:"kept,omitempty"`

	// HashIn and Grids are set by Target.OrderAudit too.
	HashIn side.HashIn `json:"hash_in,omitempty"`
	Grids  Grids       `json:"grids,omitempty"`
}

// Keeps reports whether an earlier audit's result stands for a table.
func (r Request) Keeps(entity string) bool {
	_, kept := r.Kept[entity]
	return kept
}

// Target is the other half, as the source's part of an audit needs it.
type Target interface {
	// OrderAudit has the target begin its part. It returns the source with its tables paired, and the completed request.
	OrderAudit(ctx context.Context, request Request) (*side.Side, Request, error)

	// AwaitReports waits until the target has sent all its reports of a run.
	AwaitReports(ctx context.Context, runID string) (Reported, error)
}

// Lead does the source's part of an audit, and returns once the broker has compared everything and the counts of rows
// agree with what was found. The policy says which differences the run lets stand.
func Lead(ctx context.Context, target Target, request Request, policy protocol.Policy) (*Audit, error) {
	request.Missing = policy.Missing
	var check countCheck
	for {
		found, err := compare(ctx, target, request)
		if err != nil {
			return nil, err
		}
		if len(found.replaced) > 0 {
			found.Source.Progress.Warn("the link's result for " + strings.Join(found.replaced, ", ") + " was replaced during the run, so the tables are compared again")
			request.Resumable = false
			request.Earlier = nil
			continue
		}
		check = check.after(found.miscounts(policy))
		if check.done() {
			maps.Copy(found.Errors, check.errors())
			return found, nil
		}
	}
}

func compare(ctx context.Context, target Target, request Request) (*Audit, error) {
	source, request, err := target.OrderAudit(ctx, request)
	if err != nil {
		return nil, err
	}
	announce(source.Progress, request, request.Subset.Tables(source.Pairing))
	scan, err := scanSide(ctx, source, request)
	if err != nil {
		return nil, err
	}
	defer scan.close()

	var reported Reported
	err = scan.comparingMeanwhile(ctx, func(ctx context.Context) (err error) {
		reported, err = target.AwaitReports(ctx, request.RunID)
		return err
	})
	if err != nil {
		return nil, err
	}
	reports, err := scan.report(ctx, reported.Empty)
	if err != nil {
		return nil, err
	}
	if reports+reported.Reports > 0 {
		if err := scan.answerTasks(ctx); err != nil {
			return nil, err
		}
	}
	totals, err := source.Link.Summary(ctx)
	if err != nil {
		return nil, err
	}
	found := conclude(scan, reported, totals)
	if err := found.addLateErrors(ctx, source.Link); err != nil {
		return nil, err
	}
	found.replaced, err = scan.findReplaced(ctx, found)
	return found, err
}

func announce(progress side.Progress, request Request, tables []*pairing.Table) {
	tables = slices.DeleteFunc(tables, func(table *pairing.Table) bool { return request.Keeps(table.Entity) })
	var rows int64
	for _, table := range tables {
		if table.Err == nil {
			rows += table.Source.Table.Rows + table.Target.Table.Rows
		}
	}
	text := "comparing " + words.Count(len(tables), "table")
	if request.Number > 1 {
		text += " again"
	}
	progress.Step(text, rows)
}

// conclude puts together what the source read, what the target reported, and what the broker made of both.
func conclude(scan *sideScan, reported Reported, totals map[string]protocol.EntitySummary) *Audit {
	found := &Audit{
		Source:     scan.side,
		RunID:      scan.request.RunID,
		Subset:     scan.request.Subset,
		Kept:       scan.request.Kept,
		Totals:     totals,
		Errors:     scan.errors(),
		ToFill:     map[string]bool{},
		SampleRows: map[string]map[string]string{},
		sourceSums: scan.sums(),
	}
	maps.Copy(found.Errors, reported.Errors)
	found.Sequences = reported.Sequences
	found.noteOnlyOpen(scan, reported)
	for _, entity := range reported.Empty {
		table := scan.tables[entity]
		// With no rows to stream, the broker may still wait to recheck earlier discrepancies, which takes another audit.
		unsettled := totals[entity].Partitions[protocol.StateNeedsItems] > 0
		if table.err == nil && (table.count() > 0 || unsettled) {
			found.ToFill[entity] = true
		}
	}
	for entity, table := range scan.tables {
		if totals[entity].Open[protocol.KindExtra]+totals[entity].Accepted > 0 {
			found.SampleRows[entity] = table.sampleRows()
		}
	}
	return found
}

// WarnOfEmptyFilters names the tables that look equal only because nothing of them was read.
func (a *Audit) WarnOfEmptyFilters() {
	for _, table := range a.Tables() {
		if table.Err != nil || a.Errors[table.Entity] != "" {
			continue
		}
		totals := a.Totals[table.Entity]
		filtered := table.Source.Scoped() || table.Target.Scoped()
		if filtered && !a.OnlyOpen && totals.SourceCount == 0 && totals.TargetCount == 0 {
			a.Source.Progress.Warn("the filter of " + table.Entity + " admits no row on either side, so nothing of it was compared")
		}
	}
}
