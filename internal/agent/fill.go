package agent

import (
	"context"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// fill streams a table that is empty on the target, but for the rows whose absence is accepted or waits for a decision.
func (s *source) fill(ctx context.Context, packets *packets, t *pairing.Table) error {
	withheld, err := s.withheldUIDs(ctx, t)
	if err != nil {
		return err
	}
	view, copies := *t.Source, map[row.Hash]int{}
	if !packets.together && s.parentsComeFirst(t) {
		view.Refs = nil
	}
	return packets.reading(ctx, func(snapshot connector.Snapshot) error {
		return snapshot.Stream(ctx, &view, nil, func(r connector.Row) error {
			uid := countedUID(t.Source, r.Values, copies)
			if withheld[uid] {
				return nil
			}
			object := packets.object(t, uid, &r)
			object.IfMatch = absent
			return packets.add(ctx, object)
		})
	})
}

// parentsComeFirst says that a table's rows can travel without their references: every parent has been sent already,
// and the target's foreign keys will catch an exception. That row is then sent again, as an ordinary missing one.
func (s *source) parentsComeFirst(t *pairing.Table) bool {
	return !slices.ContainsFunc(t.Refs, func(ref pairing.Ref) bool { return !ref.Enforced || !s.auditedWhole(ref.Parent) })
}

// maxCountedRows bounds the memory of a fill. Past it, a repeated row may be numbered too low and not arrive, and the
// audit that follows finds it missing.
const maxCountedRows = 500_000

// countedUID names a row, numbering the copies of one with no key as they come.
func countedUID(view *connector.View, values []row.Value, copies map[row.Hash]int) string {
	if len(view.Key) > 0 {
		return view.UID(values)
	}
	if len(copies) == maxCountedRows {
		clear(copies)
	}
	hash := view.Hash(values)
	copies[hash]++
	return row.CopyUID(hash, copies[hash])
}

func (s *source) withheldUIDs(ctx context.Context, t *pairing.Table) (map[string]bool, error) {
	withheld, summary := map[string]bool{}, s.summary[t.Entity]
	if summary.Accepted+summary.Actions[protocol.ActionDecide] == 0 {
		return withheld, nil
	}
	for page, err := range s.link.Discrepancies(ctx, protocol.DiscrepancyQuery{
		Paging:            protocol.Paging{Limit: protocol.MaxLimit},
		DiscrepancyFilter: protocol.DiscrepancyFilter{Status: protocol.DiscrepancyUnresolved, Kind: protocol.KindMissing, Entity: t.Entity},
	}) {
		if err != nil {
			return nil, err
		}
		for _, d := range page {
			if d.Details.MovedFrom == "" && !wants(&d, s.Policy) {
				withheld[*d.SourceUID] = true
			}
		}
	}
	return withheld, nil
}
