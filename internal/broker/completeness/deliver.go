package completeness

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/protocol"
)

// Deliver records one part. The same delivery_id again is a retry or an update, and ends a withdrawal of it.
func (s *Service) Deliver(ctx context.Context, key protocol.DayKey, part protocol.Part) (protocol.Receipt, error) {
	if err := part.Validate(); err != nil {
		return protocol.Receipt{}, err
	}
	part.DeliveryID = cmp.Or(part.DeliveryID, protocol.Text(newID("dlv")))
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (protocol.Receipt, error) {
		if err := deleteWithdrawals(ctx, q, d, []string{string(part.DeliveryID)}); err != nil {
			return protocol.Receipt{}, err
		}
		if err := saveParts(ctx, q, d, []protocol.Part{part}); err != nil {
			return protocol.Receipt{}, err
		}
		return protocol.Receipt{DeliveryID: part.DeliveryID, Verdict: d.verdict()}, nil
	})
}

// ReplaceParts makes one producer's deliveries exactly those of its listing, in one step: a racing publish sees the
// old listing or the new, never half of each. A withdrawn part that is listed unchanged stays out.
// The verdict is that of the chosen set.
func (s *Service) ReplaceParts(ctx context.Context, key protocol.DayKey, listing protocol.PartListing) (protocol.Verdict, error) {
	if err := listing.Validate(); err != nil {
		return protocol.Verdict{}, err
	}
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (none protocol.Verdict, err error) {
		counted, ended := d.applyWithdrawals(listing)
		if err := deleteWithdrawals(ctx, q, d, ended); err != nil {
			return none, err
		}
		if err := deleteDeliveries(ctx, q, d, d.unlisted(listing)); err != nil {
			return none, err
		}
		if err := saveParts(ctx, q, d, counted); err != nil {
			return none, err
		}
		if listing.Manifest != nil {
			if err := saveManifest(ctx, q, d, *listing.Manifest); err != nil {
				return none, err
			}
		}
		return d.judge(listing.Judge).Verdict, nil
	})
}

// PutManifest stores the supplier's declaration of one set, in place of an earlier one for that set.
func (s *Service) PutManifest(ctx context.Context, key protocol.DayKey, manifest protocol.Manifest) (protocol.Verdict, error) {
	if err := manifest.Validate(); err != nil {
		return protocol.Verdict{}, err
	}
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (protocol.Verdict, error) {
		if err := saveManifest(ctx, q, d, manifest); err != nil {
			return protocol.Verdict{}, err
		}
		return d.verdict(), nil
	})
}

// Deliveries lists those of a day, of every set and status, by id.
func (s *Service) Deliveries(ctx context.Context, key protocol.DayKey, paging protocol.Paging) (protocol.Page[protocol.Delivery], error) {
	return readDataset(ctx, s, key.Dataset, func(q *db.Queries, ds dataset) (none protocol.Page[protocol.Delivery], err error) {
		date, badDate := key.Date.Parse("date")
		after, badCursor := paging.After()
		if err := cmp.Or(badDate, badCursor); err != nil {
			return none, err
		}
		rows, err := q.PageDeliveries(ctx, db.PageDeliveriesParams{DatasetID: ds.id, Day: date, After: after, Size: paging.Fetch()})
		if err != nil {
			return none, fmt.Errorf("list deliveries: %w", err)
		}
		deliveries, err := decodeAll[protocol.Delivery](rows)
		return pageOf(deliveries, paging.Size(), func(p protocol.Delivery) string { return string(p.DeliveryID) }), err
	})
}

func saveParts(ctx context.Context, q *db.Queries, d *day, parts []protocol.Part) error {
	changed, err := d.record(parts)
	if err != nil || len(changed) == 0 {
		return err
	}
	return saveDeliveries(ctx, q, d, changed)
}

func saveDeliveries(ctx context.Context, q *db.Queries, d *day, deliveries []delivery) error {
	params := db.PutDeliveriesParams{DatasetID: d.dataset.id, Day: d.date}
	for _, p := range deliveries {
		stored, err := jsonv1.Marshal(p.Delivery)
		if err != nil {
			return err
		}
		params.Ids = append(params.Ids, string(p.DeliveryID))
		params.DoneOrders = append(params.DoneOrders, p.doneOrder)
		params.Deliveries = append(params.Deliveries, stored)
	}
	if err := q.PutDeliveries(ctx, params); err != nil {
		return fmt.Errorf("store deliveries: %w", err)
	}
	return nil
}

func deleteDeliveries(ctx context.Context, q *db.Queries, d *day, ids []string) error {
	for _, id := range ids {
		delete(d.deliveries, protocol.Text(id))
	}
	if err := q.DeleteDeliveries(ctx, db.DeleteDeliveriesParams{DatasetID: d.dataset.id, Day: d.date, Ids: ids}); err != nil {
		return fmt.Errorf("delete deliveries: %w", err)
	}
	return nil
}

func saveManifest(ctx context.Context, q *db.Queries, d *day, manifest protocol.Manifest) error {
	stored, err := jsonv1.Marshal(manifest)
	if err != nil {
		return err
	}
	d.dropManifest(manifest)
	d.manifests = append(d.manifests, manifest)
	err = q.PutManifest(ctx, db.PutManifestParams{
		DatasetID: d.dataset.id, Day: d.date, SnapshotID: string(manifest.SnapshotID), CloseVersion: manifest.CloseVersion, Manifest: stored,
	})
	if err != nil {
		return fmt.Errorf("store manifest: %w", err)
	}
	return nil
}

func newID(kind string) string { return kind + "-" + strings.ToLower(rand.Text()) }
