package reconcile

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// Partitions are counted along three axes, so that no overview has to read them.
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
type node struct{ axis, parent, name string }

var wholeLink = node{axis: axisLink, name: "all"}

// nodesOf gives the link, each branch on the way to the partition, its leaf, and its day.
func nodesOf(name string) []node {
	nodes := []node{wholeLink}
	for start, depth := 0, 1; start < len(name); depth++ {
		end := len(name)
		if slash := strings.IndexByte(name[start:], '/'); slash >= 0 && depth < treeDepth {
			end = start + slash + 1
		}
		nodes, start = append(nodes, node{axisTree, name[:start], name[start:end]}), end
	}
	if day := dayOf(name); day != "" {
		nodes = append(nodes, node{axis: axisDay, name: day})
	}
	return nodes
}

// dayOf is the last date in a partition's id, or empty.
func dayOf(name string) string {
	for at := len(name) - len(time.DateOnly); at >= 0; at-- {
		if day := name[at : at+len(time.DateOnly)]; day[4] == '-' && day[7] == '-' {
			if _, err := time.Parse(time.DateOnly, day); err == nil {
				return day
			}
		}
	}
	return ""
}

// census is what the totals know of a partition.
type census struct {
	position
	unresolved int64
}

func (p *partition) census() *census {
	if p.phase == forgotten {
		return nil
	}
	return &census{p.position, p.unresolved()}
}

// slot is 0 where age does not matter. So a requested partition counts as one too old to cover.
func (p position) slot(axis string) int64 {
	switch {
	case isActive(p.phase):
		return p.since.Truncate(activeSlot).Unix()
	case axis == axisLink && isCompared(p.phase) && !p.requested:
		return p.since.Truncate(comparedSlot).Unix()
	}
	return 0
}

type censusKey struct {
	node
	phase protocol.PartitionState
	slot  int64
}

type censusCount struct{ partitions, unresolved int64 }

type censusChanges map[censusKey]censusCount

// move counts a partition as after and no longer as before, and says by how many that changes the link's partitions.
func (c censusChanges) move(name string, before, after *census) (added int64) {
	nodes := nodesOf(name)
	count := func(as *census, sign int64) {
		if as == nil {
			return
		}
		added += sign
		for _, n := range nodes {
			key := censusKey{n, as.phase, as.slot(n.axis)}
			c[key] = censusCount{c[key].partitions + sign, c[key].unresolved + sign*as.unresolved}
		}
	}
	count(before, -1)
	count(after, 1)
	return added
}

func (b *book) saveCensus(ctx context.Context, changes censusChanges) error {
	params := db.AddPartitionTotalsParams{LinkID: b.link.ID}
	for key, count := range changes {
		if count != (censusCount{}) {
			params.Axes, params.Parents = append(params.Axes, key.axis), append(params.Parents, key.parent)
			params.Names, params.Phases = append(params.Names, key.name), append(params.Phases, string(key.phase))
			params.Slots, params.Partitions = append(params.Slots, key.slot), append(params.Partitions, count.partitions)
			params.Unresolved = append(params.Unresolved, count.unresolved)
		}
	}
	if len(params.Axes) == 0 {
		return nil
	}
	if err := b.q.AddPartitionTotals(ctx, params); err != nil {
		return fmt.Errorf("save the totals of partitions: %w", err)
	}
	if slices.Min(params.Partitions) >= 0 {
		return nil
	}
	if err := b.q.DropSpentPartitionTotals(ctx, b.link.ID); err != nil {
		return fmt.Errorf("drop spent totals of partitions: %w", err)
	}
	return nil
}

// headcount is a set of partitions by state.
type headcount struct {
	name       string
	states     map[protocol.PartitionState]int64
	unresolved int64
	covered    int64 // known only for the whole link
}

func newHeadcount(name string) *headcount {
	return &headcount{name: name, states: map[protocol.PartitionState]int64{}}
}

func (h *headcount) add(p position, o outcome, c clock) {
	h.states[p.state(c)]++
	h.unresolved += o.unresolved()
	if p.covers(c) {
		h.covered++
	}
}

// headcounts reads the totals of the first few nodes that follow after and share its axis and parent.
func (v *linkView) headcounts(ctx context.Context, after node, few int32) ([]*headcount, error) {
	rows, err := v.q.ListPartitionTotals(ctx, db.ListPartitionTotalsParams{
		LinkID: v.link.ID, Axis: after.axis, Parent: after.parent, After: after.name, PageSize: few,
	})
	if err != nil {
		return nil, fmt.Errorf("read the totals of partitions: %w", err)
	}
	overdueSlot, staleSlot := v.clock.overdue.Truncate(activeSlot), v.clock.stale.Truncate(comparedSlot)
	var counts []*headcount
	byNode := map[node]*headcount{}
	for _, row := range rows {
		n, state := node{after.axis, after.parent, row.Name}, protocol.PartitionState(row.Phase)
		if byNode[n] == nil {
			byNode[n] = newHeadcount(row.Name)
			counts = append(counts, byNode[n])
		}
		if isActive(state) && row.Slot < overdueSlot.Unix() {
			state = protocol.StateOverdue
		}
		if isCompared(state) && row.Slot != 0 && row.Slot >= staleSlot.Unix() {
			byNode[n].covered += row.Partitions
		}
		byNode[n].states[state] += row.Partitions
		byNode[n].unresolved += row.Unresolved
	}

	late, err := v.partitionsByAge(ctx, overdueSlot, v.clock.overdue, math.MaxInt32, protocol.StateWaiting, protocol.StateNeedsItems)
	for _, row := range late {
		for _, n := range nodesOf(row.Name) {
			if h, phase := byNode[n], protocol.PartitionState(row.Phase); h != nil {
				h.states[protocol.StateOverdue]++
				if h.states[phase]--; h.states[phase] == 0 {
					delete(h.states, phase)
				}
			}
		}
	}
	if err != nil || byNode[wholeLink] == nil {
		return counts, err
	}
	stale, err := v.partitionsByAge(ctx, staleSlot, v.clock.stale, math.MaxInt32, protocol.StateMatch, protocol.StateMismatch)
	for _, row := range stale {
		if !row.Requested {
			byNode[wholeLink].covered--
		}
	}
	return counts, err
}

// partitionsByAge gives up to most partitions of each phase that entered it in a span of time.
func (v *linkView) partitionsByAge(ctx context.Context, earliest, before time.Time, most int32, phases ...protocol.PartitionState) ([]db.ListPartitionsByAgeRow, error) {
	rows, err := v.q.ListPartitionsByAge(ctx, db.ListPartitionsByAgeParams{
		LinkID: v.link.ID, Phases: phaseNames(phases), Earliest: earliest, Before: before, PageSize: most,
	})
	if err != nil {
		return nil, fmt.Errorf("read partitions by age: %w", err)
	}
	return rows, nil
}

func phaseNames(phases []protocol.PartitionState) []string {
	names := make([]string, len(phases))
	for i, phase := range phases {
		names[i] = string(phase)
	}
	return names
}
