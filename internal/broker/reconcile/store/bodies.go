package store

import (
	"context"
	"fmt"
	"time"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// Bodies is each side's copies of objects, for field-level diffs.
type Bodies struct {
	tx       *Tx
	received map[bodyKey][]byte
}

type bodyKey struct {
	partitionID int32
	uid         string
	side        protocol.Side
}

// Body is a side's copy. Its JSON is empty if the side lacks the object, and ReceivedAt is zero if the side has not said.
type Body struct {
	JSON       []byte
	ReceivedAt time.Time
}

func newBodies(tx *Tx) *Bodies { return &Bodies{tx: tx, received: map[bodyKey][]byte{}} }

// Add takes a side's bodies of a partition's objects, by uid.
func (s *Bodies) Add(p *Partition, side protocol.Side, bodies map[string][]byte) {
	for uid, body := range bodies {
		s.received[bodyKey{partitionID: p.ID, uid: uid, side: side}] = body
	}
}

// Find returns both bodies of each discrepancy's object.
func (s *Bodies) Find(ctx context.Context, found []*discrepancy.Discrepancy) ([]compare.Pair[Body], error) {
	params := db.FindBodiesParams{LinkID: s.tx.Link.ID}
	for _, d := range found {
		if !discrepancy.IsOfPartition(d.Kind()) {
			params.PartitionIds = append(params.PartitionIds, d.PartitionID)
			params.Uids = append(params.Uids, d.Object.UID)
		}
	}
	rows, err := s.tx.queries.FindBodies(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read bodies: %w", err)
	}
	byKey := make(map[bodyKey]Body, len(rows))
	for _, row := range rows {
		byKey[bodyKey{partitionID: row.PartitionID, uid: row.Uid, side: protocol.Side(row.Side)}] = Body{JSON: row.Body, ReceivedAt: row.ReceivedAt}
	}
	bodies := make([]compare.Pair[Body], len(found))
	for i, d := range found {
		for _, side := range compare.Sides {
			bodies[i].Set(side, byKey[bodyKey{partitionID: d.PartitionID, uid: d.Object.UID, side: side}])
		}
	}
	return bodies, nil
}

func (s *Bodies) save(ctx context.Context) error {
	if len(s.received) == 0 {
		return nil
	}
	params := db.SaveBodiesParams{LinkID: s.tx.Link.ID, ReceivedAt: s.tx.Clock.Now}
	for key, body := range s.received {
		params.PartitionIds = append(params.PartitionIds, key.partitionID)
		params.Uids = append(params.Uids, key.uid)
		params.Sides = append(params.Sides, string(key.side))
		params.Bodies = append(params.Bodies, body)
	}
	if err := s.tx.queries.SaveBodies(ctx, params); err != nil {
		return fmt.Errorf("save bodies: %w", err)
	}
	return nil
}
