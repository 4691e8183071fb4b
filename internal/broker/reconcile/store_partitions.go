package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

func (v *linkView) decodePartition(row db.Partition) (*partition, error) {
	p := &partition{
		id: row.ID, entityID: row.EntityID, name: row.Name, entity: v.entities[row.EntityID], run: row.RunID,
		position: position{protocol.PartitionState(row.Phase), row.Since, row.Requested},
	}
	if err := json.Unmarshal([]byte(row.Outcome), &p.outcome); err != nil {
		return nil, fmt.Errorf("read the outcome of partition %q: %w", p.name, err)
	}
	if err := json.Unmarshal([]byte(row.Round), &p.round); err != nil {
		return nil, fmt.Errorf("read the round of partition %q: %w", p.name, err)
	}
	p.counted = p.census()
	return p, nil
}

// findPartitions adds to known those of ids that it lacks and that exist.
func (v *linkView) findPartitions(ctx context.Context, known map[int32]*partition, ids []int32) error {
	ids = slices.DeleteFunc(ids, func(id int32) bool { return known[id] != nil })
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	rows, err := v.q.FindPartitionsByID(ctx, db.FindPartitionsByIDParams{LinkID: v.link.ID, Ids: slices.Compact(ids)})
	if err != nil {
		return fmt.Errorf("read partitions: %w", err)
	}
	for _, row := range rows {
		if known[row.ID], err = v.decodePartition(row); err != nil {
			return err
		}
	}
	return nil
}

// partitionsOf gives the partition of each report, making those that are new.
func (b *book) partitionsOf(ctx context.Context, reports []*report) ([]*partition, error) {
	entityIDs, err := b.ensureEntities(ctx, reports)
	if err != nil {
		return nil, err
	}
	type key struct {
		entityID int32
		name     string
	}
	params := db.FindPartitionsByNameParams{LinkID: b.link.ID}
	for _, r := range reports {
		params.Names, params.EntityIds = append(params.Names, r.PartitionID), append(params.EntityIds, entityIDs[r.Entity])
	}
	rows, err := b.q.FindPartitionsByName(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read partitions: %w", err)
	}
	byName := make(map[key]*partition, len(reports))
	for _, row := range rows {
		if b.partitions[row.ID], err = b.decodePartition(row); err != nil {
			return nil, err
		}
		byName[key{row.EntityID, row.Name}] = b.partitions[row.ID]
	}

	found := make([]*partition, len(reports))
	for i, r := range reports {
		k := key{entityIDs[r.Entity], r.PartitionID}
		if byName[k] == nil {
			b.counters.LastPartition++
			p := &partition{id: b.counters.LastPartition, entityID: k.entityID, name: k.name, entity: r.Entity, position: position{phase: forgotten}}
			byName[k], b.partitions[p.id] = p, p
			p.isNew = true
		}
		found[i] = byName[k]
	}
	return found, nil
}

func (b *book) ensureEntities(ctx context.Context, reports []*report) (map[string]int32, error) {
	ids := make(map[string]int32, len(b.entities))
	for id, name := range b.entities {
		ids[name] = id
	}
	var unknown []string
	for _, r := range reports {
		if ids[r.Entity] == 0 {
			unknown = append(unknown, r.Entity)
		}
	}
	made, err := links.EntityIDs(ctx, b.tx, b.link.ID, unknown)
	for name, id := range made {
		ids[name], b.entities[id] = id, name
	}
	return ids, err
}

// savePartitions comes after saveDiscrepancies, which brings the tallies up to date.
func (b *book) savePartitions(ctx context.Context) error {
	params, changes := db.SavePartitionsParams{LinkID: b.link.ID}, censusChanges{}
	for _, id := range slices.Sorted(maps.Keys(b.partitions)) {
		p := b.partitions[id]
		if !p.dirty {
			continue
		}
		if isCompared(p.phase) {
			p.phase = protocol.StateMatch
			if len(p.Tally) > 0 {
				p.phase = protocol.StateMismatch
			}
		}
		b.counters.Partitions += changes.move(p.name, p.counted, p.census())

		outcome, err := json.Marshal(&p.outcome)
		if err != nil {
			return fmt.Errorf("encode the outcome of partition %q: %w", p.name, err)
		}
		round, err := json.Marshal(&p.round)
		if err != nil {
			return fmt.Errorf("encode the round of partition %q: %w", p.name, err)
		}
		params.Ids, params.EntityIds = append(params.Ids, p.id), append(params.EntityIds, p.entityID)
		params.Names, params.RunIds = append(params.Names, p.name), append(params.RunIds, p.run)
		params.Phases, params.Sinces = append(params.Phases, string(p.phase)), append(params.Sinces, p.since)
		params.Requested, params.Asks = append(params.Requested, p.requested), append(params.Asks, p.askBits())
		params.Outcomes, params.Rounds = append(params.Outcomes, string(outcome)), append(params.Rounds, string(round))
	}
	if len(params.Ids) == 0 {
		return nil
	}
	if err := b.q.SavePartitions(ctx, params); err != nil {
		return fmt.Errorf("save partitions: %w", err)
	}
	return b.saveCensus(ctx, changes)
}

// askBits sums up the tasks that do not depend on the time; under the zero clock nothing is late.
func (p *partition) askBits() (bits int16) {
	for _, task := range p.tasks(clock{}) {
		bits |= askBit(task.Kind, task.Side)
	}
	return bits
}

var taskKinds = []protocol.TaskKind{protocol.TaskReport, protocol.TaskDigests, protocol.TaskItems, protocol.TaskRecheck, protocol.TaskBodies}

func askBit(kind protocol.TaskKind, side protocol.Side) int16 {
	return 1 << (2*slices.Index(taskKinds, kind) + slices.Index(bothSides[:], side))
}
