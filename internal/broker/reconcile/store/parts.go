package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/broker/reconcile/round"
)

// pieceBytes is as much of a part as fits one of PostgreSQL's pages. A longer part that is no block of a list is stored in such pieces.
const pieceBytes = 8000

// Parts is the bulky data of unfinished rounds: lists, digests, rechecks, and what tasks ask for.
// Each such value is named by a step, a number that only grows on a link, and is stored in one or more chunks, its parts.
// Parts that a call both adds and drops never reach the database.
type Parts struct {
	tx *Tx

	turn     int64 // the step that stands for this call
	lastStep int64
	unsaved  int64 // no step from this one on has parts in the database

	loaded  map[int64][]string
	taken   map[int64][]string // by the latest Take
	added   map[int64][]round.Part
	dropped []int64
}

func newParts(tx *Tx) *Parts {
	turn := tx.counters.LastStep + 1
	return &Parts{tx: tx, turn: turn, lastStep: turn, unsaved: turn, loaded: map[int64][]string{}, added: map[int64][]round.Part{}}
}

// IsEarlier says that an earlier call may have given the step.
func (p *Parts) IsEarlier(step int64) bool { return 0 < step && step < p.turn }

// Input returns what a move of a round needs of the call.
func (p *Parts) Input(sliceItems int) round.Input {
	return round.Input{Clock: p.tx.Clock, Turn: p.turn, LastStep: p.lastStep, Parts: p, SliceItems: sliceItems}
}

// Read returns the parts of a step that was loaded, taken, or added by this call.
func (p *Parts) Read(step int64) []string {
	parts := slices.Concat(p.loaded[step], p.taken[step])
	for _, part := range p.added[step] {
		parts = append(parts, part.Data)
	}
	return parts
}

// Load reads what is stored under the steps.
func (p *Parts) Load(ctx context.Context, steps []int64) error {
	steps = slices.DeleteFunc(distinctAbsent(steps, p.loaded), func(step int64) bool { return step == 0 })
	if len(steps) == 0 {
		return nil
	}
	rows, err := p.tx.queries.FindParts(ctx, db.FindPartsParams{LinkID: p.tx.Link.ID, Steps: steps})
	if err != nil {
		return fmt.Errorf("read the parts of a round: %w", err)
	}
	for _, step := range steps {
		p.loaded[step] = nil
	}
	slices.SortFunc(rows, func(a, b db.FindPartsRow) int { return cmp.Compare(a.Serial, b.Serial) })
	pieces := map[int64][][]byte{}
	for _, row := range rows {
		pieces[row.Step] = append(pieces[row.Step], row.Data)
	}
	for step, ofStep := range pieces {
		p.loaded[step] = []string{joined(ofStep)}
	}
	return nil
}

func joined(pieces [][]byte) string {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	var text strings.Builder
	text.Grow(size)
	for _, piece := range pieces {
		text.Write(piece)
	}
	return text.String()
}

// SliceEnd returns the last uid of a slice that begins at first and has so many blocks of the lists, or "" if fewer are left.
func (p *Parts) SliceEnd(ctx context.Context, lists []int64, first string, blocks int) (string, error) {
	if len(lists) == 0 {
		return "", nil
	}
	if err := p.write(ctx); err != nil {
		return "", err
	}
	found, err := p.tx.queries.FindNthBlock(ctx, db.FindNthBlockParams{LinkID: p.tx.Link.ID, Steps: lists, FirstUid: first, N: int32(blocks), Skip: int32(blocks - 1)})
	if err != nil {
		return "", fmt.Errorf("find the end of a slice: %w", err)
	}
	return cmp.Or(found...), nil
}

// Take removes the blocks of the lists that begin within a slice. Read returns them until the next Take.
// Unless the slice has all uids, SliceEnd must have come before.
func (p *Parts) Take(ctx context.Context, lists []int64, slice compare.Range) error {
	taken := map[int64][]string{}
	p.taken = nil
	for _, step := range lists {
		taken[step] = p.Read(step)
		delete(p.added, step)
	}
	p.taken = taken
	stored := slices.DeleteFunc(slices.Clone(lists), func(step int64) bool { return step >= p.unsaved })
	if len(stored) == 0 {
		return nil
	}
	rows, err := p.tx.queries.TakeBlocks(ctx, db.TakeBlocksParams{LinkID: p.tx.Link.ID, Steps: stored, FirstUid: slice.First, LastUid: lastUID(slice)})
	if err != nil {
		return fmt.Errorf("read the lists of a round: %w", err)
	}
	for _, row := range rows {
		taken[row.Step] = append(taken[row.Step], string(row.Data))
	}
	return nil
}

func lastUID(r compare.Range) string { return cmp.Or(r.Last, lastOfAll) }

func (p *Parts) apply(result *round.Result) {
	p.lastStep = result.LastStep
	for _, part := range result.Added {
		p.added[part.Step] = append(p.added[part.Step], part)
	}
	for _, step := range result.Dropped {
		delete(p.added, step)
		delete(p.loaded, step)
		if step < p.unsaved {
			p.dropped = append(p.dropped, step)
		}
	}
}

func (p *Parts) flush(ctx context.Context) error {
	p.taken = nil
	clear(p.loaded)
	if len(p.dropped) > 0 {
		if err := p.tx.queries.DropParts(ctx, db.DropPartsParams{LinkID: p.tx.Link.ID, Steps: p.dropped}); err != nil {
			return fmt.Errorf("drop the parts of a round: %w", err)
		}
		p.dropped = nil
	}
	return p.write(ctx)
}

func (p *Parts) write(ctx context.Context) error {
	var rows []db.SavePartsParams
	for _, step := range slices.Sorted(maps.Keys(p.added)) {
		for _, part := range p.added[step] {
			rows = p.appendRows(rows, part)
		}
		delete(p.added, step)
		delete(p.loaded, step)
	}
	p.unsaved = p.lastStep + 1
	if len(rows) == 0 {
		return nil
	}
	if _, err := p.tx.queries.SaveParts(ctx, rows); err != nil {
		return fmt.Errorf("save the parts of a round: %w", err)
	}
	return nil
}

func (p *Parts) appendRows(rows []db.SavePartsParams, part round.Part) []db.SavePartsParams {
	row := db.SavePartsParams{LinkID: p.tx.Link.ID, Step: part.Step, Serial: part.Serial, FirstUid: part.FirstUID, Data: []byte(part.Data)}
	if part.FirstUID != "" {
		return append(rows, row)
	}
	for piece := range slices.Chunk(row.Data, pieceBytes) {
		row.Data = piece
		rows = append(rows, row)
		row.Serial++
	}
	return rows
}
