package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sverka/internal/broker/ledger"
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

type lookups struct {
	byKey    map[int64]lookup // by Object.Key
	entities map[int32]bool
}

func newLookups() lookups { return lookups{byKey: map[int64]lookup{}, entities: map[int32]bool{}} }

// addMoved wants the halves of moved objects.
func (l lookups) addMoved(objects []discrepancy.Object) {
	for _, object := range objects {
		l.entities[object.EntityID] = true
		if _, wanted := l.byKey[object.Key()]; !wanted {
			l.byKey[object.Key()] = lookup{}
		}
	}
}

// addFault wants the object's past in the partition, and whatever would make a fault of the kind a move.
func (l lookups) addFault(p discrepancy.Partition, uid string, kind protocol.Kind) {
	key := p.Object(uid).Key()
	wanted := l.byKey[key]
	wanted.firstPartition = min(cmp.Or(wanted.firstPartition, p.ID), p.ID)
	wanted.lastPartition = max(wanted.lastPartition, p.ID)
	wanted.missing = wanted.missing || kind == protocol.KindExtra
	wanted.extra = wanted.extra || kind == protocol.KindMissing
	l.byKey[key] = wanted
	l.entities[p.EntityID] = true
}

// LoadOtherHalves puts into Set the other halves of its moved objects in the partitions.
func (s *Discrepancies) LoadOtherHalves(ctx context.Context, partitionIDs []int32) error {
	wanted := newLookups()
	for _, id := range partitionIDs {
		wanted.addMoved(s.Set.Moved(id))
	}
	return s.loadLookups(ctx, wanted)
}

// LoadRelatives puts into Set all that the comparisons could reopen or join, and the faults of their partitions as a whole.
// Set must already have the unresolved discrepancies of the objects that they checked.
func (s *Discrepancies) LoadRelatives(ctx context.Context, comparisons []discrepancy.Comparison) error {
	var entityIDs []int32
	for _, c := range comparisons {
		if len(c.Finding.Faults) > 0 {
			entityIDs = append(entityIDs, c.Partition.EntityID)
		}
	}
	if err := s.tx.Totals.Load(ctx, entityIDs); err != nil {
		return err
	}
	wanted := newLookups()
	for _, c := range comparisons {
		p := s.tx.Partitions.Get(c.Partition.ID)
		hasOwnFault := p.Unresolved.Count(func(s ledger.Standing) bool { return discrepancy.IsOfPartition(s.Kind()) }) > 0
		if hasOwnFault && !s.complete[p.ID] || c.Finding.Partial {
			wanted.addFault(c.Partition, "", protocol.KindPartitionMismatch)
		}
		mayHaveRelatives := s.relativesTest(p)
		for i := range c.Finding.Faults {
			fault := &c.Finding.Faults[i]
			if mayHaveRelatives(fault.Kind) && !s.Set.HasUnresolved(c.Partition, fault) {
				wanted.addFault(c.Partition, fault.UID, fault.Kind)
			}
		}
		wanted.addMoved(s.Set.Moved(p.ID))
	}
	return s.loadLookups(ctx, wanted)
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
		if discrepancy.IsOfPartition(kind) {
			return !p.isNew
		}
		return hasPast || kind == protocol.KindExtra && missingElsewhere || kind == protocol.KindMissing && extraElsewhere
	}
}

func (s *Discrepancies) loadLookups(ctx context.Context, wanted lookups) error {
	if len(wanted.byKey) == 0 {
		return nil
	}
	if err := s.tx.Totals.Load(ctx, slices.Collect(maps.Keys(wanted.entities))); err != nil {
		return err
	}
	params := db.FindRelativesParams{LinkID: s.tx.Link.ID, ObjectKeys: slices.Sorted(maps.Keys(wanted.byKey))}
	for _, key := range params.ObjectKeys {
		l := wanted.byKey[key]
		params.FirstPartitions = append(params.FirstPartitions, l.firstPartition)
		params.LastPartitions = append(params.LastPartitions, l.lastPartition)
		params.WantMissing = append(params.WantMissing, l.missing)
		params.WantExtra = append(params.WantExtra, l.extra)
	}
	standings := discrepancy.Counts{}
	for id := range wanted.entities {
		maps.Copy(standings, s.tx.Totals.counts[id])
	}
	for standing := range standings {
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
