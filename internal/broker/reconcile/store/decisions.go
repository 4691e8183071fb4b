package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// decidedChunk is the most keys in one stored row.
const decidedChunk = 5000

// Decision is the record of which discrepancies one call decided.
type Decision struct {
	ID    int64
	Count int64

	tx *Tx
}

// NewDecision begins such a record. digest, unless nil, lets FindAnswer know the call again.
func (t *Tx) NewDecision(ctx context.Context, digest []byte, answer protocol.Decided) (*Decision, error) {
	encoded, err := json.Marshal(answer)
	if err != nil {
		return nil, err
	}
	id, err := t.queries.InsertDecision(ctx, db.InsertDecisionParams{LinkID: t.Link.ID, Digest: digest, Answer: encoded})
	if err != nil {
		return nil, fmt.Errorf("record the decision: %w", err)
	}
	return &Decision{ID: id, tx: t}, nil
}

// Add records more of the decision's discrepancies.
func (d *Decision) Add(ctx context.Context, keys []DiscrepancyKey) error {
	for chunk := range slices.Chunk(keys, decidedChunk) {
		params := db.InsertDecidedParams{LinkID: d.tx.Link.ID, DecisionID: d.ID, Start: d.Count}
		for _, key := range chunk {
			params.PartitionIds = append(params.PartitionIds, key.PartitionID)
			params.Ids = append(params.Ids, key.ID)
		}
		if err := d.tx.queries.InsertDecided(ctx, params); err != nil {
			return fmt.Errorf("record the decision's discrepancies: %w", err)
		}
		d.Count += int64(len(chunk))
	}
	return nil
}

// FindAnswer returns what an earlier call with this digest was answered, or nil if there was none.
func (t *Tx) FindAnswer(ctx context.Context, digest []byte) (*protocol.Decided, error) {
	if digest == nil {
		return nil, nil
	}
	found, err := t.queries.FindDecisionAnswer(ctx, db.FindDecisionAnswerParams{LinkID: t.Link.ID, Digest: digest})
	if err != nil {
		return nil, fmt.Errorf("look up the Idempotency-Key: %w", err)
	}
	if len(found) == 0 {
		return nil, nil
	}
	var answer protocol.Decided
	return &answer, json.Unmarshal(found[0], &answer)
}

// DecidedKeys returns at most limit of a decision's discrepancies, from a position on.
func (t *Tx) DecidedKeys(ctx context.Context, decisionID, first, limit int64) ([]DiscrepancyKey, error) {
	chunks, err := t.queries.ListDecided(ctx, db.ListDecidedParams{
		LinkID: t.Link.ID, DecisionID: decisionID, After: first - decidedChunk, First: first, Last: first + limit,
	})
	if err != nil {
		return nil, fmt.Errorf("read the decision's discrepancies: %w", err)
	}
	var keys []DiscrepancyKey
	for _, chunk := range chunks {
		for i := max(first-chunk.Start, 0); i < int64(len(chunk.Ids)) && int64(len(keys)) < limit; i++ {
			keys = append(keys, DiscrepancyKey{PartitionID: chunk.PartitionIds[i], ID: chunk.Ids[i]})
		}
	}
	return keys, nil
}
