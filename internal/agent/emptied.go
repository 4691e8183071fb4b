package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// witnesses has, by entity and partition id, the uid of a row that the source had there. Finding that row again shows
// cheaply that the partition has not been emptied. One that was empty at its scan has none, and the broker guards it.
type witnesses map[string]map[string]string

// witnesses picks them for the tables that may have rows to delete.
func (v *survey) witnesses(summary map[string]protocol.EntitySummary) witnesses {
	all := witnesses{}
	for entity, scan := range v.tables {
		if summary[entity].Open[protocol.KindExtra]+summary[entity].Accepted == 0 {
			continue
		}
		all[entity] = map[string]string{}
		for id, p := range scan.partitions {
			if p.count > 0 {
				all[entity][id] = p.witness
			}
		}
	}
	return all
}

// holdIfEmptied returns the extras that may go on to the broker. It holds those whose partition the source has emptied
// since its scan, as the broker would if it knew, unless an operator has approved them.
// The snapshot must be the one that confirmed the extras.
func (s *source) holdIfEmptied(ctx context.Context, snapshot connector.Snapshot, t *pairing.Table, extras []*protocol.Discrepancy) ([]*protocol.Discrepancy, error) {
	approved := func(d *protocol.Discrepancy) bool { return d.Decision != nil && d.Decision.Value == protocol.Approve }
	empty := map[string]bool{}
	for _, d := range extras {
		if !approved(d) && s.witnesses[t.Entity][d.PartitionID] != "" {
			empty[d.PartitionID] = true
		}
	}
	if err := s.dropInhabited(ctx, snapshot, t, empty); err != nil {
		return nil, err
	}
	var passed []*protocol.Discrepancy
	for _, d := range extras {
		if approved(d) || !empty[d.PartitionID] {
			passed = append(passed, d)
			continue
		}
		s.troubles.add(protocol.Outcome{Entity: t.Entity, UID: protocol.Text(*d.SourceUID), State: protocol.ObjectHeld, Message: protocol.GuardEmptySource})
	}
	return passed, nil
}

// errAllInhabited stops a read that has found a row in every partition.
var errAllInhabited = errors.New("every partition has a row")

// dropInhabited removes from a set of partitions each in which the source has a row. It reads the table only for those
// whose witness is gone.
func (s *source) dropInhabited(ctx context.Context, snapshot connector.Snapshot, t *pairing.Table, partitions map[string]bool) error {
	known := s.witnesses[t.Entity]
	var b row.Builder
	see := func(r connector.Row) {
		t.Source.Build(&b, r.Values)
		id := string(t.AppendPartition(nil, &b))
		if partitions[id] && !r.Outside {
			delete(partitions, id)
			known[id] = firstUID(t.Source, r.Values)
		}
	}

	var uids []string
	for _, id := range slices.Sorted(maps.Keys(partitions)) {
		uids = append(uids, known[id])
	}
	err := s.lookup(ctx, snapshot, t, uids, func(_ string, r connector.Row) error {
		see(r)
		return nil
	})
	if err != nil || len(partitions) == 0 {
		return err
	}

	var filter connector.Filter
	if len(t.Partition) > 0 && len(partitions) <= maxScoped {
		filter = t.Filter(protocol.Source, slices.Sorted(maps.Keys(partitions)))
	}
	err = snapshot.Stream(ctx, t.Source, filter, func(r connector.Row) error {
		see(r)
		if len(partitions) == 0 {
			return errAllInhabited
		}
		return nil
	})
	if err != nil && !errors.Is(err, errAllInhabited) {
		return fmt.Errorf("see whether %s is empty on the source: %w", t.Entity, err)
	}
	return nil
}
