package completeness

import (
	"context"
	"fmt"
	"time"

	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/protocol"
)

// day is everything that a verdict depends on.
type day struct {
	dataset     dataset
	date        time.Time
	roster      *protocol.Roster
	deliveries  map[protocol.Text]delivery   // by id
	withdrawals map[protocol.Text]withdrawal // by id
	manifests   []protocol.Manifest          // in the order stored
	waivers     []protocol.Waiver
	published   *protocol.Publication

	start          time.Time // of the dataset
	lostDeliveries bool      // to retention
}

// delivery adds to a recorded part its place in the order in which the day's deliveries were first done.
type delivery struct {
	protocol.Delivery
	doneOrder int64
}

// span is a run of consecutive days being loaded.
type span struct {
	params db.DeliveriesBetweenParams
	days   []*day
}

func loadDay(ctx context.Context, q *db.Queries, ds dataset, date time.Time) (*day, error) {
	days, err := loadDays(ctx, q, ds, date, date)
	if err != nil {
		return nil, err
	}
	return days[0], nil
}

// loadDays reads every day from first to last, silent ones too, in a fixed number of queries.
func loadDays(ctx context.Context, q *db.Queries, ds dataset, first, last time.Time) ([]*day, error) {
	firstUsed, err := q.FirstUsedDay(ctx, ds.id)
	if err != nil {
		return nil, fmt.Errorf("find the first day of %q: %w", ds.Name, err)
	}
	start := ds.startDate(firstUsed)
	s := span{params: db.DeliveriesBetweenParams{DatasetID: ds.id, FirstDay: first, LastDay: last}}
	for date := first; !date.After(last); date = date.AddDate(0, 0, 1) {
		s.days = append(s.days, &day{
			dataset: ds, date: date, start: start,
			deliveries: map[protocol.Text]delivery{}, withdrawals: map[protocol.Text]withdrawal{},
		})
	}
	loaders := []func(context.Context, *db.Queries) error{
		s.rosters, s.deliveries, s.withdrawals, s.manifests, s.waivers, s.publications, s.pruned,
	}
	for _, load := range loaders {
		if err := load(ctx, q); err != nil {
			return nil, fmt.Errorf("load the days of %q: %w", ds.Name, err)
		}
	}
	return s.days, nil
}

func (s span) on(date time.Time) *day { return s.days[daysBetween(s.params.FirstDay, date)] }

func (s span) rosters(ctx context.Context, q *db.Queries) error {
	rows, err := q.RostersBetween(ctx, db.RostersBetweenParams{DatasetID: s.params.DatasetID, FirstDay: s.params.FirstDay, LastDay: s.params.LastDay})
	if err != nil {
		return err
	}
	history := make([]protocol.Roster, len(rows))
	for i, row := range rows {
		members, err := decode[[]protocol.Member](row.Members)
		if err != nil {
			return err
		}
		history[i] = newRoster(protocol.DateOf(row.EffectiveFrom), members)
	}
	for _, d := range s.days {
		d.roster = rosterOn(history, protocol.DateOf(d.date))
	}
	return nil
}

func (s span) deliveries(ctx context.Context, q *db.Queries) error {
	rows, err := q.DeliveriesBetween(ctx, s.params)
	if err != nil {
		return err
	}
	for _, row := range rows {
		stored, err := decode[protocol.Delivery](row.Delivery)
		if err != nil {
			return err
		}
		s.on(row.Day).deliveries[stored.DeliveryID] = delivery{Delivery: stored, doneOrder: row.DoneOrder}
	}
	return nil
}

func (s span) withdrawals(ctx context.Context, q *db.Queries) error {
	rows, err := q.WithdrawalsBetween(ctx, db.WithdrawalsBetweenParams(s.params))
	if err != nil {
		return err
	}
	for _, row := range rows {
		stored, err := decode[protocol.Delivery](row.Delivery)
		if err != nil {
			return err
		}
		record := protocol.Withdrawal{Delivery: stored, By: row.WithdrawnBy, At: row.WithdrawnAt.UTC()}
		s.on(row.Day).withdrawals[stored.DeliveryID] = withdrawal{Withdrawal: record, doneOrder: row.DoneOrder}
	}
	return nil
}

func (s span) pruned(ctx context.Context, q *db.Queries) error {
	dates, err := q.PrunedDaysBetween(ctx, db.PrunedDaysBetweenParams(s.params))
	for _, date := range dates {
		s.on(date).lostDeliveries = true
	}
	return err
}

func (s span) manifests(ctx context.Context, q *db.Queries) error {
	rows, err := q.ManifestsBetween(ctx, db.ManifestsBetweenParams(s.params))
	if err != nil {
		return err
	}
	for _, row := range rows {
		manifest, err := decode[protocol.Manifest](row.Manifest)
		if err != nil {
			return err
		}
		d := s.on(row.Day)
		d.manifests = append(d.manifests, manifest)
	}
	return nil
}

func (s span) waivers(ctx context.Context, q *db.Queries) error {
	rows, err := q.WaiversBetween(ctx, db.WaiversBetweenParams(s.params))
	for _, row := range rows {
		d := s.on(row.Day)
		d.waivers = append(d.waivers, protocol.Waiver{Key: row.Key, Reason: row.Reason, By: row.WaivedBy, At: row.WaivedAt.UTC()})
	}
	return err
}

func (s span) publications(ctx context.Context, q *db.Queries) error {
	rows, err := q.LatestPublicationsBetween(ctx, db.LatestPublicationsBetweenParams(s.params))
	if err != nil {
		return err
	}
	for _, row := range rows {
		s.on(row.Day).published, err = decode[*protocol.Publication](row.Publication)
		if err != nil {
			return err
		}
	}
	return nil
}
