package completeness

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/protocol"
)

const (
	defaultRangeDays = 30
	maxPageDays      = 1000 // Each day of a page carries its whole roster.
)

// Verdict judges the chosen set of a day.
func (s *Service) Verdict(ctx context.Context, key protocol.DayKey, choice protocol.SetChoice) (protocol.Verdict, error) {
	if err := choice.Validate(); err != nil {
		return protocol.Verdict{}, err
	}
	return readDay(ctx, s, key, func(_ *db.Queries, d *day) (protocol.Verdict, error) { return d.judge(choice).Verdict, nil })
}

// Detail is the verdict with all that stands behind it.
func (s *Service) Detail(ctx context.Context, key protocol.DayKey, choice protocol.SetChoice) (protocol.DayDetail, error) {
	if err := choice.Validate(); err != nil {
		return protocol.DayDetail{}, err
	}
	return readDay(ctx, s, key, func(q *db.Queries, d *day) (protocol.DayDetail, error) {
		judged := d.judge(choice)
		detail := protocol.DayDetail{
			DayOverview: judged.DayOverview, Dataset: d.dataset.Dataset, Roster: d.roster,
			Deliveries: byKey(slices.Collect(maps.Values(d.deliveries))), InSet: []protocol.Text{},
			Manifest: judged.set.manifest, Totals: checkTotals(judged.set), Waivers: append([]protocol.Waiver{}, d.waivers...),
			Manifests: d.manifests,
		}
		for _, w := range d.withdrawals {
			detail.Withdrawals = append(detail.Withdrawals, w.Withdrawal)
		}
		slices.SortFunc(detail.Withdrawals, func(a, b protocol.Withdrawal) int { return compareDeliveries(a.Delivery, b.Delivery) })
		for _, p := range judged.set.parts {
			detail.InSet = append(detail.InSet, p.DeliveryID)
		}
		stored, err := q.PublicationsOfDay(ctx, db.PublicationsOfDayParams{DatasetID: d.dataset.id, Day: d.date})
		if err != nil {
			return detail, fmt.Errorf("list publications: %w", err)
		}
		detail.Publications, err = decodeAll[protocol.Publication](stored)
		return detail, err
	})
}

// Days lists the verdicts of a range, oldest first, silent days too.
func (s *Service) Days(ctx context.Context, name string, days protocol.DayRange) (protocol.Page[protocol.Verdict], error) {
	page, err := s.Grid(ctx, name, days)
	return mapPage(page, func(d protocol.DayOverview) protocol.Verdict { return d.Verdict }), err
}

// Grid is Days with the state of each key.
func (s *Service) Grid(ctx context.Context, name string, days protocol.DayRange) (protocol.Page[protocol.DayOverview], error) {
	size := min(days.Size(), maxPageDays)
	return readDataset(ctx, s, name, func(q *db.Queries, ds dataset) (none protocol.Page[protocol.DayOverview], err error) {
		first, last, err := bounds(days, ds.Today)
		if err != nil {
			return none, err
		}
		loaded, err := loadDays(ctx, q, ds, first, first.AddDate(0, 0, min(size, daysBetween(first, last))))
		if err != nil {
			return none, err
		}
		if err := makeRoom(ctx, keysOf(loaded)); err != nil {
			return none, err
		}
		return pageOf(overviews(loaded), size, func(d protocol.DayOverview) string { return string(d.Verdict.Date) }), nil
	})
}

// bounds gives the days of the range that its cursor has not passed yet.
func bounds(days protocol.DayRange, today protocol.Date) (first, last time.Time, err error) {
	last, err = cmp.Or(days.To, today).Parse("to")
	if err != nil {
		return first, last, err
	}
	first = last.AddDate(0, 0, 1-defaultRangeDays)
	if days.From != "" {
		first, err = days.From.Parse("from")
		if err != nil {
			return first, last, err
		}
	}
	if first.After(last) {
		return first, last, protocol.Invalid("from cannot be after to, which is %s", protocol.DateOf(last))
	}
	after, err := days.After()
	if err != nil || after == "" {
		return first, last, err
	}
	seen, err := protocol.Date(after).Parse("cursor")
	if err != nil || seen.Before(first) {
		return first, last, protocol.ErrCursor
	}
	return seen.AddDate(0, 0, 1), last, nil
}

// keysOf counts a roster's keys once for each of its days. The days share the roster, but each verdict repeats it.
func keysOf(days []*day) (keys int) {
	for _, d := range days {
		if d.roster != nil {
			keys += len(d.roster.Members)
		}
	}
	return keys
}

// makeRoom readies the call's memory for verdicts of so many keys: at most a month of the largest roster.
func makeRoom(ctx context.Context, keys int) error {
	const (
		keyBytes = 200
		maxKeys  = 31 * protocol.MaxMembers
	)
	if keys > maxKeys {
		return protocol.AnswerTooLarge(maxKeys * keyBytes)
	}
	return admission.Answer(ctx).GrowTo(ctx, int64(keys)*keyBytes)
}

func overviews(days []*day) []protocol.DayOverview {
	judged := make([]protocol.DayOverview, len(days))
	for i, d := range days {
		judged[i] = d.judge(protocol.SetChoice{}).DayOverview
	}
	return judged
}
