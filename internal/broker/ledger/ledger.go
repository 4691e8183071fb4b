// Package ledger is all that reconcile and replication share: what the target has, which roots are held,
// why an object was asked for, and what became of sending it. Every function works in its caller's transaction.
package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/ledger/internal/db"
	"sverka/internal/protocol"
)

// Prune forgets what was last said longer ago than keep.
func Prune(ctx context.Context, pool *pgxpool.Pool, keep time.Duration) error {
	q := db.New(pool)
	seconds := keep.Seconds()
	return errors.Join(q.PrunePresence(ctx, seconds), q.PruneRequests(ctx, seconds), q.PruneAttempts(ctx, seconds))
}

// digests gives each object's key in the presence and requests tables.
func digests(keys []protocol.ObjectKey) []pgtype.UUID {
	out := make([]pgtype.UUID, len(keys))
	var text []byte
	for i, key := range keys {
		text = append(append(append(text[:0], key.Entity...), 0), key.UID...)
		sum := sha256.Sum256(text)
		out[i] = pgtype.UUID{Bytes: [16]byte(sum[:]), Valid: true}
	}
	return out
}
