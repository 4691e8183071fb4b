package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger/internal/db"
	"sverka/internal/protocol"
)

// SayPresence records what the target has and what it lacks; an object in both lists is absent.
// Presence is a cache, so a caller may leave out part of present, but never of absent.
// It locks the link's presence until the transaction ends: call it after taking the layer's own locks.
func SayPresence(ctx context.Context, tx pgx.Tx, linkID int64, present, absent []protocol.ObjectKey) error {
	if len(present)+len(absent) == 0 {
		return nil
	}
	q := db.New(tx)
	if err := q.LockPresence(ctx, linkID); err != nil {
		return fmt.Errorf("lock presence: %w", err)
	}
	if len(present) > 0 {
		if err := q.SayPresent(ctx, db.SayPresentParams{LinkID: linkID, Objects: digests(present)}); err != nil {
			return fmt.Errorf("record present objects: %w", err)
		}
	}
	if len(absent) > 0 {
		if err := q.SayAbsent(ctx, db.SayAbsentParams{LinkID: linkID, Objects: digests(absent)}); err != nil {
			return fmt.Errorf("record absent objects: %w", err)
		}
	}
	return nil
}

// Present tells, for each key, whether the target is known to have it.
func Present(ctx context.Context, tx pgx.Tx, linkID int64, keys []protocol.ObjectKey) ([]bool, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	present, err := db.New(tx).FindPresent(ctx, db.FindPresentParams{LinkID: linkID, Objects: digests(keys)})
	if err != nil {
		return nil, fmt.Errorf("read presence: %w", err)
	}
	return present, nil
}
