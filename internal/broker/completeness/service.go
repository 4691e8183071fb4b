// Package completeness decides whether a day's parts make a whole set, and publishes the sets that do.
package completeness

import (
	"context"
	"fmt"

	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/broker/database"
	"sverka/internal/protocol"
)

// Service is the completeness layer. Each method is one transaction.
type Service struct {
	pool   *pgxpool.Pool
	queues admission.Queues
}

// New makes the layer on a migrated database.
func New(pool *pgxpool.Pool) *Service { return &Service{pool: pool} }

// Prune forgets the deliveries and manifests of days that nobody has touched for keep.History. Publications, waivers and
// withdrawals stay, and so does what a published day needs to still read as whole.
func (s *Service) Prune(ctx context.Context, keep protocol.Retention) error {
	for {
		days, err := db.New(s.pool).PruneDays(ctx, keep.History.Seconds())
		if err != nil {
			return fmt.Errorf("prune days: %w", err)
		}
		if days == 0 {
			return nil
		}
	}
}

// read runs fn on one snapshot of the database, so that a verdict never mixes two moments.
func read[T any](ctx context.Context, s *Service, fn func(*db.Queries) (T, error)) (T, error) {
	return database.InSnapshot(ctx, s.pool, func(tx pgx.Tx) (T, error) { return fn(db.New(tx)) })
}

// readDataset is read, starting from the named dataset, in its turn among that dataset's readers.
func readDataset[T any](ctx context.Context, s *Service, name string, fn func(*db.Queries, dataset) (T, error)) (none T, err error) {
	leave, err := s.queues.Read(ctx, name)
	if err != nil {
		return none, err
	}
	defer leave()
	return read(ctx, s, func(q *db.Queries) (none T, err error) {
		ds, err := findDataset(ctx, q, name)
		if err != nil {
			return none, err
		}
		return fn(q, ds)
	})
}

// readDay is read, starting from a loaded day.
func readDay[T any](ctx context.Context, s *Service, key protocol.DayKey, fn func(*db.Queries, *day) (T, error)) (T, error) {
	return readDataset(ctx, s, key.Dataset, func(q *db.Queries, ds dataset) (none T, err error) {
		date, err := key.Date.Parse("date")
		if err != nil {
			return none, err
		}
		d, err := loadDay(ctx, q, ds, date)
		if err != nil {
			return none, err
		}
		return fn(q, d)
	})
}

// writeDay runs fn on a day that stays locked until the commit: no delivery slips in between a verdict and its use.
func writeDay[T any](ctx context.Context, s *Service, key protocol.DayKey, fn func(*db.Queries, *day) (T, error)) (none T, err error) {
	leave, err := s.queues.Write(ctx, key)
	if err != nil {
		return none, err
	}
	defer leave()
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (none T, err error) {
		q := db.New(tx)
		ds, err := findDataset(ctx, q, key.Dataset)
		if err != nil {
			return none, err
		}
		date, err := key.Date.Parse("date")
		if err != nil {
			return none, err
		}
		if err := q.LockDay(ctx, db.LockDayParams{DatasetID: ds.id, Day: date}); err != nil {
			return none, fmt.Errorf("lock %s: %w", key.Date, err)
		}
		d, err := loadDay(ctx, q, ds, date)
		if err != nil {
			return none, err
		}
		return fn(q, d)
	})
}

func decode[T any](stored []byte) (value T, err error) {
	if err := jsonv1.Unmarshal(stored, &value); err != nil {
		return value, fmt.Errorf("decode a stored %T: %w", value, err)
	}
	return value, nil
}

func decodeAll[T any](stored [][]byte) ([]T, error) {
	values := make([]T, len(stored))
	for i := range stored {
		var err error
		values[i], err = decode[T](stored[i])
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}
