package plan

import (
	"context"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// fill streams a table that is empty on the target, but for the rows whose absence is accepted or waits for a decision.
func (p *Plan) fill(ctx context.Context, table *pairing.Table, linked bool, add func(Change) error) error {
	withheld, err := p.withheldUIDs(ctx, table)
	if err != nil {
		return err
	}
	view := *table.Source
	if !linked && len(p.heldParents) == 0 && p.parentsComeFirst(table) {
		view.Refs = nil
	}
	namer := rowNamer{view: table.Source, copies: map[row.Hash]int{}}
	return Read(ctx, p.Audit.Source, add, func(snapshot connector.Snapshot, add func(Change) error) error {
		return snapshot.Stream(ctx, &view, nil, func(r connector.Row) error {
			uid := namer.uid(r.Values)
			if withheld[uid] {
				return nil
			}
			return add(Change{Table: table, UID: uid, Row: r, IfMatch: connector.Absent})
		})
	})
}

// parentsComeFirst reports whether a table's rows can travel without their references: every parent has been sent
// already, and the target's foreign keys will catch an exception. That row is then sent again, as an ordinary missing one.
func (p *Plan) parentsComeFirst(table *pairing.Table) bool {
	return !slices.ContainsFunc(table.Refs, func(ref pairing.Ref) bool { return !ref.Enforced || !p.Audit.ReadWhole(ref.Parent) })
}

func (p *Plan) withheldUIDs(ctx context.Context, table *pairing.Table) (map[string]bool, error) {
	withheld := map[string]bool{}
	totals := p.Audit.Totals[table.Entity]
	if totals.Accepted+totals.Actions[protocol.ActionDecide] == 0 {
		return withheld, nil
	}
	for page, err := range p.Audit.Source.Link.Discrepancies(ctx, unresolved(table, protocol.KindMissing, "")) {
		if err != nil {
			return nil, err
		}
		for _, d := range page {
			if d.Details.MovedFrom == "" && !Wants(&d, p.Policy) {
				withheld[*d.SourceUID] = true
			}
		}
	}
	return withheld, nil
}

// maxCountedRows bounds the memory of a fill. Past it, a repeated row may be numbered too low and not arrive, and the
// audit that follows finds it missing.
const maxCountedRows = 500_000

// rowNamer gives streamed rows their uids. In a table with no key it numbers the copies of each row as they come.
type rowNamer struct {
	view   *connector.View
	copies map[row.Hash]int
}

func (n *rowNamer) uid(values []row.Value) string {
	if len(n.view.Key) > 0 {
		return n.view.UID(values)
	}
	if len(n.copies) == maxCountedRows {
		clear(n.copies)
	}
	hash := n.view.Hash(values)
	n.copies[hash]++
	return row.CopyUID(hash, n.copies[hash])
}
