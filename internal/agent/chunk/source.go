package chunk

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/digest"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/words"
)

// Result is what the source's half knows at the end. Its maps are by entity.
type Result struct {
	// Remainders has the tables that need not be read whole.
	Remainders map[string]*digest.Remainder

	// obstacles says why a table that should have been hashed in the databases was not.
	obstacles map[string]string
}

// Warnings say, a reason each, which tables the agent hashes after all.
func (r Result) Warnings() []string {
	const named = 3
	byReason := map[string][]string{}
	for _, entity := range slices.Sorted(maps.Keys(r.obstacles)) {
		byReason[r.obstacles[entity]] = append(byReason[r.obstacles[entity]], entity)
	}
	var warnings []string
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		entities := byReason[reason]
		list := strings.Join(entities[:min(len(entities), named)], ", ")
		if len(entities) > named {
			list += " and " + words.Count(len(entities)-named, "more table")
		}
		warnings = append(warnings, fmt.Sprintf("the agent reads and hashes every row of %s, because %s", list, reason))
	}
	return warnings
}

// leader is the source's part.
type leader struct {
	exchange exchange
	audit    Audit
	result   Result

	// waiting has the tables whose chunks are to be hashed next, in turn.
	waiting []string
	tallies map[string]*tally
}

// Lead does the source's part. The target must call Follow for the same audit.
func Lead(ctx context.Context, audit Audit) (Result, error) {
	tables := candidates(audit.HashIn, audit.Tables)
	if len(tables) == 0 {
		return Result{}, nil
	}
	l := &leader{
		exchange: exchange{audit: audit},
		audit:    audit,
		result:   Result{Remainders: map[string]*digest.Remainder{}, obstacles: map[string]string{}},
		tallies:  map[string]*tally{},
	}
	wanted, err := l.isWanted(ctx)
	if err != nil {
		return Result{}, err
	}
	if wanted {
		if err := l.divide(ctx, tables); err != nil {
			return Result{}, err
		}
	}
	for len(l.waiting) > 0 {
		if err := l.hashNext(ctx); err != nil {
			return Result{}, err
		}
	}

	last := question{Last: true, Read: map[string]*connector.Chunks{}}
	for entity, remainder := range l.result.Remainders {
		last.Read[entity] = remainder.Chunks
	}
	l.exchange.round++
	return l.result, l.exchange.tell(ctx, last)
}

// ask puts a question to the target, and does the source's own work meanwhile.
func (l *leader) ask(ctx context.Context, q question, meanwhile func(context.Context)) (answer, error) {
	l.exchange.round++
	var theirs answer
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := l.exchange.tell(groupCtx, q); err != nil {
			return err
		}
		return l.exchange.await(groupCtx, &theirs)
	})
	meanwhile(groupCtx)
	err := group.Wait()
	return theirs, cmp.Or(context.Cause(ctx), err)
}

// isWanted reports whether the user has asked for hashing in the databases, or the line to either is slow.
func (l *leader) isWanted(ctx context.Context) (bool, error) {
	if l.audit.HashIn == side.HashInDatabase || l.audit.isSlow(ctx) {
		return true, nil
	}
	theirs, err := l.ask(ctx, question{Measure: true}, func(context.Context) {})
	return theirs.Slow, err
}

// divide finds the tables that both databases hash alike, and cuts them into their first chunks.
func (l *leader) divide(ctx context.Context, tables []*pairing.Table) error {
	var q question
	for _, table := range tables {
		if reason := obstacle(l.audit.Side.Pairing, table); reason != "" {
			l.result.obstacles[table.Entity] = reason
		} else {
			q.Describe = append(q.Describe, table.Entity)
		}
	}
	if len(q.Describe) == 0 {
		return nil
	}
	var ours answer
	bounds := map[string][]string{}
	theirs, err := l.ask(ctx, q, func(ctx context.Context) {
		ours = l.audit.answer(ctx, q)
		for entity, hashing := range ours.Described {
			bounds[entity] = l.bounds(ctx, entity, hashing)
		}
	})
	if err != nil {
		return err
	}

	for _, entity := range q.Describe {
		table := l.audit.Side.Table(entity)
		reason := cmp.Or(ours.Failed[entity], theirs.Failed[entity])
		if reason == "" {
			reason = unlikeEncoding(table, ours.Described[entity], theirs.Described[entity])
		}
		if reason != "" {
			l.result.obstacles[entity] = reason
			continue
		}
		if !theirs.Described[entity].Ranges {
			delete(bounds, entity)
		}
		l.tallies[entity] = &tally{chunks: firstChunks(estimatedRows(table), bounds[entity])}
		l.waiting = append(l.waiting, entity)
	}
	return nil
}

// bounds returns none where they cannot be had. The table is then hashed without ranges, which tells of any lasting fault.
func (l *leader) bounds(ctx context.Context, entity string, hashing connector.Hashing) []string {
	rangeRows := rangeRowsFor(estimatedRows(l.audit.Side.Table(entity)))
	if !hashing.Ranges || rangeRows == 0 {
		return nil
	}
	bounds, err := l.audit.Snapshot.ChunkHasher().Bounds(ctx, l.audit.view(entity), rangeRows, maxRanges-1)
	if err != nil {
		return nil
	}
	return bounds
}

// hashNext has both databases hash as many of the waiting tables as one answer may hold.
func (l *leader) hashNext(ctx context.Context) error {
	q := question{Hash: map[string]*connector.Chunks{}}
	var entities []string
	hashes := 0
	for _, entity := range l.waiting {
		chunks := l.tallies[entity].chunks
		hashes += countChosen(chunks)
		if len(entities) > 0 && hashes > maxHashes {
			break
		}
		q.Hash[entity] = chunks
		entities = append(entities, entity)
	}
	l.waiting = l.waiting[len(entities):]

	var ours answer
	theirs, err := l.ask(ctx, q, func(ctx context.Context) { ours = l.audit.answer(ctx, q) })
	if err != nil {
		return err
	}
	for _, entity := range entities {
		if reason := cmp.Or(ours.Failed[entity], theirs.Failed[entity]); reason != "" {
			l.result.obstacles[entity] = reason
			continue
		}
		if err := l.narrow(entity, ours.Hashes[entity], theirs.Hashes[entity], theirs.ToFill[entity]); err != nil {
			return err
		}
	}
	return nil
}

func countChosen(chunks *connector.Chunks) int {
	if chunks.Chosen == nil {
		return chunks.Len()
	}
	count := 0
	for _, eight := range chunks.Chosen {
		count += bits.OnesCount8(eight)
	}
	return count
}

// narrow compares a table's hashes, and either has its differing chunks wait for another round or settles what is read.
func (l *leader) narrow(entity string, ours, theirs []byte, toFill bool) error {
	source, err := connector.UnpackChunkHashes(ours)
	if err != nil {
		return err
	}
	target, err := connector.UnpackChunkHashes(theirs)
	if err != nil {
		return err
	}
	t := l.tallies[entity]
	t.hashes = source
	found := compare(source, target)
	progress := l.audit.Side.Progress

	isUnknown := func(h connector.ChunkHash) bool { return !h.Known() }
	if toFill && !slices.ContainsFunc(source, isUnknown) { // the audit needs only the count of the source's rows
		l.result.Remainders[entity] = t.remainder(t.chunks.Split(nil, 0), progress)
		return nil
	}
	if split := found.splitBits(t.chunks, t.passed.Count); split > 0 {
		t.moveOn(t.chunks.Split(found.differing, split), progress)
		l.waiting = append(l.waiting, entity)
		return nil
	}
	if len(found.differing) == 0 || t.passed.Count+found.equalRows > 0 { // otherwise a plain scan reads the same
		l.result.Remainders[entity] = t.remainder(t.chunks.Split(found.toRead(), 0), progress)
	}
	return nil
}
