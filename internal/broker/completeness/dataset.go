package completeness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/broker/database"
	"sverka/internal/protocol"
)

// dataset is a stored dataset, with the database's clock as it stood when it was read.
type dataset struct {
	protocol.Dataset
	id      int64
	zone    *time.Location
	now     time.Time
	created time.Time
}

// PutDataset makes a dataset or replaces its settings.
func (s *Service) PutDataset(ctx context.Context, name string, settings protocol.DatasetSettings) (protocol.Dataset, error) {
	params := db.PutDatasetParams{
		Name:            name,
		Timezone:        cmp.Or(settings.Timezone, protocol.DefaultTimezone),
		SetBy:           string(cmp.Or(settings.SetBy, protocol.BySnapshot)),
		RequireManifest: settings.RequireManifest,
		DeadlineMinutes: *cmp.Or(settings.DeadlineMinutes, new(int32(protocol.DefaultDeadlineMinutes))),
	}
	_, unknownZone := loadZone(params.Timezone)
	if err := cmp.Or(protocol.CheckName("name", name), settings.Validate(), unknownZone); err != nil {
		return protocol.Dataset{}, err
	}
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (protocol.Dataset, error) {
		q := db.New(tx)
		if err := q.PutDataset(ctx, params); err != nil {
			return protocol.Dataset{}, fmt.Errorf("store dataset: %w", err)
		}
		ds, err := findDataset(ctx, q, name)
		return ds.Dataset, err
	})
}

// Dataset reads one dataset.
func (s *Service) Dataset(ctx context.Context, name string) (protocol.Dataset, error) {
	ds, err := findDataset(ctx, db.New(s.pool), name)
	return ds.Dataset, err
}

// Datasets lists the datasets by name: all of them, or the one that only names.
func (s *Service) Datasets(ctx context.Context, only string, paging protocol.Paging) (protocol.Page[protocol.Dataset], error) {
	page, err := listDatasets(ctx, db.New(s.pool), only, paging)
	return mapPage(page, func(ds dataset) protocol.Dataset { return ds.Dataset }), err
}

func findDataset(ctx context.Context, q *db.Queries, name string) (dataset, error) {
	if err := protocol.CheckName("name", name); err != nil {
		return dataset{}, err
	}
	row, err := q.FindDataset(ctx, name)
	if errors.Is(err, pgx.ErrNoRows) {
		return dataset{}, protocol.NotFound("there is no dataset %q", name)
	}
	if err != nil {
		return dataset{}, fmt.Errorf("find dataset: %w", err)
	}
	return newDataset(row.Dataset, row.Now)
}

func listDatasets(ctx context.Context, q *db.Queries, only string, paging protocol.Paging) (none protocol.Page[dataset], err error) {
	after, err := paging.After()
	if err != nil {
		return none, err
	}
	rows, err := q.ListDatasets(ctx, db.ListDatasetsParams{After: after, OnlyName: only, Size: paging.Fetch()})
	if err != nil {
		return none, fmt.Errorf("list datasets: %w", err)
	}
	datasets := make([]dataset, len(rows))
	for i, row := range rows {
		datasets[i], err = newDataset(row.Dataset, row.Now)
		if err != nil {
			return none, err
		}
	}
	return pageOf(datasets, paging.Size(), func(ds dataset) string { return ds.Name }), nil
}

func newDataset(row db.Dataset, now time.Time) (dataset, error) {
	zone, err := loadZone(row.Timezone)
	if err != nil {
		return dataset{}, err
	}
	return dataset{
		Dataset: protocol.Dataset{
			Name: row.Name, Timezone: row.Timezone, SetBy: protocol.SetBy(row.SetBy),
			RequireManifest: row.RequireManifest, DeadlineMinutes: row.DeadlineMinutes, Today: protocol.DateOf(now.In(zone)),
		},
		id: row.ID, zone: zone, now: now.UTC(), created: row.CreatedAt,
	}, nil
}

func (ds dataset) today() time.Time { return dateIn(ds.zone, ds.now) }
