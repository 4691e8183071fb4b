package reconcile

import (
	"context"
	"fmt"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// group is the discrepancies of a link that any policy treats alike.
type group struct {
	entityID int32
	standing ledger.Standing
}

// packed is the group as MatchDiscrepancies takes it.
func (g group) packed() int64 { return int64(g.entityID)<<16 | int64(g.standing) }

type total struct {
	n int64
	ledger.Ruling
}

// totals are a link's groups, each with its size and with what the link's policy makes of it.
type totals map[group]total

func loadTotals(ctx context.Context, q *db.Queries, linkID int64) (totals, error) {
	rows, err := q.ListDiscrepancyTotals(ctx, linkID)
	if err != nil {
		return nil, fmt.Errorf("read the totals of discrepancies: %w", err)
	}
	t := make(totals, len(rows))
	for _, row := range rows {
		ruling := ledger.Ruling{Status: protocol.DiscrepancyStatus(row.Status), Action: protocol.Action(row.Action), Reason: row.Reason}
		t[group{row.EntityID, ledger.Standing(row.Standing)}] = total{row.Total, ruling}
	}
	return t, nil
}

func (t totals) open() (n int64) {
	for _, total := range t {
		if total.Status == protocol.DiscrepancyOpen {
			n += total.n
		}
	}
	return n
}

func (t totals) standings() map[ledger.Standing]bool {
	set := map[ledger.Standing]bool{}
	for g := range t {
		set[g.standing] = true
	}
	return set
}

// totalsAfter gives the totals with added, all ruled afresh: a few more extras can put every other over the limit.
func (v *linkView) totalsAfter(added map[group]int64) totals {
	after := make(totals, len(v.totals)+len(added))
	for g, before := range v.totals {
		after[g] = total{n: before.n}
	}
	for g, n := range added {
		after[g] = total{n: after[g].n + n}
	}
	policy := func(g group) protocol.EntityPolicy { return v.link.Settings.PolicyFor(v.entities[g.entityID]) }
	var toDelete int64
	for g, t := range after {
		if g.standing.CountsToLimit(policy(g)) {
			toDelete += t.n
		}
	}
	for g, t := range after {
		after[g] = total{t.n, g.standing.Rule(policy(g), toDelete > v.link.Settings.MaxAutoDelete)}
	}
	return after
}

func (b *book) saveTotals(ctx context.Context) error {
	after := b.totalsAfter(b.added)
	params := db.SaveDiscrepancyTotalsParams{LinkID: b.link.ID}
	touched := db.TouchGroupsParams{LinkID: b.link.ID, Change: b.counters.Change}
	for g, t := range after {
		before := b.totals[g]
		if t == before {
			continue
		}
		params.EntityIds, params.Standings = append(params.EntityIds, g.entityID), append(params.Standings, int16(g.standing))
		params.Totals, params.Statuses = append(params.Totals, t.n), append(params.Statuses, string(t.Status))
		params.Actions, params.Reasons = append(params.Actions, string(t.Action)), append(params.Reasons, t.Reason)
		if before.n > 0 && t.n > 0 && t.Ruling != before.Ruling {
			touched.EntityIds, touched.Standings = append(touched.EntityIds, g.entityID), append(touched.Standings, int16(g.standing))
		}
	}
	b.trendMoved = b.trendMoved || after.open() != b.totals.open()
	b.totals = after
	if len(params.EntityIds) > 0 {
		if err := b.q.SaveDiscrepancyTotals(ctx, params); err != nil {
			return fmt.Errorf("save the totals of discrepancies: %w", err)
		}
	}
	if len(touched.EntityIds) > 0 {
		if err := b.q.TouchGroups(ctx, touched); err != nil {
			return fmt.Errorf("note discrepancies whose action has changed: %w", err)
		}
	}
	return nil
}
