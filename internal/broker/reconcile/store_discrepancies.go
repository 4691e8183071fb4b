package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// writeBatch bounds the rows that are encoded at once.
const writeBatch = 50_000

func decodeDiscrepancies(rows []db.Discrepancy, err error) ([]*discrepancy, error) {
	if err != nil {
		return nil, fmt.Errorf("read discrepancies: %w", err)
	}
	found := make([]*discrepancy, len(rows))
	for i, row := range rows {
		d := &discrepancy{
			id: row.ID, partitionID: row.PartitionID, object: object{row.EntityID, row.Uid}, label: row.Label, run: row.RunID,
			standing: ledger.Standing(row.Standing), counted: ledger.Standing(row.Standing),
			createdAt: row.CreatedAt, changedAt: row.ChangedAt,
		}
		if isWhole(d.kind()) {
			d.uid = wholeUID(d.partitionID)
		}
		if err := json.Unmarshal([]byte(row.Record), &d.record); err != nil {
			return nil, fmt.Errorf("read discrepancy %d: %w", d.id, err)
		}
		found[i], rows[i].Record = d, "" // a million records should not be in memory twice
	}
	return found, nil
}

// findDiscrepancies gives them in the order asked, or a 404 problem for the first that does not exist.
func (v *linkView) findDiscrepancies(ctx context.Context, addresses []address) ([]*discrepancy, error) {
	if len(addresses) == 0 {
		return nil, nil
	}
	params := db.FindDiscrepanciesParams{LinkID: v.link.ID}
	for _, a := range addresses {
		params.PartitionIds, params.Ids = append(params.PartitionIds, a.partition), append(params.Ids, a.n)
	}
	rows, err := decodeDiscrepancies(v.q.FindDiscrepancies(ctx, params))
	if err != nil {
		return nil, err
	}
	byAddress := make(map[address]*discrepancy, len(rows))
	for _, d := range rows {
		byAddress[address{v.link.ID, d.partitionID, d.id}] = d
	}
	found := make([]*discrepancy, len(addresses))
	for i, a := range addresses {
		if found[i] = byAddress[a]; found[i] == nil {
			return nil, noDiscrepancy(a.format(discrepancyPrefix))
		}
	}
	return found, nil
}

// admit puts loaded discrepancies into the register, with the partitions that a change to them would touch.
// Each entry of found becomes the register's copy.
func (b *book) admit(ctx context.Context, found []*discrepancy) error {
	var ids []int32
	for i, d := range found {
		if found[i] = b.register.add(d); !d.resolved() {
			ids = append(ids, d.partitionID)
		}
	}
	return b.findPartitions(ctx, b.partitions, ids)
}

// loadUnresolved completes the register for the partitions.
func (b *book) loadUnresolved(ctx context.Context, partitions []*partition) error {
	var ids []int32
	for _, p := range partitions {
		if !b.complete[p.id] && len(p.Tally) > 0 {
			ids = append(ids, p.id)
		}
		b.complete[p.id] = true
	}
	if len(ids) == 0 {
		return nil
	}
	found, err := decodeDiscrepancies(b.q.FindUnresolved(ctx, db.FindUnresolvedParams{
		LinkID: b.link.ID, PartitionIds: ids, Resolved: int16(ledger.Resolved),
	}))
	if err != nil {
		return err
	}
	return b.admit(ctx, found)
}

// lookup is which stored discrepancies of an object are wanted, beside those that are moved or were accepted.
type lookup struct {
	first, last    int32 // all of these partitions
	missing, extra bool  // the unresolved of that kind, in any partition
}

type lookups map[int64]lookup // by object.key

// moved wants the members of moved objects.
func (l lookups) moved(objects ...object) lookups {
	for _, o := range objects {
		if _, ok := l[o.key()]; !ok {
			l[o.key()] = lookup{}
		}
	}
	return l
}

// fault wants the object's past in the partition, and whatever would make a fault of the kind a move.
func (l lookups) fault(o object, partitionID int32, kind protocol.Kind) {
	was := l[o.key()]
	l[o.key()] = lookup{
		first: min(cmp.Or(was.first, partitionID), partitionID), last: max(was.last, partitionID),
		missing: was.missing || kind == protocol.KindExtra, extra: was.extra || kind == protocol.KindMissing,
	}
}

func (b *book) loadRelatives(ctx context.Context, wanted lookups) error {
	if len(wanted) == 0 {
		return nil
	}
	params := db.FindRelativesParams{LinkID: b.link.ID, ObjectKeys: slices.Sorted(maps.Keys(wanted))}
	for _, key := range params.ObjectKeys {
		l := wanted[key]
		params.FirstPartitions, params.LastPartitions = append(params.FirstPartitions, l.first), append(params.LastPartitions, l.last)
		params.WantMissing, params.WantExtra = append(params.WantMissing, l.missing), append(params.WantExtra, l.extra)
	}
	for s := range b.totals.standings() {
		switch {
		case s.Has(ledger.Moved | ledger.Accepted | ledger.Lapsed):
			params.Always = append(params.Always, int16(s))
		case !s.Has(ledger.Resolved) && s.Kind() == protocol.KindMissing:
			params.Missing = append(params.Missing, int16(s))
		case !s.Has(ledger.Resolved) && s.Kind() == protocol.KindExtra:
			params.Extra = append(params.Extra, int16(s))
		}
	}
	found, err := decodeDiscrepancies(b.q.FindRelatives(ctx, params))
	if err != nil {
		return err
	}
	return b.admit(ctx, found)
}

func (b *book) saveDiscrepancies(ctx context.Context) error {
	var changed []*discrepancy
	for _, d := range b.register.all {
		if d.dirty {
			b.recount(d)
			changed = append(changed, d)
		}
	}
	for some := range slices.Chunk(changed, writeBatch) {
		if err := b.writeDiscrepancies(ctx, some); err != nil {
			return fmt.Errorf("save discrepancies: %w", err)
		}
	}
	return nil
}

func (b *book) writeDiscrepancies(ctx context.Context, changed []*discrepancy) error {
	old, rows := db.DeleteDiscrepanciesParams{LinkID: b.link.ID}, make([]db.InsertDiscrepanciesParams, len(changed))
	for i, d := range changed {
		record, err := json.Marshal(&d.record)
		if err != nil {
			return err
		}
		rows[i] = db.InsertDiscrepanciesParams{
			LinkID: b.link.ID, ID: d.id, Change: b.counters.Change, ObjectKey: d.key(), CreatedAt: d.createdAt, ChangedAt: d.changedAt,
			PartitionID: d.partitionID, EntityID: d.entityID, Standing: int16(d.standing), Label: d.label, RunID: d.run, Record: string(record),
		}
		if !isWhole(d.kind()) {
			rows[i].Uid = d.uid
		}
		if !d.isNew {
			old.PartitionIds, old.Ids = append(old.PartitionIds, d.partitionID), append(old.Ids, d.id)
		}
	}
	if len(old.Ids) > 0 {
		if err := b.q.DeleteDiscrepancies(ctx, old); err != nil {
			return err
		}
	}
	_, err := b.q.InsertDiscrepancies(ctx, rows)
	return err
}

// recount moves a discrepancy to its present standing, in the link's totals and in its partition's tally.
func (b *book) recount(d *discrepancy) {
	count := func(standing ledger.Standing, n int64) {
		b.added[group{d.entityID, standing}] += n
		if standing.Has(ledger.Resolved) {
			return
		}
		p := b.partitions[d.partitionID]
		if p.Tally == nil {
			p.Tally = map[ledger.Standing]int64{}
		}
		if p.Tally[standing] += n; p.Tally[standing] == 0 {
			delete(p.Tally, standing)
		}
		p.dirty = true
	}
	if d.isNew {
		count(d.standing, 1)
	} else if d.standing != d.counted {
		count(d.counted, -1)
		count(d.standing, 1)
	}
}
