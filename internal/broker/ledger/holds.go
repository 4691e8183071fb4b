package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger/internal/db"
	"sverka/internal/broker/links"
	"sverka/internal/protocol"
)

// Root is an object that a source wants to send, or to delete.
type Root struct {
	Key     protocol.ObjectKey
	Deleted bool

	// Dependency says that a closure pulled it in, so that it is written only where it is absent.
	Dependency bool
}

// Verdict says whether a root may go out, and how. Reason is one of protocol's Hold and Guard values.
type Verdict struct {
	Held       bool
	Reason     string
	InsertOnly bool

	// Absent says of a held object that the target lacks it, so that what refers to it must wait too.
	Absent bool

	// audited says, where inserts wait for an operator, that a discrepancy has cleared the root.
	audited bool
}

// and joins what two discrepancies of one object mean for it, the same in either order. Any hold stands.
func (v Verdict) and(other Verdict) Verdict {
	switch {
	case v.Held && other.Held:
		return Verdict{Held: true, Reason: min(v.Reason, other.Reason), Absent: v.Absent || other.Absent}
	case v.Held:
		return v
	case other.Held:
		return other
	}
	return Verdict{InsertOnly: v.InsertOnly || other.InsertOnly, audited: v.audited || other.audited}
}

// judgeByDiscrepancies judges each root by its unresolved discrepancies, under the link's settings with policy standing in.
// It changes nothing, and looks up only the roots of entities that have a discrepancy that could matter.
func judgeByDiscrepancies(ctx context.Context, tx pgx.Tx, link links.Link, policy protocol.Policy, roots []Root) ([]Verdict, error) {
	q := db.New(tx)
	if err := q.SetEnableSort(ctx, "off"); err != nil {
		return nil, fmt.Errorf("turn sorting off: %w", err)
	}
	verdicts, err := holds(ctx, q, link, policy, roots)
	if err != nil {
		return nil, err
	}
	return verdicts, q.SetEnableSort(ctx, "on")
}

// totalsFor reads the totals of the roots' entities or, if max_auto_delete may bear on some root, of the whole link.
func totalsFor(ctx context.Context, q *db.Queries, linkID int64, roots []Root) ([]db.ListStandingsRow, error) {
	entities := map[string]bool{}
	for _, root := range roots {
		entities[root.Key.Entity] = true
	}
	rows, err := q.FindStandingTotals(ctx, db.FindStandingTotalsParams{LinkID: linkID, Entities: slices.Collect(maps.Keys(entities))})
	totals := make([]db.ListStandingsRow, len(rows))
	for i, row := range rows {
		if standing := Standing(row.Standing); standing.Kind() == protocol.KindExtra && !standing.Has(Resolved) {
			return q.ListStandings(ctx, linkID)
		}
		totals[i] = db.ListStandingsRow(row)
	}
	return totals, err
}

func holds(ctx context.Context, q *db.Queries, link links.Link, policy protocol.Policy, roots []Root) ([]Verdict, error) {
	totals, err := totalsFor(ctx, q, link.ID, roots)
	if err != nil {
		return nil, fmt.Errorf("read the totals of discrepancies: %w", err)
	}
	rules := newHoldRules(link.Settings, policy, totals)
	atStake := map[Root]int32{} // by entity and sort of root
	for _, t := range totals {
		for _, deleted := range []bool{false, true} {
			if sort := (Root{Key: protocol.ObjectKey{Entity: t.Entity}, Deleted: deleted}); rules.judge(sort, Standing(t.Standing)) != (Verdict{}) {
				atStake[sort] = t.EntityID
			}
		}
	}

	type object struct {
		entityID int32
		uid      string
	}
	verdicts := make([]Verdict, len(roots))
	asked := map[object][]int{}
	params := db.FindStandingsParams{LinkID: link.ID}
	for i, root := range roots {
		if entityID, ok := atStake[Root{Key: protocol.ObjectKey{Entity: root.Key.Entity}, Deleted: root.Deleted}]; ok {
			o := object{entityID, string(root.Key.UID)}
			asked[o] = append(asked[o], i)
			params.EntityIds = append(params.EntityIds, o.entityID)
			params.Uids = append(params.Uids, o.uid)
		}
	}
	if len(asked) == 0 {
		return verdicts, nil
	}
	found, err := q.FindStandings(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read the discrepancies of the roots: %w", err)
	}
	for _, d := range found {
		for _, i := range asked[object{d.EntityID, d.Uid}] {
			verdicts[i] = verdicts[i].and(rules.judge(roots[i], Standing(d.Standing)))
		}
	}
	return verdicts, nil
}

type holdRules struct {
	settings  protocol.Settings
	packet    protocol.Policy
	overLimit bool
	partial   map[string]bool // by entity
}

func newHoldRules(settings protocol.Settings, packet protocol.Policy, totals []db.ListStandingsRow) holdRules {
	rules := holdRules{settings: settings, packet: packet, partial: map[string]bool{}}
	var toDelete int64
	for _, t := range totals {
		if Standing(t.Standing).CountsToLimit(rules.policyFor(t.Entity)) {
			toDelete += t.Total
		}
		if Standing(t.Standing).IsPartial() {
			rules.partial[t.Entity] = true
		}
	}
	rules.overLimit = toDelete > *cmp.Or(packet.MaxAutoDelete, &settings.MaxAutoDelete)
	return rules
}

func (r holdRules) policyFor(entity string) protocol.EntityPolicy {
	return r.settings.PolicyUnder(r.packet, entity)
}

// judge says what one discrepancy of the root's object means for the root.
func (r holdRules) judge(root Root, s Standing) Verdict {
	policy := r.policyFor(root.Key.Entity)
	absent := s.Kind() == protocol.KindMissing && !s.Has(Moved)
	cleared := Verdict{
		InsertOnly: absent && policy.Conflict != protocol.SourceWins,
		audited:    policy.Missing == protocol.MissingManual,
	}
	switch {
	case s.Has(Resolved):
		return Verdict{}
	case s.Has(Moved) && root.Deleted:
		return Verdict{Held: true, Reason: protocol.HoldMoved}
	case absent && root.Deleted, !absent && !s.IsConflict() && s.Kind() != protocol.KindExtra:
		return Verdict{}
	case root.Dependency && !absent:
		return cleared
	}
	ruling := s.Rule(policy, Guards{OverLimit: r.overLimit, Partial: r.partial[root.Key.Entity]})
	switch {
	case ruling.Status == protocol.DiscrepancyAccepted:
		return Verdict{Held: true, Reason: protocol.HoldAccepted, Absent: absent}
	case ruling.Action == protocol.ActionDecide:
		return Verdict{Held: true, Reason: cmp.Or(ruling.Reason, protocol.HoldUndecided), Absent: absent}
	}
	return cleared
}
