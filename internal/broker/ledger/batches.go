package ledger

import (
	"bytes"
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger/internal/db"
	"sverka/internal/protocol"
)

// LockBatches orders the making of a link's batches and its decisions: either a batch's holds see a decision, or the
// decision sees the batch. The lock lasts until the transaction ends. Take it after the layer's own lock.
func LockBatches(ctx context.Context, tx pgx.Tx, linkID int64) error {
	if err := db.New(tx).LockBatches(ctx, linkID); err != nil {
		return fmt.Errorf("lock the link's batches: %w", err)
	}
	return nil
}

// BeginBatch records that a target has taken these objects of a packet. Repeating it changes nothing.
func BeginBatch(ctx context.Context, tx pgx.Tx, linkID int64, packetID string, objects iter.Seq[protocol.ObjectKey]) error {
	params := db.InsertBatchOutParams{LinkID: linkID, PacketID: packetID}
	rows := map[string]int{}
	for key := range objects {
		row, ok := rows[key.Entity]
		if !ok {
			row = len(rows)
			rows[key.Entity] = row
			params.Entities = append(params.Entities, key.Entity)
			params.Uids = append(params.Uids, nil)
		}
		params.Uids[row] = append(append(params.Uids[row], key.UID...), 0)
	}
	if err := db.New(tx).InsertBatchOut(ctx, params); err != nil {
		return fmt.Errorf("record the batch: %w", err)
	}
	return nil
}

// EndBatch records that the target has answered for the packet's batch. Save the outcomes in the same transaction.
func EndBatch(ctx context.Context, tx pgx.Tx, linkID int64, packetID string) error {
	if err := db.New(tx).DeleteBatchOut(ctx, db.DeleteBatchOutParams{LinkID: linkID, PacketID: packetID}); err != nil {
		return fmt.Errorf("record the end of the batch: %w", err)
	}
	return nil
}

// WithdrawBatch has the batch of a cancelled packet count as out for one more lease: nothing tells its target to stop.
func WithdrawBatch(ctx context.Context, tx pgx.Tx, linkID int64, packetID string, leaseSeconds float64) error {
	if err := db.New(tx).ExpireBatchOut(ctx, db.ExpireBatchOutParams{LinkID: linkID, PacketID: packetID, Seconds: leaseSeconds}); err != nil {
		return fmt.Errorf("withdraw the batch: %w", err)
	}
	return nil
}

// ObjectsOut returns the id of the packet of each object that a target has taken and not answered for.
func ObjectsOut(ctx context.Context, tx pgx.Tx, linkID int64) (map[protocol.ObjectKey]string, error) {
	rows, err := db.New(tx).ListBatchesOut(ctx, linkID)
	if err != nil {
		return nil, fmt.Errorf("read the batches that are out: %w", err)
	}
	out := map[protocol.ObjectKey]string{}
	for _, row := range rows {
		for uid := range bytes.SplitSeq(row.Uids[:len(row.Uids)-1], []byte{0}) {
			out[protocol.ObjectKey{Entity: row.Entity, UID: protocol.Text(uid)}] = row.PacketID
		}
	}
	return out, nil
}
