package reconcile

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/internal/db"
)

// updateBatch bounds the rows of one statement, far below PostgreSQL's limit on the size of a message.
const updateBatch = 50_000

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
		found[i] = d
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

// loadObjects completes the register for the objects: every partition's discrepancies of them, resolved ones too.
func (b *book) loadObjects(ctx context.Context, objects []object) error {
	var keys []int64
	for _, o := range objects {
		if !b.probed[o] {
			b.probed[o], keys = true, append(keys, o.key())
		}
	}
	if len(keys) == 0 {
		return nil
	}
	slices.Sort(keys)
	found, err := decodeDiscrepancies(b.q.FindByObject(ctx, db.FindByObjectParams{LinkID: b.link.ID, ObjectKeys: keys}))
	if err != nil {
		return err
	}
	return b.admit(ctx, found)
}

func (b *book) saveDiscrepancies(ctx context.Context) error {
	var fresh []db.InsertDiscrepanciesParams
	var changed []*discrepancy
	for _, d := range b.register.all {
		if !d.dirty {
			continue
		}
		b.recount(d)
		if !d.isNew {
			changed = append(changed, d)
			continue
		}
		record, err := d.encode()
		if err != nil {
			return err
		}
		row := db.InsertDiscrepanciesParams{
			LinkID: b.link.ID, ID: d.id, Change: b.counters.Change, ObjectKey: d.key(), CreatedAt: d.createdAt, ChangedAt: d.changedAt,
			PartitionID: d.partitionID, EntityID: d.entityID, Standing: int16(d.standing), Label: d.label, RunID: d.run, Record: record,
		}
		if !isWhole(d.kind()) {
			row.Uid = d.uid
		}
		fresh = append(fresh, row)
	}
	if len(fresh) > 0 {
		if _, err := b.q.InsertDiscrepancies(ctx, fresh); err != nil {
			return fmt.Errorf("open discrepancies: %w", err)
		}
	}
	for some := range slices.Chunk(changed, updateBatch) {
		if err := b.updateDiscrepancies(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

func (b *book) updateDiscrepancies(ctx context.Context, changed []*discrepancy) error {
	params := db.UpdateDiscrepanciesParams{LinkID: b.link.ID, Change: b.counters.Change}
	for _, d := range changed {
		record, err := d.encode()
		if err != nil {
			return err
		}
		params.PartitionIds, params.Ids = append(params.PartitionIds, d.partitionID), append(params.Ids, d.id)
		params.ChangedAts, params.Standings = append(params.ChangedAts, d.changedAt), append(params.Standings, int16(d.standing))
		params.Labels, params.RunIds = append(params.Labels, d.label), append(params.RunIds, d.run)
		params.Records = append(params.Records, record)
	}
	if err := b.q.UpdateDiscrepancies(ctx, params); err != nil {
		return fmt.Errorf("save discrepancies: %w", err)
	}
	return nil
}

func (d *discrepancy) encode() (string, error) {
	record, err := json.Marshal(&d.record)
	if err != nil {
		return "", fmt.Errorf("encode discrepancy %d: %w", d.id, err)
	}
	return string(record), nil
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
