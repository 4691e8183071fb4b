// Package explain says how the rows of an audit's open discrepancies differ, and picks the ones to show to people.
//
// The broker knows the columns of every changed row, and counts them. The values stay with the agents: the source asks the
// target for its copies of some rows (target.go), reads its own (copies.go), and finds the patterns (columns.go).
package explain

import (
	"cmp"
	"context"
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/plan"
	"sverka/internal/agent/side"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// studiedTables bounds the tables whose rows are read again for patterns and ranges. Those with most differences come first.
const studiedTables = 100

// Explainer explains one audit. It runs on the source.
type Explainer struct {
	Audit  *audit.Audit
	Target Target

	// Policy is the run's, which may let differences stand.
	Policy protocol.Policy

	// DryRun makes the first changes in Planned, by entity, the rows to show.
	DryRun  bool
	Planned map[string]*plan.Counted

	// NoBodies says that the results will not reach the broker with their values.
	NoBodies bool

	// tables are those with something open, the most first. Describe sets them.
	tables []*table
}

// table is one table with something open.
type table struct {
	pair   *pairing.Table
	result *protocol.TableResult

	// sample is some of its open discrepancies. If whole, it is all of them, oldest first.
	sample []*sampled
	whole  bool
}

func (e *Explainer) source() *side.Side { return e.Audit.Source }

// Describe fills in the results' columns, patterns, ranges, acceptances and rows. An error is one of the broker or the
// session. Rows that cannot be read again only cost their patterns, and a warning.
func (e *Explainer) Describe(ctx context.Context, results []protocol.TableResult) error {
	for i := range results {
		result := &results[i]
		pair := e.source().Table(result.Entity)
		if pair == nil || result.Error != "" {
			continue
		}
		if err := e.addAcceptances(ctx, result); err != nil {
			return err
		}
		if len(result.Open) > 0 || e.Planned[result.Entity] != nil {
			result.Columns = e.countColumns(result.Entity)
			e.tables = append(e.tables, &table{pair: pair, result: result})
		}
	}
	slices.SortStableFunc(e.tables, func(a, b *table) int { return cmp.Compare(b.result.Differences(), a.result.Differences()) })

	listed := max(listedRows/max(len(e.tables), 1), listedRowsLeast)
	for _, t := range e.tables {
		if err := e.takeSample(ctx, t, listed); err != nil {
			return err
		}
	}
	studied := e.tables[:min(len(e.tables), studiedTables)]
	for _, study := range []func(context.Context, []*table) error{e.findPatterns, e.findRanges} {
		err := study(ctx, studied)
		if isUnreadable(err) && ctx.Err() == nil {
			e.source().Progress.Warn("the differences are not fully explained: " + err.Error())
		} else if err != nil {
			return err
		}
	}
	for _, t := range e.tables {
		t.result.Rows = e.rowsToShow(t, listed)
	}
	return nil
}

// filter picks a table's open discrepancies, but for those that the run's row filter left unread.
func (e *Explainer) filter(entity string) protocol.DiscrepancyFilter {
	filter := protocol.DiscrepancyFilter{Entity: entity}
	if protocol.Total(e.Audit.Totals[entity].Unread) > 0 {
		filter.RunID = e.Audit.RunOf(entity)
	}
	return filter
}

// isOfOpenRow reports whether a discrepancy is of a row, and counts as open under the run's policy.
func (e *Explainer) isOfOpenRow(d *protocol.Discrepancy) bool {
	return d.SourceUID != nil && !audit.LetsStand(e.Policy, d.Kind)
}

func (e *Explainer) firstPage(ctx context.Context, filter protocol.DiscrepancyFilter, limit int) ([]protocol.Discrepancy, error) {
	for page, err := range e.source().Link.Discrepancies(ctx, queryOf(filter, limit)) {
		return page, err
	}
	return nil, nil
}

func queryOf(filter protocol.DiscrepancyFilter, pageSize int) protocol.DiscrepancyQuery {
	return protocol.DiscrepancyQuery{Paging: protocol.Paging{Limit: pageSize}, DiscrepancyFilter: filter}
}
