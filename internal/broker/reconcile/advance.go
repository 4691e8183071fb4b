package reconcile

import (
	"context"
	"slices"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// message is a report or an answer, on its way to its partition's round.
type message struct {
	partition *store.Partition

	// question is the step (see store.Parts) under which the task that this answers is stored, or 0.
	question int64

	// receive is the round's pure move for this message.
	receive func(round.Input) (round.Result, error)
}

// receiveAndSave gives each message to its partition, takes the rounds as far as they go, saves, and shows the partitions.
func (s *Service) receiveAndSave(ctx context.Context, tx *store.Tx, messages []message) ([]protocol.Partition, error) {
	partitions := make([]*store.Partition, len(messages))
	for i, m := range messages {
		partitions[i] = m.partition
	}
	a := &advancer{tx: tx, sliceItems: s.SliceItems}
	for len(messages) > 0 {
		var err error
		messages, err = a.receive(ctx, messages)
		if err != nil {
			return nil, err
		}
	}
	if err := save(ctx, tx); err != nil {
		return nil, err
	}
	return partitionViews(ctx, tx, partitions)
}

// advancer moves the rounds of one call on. Small partitions move together, in a fixed number of statements. A large one moves
// alone, a slice at a time, and what is in memory is flushed between slices.
type advancer struct {
	tx         *store.Tx
	sliceItems int
	inMemory   int64 // items and discrepancies taken in since the latest flush
}

// receive gives messages to their rounds, and advances those that then can. A further message for such a round must
// wait for that: those are returned.
func (a *advancer) receive(ctx context.Context, messages []message) (later []message, err error) {
	questions := make([]int64, len(messages))
	for i, m := range messages {
		questions[i] = m.question
	}
	if err := a.tx.Parts.Load(ctx, questions); err != nil {
		return nil, err
	}
	var ready []*store.Partition
	var failures []discrepancy.Comparison
	busy := map[*store.Partition]bool{}
	for _, m := range messages {
		p := m.partition
		if busy[p] {
			later = append(later, m)
			continue
		}
		result, err := m.receive(a.tx.Parts.Input(a.sliceItems))
		if err != nil {
			return nil, err
		}
		a.tx.Partitions.Apply(p, &result)
		if result.Finding != nil {
			failures = append(failures, discrepancy.Comparison{Partition: p.Key(), Finding: result.Finding})
			a.tx.Activity.Compared(p.State.Run)
			busy[p] = true
		} else if p.State.Ready() {
			ready = append(ready, p)
			busy[p] = true
		}
	}
	if err := a.merge(ctx, failures); err != nil {
		return nil, err
	}
	return later, a.advanceAll(ctx, ready)
}

// advanceAll advances the rounds until each has ended or waits for a side.
func (a *advancer) advanceAll(ctx context.Context, ready []*store.Partition) error {
	for len(ready) > 0 {
		batch, size := a.nextBatch(ready)
		if a.inMemory > 0 && a.inMemory+size > a.batchLimit() {
			if err := a.flush(ctx); err != nil {
				return err
			}
		}
		a.inMemory += size
		if err := a.advance(ctx, batch); err != nil {
			return err
		}
		ready = slices.DeleteFunc(ready, func(p *store.Partition) bool { return !p.State.Ready() })
	}
	return nil
}

func (a *advancer) flush(ctx context.Context) error {
	a.inMemory = 0
	return a.tx.Flush(ctx)
}

// batchLimit is what one slice may hold: its items, and as many stored discrepancies.
func (a *advancer) batchLimit() int64 { return 2 * int64(a.sliceItems) }

// size is about how many items and discrepancies the partition's next move takes in. A large one fills a batch.
func (a *advancer) size(p *store.Partition) int64 {
	needs := p.State.Needs()
	if a.isLarge(p, needs) {
		return a.batchLimit()
	}
	return needs.Items + p.Unresolved.Sum()
}

// isLarge says that the partition cannot be taken in whole.
func (a *advancer) isLarge(p *store.Partition, needs round.Needs) bool {
	return needs.First != "" || max(needs.Items, p.Unresolved.Sum()) > int64(a.sliceItems)
}

// nextBatch returns the leading partitions that fit in memory together. A large one is alone in its batch.
func (a *advancer) nextBatch(ready []*store.Partition) (batch []*store.Partition, size int64) {
	for i, p := range ready {
		next := a.size(p)
		if i > 0 && max(size, next) >= a.batchLimit() || size+next > a.batchLimit() {
			return ready[:i], size
		}
		size += next
	}
	return ready, size
}

// advance makes one move of each round.
func (a *advancer) advance(ctx context.Context, batch []*store.Partition) error {
	slice, err := a.load(ctx, batch)
	if err != nil {
		return err
	}
	var comparisons []discrepancy.Comparison
	for _, p := range batch {
		in := a.tx.Parts.Input(a.sliceItems)
		if p.State.Needs().Slice {
			in.Slice = slice
			in.Earlier = a.tx.Discrepancies.Set.ToLookUp(p.ID, slice, p.State.Basis(), p.State.Run)
		}
		result := round.Advance(p.State, in)
		a.tx.Partitions.Apply(p, &result)
		a.tx.Activity.Compared(p.State.Run)
		if result.Finding != nil {
			comparisons = append(comparisons, discrepancy.Comparison{Partition: p.Key(), Finding: result.Finding})
		}
	}
	return a.merge(ctx, comparisons)
}

// load reads what the batch's next moves need. It returns the slice that they compare: all uids, unless the batch is a large partition.
func (a *advancer) load(ctx context.Context, batch []*store.Partition) (slice compare.Range, err error) {
	var steps, lists []int64
	var sliced []*store.Partition
	for _, p := range batch {
		needs := p.State.Needs()
		steps = append(steps, needs.Steps...)
		if !needs.Slice {
			continue
		}
		lists = append(lists, needs.Lists...)
		sliced = append(sliced, p)
		if a.isLarge(p, needs) {
			slice, err = a.nextSlice(ctx, p, needs)
			if err != nil {
				return slice, err
			}
		}
	}
	if err := a.tx.Parts.Take(ctx, lists, slice); err != nil {
		return slice, err
	}
	if err := a.tx.Parts.Load(ctx, steps); err != nil {
		return slice, err
	}
	return slice, a.tx.Discrepancies.LoadUnresolved(ctx, sliced, slice)
}

// nextSlice ends the slice where it has enough of the lists' items or of the stored discrepancies, whichever comes first.
func (a *advancer) nextSlice(ctx context.Context, p *store.Partition, needs round.Needs) (compare.Range, error) {
	byItems, err := a.tx.Parts.SliceEnd(ctx, needs.Lists, needs.First, round.SliceBlocks(a.sliceItems))
	if err != nil {
		return compare.Range{}, err
	}
	byDiscrepancies, err := a.tx.Discrepancies.SliceEnd(ctx, p, needs.First, a.sliceItems)
	return compare.Range{First: needs.First, Last: byItems}.EndingBy(byDiscrepancies), err
}
