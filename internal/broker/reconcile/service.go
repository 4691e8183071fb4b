// Package reconcile pairs the two sides' reports, compares them, and keeps the discrepancies that it finds.
//
// The rules are pure: a partition's round (pairing.go, answer.go, advance.go) turns reports and answers into findings,
// and the register merges findings into discrepancies. A book loads what they need and saves what they changed,
// set-wise, under the link's lock.
package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// Service is the reconciler. Each method is one transaction, and a refusal changes nothing.
type Service struct {
	pool    *pgxpool.Pool
	signals *database.Signals
}

// New makes the service.
func New(pool *pgxpool.Pool, signals *database.Signals) *Service {
	return &Service{pool: pool, signals: signals}
}

// ApplySettings is the hook that makes a change of policy apply at once, in the transaction that stores it.
func (s *Service) ApplySettings(ctx context.Context, tx pgx.Tx, link links.Link) error {
	b, err := openBook(ctx, tx, link.ID)
	if err != nil {
		return err
	}
	return b.save(ctx)
}

// LinksOf names the links that discrepancy ids belong to, so that a caller's scope can be checked.
func (s *Service) LinksOf(ctx context.Context, ids ...string) ([]protocol.LinkKey, error) {
	byLink, err := groupIDs(ids)
	if err != nil {
		return nil, err
	}
	var keys []protocol.LinkKey
	for _, id := range slices.Sorted(maps.Keys(byLink)) {
		link, err := links.ByID(ctx, s.pool, id)
		if err != nil {
			return nil, err
		}
		keys = append(keys, link.Key)
	}
	return keys, nil
}

// TaskOwner names the link and the side that a task was given to.
func (s *Service) TaskOwner(ctx context.Context, id string) (protocol.LinkKey, protocol.Side, error) {
	task, err := parseTaskID(id)
	if err != nil {
		return protocol.LinkKey{}, "", err
	}
	link, err := links.ByID(ctx, s.pool, task.link)
	return link.Key, task.side, err
}

// groupIDs sorts discrepancy ids by link, each once.
func groupIDs(ids []string) (map[int64][]address, error) {
	if len(ids) > protocol.MaxLimit {
		return nil, protocol.Invalid("ids has %d entries; the limit is %d", len(ids), protocol.MaxLimit)
	}
	byLink, seen := map[int64][]address{}, map[address]bool{}
	for _, id := range ids {
		a, err := parseDiscrepancyID(id)
		if err != nil {
			return nil, err
		}
		if !seen[a] {
			seen[a], byLink[a.link] = true, append(byLink[a.link], a)
		}
	}
	return byLink, nil
}

// linkView is one link as a transaction sees it.
type linkView struct {
	tx       pgx.Tx
	q        *db.Queries
	link     links.Link
	clock    clock
	entities map[int32]string
	totals   totals
}

// entityID is 0 for no name, which queries take for any entity, and -1 for a name that the link has never heard of.
func (v *linkView) entityID(name string) int32 {
	if name == "" {
		return 0
	}
	for id, known := range v.entities {
		if known == name {
			return id
		}
	}
	return -1
}

func (v *linkView) load(ctx context.Context) (err error) {
	if v.entities, err = links.EntityNames(ctx, v.tx, v.link.ID); err != nil {
		return err
	}
	v.totals, err = loadTotals(ctx, v.q, v.link.ID)
	return err
}

// finder gives the link that a call is about.
type finder func(context.Context, links.Querier) (links.Link, error)

func byKey(key protocol.LinkKey) finder {
	return func(ctx context.Context, tx links.Querier) (links.Link, error) { return links.Find(ctx, tx, key) }
}

func creating(key protocol.LinkKey) finder {
	return func(ctx context.Context, tx links.Querier) (links.Link, error) { return links.Ensure(ctx, tx, key) }
}

func byID(id int64) finder {
	return func(ctx context.Context, tx links.Querier) (links.Link, error) { return links.ByID(ctx, tx, id) }
}

// read runs work on one snapshot of a link, so that rows and totals agree.
func read[T any](ctx context.Context, s *Service, find finder, work func(*linkView) (T, error)) (T, error) {
	return database.InSnapshot(ctx, s.pool, func(tx pgx.Tx) (none T, err error) {
		v := &linkView{tx: tx, q: db.New(tx)}
		if v.link, err = find(ctx, tx); err != nil {
			return none, err
		}
		start, err := v.q.Now(ctx)
		if err != nil {
			return none, fmt.Errorf("read the time: %w", err)
		}
		v.clock = newClock(start.Now, v.link.Settings)
		if err := v.load(ctx); err != nil {
			return none, err
		}
		return work(v)
	})
}

func findBook(ctx context.Context, tx pgx.Tx, find finder) (*book, error) {
	link, err := find(ctx, tx)
	if err != nil {
		return nil, err
	}
	return openBook(ctx, tx, link.ID)
}

// write runs work on a link's book, and saves it.
func write[T any](ctx context.Context, s *Service, find finder, work func(*book) (T, error)) (T, error) {
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (none T, err error) {
		b, err := findBook(ctx, tx, find)
		if err != nil {
			return none, err
		}
		result, err := work(b)
		if err != nil {
			return none, err
		}
		return result, b.save(ctx)
	})
}

// eachLink does each link's share of a call. Links are locked in the order of their ids, so calls cannot deadlock.
func eachLink[T any](ctx context.Context, tx pgx.Tx, shares map[int64]T, work func(*book, T) error) error {
	for _, id := range slices.Sorted(maps.Keys(shares)) {
		b, err := findBook(ctx, tx, byID(id))
		if err != nil {
			return err
		}
		if err := work(b, shares[id]); err != nil {
			return err
		}
	}
	return nil
}

// topic is what long polls on a link wait on. It is made of the names, since the link may not exist yet.
func topic(key protocol.LinkKey) string { return "reconcile " + key.String() }
