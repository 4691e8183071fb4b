package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/protocol"
)

// Partition is the unit of comparison.
type Partition struct {
	ID       int32
	EntityID int32
	Name     string
	Entity   string
	State    round.State
	// Unresolved counts its discrepancies as of the latest Flush.
	Unresolved discrepancy.Counts

	// filedUnder stands for it in the index of uids. It is its id, or its entity's negated: see isWhole.
	filedUnder int32

	counted *countedPartition // how the totals count it now; nil if they do not
	isNew   bool              // and no discrepancy of it has been flushed
	dirty   bool
}

// Key names the partition to the rules of discrepancies.
func (p *Partition) Key() discrepancy.Partition {
	return discrepancy.Partition{ID: p.ID, EntityID: p.EntityID}
}

// isWhole says that a partition bears its entity's name, as that of a table which is not partitioned does. Its discrepancies are
// found through the entity, which spares each two indexes. The entity may still have other partitions.
func isWhole(filedUnder int32) bool { return filedUnder < 0 }

// storedOutcome is the JSON of the column outcome.
type storedOutcome struct {
	round.Outcome

	Unresolved discrepancy.Counts `json:"tally,omitempty"`
}

// Partitions is the partitions that the call has loaded by name or id. Lists of them are in partition_lists.go.
type Partitions struct {
	tx   *Tx
	byID map[int32]*Partition
}

func newPartitions(tx *Tx) *Partitions { return &Partitions{tx: tx, byID: map[int32]*Partition{}} }

// Get returns a loaded partition, or nil.
func (s *Partitions) Get(id int32) *Partition { return s.byID[id] }

// Name returns the name of a loaded partition.
func (s *Partitions) Name(id int32) string { return s.byID[id].Name }

// Apply gives a partition the result of a move of its round.
func (s *Partitions) Apply(p *Partition, result *round.Result) {
	p.State = result.State
	p.dirty = true
	s.tx.Parts.apply(result)
}

// decode reads rows, with their entities. A row whose Round is empty gives a partition without its Exchange.
func (s *Partitions) decode(ctx context.Context, rows []db.Partition) ([]*Partition, error) {
	entityIDs := make([]int32, len(rows))
	for i := range rows {
		entityIDs[i] = rows[i].EntityID
	}
	if err := s.tx.Entities.loadIDs(ctx, entityIDs); err != nil {
		return nil, err
	}
	partitions := make([]*Partition, len(rows))
	for i := range rows {
		row := &rows[i]
		var outcome storedOutcome
		if err := json.Unmarshal([]byte(row.Outcome), &outcome); err != nil {
			return nil, fmt.Errorf("read the outcome of partition %q: %w", row.Name, err)
		}
		p := &Partition{ID: row.ID, EntityID: row.EntityID, Name: row.Name, Entity: s.tx.Entities.Name(row.EntityID), Unresolved: outcome.Unresolved}
		p.filedUnder = row.FiledUnder
		p.State.Position = round.Position{Phase: protocol.PartitionState(row.Phase), Since: row.Since, Requested: row.Requested}
		p.State.Run = row.RunID
		p.State.Outcome = outcome.Outcome
		if row.Round != "" {
			if err := json.Unmarshal([]byte(row.Round), &p.State.Exchange); err != nil {
				return nil, fmt.Errorf("read the round of partition %q: %w", row.Name, err)
			}
		}
		p.counted = countedAs(p)
		partitions[i] = p
	}
	return partitions, nil
}

func (s *Partitions) keep(ctx context.Context, rows []db.Partition) error {
	partitions, err := s.decode(ctx, rows)
	for _, p := range partitions {
		if s.byID[p.ID] == nil {
			s.byID[p.ID] = p
		}
	}
	return err
}

// Load reads those of the partitions that exist.
func (s *Partitions) Load(ctx context.Context, ids []int32) error {
	ids = distinctAbsent(ids, s.byID)
	if len(ids) == 0 {
		return nil
	}
	rows, err := s.tx.queries.FindPartitionsByID(ctx, db.FindPartitionsByIDParams{LinkID: s.tx.Link.ID, Ids: ids})
	if err != nil {
		return fmt.Errorf("read partitions: %w", err)
	}
	return s.keep(ctx, rows)
}

// PartitionName is what a client calls a partition.
type PartitionName struct {
	Name   string
	Entity string
}

// Ensure returns the partition of each name, and makes those that are new.
func (s *Partitions) Ensure(ctx context.Context, names []PartitionName) ([]*Partition, error) {
	if err := s.loadByName(ctx, names); err != nil {
		return nil, err
	}
	byName := make(map[PartitionName]*Partition, len(names))
	for _, p := range s.byID {
		byName[PartitionName{Name: p.Name, Entity: p.Entity}] = p
	}
	partitions := make([]*Partition, len(names))
	for i, name := range names {
		if byName[name] == nil {
			byName[name] = s.add(name)
		}
		partitions[i] = byName[name]
	}
	return partitions, nil
}

func (s *Partitions) add(name PartitionName) *Partition {
	s.tx.counters.LastPartition++
	p := &Partition{ID: s.tx.counters.LastPartition, EntityID: s.tx.Entities.ids[name.Entity], Name: name.Name, Entity: name.Entity, isNew: true}
	p.State.Position.Phase = round.Forgotten
	p.filedUnder = p.ID
	if name.Name == name.Entity {
		p.filedUnder = -p.EntityID
	}
	s.byID[p.ID] = p
	return p
}

func (s *Partitions) loadByName(ctx context.Context, names []PartitionName) error {
	entities := make([]string, len(names))
	for i, name := range names {
		entities[i] = name.Entity
	}
	if err := s.tx.Entities.ensure(ctx, entities); err != nil {
		return err
	}
	params := db.FindPartitionsByNameParams{LinkID: s.tx.Link.ID}
	for _, name := range names {
		params.Names = append(params.Names, name.Name)
		params.EntityIds = append(params.EntityIds, s.tx.Entities.ids[name.Entity])
	}
	rows, err := s.tx.queries.FindPartitionsByName(ctx, params)
	if err != nil {
		return fmt.Errorf("read partitions: %w", err)
	}
	return s.keep(ctx, rows)
}

// save comes after the discrepancies' flush, which brings the counts of the unresolved up to date.
func (s *Partitions) save(ctx context.Context) error {
	params := db.SavePartitionsParams{LinkID: s.tx.Link.ID}
	changes := totalsChanges{}
	var addedRows int64
	for _, id := range slices.Sorted(maps.Keys(s.byID)) {
		p := s.byID[id]
		if !p.dirty {
			continue
		}
		p.State.Position = p.State.Position.WithVerdict(len(p.Unresolved) > 0)
		s.tx.counters.Partitions += changes.move(p.Name, p.counted, countedAs(p))
		addedRows += countedAs(p).comparedRows() - p.counted.comparedRows()
		if err := appendPartition(&params, p); err != nil {
			return err
		}
	}
	if len(params.Ids) == 0 {
		return nil
	}
	if err := s.tx.queries.SavePartitions(ctx, params); err != nil {
		return fmt.Errorf("save partitions: %w", err)
	}
	if err := s.tx.PartitionTotals.addComparedRows(ctx, addedRows); err != nil {
		return err
	}
	return s.tx.PartitionTotals.save(ctx, changes)
}

func appendPartition(params *db.SavePartitionsParams, p *Partition) error {
	outcome, err := json.Marshal(&storedOutcome{Outcome: p.State.Outcome, Unresolved: p.Unresolved})
	if err != nil {
		return fmt.Errorf("encode the outcome of partition %q: %w", p.Name, err)
	}
	exchange, err := json.Marshal(&p.State.Exchange)
	if err != nil {
		return fmt.Errorf("encode the round of partition %q: %w", p.Name, err)
	}
	var asked TaskSet
	for _, task := range p.State.OpenTasks(round.Clock{}) { // under the zero clock nothing is late
		asked = asked.With(task.Kind, task.Side)
	}
	params.Ids = append(params.Ids, p.ID)
	params.EntityIds = append(params.EntityIds, p.EntityID)
	params.FiledUnder = append(params.FiledUnder, p.filedUnder)
	params.Names = append(params.Names, p.Name)
	params.RunIds = append(params.RunIds, p.State.Run)
	params.Phases = append(params.Phases, string(p.State.Position.Phase))
	params.Sinces = append(params.Sinces, p.State.Position.Since)
	params.Requested = append(params.Requested, p.State.Position.Requested)
	params.Asks = append(params.Asks, int16(asked))
	params.Outcomes = append(params.Outcomes, string(outcome))
	params.Rounds = append(params.Rounds, string(exchange))
	return nil
}
