package plan

import (
	"context"
	"slices"

	"sverka/internal/agent/side"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

var (
	changedKinds = []protocol.Kind{protocol.KindBodyMismatch, protocol.KindVersionMismatch}
	missingKinds = []protocol.Kind{protocol.KindMissing}
	extraKinds   = []protocol.Kind{protocol.KindExtra}

	// MendableKinds are the kinds of discrepancy that writing their own row mends.
	MendableKinds = slices.Concat(changedKinds, missingKinds, extraKinds)
)

// Wants reports whether a run with this policy offers the broker a repair of d. The broker has the last word: it holds
// whatever a guard or a decision forbids.
func Wants(d *protocol.Discrepancy, policy protocol.Policy) bool {
	if d.SourceUID == nil || d.Decision != nil && d.Decision.Value == protocol.Accept {
		return false
	}
	switch d.Kind {
	case protocol.KindExtra:
		if d.Details.MovedTo != "" {
			return false // the row is missing in another partition, and is written from there
		}
		limitRaised := policy.MaxAutoDelete != nil && d.Details.Reason == protocol.GuardMaxAutoDelete
		return d.Action == protocol.ActionDelete || policy.Extra == protocol.ExtraDelete || limitRaised
	case protocol.KindMissing, protocol.KindBodyMismatch, protocol.KindVersionMismatch:
		overwrites := d.Kind != protocol.KindMissing || d.Details.MovedFrom != ""
		overruled := overwrites && policy.Conflict == protocol.SourceWins || !overwrites && policy.Missing == protocol.MissingInsert
		return d.Action == protocol.ActionActualize || d.Action == protocol.ActionRepair || overruled
	case protocol.KindRefBroken:
		return d.Action == protocol.ActionActualize
	default:
		return false
	}
}

// wanted yields, a page at a time, the table's discrepancies of these kinds that the audit saw and this run would mend.
func (p *Plan) wanted(ctx context.Context, table *pairing.Table, kinds []protocol.Kind, yield func([]protocol.Discrepancy) error) error {
	if table.Err != nil || p.Audit.Errors[table.Entity] != "" {
		return nil
	}
	totals := p.Audit.Totals[table.Entity]
	// A run's policy may overrule what the link's policy has accepted.
	overruled := totals.Accepted > 0 && (p.Policy.Extra == protocol.ExtraDelete || p.Policy.Conflict == protocol.SourceWins)
	isUnwanted := func(d protocol.Discrepancy) bool {
		return !Wants(&d, p.Policy) || p.Outcomes.wasRewritten(side.Key(table, *d.SourceUID))
	}
	for _, kind := range kinds {
		if totals.Open[kind] == 0 && !overruled {
			continue
		}
		for page, err := range p.Audit.Source.Link.Discrepancies(ctx, unresolved(table, kind, p.Audit.RunID)) {
			if err != nil {
				return err
			}
			page = slices.DeleteFunc(page, isUnwanted)
			if len(page) == 0 {
				continue
			}
			if p.Offered != nil {
				p.Offered(page)
			}
			if err := yield(page); err != nil {
				return err
			}
		}
	}
	return nil
}

// unresolved asks for a table's open and accepted discrepancies of one kind: those that a run saw or, with no runID, all.
func unresolved(table *pairing.Table, kind protocol.Kind, runID string) protocol.DiscrepancyQuery {
	return protocol.DiscrepancyQuery{
		Paging:            protocol.Paging{Limit: protocol.MaxLimit},
		DiscrepancyFilter: protocol.DiscrepancyFilter{Status: protocol.DiscrepancyUnresolved, Kind: kind, Entity: table.Entity, RunID: runID},
	}
}
