package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/protocol"
)

// trendPoints is how many points of the trend are shown, and kept.
const trendPoints = 60

// Activity is when each side was last heard from, and the trend of open discrepancies.
type Activity struct {
	tx         *Tx
	heard      compare.Pair[bool]
	trendMoved bool
	run        string // the named run of the latest comparison
}

// TrendPoint is how the link stood at the end of a run, or of an hour.
type TrendPoint struct {
	At         time.Time
	Open       int64
	Partitions int64
}

// Hear notes that a side has called.
func (s *Activity) Hear(side protocol.Side) { s.heard.Set(side, true) }

// MoveTrend has Save bring the trend up to date.
func (s *Activity) MoveTrend() { s.trendMoved = true }

// Compared notes that a round of the run has moved on. A named run has a point of its own in the trend.
func (s *Activity) Compared(run string) {
	s.trendMoved = true
	s.run = run
	if round.IsMadeUp(run) {
		s.run = ""
	}
}

// HeardAt returns when each side last called, or nil.
func (s *Activity) HeardAt(ctx context.Context) (compare.Pair[*time.Time], error) {
	var heard compare.Pair[*time.Time]
	rows, err := s.tx.queries.ReadHeard(ctx, s.tx.Link.ID)
	if err != nil {
		return heard, fmt.Errorf("read when the sides were heard from: %w", err)
	}
	for _, row := range rows {
		heard.Source = row.SourceHeardAt
		heard.Target = row.TargetHeardAt
	}
	return heard, nil
}

// Trend returns the latest points, oldest first.
func (s *Activity) Trend(ctx context.Context) ([]TrendPoint, error) {
	rows, err := s.tx.queries.ListTrend(ctx, db.ListTrendParams{LinkID: s.tx.Link.ID, Points: trendPoints})
	if err != nil {
		return nil, fmt.Errorf("read the trend: %w", err)
	}
	var points []TrendPoint
	for _, row := range slices.Backward(rows) {
		points = append(points, TrendPoint(row))
	}
	return points, nil
}

func (s *Activity) saveTrend(ctx context.Context) error {
	counters := s.tx.counters
	if !s.trendMoved || counters.Partitions == 0 {
		return nil
	}
	err := s.tx.queries.SaveTrendPoint(ctx, db.SaveTrendPointParams{
		LinkID: s.tx.Link.ID, At: s.tx.Clock.Now, RunID: s.run, Open: *counters.Open, Partitions: counters.Partitions,
	})
	if err != nil {
		return fmt.Errorf("save the trend: %w", err)
	}
	return nil
}
