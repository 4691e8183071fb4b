package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/protocol"
)

// PartitionTotals counts partitions for the whole link, for each branch of their ids, and for each date in them,
// so that no overview has to read them.
type PartitionTotals struct{ tx *Tx }

const (
	axisLink = "link"
	axisTree = "tree"
	axisDay  = "day"
)

const (
	// treeDepth bounds the totals that one partition touches. The rest of a deeper id is its leaf.
	treeDepth = 16
	// Totals are kept by age in slots of these widths. Only the slot that a cut-off falls in is read row by row.
	activeSlot   = time.Minute
	comparedSlot = time.Hour
)

// node is something that partitions are counted under.
type node struct {
	axis   string
	parent string
	name   string
}

var wholeLink = node{axis: axisLink, name: "all"}

// nodesOf returns the link, each branch on the way to the partition, its leaf, and its day.
func nodesOf(name string) []node {
	nodes := []node{wholeLink}
	start := 0
	for depth := 1; start < len(name); depth++ {
		end := len(name)
		if slash := strings.IndexByte(name[start:], '/'); slash >= 0 && depth < treeDepth {
			end = start + slash + 1
		}
		nodes = append(nodes, node{axis: axisTree, parent: name[:start], name: name[start:end]})
		start = end
	}
	if day := DayOf(name); day != "" {
		nodes = append(nodes, node{axis: axisDay, name: day})
	}
	return nodes
}

// DayOf returns the last date in a partition's id, or "".
func DayOf(name string) string {
	for at := len(name) - len(time.DateOnly); at >= 0; at-- {
		if day := name[at : at+len(time.DateOnly)]; day[4] == '-' && day[7] == '-' {
			if _, err := time.Parse(time.DateOnly, day); err == nil {
				return day
			}
		}
	}
	return ""
}

// countedPartition is what the totals know of a partition.
type countedPartition struct {
	position   round.Position
	unresolved int64
	rows       int64
}

func countedAs(p *Partition) *countedPartition {
	if p.State.Position.Phase == round.Forgotten {
		return nil
	}
	return &countedPartition{position: p.State.Position, unresolved: p.Unresolved.Sum(), rows: comparedRowsOf(p.State.Outcome)}
}

// slotOf is 0 where age does not matter. So a requested partition counts as one too old to cover.
func slotOf(p round.Position, axis string) int64 {
	switch {
	case round.IsActive(p.Phase):
		return p.Since.Truncate(activeSlot).Unix()
	case axis == axisLink && round.IsCompared(p.Phase) && !p.Requested:
		return p.Since.Truncate(comparedSlot).Unix()
	}
	return 0
}

type totalsKey struct {
	node  node
	phase protocol.PartitionState
	slot  int64
}

type totalsChange struct {
	partitions int64
	unresolved int64
}

type totalsChanges map[totalsKey]totalsChange

// move counts a partition as after and no longer as before. It returns by how many that changes the link's partitions.
func (c totalsChanges) move(name string, before, after *countedPartition) int64 {
	nodes := nodesOf(name)
	return c.add(nodes, before, -1) + c.add(nodes, after, 1)
}

func (c totalsChanges) add(nodes []node, counted *countedPartition, sign int64) int64 {
	if counted == nil {
		return 0
	}
	for _, n := range nodes {
		key := totalsKey{node: n, phase: counted.position.Phase, slot: slotOf(counted.position, n.axis)}
		change := c[key]
		change.partitions += sign
		change.unresolved += sign * counted.unresolved
		c[key] = change
	}
	return sign
}

func (s *PartitionTotals) save(ctx context.Context, changes totalsChanges) error {
	params := db.AddPartitionTotalsParams{LinkID: s.tx.Link.ID}
	for key, change := range changes {
		if change == (totalsChange{}) {
			continue
		}
		params.Axes = append(params.Axes, key.node.axis)
		params.Parents = append(params.Parents, key.node.parent)
		params.Names = append(params.Names, key.node.name)
		params.Phases = append(params.Phases, string(key.phase))
		params.Slots = append(params.Slots, key.slot)
		params.Partitions = append(params.Partitions, change.partitions)
		params.Unresolved = append(params.Unresolved, change.unresolved)
	}
	if len(params.Axes) == 0 {
		return nil
	}
	if err := s.tx.queries.AddPartitionTotals(ctx, params); err != nil {
		return fmt.Errorf("save the totals of partitions: %w", err)
	}
	if slices.Min(params.Partitions) >= 0 {
		return nil
	}
	if err := s.tx.queries.DropSpentPartitionTotals(ctx, s.tx.Link.ID); err != nil {
		return fmt.Errorf("drop spent totals of partitions: %w", err)
	}
	return nil
}

// PartitionCount is a number of partitions by state.
type PartitionCount struct {
	Name       string
	States     map[protocol.PartitionState]int64
	Unresolved int64
	Covered    int64 // the totals know it only for the whole link
}

// NewPartitionCount returns the count of no partitions.
func NewPartitionCount(name string) *PartitionCount {
	return &PartitionCount{Name: name, States: map[protocol.PartitionState]int64{}}
}

// Add counts one more.
func (c *PartitionCount) Add(p *Partition, clock round.Clock) {
	c.States[p.State.Position.StateAt(clock)]++
	c.Unresolved += p.Unresolved.Sum()
	if p.State.Position.Covers(clock) {
		c.Covered++
	}
}

// Link counts all of the link's partitions.
func (s *PartitionTotals) Link(ctx context.Context) (*PartitionCount, error) {
	counts, err := s.list(ctx, node{axis: axisLink}, 1)
	if err != nil || len(counts) == 0 {
		return NewPartitionCount(wholeLink.name), err
	}
	stale := s.tx.Clock.Stale
	inStaleSlot, err := s.tx.Partitions.listByAge(ctx, comparedPhases, stale.Truncate(comparedSlot), stale, math.MaxInt32)
	for _, row := range inStaleSlot {
		if !row.Requested {
			counts[0].Covered--
		}
	}
	return counts[0], err
}

// Branches counts the first few branches under a prefix whose names follow after.
func (s *PartitionTotals) Branches(ctx context.Context, prefix, after string, limit int32) ([]*PartitionCount, error) {
	return s.list(ctx, node{axis: axisTree, parent: prefix, name: after}, limit)
}

// Days counts every date, oldest first.
func (s *PartitionTotals) Days(ctx context.Context) ([]*PartitionCount, error) {
	return s.list(ctx, node{axis: axisDay}, math.MaxInt32)
}

// list reads the totals of the first few nodes that follow after and share its axis and parent.
func (s *PartitionTotals) list(ctx context.Context, after node, limit int32) ([]*PartitionCount, error) {
	rows, err := s.tx.queries.ListPartitionTotals(ctx, db.ListPartitionTotalsParams{
		LinkID: s.tx.Link.ID, Axis: after.axis, Parent: after.parent, After: after.name, PageSize: limit,
	})
	if err != nil {
		return nil, fmt.Errorf("read the totals of partitions: %w", err)
	}
	overdueSlot := s.tx.Clock.Overdue.Truncate(activeSlot).Unix()
	staleSlot := s.tx.Clock.Stale.Truncate(comparedSlot).Unix()
	var counts []*PartitionCount
	byNode := map[node]*PartitionCount{}
	for _, row := range rows {
		n := node{axis: after.axis, parent: after.parent, name: row.Name}
		if byNode[n] == nil {
			byNode[n] = NewPartitionCount(row.Name)
			counts = append(counts, byNode[n])
		}
		state := protocol.PartitionState(row.Phase)
		if round.IsActive(state) && row.Slot < overdueSlot {
			state = protocol.StateOverdue
		}
		if round.IsCompared(state) && row.Slot != 0 && row.Slot >= staleSlot {
			byNode[n].Covered += row.Partitions
		}
		byNode[n].States[state] += row.Partitions
		byNode[n].Unresolved += row.Unresolved
	}
	return counts, s.countLatelyOverdue(ctx, byNode)
}

// countLatelyOverdue corrects the counts for the slot that the time-out falls in.
func (s *PartitionTotals) countLatelyOverdue(ctx context.Context, byNode map[node]*PartitionCount) error {
	overdue := s.tx.Clock.Overdue
	rows, err := s.tx.Partitions.listByAge(ctx, activePhases, overdue.Truncate(activeSlot), overdue, math.MaxInt32)
	for _, row := range rows {
		phase := protocol.PartitionState(row.Phase)
		for _, n := range nodesOf(row.Name) {
			count := byNode[n]
			if count == nil {
				continue
			}
			count.States[protocol.StateOverdue]++
			count.States[phase]--
			if count.States[phase] == 0 {
				delete(count.States, phase)
			}
		}
	}
	return err
}
