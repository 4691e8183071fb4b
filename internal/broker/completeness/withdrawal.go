package completeness

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/protocol"
)

// withdrawal adds to a delivery that was taken back the place that it had among the day's deliveries.
type withdrawal struct {
	protocol.Withdrawal
	doneOrder int64
}

// Withdraw takes a delivery back. It stays out for as long as its producer lists it unchanged. Publications keep their copy of it.
func (s *Service) Withdraw(ctx context.Context, key protocol.DayKey, id, by string) (protocol.Verdict, error) {
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (none protocol.Verdict, err error) {
		withdrawn, known := d.deliveries[protocol.Text(id)]
		if !known {
			return none, protocol.NotFound("%s has no delivery %q", key.Date, id)
		}
		err = q.AddWithdrawal(ctx, db.AddWithdrawalParams{DatasetID: d.dataset.id, Day: d.date, DeliveryID: id, WithdrawnBy: by})
		if err != nil {
			return none, fmt.Errorf("store withdrawal: %w", err)
		}
		d.withdrawals[withdrawn.DeliveryID] = withdrawal{Withdrawal: protocol.Withdrawal{Delivery: withdrawn.Delivery}}
		if err := deleteDeliveries(ctx, q, d, []string{id}); err != nil {
			return none, err
		}
		return d.verdict(), nil
	})
}

// Restore makes a withdrawn delivery count again, in the place that it had.
func (s *Service) Restore(ctx context.Context, key protocol.DayKey, id string) (protocol.Verdict, error) {
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (none protocol.Verdict, err error) {
		withdrawn, known := d.withdrawals[protocol.Text(id)]
		if !known {
			return none, protocol.NotFound("%s has no withdrawn delivery %q", key.Date, id)
		}
		restored := delivery{Delivery: withdrawn.Delivery, doneOrder: withdrawn.doneOrder}
		d.deliveries[restored.DeliveryID] = restored
		if err := deleteWithdrawals(ctx, q, d, []string{id}); err != nil {
			return none, err
		}
		return d.verdict(), saveDeliveries(ctx, q, d, []delivery{restored})
	})
}

// WithdrawManifest takes back the manifest of the chosen set, which is then judged without it.
func (s *Service) WithdrawManifest(ctx context.Context, key protocol.DayKey, choice protocol.SetChoice) (protocol.Verdict, error) {
	if err := choice.Validate(); err != nil {
		return protocol.Verdict{}, err
	}
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (none protocol.Verdict, err error) {
		manifest := d.candidate(choice).manifest
		if manifest == nil {
			return none, protocol.NotFound("this set of %s has no manifest", key.Date)
		}
		err = q.DeleteManifest(ctx, db.DeleteManifestParams{
			DatasetID: d.dataset.id, Day: d.date, SnapshotID: string(manifest.SnapshotID), CloseVersion: manifest.CloseVersion,
		})
		if err != nil {
			return none, fmt.Errorf("delete manifest: %w", err)
		}
		d.dropManifest(*manifest)
		return d.judge(choice).Verdict, nil
	})
}

// applyWithdrawals returns the listed parts that count, and the ids of the withdrawals that the listing ends: those
// whose part has changed or gone.
func (d *day) applyWithdrawals(listing protocol.PartListing) (counted []protocol.Part, ended []string) {
	upheld := map[protocol.Text]bool{}
	for _, part := range listing.Parts {
		withdrawn, known := d.withdrawals[part.DeliveryID]
		if known && withdrawn.Delivery.Key == part.Key && sameContent(withdrawn.Delivery.Part, withStatus(part)) {
			upheld[part.DeliveryID] = true
			continue
		}
		counted = append(counted, part)
	}
	for id := range d.withdrawals {
		if listing.Owns(id) && !upheld[id] {
			ended = append(ended, string(id))
		}
	}
	slices.Sort(ended)
	return counted, ended
}

func deleteWithdrawals(ctx context.Context, q *db.Queries, d *day, ids []string) error {
	if len(d.withdrawals) == 0 {
		return nil
	}
	for _, id := range ids {
		delete(d.withdrawals, protocol.Text(id))
	}
	if err := q.DeleteWithdrawals(ctx, db.DeleteWithdrawalsParams{DatasetID: d.dataset.id, Day: d.date, Ids: ids}); err != nil {
		return fmt.Errorf("delete withdrawals: %w", err)
	}
	return nil
}
