package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// Totals is the number of discrepancies in each group, with the group's status and action. A call loads only those of its
// own entities, unless it shows the whole link or changes what is ruled for all.
type Totals struct {
	tx *Tx

	stored    discrepancy.Totals
	counts    map[int32]discrepancy.Counts // of each loaded entity, with the flushed changes
	loadedAll bool
	added     map[discrepancy.Group]int64
	newPolicy bool
}

func newTotals(tx *Tx) *Totals {
	return &Totals{tx: tx, stored: discrepancy.Totals{}, counts: map[int32]discrepancy.Counts{}, added: map[discrepancy.Group]int64{}}
}

// Ruling returns the status and action of a group whose entity is loaded, as of the latest Save.
func (s *Totals) Ruling(group discrepancy.Group) ledger.Ruling { return s.stored[group].Ruling }

// Load reads the totals of the entities.
func (s *Totals) Load(ctx context.Context, entityIDs []int32) error {
	entityIDs = distinctAbsent(entityIDs, s.counts)
	if len(entityIDs) == 0 {
		return nil
	}
	var rows []db.FindDiscrepancyTotalsRow
	if !s.loadedAll {
		var err error
		rows, err = s.tx.queries.FindDiscrepancyTotals(ctx, db.FindDiscrepancyTotalsParams{LinkID: s.tx.Link.ID, EntityIds: entityIDs})
		if err != nil {
			return fmt.Errorf("read the totals of discrepancies: %w", err)
		}
	}
	for _, id := range entityIDs {
		s.counts[id] = discrepancy.Counts{}
	}
	for _, row := range rows {
		s.keep(row)
	}
	return nil
}

// LoadFor reads the totals that the partitions' unresolved discrepancies are ruled by.
func (s *Totals) LoadFor(ctx context.Context, partitions []*Partition) error {
	var entityIDs []int32
	for _, p := range partitions {
		if len(p.Unresolved) > 0 {
			entityIDs = append(entityIDs, p.EntityID)
		}
	}
	return s.Load(ctx, entityIDs)
}

// All returns the totals of the whole link, as of the latest Save.
func (s *Totals) All(ctx context.Context) (discrepancy.Totals, error) {
	if s.loadedAll {
		return s.stored, nil
	}
	rows, err := s.tx.queries.ListDiscrepancyTotals(ctx, s.tx.Link.ID)
	if err != nil {
		return nil, fmt.Errorf("read the totals of discrepancies: %w", err)
	}
	rows = slices.DeleteFunc(rows, func(row db.ListDiscrepancyTotalsRow) bool { return s.counts[row.EntityID] != nil })
	for _, row := range rows {
		s.keep(db.FindDiscrepancyTotalsRow(row))
	}
	s.loadedAll = true
	return s.stored, nil
}

func (s *Totals) keep(row db.FindDiscrepancyTotalsRow) {
	group := discrepancy.Group{EntityID: row.EntityID, Standing: ledger.Standing(row.Standing)}
	ruling := ledger.Ruling{Status: protocol.DiscrepancyStatus(row.Status), Action: protocol.Action(row.Action), Reason: row.Reason}
	s.stored[group] = discrepancy.Total{Count: row.Total, Ruling: ruling}
	if s.counts[group.EntityID] == nil {
		s.counts[group.EntityID] = discrepancy.Counts{}
	}
	s.counts[group.EntityID].Add(group.Standing, row.Total)
}

// standings lists those that the loaded entities have discrepancies of, the most common first.
func (s *Totals) standings(entityIDs []int32) []ledger.Standing {
	all := discrepancy.Counts{}
	for _, id := range entityIDs {
		for standing, n := range s.counts[id] {
			all.Add(standing, n)
		}
	}
	return slices.SortedFunc(maps.Keys(all), func(a, b ledger.Standing) int { return cmp.Compare(all[b], all[a]) })
}

// Policy returns the link's policy for the entities whose totals are loaded.
func (s *Totals) Policy(ctx context.Context) (discrepancy.Policy, error) {
	err := s.tx.Entities.loadIDs(ctx, slices.Collect(maps.Keys(s.counts)))
	return discrepancy.Policy{Settings: s.tx.Link.Settings, Entities: s.tx.Entities.names}, err
}

// ApplySettings has Save rule every group afresh.
func (s *Totals) ApplySettings() { s.newPolicy = true }

// add changes the count of a group whose entity is loaded.
func (s *Totals) add(group discrepancy.Group, n int64) {
	s.added[group] += n
	s.counts[group.EntityID].Add(group.Standing, n)
}

func (s *Totals) save(ctx context.Context) error {
	counters := &s.tx.counters
	recount := s.newPolicy || counters.Open == nil
	if !recount && len(s.added) == 0 {
		return nil
	}
	var toDelete int64
	if !recount {
		policy, err := s.Policy(ctx)
		if err != nil {
			return err
		}
		toDelete = *counters.ToDelete + s.stored.Plus(s.added).ToDelete(policy) - s.stored.ToDelete(policy)
		// A few more extras can put every other over the limit.
		recount = policy.OverLimit(toDelete) != policy.OverLimit(*counters.ToDelete)
	}
	if recount {
		if _, err := s.All(ctx); err != nil {
			return err
		}
	}
	policy, err := s.Policy(ctx)
	if err != nil {
		return err
	}
	before := s.stored
	after := before.Plus(s.added)
	if recount {
		toDelete = after.ToDelete(policy)
		counters.Open = new(before.Open())
	}
	s.stored = after.Ruled(policy, toDelete)
	clear(s.added)

	opened := s.stored.Open() - before.Open()
	counters.Open = new(*counters.Open + opened)
	counters.ToDelete = &toDelete
	if opened != 0 {
		s.tx.Activity.MoveTrend()
	}
	return s.write(ctx, before)
}

// write stores the groups that have changed, and has the feed of changes list the discrepancies whose ruling has.
func (s *Totals) write(ctx context.Context, before discrepancy.Totals) error {
	changed := db.SaveDiscrepancyTotalsParams{LinkID: s.tx.Link.ID}
	reruled := db.TouchGroupsParams{LinkID: s.tx.Link.ID, Change: s.tx.counters.Change}
	for group, total := range s.stored {
		old := before[group]
		if total == old {
			continue
		}
		changed.EntityIds = append(changed.EntityIds, group.EntityID)
		changed.Standings = append(changed.Standings, int16(group.Standing))
		changed.Totals = append(changed.Totals, total.Count)
		changed.Statuses = append(changed.Statuses, string(total.Ruling.Status))
		changed.Actions = append(changed.Actions, string(total.Ruling.Action))
		changed.Reasons = append(changed.Reasons, total.Ruling.Reason)
		if old.Count > 0 && total.Count > 0 && total.Ruling != old.Ruling {
			reruled.EntityIds = append(reruled.EntityIds, group.EntityID)
			reruled.Standings = append(reruled.Standings, int16(group.Standing))
		}
	}
	if len(changed.EntityIds) > 0 {
		if err := s.tx.queries.SaveDiscrepancyTotals(ctx, changed); err != nil {
			return fmt.Errorf("save the totals of discrepancies: %w", err)
		}
	}
	if len(reruled.EntityIds) > 0 {
		if err := s.tx.queries.TouchGroups(ctx, reruled); err != nil {
			return fmt.Errorf("note discrepancies whose action has changed: %w", err)
		}
	}
	return nil
}
