// Package review turns a plan into what a person can read and approve before it is written: each change with the
// target's row beside the source's. It does for itself what the broker does for a repair's packets: it asks what is held,
// and brings in the parents that the target lacks.
package review

import (
	"context"
	"slices"
	"strings"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/plan"
	"sverka/internal/agent/planfile"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// A page is the changes that are looked up together.
const (
	pageRows  = protocol.MaxLimit
	pageBytes = 8 << 20
)

// Output takes a plan's changes. Those of one batch may need any order, or to be written together; the batches are in order.
type Output interface {
	Begin(ctx context.Context, run string, target connector.Database, views []*connector.View) error
	WriteBatch(ctx context.Context, changes []planfile.Change) error
	End(ctx context.Context) error

	// BatchSize is the size at which a batch is to end. Linked says that its last rows may refer to those that follow.
	BatchSize(linked bool) (rows, bytes int)
}

// Sink is the plan.Sink of `sync --plan` and `sync --sql`. Close ends its output.
type Sink struct {
	Audit  *audit.Audit
	Target *side.Side
	Output Output

	// Counter says which policy holds, and gets the counts and the rows that are left out.
	Counter *plan.Counter

	step      plan.Step
	page      []plan.Change
	pageSize  int
	batch     []planfile.Change
	batchSize int

	parents parentFinder
	copies  map[copiesID]int // how many the target will have, once the changes so far are written
}

// BeginStep implements plan.Sink.
func (s *Sink) BeginStep(step plan.Step) { s.step = step }

// Add implements plan.Sink.
func (s *Sink) Add(ctx context.Context, change plan.Change) error {
	isFull := len(s.page) >= pageRows || s.pageSize >= pageBytes
	if isFull && !change.Joins(s.page[len(s.page)-1].Group) { // a batch may end with the page
		if err := s.EndStep(ctx); err != nil {
			return err
		}
	}
	s.page = append(s.page, change)
	s.pageSize += sizeOf(change.Row.Values)
	return nil
}

// EndStep implements plan.Sink.
func (s *Sink) EndStep(ctx context.Context) error {
	changes := s.page
	s.page = nil
	s.pageSize = 0
	changes, err := s.withParents(ctx, changes)
	if err != nil || len(changes) == 0 {
		return err
	}
	if s.step.Kind == plan.Objects { // so that each table takes one lookup
		slices.SortStableFunc(changes, func(a, b plan.Change) int { return strings.Compare(a.Table.Entity, b.Table.Entity) })
	}
	if err := s.addToBatch(ctx, changes); err != nil {
		return err
	}
	rows, bytes := s.Output.BatchSize(s.step.Linked)
	if len(s.batch) < rows && s.batchSize < bytes {
		return nil
	}
	return s.endBatch(ctx)
}

// Close writes what is left, and ends the output.
func (s *Sink) Close(ctx context.Context) error {
	if err := s.endBatch(ctx); err != nil {
		return err
	}
	return s.Output.End(ctx)
}

func (s *Sink) endBatch(ctx context.Context) error {
	batch := s.batch
	s.batch = nil
	s.batchSize = 0
	if len(batch) == 0 {
		return nil
	}
	return s.Output.WriteBatch(ctx, batch)
}

func sizeOf(values []row.Value) int {
	size := 0
	for _, value := range values {
		size += len(value.Text)
	}
	return size
}
