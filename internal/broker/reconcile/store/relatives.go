package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// alwaysRelevant are the facts that make a discrepancy bear on any new fault of its object.
const alwaysRelevant = ledger.Moved | ledger.Accepted | ledger.Lapsed

// lookup is which stored discrepancies of an object are wanted, beside those that are always relevant.
type lookup struct {
	// All those of the partitions from one id to another.
	firstPartition int32
	lastPartition  int32
	// The unresolved of a kind, in any partition.
	missing bool
	extra   bool
}

type lookups map[discrepancy.Object]lookup

// addMoved wants the halves of moved objects.
func (l lookups) addMoved(objects []discrepancy.Object) {
	for _, object := range objects {
		if _, wanted := l[object]; !wanted {
			l[object] = lookup{}
		}
	}
}

// addFault wants the object's past in the partition, and whatever would make a fault of the kind a move.
func (l lookups) addFault(p discrepancy.Partition, uid string, kind protocol.Kind) {
	wanted := l[p.Object(uid)]
	wanted.firstPartition = min(cmp.Or(wanted.firstPartition, p.ID), p.ID)
	wanted.lastPartition = max(wanted.lastPartition, p.ID)
	wanted.missing = wanted.missing || kind == protocol.KindExtra
	wanted.extra = wanted.extra || kind == protocol.KindMissing
	l[p.Object(uid)] = wanted
}

// LoadOtherHalves puts into Set the other halves of its moved objects in the partitions.
func (s *Discrepancies) LoadOtherHalves(ctx context.Context, partitionIDs []int32) error {
	wanted := lookups{}
	for _, id := range partitionIDs {
		wanted.addMoved(s.Set.Moved(id))
	}
	return s.loadLookups(ctx, wanted)
}

// LoadRelatives puts into Set all that the comparisons could reopen or join, and the faults of their partitions as a whole.
// Set must already have the unresolved discrepancies of the objects that they checked.
func (s *Discrepancies) LoadRelatives(ctx context.Context, comparisons []discrepancy.Comparison) error {
	if err := s.loadOfPartitions(ctx, comparisons); err != nil {
		return err
	}
	var entityIDs []int32
	for _, c := range comparisons {
		if len(c.Finding.Faults) > 0 {
			entityIDs = append(entityIDs, c.Partition.EntityID)
		}
	}
	if err := s.tx.Totals.Load(ctx, entityIDs); err != nil {
		return err
	}
	wanted := lookups{}
	for _, c := range comparisons {
		mayHaveRelatives := s.relativesTest(s.tx.Partitions.Get(c.Partition.ID))
		for i := range c.Finding.Faults {
			fault := &c.Finding.Faults[i]
			if fault.UID != "" && mayHaveRelatives(fault.Kind) && !s.Set.HasUnresolved(c.Partition, fault) {
				wanted.addFault(c.Partition, fault.UID, fault.Kind)
			}
		}
		wanted.addMoved(s.Set.Moved(c.Partition.ID))
	}
	return s.loadLookups(ctx, wanted)
}

// loadOfPartitions loads the faults of whole partitions, where a comparison may resolve one or open one again.
func (s *Discrepancies) loadOfPartitions(ctx context.Context, comparisons []discrepancy.Comparison) error {
	params := db.FindOfPartitionsParams{LinkID: s.tx.Link.ID}
	for _, c := range comparisons {
		p := s.tx.Partitions.Get(c.Partition.ID)
		hasOne := p.Unresolved.Count(func(s ledger.Standing) bool { return discrepancy.IsOfPartition(s.Kind()) }) > 0
		findsOne := c.Finding.Partial || slices.ContainsFunc(c.Finding.Faults, func(f compare.Fault) bool { return f.UID == "" })
		if hasOne && !s.complete[p.ID] || findsOne && !p.isNew {
			params.FiledUnder = append(params.FiledUnder, p.filedUnder)
		}
	}
	if len(params.FiledUnder) == 0 {
		return nil
	}
	rows, err := s.tx.queries.FindOfPartitions(ctx, params)
	return s.keepRows(ctx, rows, err)
}

// relativesTest tells from the totals whether a new fault of the partition is worth a lookup. In a first audit none is.
func (s *Discrepancies) relativesTest(p *Partition) func(protocol.Kind) bool {
	ofEntity := s.tx.Totals.counts[p.EntityID]
	hasPast := ofEntity.Count(func(s ledger.Standing) bool {
		return s.Has(ledger.Resolved|alwaysRelevant) && !discrepancy.IsOfPartition(s.Kind())
	}) > 0
	missingElsewhere := ofEntity.Unresolved(protocol.KindMissing) > p.Unresolved.Unresolved(protocol.KindMissing)
	extraElsewhere := ofEntity.Unresolved(protocol.KindExtra) > p.Unresolved.Unresolved(protocol.KindExtra)
	return func(kind protocol.Kind) bool {
		return hasPast || kind == protocol.KindExtra && missingElsewhere || kind == protocol.KindMissing && extraElsewhere
	}
}

func (s *Discrepancies) loadLookups(ctx context.Context, wanted lookups) error {
	if len(wanted) == 0 {
		return nil
	}
	params := db.FindRelativesParams{LinkID: s.tx.Link.ID}
	inIndexOrder := func(a, b discrepancy.Object) int {
		return cmp.Or(cmp.Compare(a.EntityID, b.EntityID), cmp.Compare(a.UID, b.UID))
	}
	for _, object := range slices.SortedFunc(maps.Keys(wanted), inIndexOrder) {
		l := wanted[object]
		params.EntityIds = append(params.EntityIds, object.EntityID)
		params.Uids = append(params.Uids, object.UID)
		params.FirstPartitions = append(params.FirstPartitions, l.firstPartition)
		params.LastPartitions = append(params.LastPartitions, l.lastPartition)
		params.WantMissing = append(params.WantMissing, l.missing)
		params.WantExtra = append(params.WantExtra, l.extra)
	}
	entityIDs := slices.Compact(slices.Clone(params.EntityIds))
	if err := s.tx.Totals.Load(ctx, entityIDs); err != nil {
		return err
	}
	for _, standing := range s.tx.Totals.standings(entityIDs) {
		switch {
		case standing.Has(alwaysRelevant):
			params.Always = append(params.Always, int16(standing))
		case standing.Has(ledger.Resolved):
		case standing.Kind() == protocol.KindMissing:
			params.Missing = append(params.Missing, int16(standing))
		case standing.Kind() == protocol.KindExtra:
			params.Extra = append(params.Extra, int16(standing))
		}
	}
	rows, err := s.tx.queries.FindRelatives(ctx, params)
	return s.keepRows(ctx, rows, err)
}
