package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/protocol"
)

// NameFilter is the partition ids that lie between two bounds and match a LIKE pattern and, unless it is empty, a regular expression.
type NameFilter struct {
	first   string
	last    string
	pattern string
	search  string
}

// lastOfAll sorts after any text that a name can go on with.
var lastOfAll = strings.Repeat(string(unicode.MaxRune), protocol.MaxNameBytes/4+1)

var pathToLike = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`)

// NewNameFilter takes all of a client's filter but its entity.
func NewNameFilter(given protocol.PartitionFilter) (NameFilter, error) {
	filter := NameFilter{
		first:   given.Prefix,
		last:    given.Prefix + lastOfAll,
		pattern: pathToLike.Replace(cmp.Or(given.Path, "*")),
		search:  searchPattern(given.PathSearch),
	}
	if given.PartitionID != "" {
		filter.first = max(filter.first, given.PartitionID)
		filter.last = min(filter.last, given.PartitionID)
	}
	return filter, cmp.Or(protocol.CheckOptionalName("partition_id", given.PartitionID), protocol.CheckOptionalName("prefix", given.Prefix),
		protocol.CheckOptionalName("path", given.Path), protocol.CheckOptionalName("path_search", given.PathSearch))
}

var allNames = NameFilter{last: lastOfAll, pattern: "%"}

func (f NameFilter) isAll() bool { return f == allNames }

// PartitionFilter picks a page of partitions, in the order of their names and then their entities.
type PartitionFilter struct {
	Names  NameFilter
	Entity string
	State  protocol.PartitionState
	Run    string

	AfterName     string
	AfterEntityID int32
	Limit         int32
}

// List returns partitions to be shown. They are not kept.
func (s *Partitions) List(ctx context.Context, filter PartitionFilter) ([]*Partition, error) {
	entityID, err := s.tx.Entities.filter(ctx, filter.Entity)
	if err != nil {
		return nil, err
	}
	phases := []protocol.PartitionState{filter.State}
	switch filter.State {
	case "":
		phases = protocol.PartitionStates()
	case protocol.StateOverdue:
		phases = activePhases
	}
	params := db.ListPartitionsParams{
		LinkID:      s.tx.Link.ID,
		Phases:      phaseNames(phases),
		AfterName:   filter.Names.first,
		LastName:    filter.Names.last,
		Pattern:     filter.Names.pattern,
		NameSearch:  filter.Names.search,
		EntityID:    entityID,
		RunID:       filter.Run,
		ByAge:       filter.State == protocol.StateOverdue || round.IsActive(filter.State),
		OverdueOnly: filter.State == protocol.StateOverdue,
		Overdue:     s.tx.Clock.Overdue,
		PageSize:    filter.Limit,
	}
	if filter.AfterName >= filter.Names.first {
		params.AfterName = filter.AfterName
		params.AfterEntityID = filter.AfterEntityID
	}
	rows, err := s.tx.queries.ListPartitions(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("list partitions: %w", err)
	}
	return s.decode(ctx, rows)
}

// Outcomes returns the partitions under a prefix to be counted. They lack their Exchange and their ids, and are not kept.
func (s *Partitions) Outcomes(ctx context.Context, prefix string) ([]*Partition, error) {
	names, err := NewNameFilter(protocol.PartitionFilter{Prefix: prefix})
	if err != nil {
		return nil, err
	}
	found, err := s.tx.queries.ListOutcomes(ctx, db.ListOutcomesParams{LinkID: s.tx.Link.ID, FirstName: names.first, LastName: names.last})
	if err != nil {
		return nil, fmt.Errorf("read partitions: %w", err)
	}
	rows := make([]db.Partition, len(found))
	for i, row := range found {
		rows[i] = db.Partition{EntityID: row.EntityID, Name: row.Name, Phase: row.Phase, Since: row.Since, Requested: row.Requested, Outcome: row.Outcome}
	}
	return s.decode(ctx, rows)
}

// LoadMatching loads the partitions that pass a filter, and returns those that are not forgotten.
func (s *Partitions) LoadMatching(ctx context.Context, filter protocol.PartitionFilter) ([]*Partition, error) {
	names, err := NewNameFilter(filter)
	if err != nil {
		return nil, err
	}
	entityID, err := s.tx.Entities.filter(ctx, filter.Entity)
	if err != nil {
		return nil, err
	}
	keys, err := s.listKeys(ctx, names, entityID, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	ids := make([]int32, len(keys))
	for i, key := range keys {
		ids[i] = key.ID
	}
	if err := s.Load(ctx, ids); err != nil {
		return nil, err
	}
	var partitions []*Partition
	for _, id := range ids {
		if p := s.byID[id]; p.State.Position.Phase != round.Forgotten {
			partitions = append(partitions, p)
		}
	}
	return partitions, nil
}

func (s *Partitions) listKeys(ctx context.Context, names NameFilter, entityID, limit int32) ([]db.ListPartitionKeysRow, error) {
	keys, err := s.tx.queries.ListPartitionKeys(ctx, db.ListPartitionKeysParams{
		LinkID: s.tx.Link.ID, FirstName: names.first, LastName: names.last, Pattern: names.pattern, NameSearch: names.search,
		EntityID: entityID, PageSize: limit,
	})
	if err != nil {
		return nil, fmt.Errorf("find partitions: %w", err)
	}
	return keys, nil
}

var (
	activePhases   = []protocol.PartitionState{protocol.StateWaiting, protocol.StateNeedsItems}
	comparedPhases = []protocol.PartitionState{protocol.StateMatch, protocol.StateMismatch}
	endedPhases    = []protocol.PartitionState{protocol.StateMatch, protocol.StateMismatch, protocol.StateError}
)

func phaseNames(phases []protocol.PartitionState) []string {
	names := make([]string, len(phases))
	for i, phase := range phases {
		names[i] = string(phase)
	}
	return names
}

// listByAge returns up to limit partitions of each phase that entered it in a span of time.
func (s *Partitions) listByAge(ctx context.Context, phases []protocol.PartitionState, earliest, before time.Time, limit int32) ([]db.ListPartitionsByAgeRow, error) {
	rows, err := s.tx.queries.ListPartitionsByAge(ctx, db.ListPartitionsByAgeParams{
		LinkID: s.tx.Link.ID, Phases: phaseNames(phases), Earliest: earliest, Before: before, PageSize: limit,
	})
	if err != nil {
		return nil, fmt.Errorf("read partitions by age: %w", err)
	}
	return rows, nil
}

// TaskKinds lists every kind of task. Its order is stored, in TaskSet.
var TaskKinds = []protocol.TaskKind{protocol.TaskReport, protocol.TaskDigests, protocol.TaskItems, protocol.TaskRecheck, protocol.TaskBodies}

// TaskSet has a bit for each kind of task and each side.
type TaskSet int16

// With returns the set with one more.
func (s TaskSet) With(kind protocol.TaskKind, side protocol.Side) TaskSet {
	return s | 1<<(2*slices.Index(TaskKinds, kind)+slices.Index(compare.Sides[:], side))
}

// Has says whether the set has the side's tasks of a kind.
func (s TaskSet) Has(kind protocol.TaskKind, side protocol.Side) bool { return s.With(kind, side) == s }

// ListAsked returns, from an id on, the partitions that may have one of the wanted tasks, of one run or of any.
// It only spares the caller the others: what a partition asks is for its State.OpenTasks alone to say.
func (s *Partitions) ListAsked(ctx context.Context, wanted TaskSet, run string, firstID, limit int32) ([]*Partition, error) {
	params := db.ListAskedPartitionsParams{LinkID: s.tx.Link.ID, FirstID: firstID, Wanted: int16(wanted), RunID: run, PageSize: limit}
	var due []db.ListPartitionsByAgeRow
	var err error
	if wanted.Has(protocol.TaskReport, protocol.Source) || wanted.Has(protocol.TaskReport, protocol.Target) {
		params.Overdue = s.tx.Clock.Overdue
		due, err = s.listByAge(ctx, endedPhases, time.Time{}, s.tx.Clock.Due, 1)
		if err != nil {
			return nil, err
		}
	}
	var rows []db.Partition
	if len(due) == 0 {
		rows, err = s.tx.queries.ListAskedPartitions(ctx, params)
	} else {
		rows, err = s.tx.queries.ListAskedOrDuePartitions(ctx, db.ListAskedOrDuePartitionsParams{
			LinkID: params.LinkID, FirstID: firstID, Wanted: params.Wanted, RunID: run, Overdue: params.Overdue, Due: s.tx.Clock.Due, PageSize: limit,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("read partitions with tasks: %w", err)
	}
	return s.decode(ctx, rows)
}

// RunSettled says that the run has partitions, and that none of them has a round under way.
func (s *Partitions) RunSettled(ctx context.Context, run string) (bool, error) {
	settled, err := s.tx.queries.IsRunSettled(ctx, db.IsRunSettledParams{LinkID: s.tx.Link.ID, RunID: run, Overdue: s.tx.Clock.Overdue})
	if err != nil {
		return false, fmt.Errorf("read the state of a run: %w", err)
	}
	return settled, nil
}
