package explain

import (
	"context"
	"maps"
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/protocol"
)

// A table's acceptances name at most namedDecisions decisions, found among its first readAccepted accepted discrepancies.
const (
	namedDecisions = 100
	readAccepted   = 50_000
)

// addAcceptances says who, or which policy, let a table's accepted differences stand.
func (e *Explainer) addAcceptances(ctx context.Context, result *protocol.TableResult) error {
	add := func(acceptance protocol.Acceptance, rows int64) {
		at := slices.IndexFunc(result.Acceptances, func(a protocol.Acceptance) bool {
			return a.Kind == acceptance.Kind && a.By == acceptance.By && a.At.Equal(acceptance.At) && a.Comment == acceptance.Comment
		})
		if at >= 0 {
			result.Acceptances[at].Rows += rows
		} else if len(result.Acceptances) < namedDecisions {
			acceptance.Rows = rows
			result.Acceptances = append(result.Acceptances, acceptance)
		}
	}
	totals := e.Audit.Totals[result.Entity]
	for _, kind := range slices.Sorted(maps.Keys(totals.Open)) {
		if rows := totals.Open[kind] - totals.Unread[kind]; rows > 0 && audit.LetsStand(e.Policy, kind) {
			add(protocol.Acceptance{Kind: kind}, rows)
		}
	}
	if totals.Accepted == 0 {
		return nil
	}

	seen := 0
	accepted := protocol.DiscrepancyFilter{Entity: result.Entity, Status: protocol.DiscrepancyAccepted}
	for page, err := range e.source().Link.Discrepancies(ctx, queryOf(accepted, protocol.MaxLimit)) {
		if err != nil {
			return err
		}
		for _, d := range page {
			add(acceptanceOf(&d), 1)
		}
		seen += len(page)
		if seen >= readAccepted {
			break
		}
	}
	return nil
}

func acceptanceOf(d *protocol.Discrepancy) protocol.Acceptance {
	acceptance := protocol.Acceptance{Kind: d.Kind}
	if d.Decision == nil {
		return acceptance
	}
	acceptance.By = d.Decision.By
	acceptance.At = d.Decision.At
	if d.Decision.Comment != nil {
		acceptance.Comment = *d.Decision.Comment
	}
	return acceptance
}
