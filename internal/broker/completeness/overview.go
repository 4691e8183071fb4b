package completeness

import (
	"context"
	"fmt"

	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/protocol"
)

// overdueDays is how long after its deadline a late part is still reported to monitoring.
const overdueDays = 7

// Overview lists datasets as Datasets does, each with that many days up to its today.
func (s *Service) Overview(ctx context.Context, only string, days int, paging protocol.Paging) (protocol.Page[protocol.DatasetOverview], error) {
	return read(ctx, s, func(q *db.Queries) (none protocol.Page[protocol.DatasetOverview], err error) {
		datasets, err := listDatasets(ctx, q, only, paging)
		if err != nil {
			return none, err
		}
		items := make([]protocol.DatasetOverview, len(datasets.Items))
		keys := 0
		for i, ds := range datasets.Items {
			loaded, err := loadDays(ctx, q, ds, ds.today().AddDate(0, 0, 1-min(days, maxPageDays)), ds.today())
			if err != nil {
				return none, err
			}
			keys += keysOf(loaded)
			if err := makeRoom(ctx, keys); err != nil {
				return none, err
			}
			current, err := q.CurrentDay(ctx, ds.id)
			if err != nil {
				return none, fmt.Errorf("read the current day: %w", err)
			}
			items[i] = protocol.DatasetOverview{Dataset: ds.Dataset, Days: overviews(loaded), Current: protocol.Date(current)}
		}
		return protocol.Page[protocol.DatasetOverview]{Items: items, NextCursor: datasets.NextCursor}, nil
	})
}

// Overdue lists the parts of every dataset that became late in about the last week.
func (s *Service) Overdue(ctx context.Context) ([]protocol.OverduePart, error) {
	return read(ctx, s, func(q *db.Queries) (overdue []protocol.OverduePart, err error) {
		for paging := (protocol.Paging{}); ; {
			datasets, err := listDatasets(ctx, q, "", paging)
			if err != nil {
				return nil, err
			}
			for _, ds := range datasets.Items {
				parts, err := overdueParts(ctx, q, ds)
				if err != nil {
					return nil, err
				}
				overdue = append(overdue, parts...)
			}
			if datasets.NextCursor == nil {
				return overdue, nil
			}
			paging.Cursor = *datasets.NextCursor
		}
	})
}

func overdueParts(ctx context.Context, q *db.Queries, ds dataset) ([]protocol.OverduePart, error) {
	const minutesADay = 24 * 60
	days, err := loadDays(ctx, q, ds, ds.today().AddDate(0, 0, -overdueDays-int(ds.DeadlineMinutes)/minutesADay), ds.today())
	if err != nil {
		return nil, err
	}
	// The first roster reaches into all the past, but nobody should be paged for days before the dataset was there.
	firstOwed := dateIn(ds.zone, ds.created).AddDate(0, 0, -1)
	var overdue []protocol.OverduePart
	for _, d := range days {
		if d.date.Before(firstOwed) && len(d.deliveries) == 0 || d.isBeforeStart() {
			continue
		}
		verdict := d.verdict()
		for _, late := range verdict.Late {
			overdue = append(overdue, protocol.OverduePart{DayKey: protocol.DayKey{Dataset: ds.Name, Date: verdict.Date}, LatePart: late})
		}
	}
	return overdue, nil
}
