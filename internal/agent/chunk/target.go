package chunk

import (
	"context"
	"errors"
	"time"

	"sverka/internal/agent/digest"
	"sverka/internal/connector"
)

// maxSilence is how long the target keeps its snapshot open for a source that has stopped asking.
const maxSilence = time.Hour

var errSilence = errors.New("the source's agent has not sent the next step of its audit for an hour")

// Follow does the target's part. It returns, by entity, what is left of the tables that need not be read whole.
func Follow(ctx context.Context, audit Audit, fillsIfEmpty func(entity string) bool) (map[string]*digest.Remainder, error) {
	if len(candidates(audit.HashIn, audit.Tables)) == 0 {
		return nil, nil
	}
	e := &exchange{audit: audit}
	progress := audit.Side.Progress
	tallies := map[string]*tally{}
	for {
		q, err := nextQuestion(ctx, e)
		if err != nil {
			return nil, err
		}
		if q.Last {
			remainders := map[string]*digest.Remainder{}
			for entity, read := range q.Read {
				remainders[entity] = tallies[entity].remainder(read, progress)
			}
			if len(tallies) > 0 {
				err = e.tell(ctx, answer{}) // so that the broker does not keep the last hashes
			}
			return remainders, err
		}

		found := audit.answer(ctx, q)
		for entity, chunks := range q.Hash {
			if tallies[entity] == nil {
				tallies[entity] = &tally{}
			}
			found.ToFill[entity] = chunks.Chosen == nil && len(found.Hashes[entity]) == 0 && fillsIfEmpty(entity)
			tallies[entity].moveOn(chunks, progress)
			tallies[entity].hashes, err = connector.UnpackChunkHashes(found.Hashes[entity])
			if err != nil {
				return nil, err
			}
		}
		if err := e.tell(ctx, found); err != nil {
			return nil, err
		}
	}
}

func nextQuestion(ctx context.Context, e *exchange) (question, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxSilence, errSilence)
	defer cancel()
	e.round++
	var q question
	err := e.await(ctx, &q)
	if err != nil && ctx.Err() != nil {
		return q, context.Cause(ctx)
	}
	return q, err
}
