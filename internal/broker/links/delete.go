package links

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links/internal/db"
	"sverka/internal/protocol"
)

// Delete removes the link and all that every layer keeps of it, in one transaction. A later write makes a new link.
func (s *Service) Delete(ctx context.Context, key protocol.LinkKey) error {
	leave, err := s.queues.Write(ctx, key.Link())
	if err != nil {
		return err
	}
	defer leave()
	_, err = database.InTx(ctx, s.pool, func(tx pgx.Tx) (struct{}, error) {
		link, err := Find(ctx, tx, key)
		if err != nil {
			return struct{}{}, err
		}
		if err := deleteLink(ctx, db.New(tx), link.ID); err != nil {
			return struct{}{}, fmt.Errorf("delete %s: %w", key, err)
		}
		return struct{}{}, nil
	})
	return err
}

// deleteLink takes the locks in the order of a change of settings. Once it has them no layer is writing, so nothing is left behind.
func deleteLink(ctx context.Context, q *db.Queries, id int64) error {
	if _, err := q.LockLink(ctx, id); err != nil {
		return err
	}
	if err := q.LockReconciler(ctx, id); err != nil {
		return err
	}
	if err := q.LockLinkState(ctx, id); err != nil {
		return err
	}
	return q.DeleteLink(ctx, id)
}
