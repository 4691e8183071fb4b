package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// partitionKey names a partition of a table.
type partitionKey struct {
	entity string
	id     string
}

// sampleRow returns the uid of a row that the source had in a partition. A partition that was empty at its scan has
// none, and the broker guards it.
func (p *Plan) sampleRow(table *pairing.Table, id string) string {
	return cmp.Or(p.newerSamples[partitionKey{table.Entity, id}], p.Audit.SampleRows[table.Entity][id])
}

// holdIfEmptied returns the extras that may be deleted. It holds those whose partition the source has emptied since its
// scan, as the broker would if it knew, unless an operator has approved them.
// The snapshot must be the one that confirmed the extras.
func (p *Plan) holdIfEmptied(ctx context.Context, snapshot connector.Snapshot, table *pairing.Table, extras []*protocol.Discrepancy) ([]*protocol.Discrepancy, error) {
	isApproved := func(d *protocol.Discrepancy) bool { return d.Decision != nil && d.Decision.Value == protocol.Approve }
	toCheck := map[string]bool{}
	for _, d := range extras {
		if !isApproved(d) && p.sampleRow(table, d.PartitionID) != "" {
			toCheck[d.PartitionID] = true
		}
	}
	empty, err := p.emptyPartitions(ctx, snapshot, table, toCheck)
	if err != nil {
		return nil, err
	}
	var passed []*protocol.Discrepancy
	for _, d := range extras {
		if isApproved(d) || !empty[d.PartitionID] {
			passed = append(passed, d)
			continue
		}
		p.Outcomes.Add(protocol.Outcome{Entity: table.Entity, UID: protocol.Text(*d.SourceUID), State: protocol.ObjectHeld, Message: protocol.GuardEmptySource})
	}
	return passed, nil
}

// errNoneIsEmpty stops a read that has found a row in every partition.
var errNoneIsEmpty = errors.New("every partition has a row")

// emptyPartitions returns those of the partitions in which the source has no row. It reads the table only for those
// whose sample row is gone.
func (p *Plan) emptyPartitions(ctx context.Context, snapshot connector.Snapshot, table *pairing.Table, partitions map[string]bool) (map[string]bool, error) {
	if p.newerSamples == nil {
		p.newerSamples = map[partitionKey]string{}
	}
	empty := maps.Clone(partitions)
	var b row.Builder
	see := func(r connector.Row) {
		table.Source.BuildNormal(&b, r.Values)
		id := string(table.AppendPartition(nil, &b))
		if empty[id] && !r.Outside {
			delete(empty, id)
			p.newerSamples[partitionKey{table.Entity, id}] = table.Source.FirstUID(r.Values)
		}
	}

	var uids []string
	for _, id := range slices.Sorted(maps.Keys(empty)) {
		uids = append(uids, p.sampleRow(table, id))
	}
	err := p.Audit.Source.Lookup(ctx, snapshot, table, uids, func(_ string, r connector.Row) error {
		see(r)
		return nil
	})
	if err != nil || len(empty) == 0 {
		return empty, err
	}

	var filter connector.Filter
	if len(table.Partition) > 0 && len(empty) <= audit.MaxFilteredPartitions {
		filter = table.Filter(protocol.Source, slices.Sorted(maps.Keys(empty)))
	}
	err = snapshot.Stream(ctx, table.Source, filter, func(r connector.Row) error {
		see(r)
		if len(empty) == 0 {
			return errNoneIsEmpty
		}
		return nil
	})
	if err != nil && !errors.Is(err, errNoneIsEmpty) {
		return nil, fmt.Errorf("see whether %s is empty on the source: %w", table.Entity, err)
	}
	return empty, nil
}
