// Package reconcile pairs the two sides' reports, compares them, and keeps the discrepancies that it finds.
//
// This package is the calls. Each loads through store, applies the rules, and saves, in one transaction. The rules are in
// three packages that know no database: compare says how data differs, round is the state machine of one partition's audit,
// and discrepancy is the life of a fault on record.
package reconcile

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// Service is the reconciler. Each method is one transaction, and a refusal changes nothing.
type Service struct {
	// SliceItems is about how many items, or discrepancies, a call holds in memory at once. Set it before the first call.
	SliceItems int

	pool    *pgxpool.Pool
	signals *database.Signals
	queues  admission.Queues
}

// New makes the service.
func New(pool *pgxpool.Pool, signals *database.Signals) *Service {
	return &Service{SliceItems: round.DefaultSliceItems, pool: pool, signals: signals}
}

// ForecastSettings counts the rows that the link's new settings would make due to be written, and that are not due now.
func (s *Service) ForecastSettings(ctx context.Context, dbTx pgx.Tx, link links.Link) (protocol.Writes, error) {
	tx, err := store.Read(ctx, dbTx, link)
	if err != nil {
		return protocol.Writes{}, err
	}
	totals, err := tx.Totals.All(ctx)
	if err != nil {
		return protocol.Writes{}, err
	}
	policy, err := tx.Totals.Policy(ctx)
	return totals.NewWrites(totals.Ruled(policy, totals.ToDelete(policy))), err
}

// ApplySettings makes a change of policy apply at once, in the transaction that stores it.
func (s *Service) ApplySettings(ctx context.Context, dbTx pgx.Tx, link links.Link) error {
	tx, err := store.Lock(ctx, dbTx, link.ID)
	if err != nil {
		return err
	}
	tx.Totals.ApplySettings()
	return save(ctx, tx)
}

// Prune drops old bodies, old resolved discrepancies and forgotten partitions. A discrepancy that is unresolved,
// or that an operator ever decided on, stays.
func (s *Service) Prune(ctx context.Context, keep protocol.Retention) error {
	ids, err := store.LinkIDs(ctx, s.pool)
	if err != nil {
		return err
	}
	for _, id := range ids {
		for more := true; more; {
			more, err = write(ctx, s, byID(id), func(tx *store.Tx) (bool, error) { return tx.Prune(ctx, keep) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// linkRef names the link that a call is about, by its id or its key.
type linkRef struct {
	id     int64
	key    protocol.LinkKey
	byID   bool
	create bool // if the key names none yet
}

func byKey(key protocol.LinkKey) linkRef { return linkRef{key: key.Link()} }

func byKeyOrNew(key protocol.LinkKey) linkRef { return linkRef{key: key.Link(), create: true} }

func byID(id int64) linkRef { return linkRef{id: id, byID: true} }

func (r linkRef) find(ctx context.Context, q links.Querier) (links.Link, error) {
	switch {
	case r.byID:
		return links.ByID(ctx, q, r.id)
	case r.create:
		return links.Ensure(ctx, q, r.key)
	}
	return links.Find(ctx, q, r.key)
}

// inTurn runs work in one transaction, once this process's earlier writers of the link have left. They wait without
// a connection, so that a busy link leaves the pool to others. A call on several links waits at any one of them.
func inTurn[T any](ctx context.Context, s *Service, ref linkRef, work func(pgx.Tx) (T, error)) (T, error) {
	leave, err := s.queues.Write(ctx, ref)
	if err != nil {
		var none T
		return none, err
	}
	defer leave()
	return database.InTx(ctx, s.pool, work)
}

// anyLink returns one of a call's links, by its id.
func anyLink[T any](shares map[int64]T) linkRef {
	var largest int64
	for id := range shares {
		largest = max(largest, id)
	}
	return byID(largest)
}

// read runs work on one snapshot of a link, so that rows and totals agree.
func read[T any](ctx context.Context, s *Service, ref linkRef, work func(*store.Tx) (T, error)) (T, error) {
	var none T
	leave, err := s.queues.Read(ctx, ref)
	if err != nil {
		return none, err
	}
	defer leave()
	return database.InSnapshot(ctx, s.pool, func(dbTx pgx.Tx) (T, error) {
		link, err := ref.find(ctx, dbTx)
		if err != nil {
			return none, err
		}
		tx, err := store.Read(ctx, dbTx, link)
		if err != nil {
			return none, err
		}
		return work(tx)
	})
}

func lock(ctx context.Context, dbTx pgx.Tx, ref linkRef) (*store.Tx, error) {
	link, err := ref.find(ctx, dbTx)
	if err != nil {
		return nil, err
	}
	return store.Lock(ctx, dbTx, link.ID)
}

// write runs work under a link's lock, and saves what it changed.
func write[T any](ctx context.Context, s *Service, ref linkRef, work func(*store.Tx) (T, error)) (T, error) {
	return inTurn(ctx, s, ref, func(dbTx pgx.Tx) (T, error) {
		var none T
		tx, err := lock(ctx, dbTx, ref)
		if err != nil {
			return none, err
		}
		result, err := work(tx)
		if err != nil {
			return none, err
		}
		return result, save(ctx, tx)
	})
}

// eachLink does each link's share of a call; work must save. Links are locked in the order of their ids, so calls cannot deadlock.
func eachLink[T any](ctx context.Context, dbTx pgx.Tx, shares map[int64]T, work func(*store.Tx, T) error) error {
	for _, id := range slices.Sorted(maps.Keys(shares)) {
		tx, err := lock(ctx, dbTx, byID(id))
		if err != nil {
			return err
		}
		if err := work(tx, shares[id]); err != nil {
			return err
		}
	}
	return nil
}

// save writes the changes, and wakes the link's long polls once they commit.
func save(ctx context.Context, tx *store.Tx) error {
	if err := tx.Save(ctx); err != nil {
		return err
	}
	return database.Notify(ctx, tx.DB, topic(tx.Link.Key))
}

// topic is what long polls on a link wait on. It is made of the names, since the link may not exist yet.
func topic(key protocol.LinkKey) string { return "reconcile " + key.String() }

// checkOneOf accepts the known values, and none at all.
func checkOneOf[T ~string](field string, value T, known []T) error {
	if value != "" && !slices.Contains(known, value) {
		return protocol.Invalid("%s must be one of %v", field, known)
	}
	return nil
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
