// Package broker wires the layers together, for the API and the console alike.
package broker

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/auth"
	"sverka/internal/broker/completeness"
	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile"
	"sverka/internal/broker/replication"
	"sverka/internal/broker/runs"
)

// Services is every layer of one broker.
type Services struct {
	Auth         *auth.Service
	Links        *links.Service
	Reconcile    *reconcile.Service
	Replication  *replication.Service
	Completeness *completeness.Service
	Runs         *runs.Service

	Limits *admission.Limits

	pool    *pgxpool.Pool
	probe   *database.Probe
	signals *database.Signals
}

// New wires the layers to a migrated database. adminToken, unless empty, is an admin's token that is not stored.
func New(pool *pgxpool.Pool, adminToken string) *Services {
	s := &Services{pool: pool, probe: database.NewProbe(pool), signals: database.NewSignals(pool)}
	s.LimitMemory(admission.DefaultMemory)
	s.Auth = auth.New(pool, adminToken)
	s.Reconcile = reconcile.New(pool, s.signals)
	s.Links = links.New(pool, s.Reconcile)
	s.Replication = replication.New(pool, s.signals)
	s.Completeness = completeness.New(pool)
	s.Runs = runs.New(pool)
	return s
}

// LimitMemory sets the bytes that all calls share. Call it before the first of them.
func (s *Services) LimitMemory(bytes int64) {
	s.Limits = admission.NewLimits(bytes, int(s.pool.Config().MaxConns))
}

// Ping checks that the database answers.
func (s *Services) Ping(ctx context.Context) error { return s.probe.Ping(ctx) }

// LongPolls counts the calls that are waiting for news.
func (s *Services) LongPolls() int { return s.signals.Asleep() }

// EndLongPolls makes every wait, present and future, answer at once. Call it before closing the pool.
func (s *Services) EndLongPolls() { s.signals.Close() }
