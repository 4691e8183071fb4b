package broker

import (
	"context"
	"errors"

	"sverka/internal/broker/database"
	"sverka/internal/protocol"
)

// Prune applies retention to every layer, one replica at a time. A layer that fails does not stop the rest.
func (s *Services) Prune(ctx context.Context, keep protocol.Retention) error {
	layers := []func(context.Context, protocol.Retention) error{
		s.Links.Prune,
		s.Auth.Prune,
		s.Reconcile.Prune,
		s.Replication.Prune,
		s.Completeness.Prune,
		s.Runs.Prune,
	}
	return database.Alone(ctx, s.pool, "retention", func() (err error) {
		for _, prune := range layers {
			err = errors.Join(err, prune(ctx, keep))
		}
		return err
	})
}
