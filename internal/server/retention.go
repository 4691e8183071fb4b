package server

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"sverka/internal/protocol"
)

// DefaultRetention keeps users' data for a day after its delivery, and history for a month.
func DefaultRetention() protocol.Retention {
	const day = 24 * time.Hour
	return protocol.Retention{Bodies: day, History: 30 * day}
}

func checkRetention(keep protocol.Retention) error {
	if keep.Bodies < 0 || keep.History < 0 {
		return errors.New("--keep-bodies and --keep-history cannot be negative")
	}
	return nil
}

// pruneForLife prunes at once and then at each interval. With no interval it leaves pruning to other replicas.
func (b *Broker) pruneForLife(ctx context.Context, config Config) {
	for config.PruneEvery > 0 {
		b.prune(ctx, config.Retention, config.Log)
		select {
		case <-ctx.Done():
			return
		case <-time.After(config.PruneEvery):
		}
	}
}

func (b *Broker) prune(ctx context.Context, keep protocol.Retention, log *slog.Logger) {
	started := time.Now()
	if err := b.Prune(ctx, keep); err == nil {
		log.Debug("pruned", "ms", time.Since(started).Milliseconds())
	} else if ctx.Err() == nil {
		log.Error("retention failed, and will be tried again", "error", err)
	}
}
