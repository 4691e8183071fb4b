package reconcile

import (
	"context"
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// deliveryQuery asks the ledger about many objects' last deliveries, an entity at a time.
type deliveryQuery struct {
	uids  map[string][]protocol.Text
	since map[string]time.Time
}

func newDeliveryQuery() deliveryQuery {
	return deliveryQuery{uids: map[string][]protocol.Text{}, since: map[string]time.Time{}}
}

// add asks about an object, whose deliveries before a time are of no interest.
func (q deliveryQuery) add(object protocol.ObjectKey, since time.Time) {
	if len(q.uids[object.Entity]) == 0 || since.Before(q.since[object.Entity]) {
		q.since[object.Entity] = since
	}
	q.uids[object.Entity] = append(q.uids[object.Entity], object.UID)
}

// find returns each object's last delivery or, given states, its last that ended in one of them.
func (q deliveryQuery) find(ctx context.Context, tx *store.Tx, states ...protocol.ObjectState) (map[protocol.ObjectKey]*protocol.LastDelivery, error) {
	found := map[protocol.ObjectKey]*protocol.LastDelivery{}
	for entity, uids := range q.uids {
		deliveries, err := ledger.LastDeliveries(ctx, tx.DB, tx.Link.ID, entity, uids, q.since[entity], states...)
		if err != nil {
			return nil, err
		}
		for uid, delivery := range deliveries {
			found[protocol.ObjectKey{Entity: entity, UID: uid}] = delivery
		}
	}
	return found, nil
}

// addRefusals marks the views that are due to be written, and whose last delivery did not arrive.
func addRefusals(ctx context.Context, tx *store.Tx, found []*discrepancy.Discrepancy, views []protocol.Discrepancy) error {
	due := newDeliveryQuery()
	for i, d := range found {
		if views[i].Action.Writes() {
			due.add(objectToSend(tx, d), d.ChangedAt)
		}
	}
	// Most attempts succeed, so the few that failed are read first, and then only what followed those.
	refusals, err := due.find(ctx, tx, protocol.ObjectFailed, protocol.ObjectBlocked)
	if err != nil {
		return err
	}
	refused := newDeliveryQuery()
	for object, refusal := range refusals {
		refused.add(object, refusal.At)
	}
	latest, err := refused.find(ctx, tx)
	if err != nil {
		return err
	}
	for i, d := range found {
		last := latest[objectToSend(tx, d)]
		stands := last != nil && (last.State == protocol.ObjectFailed || last.State == protocol.ObjectBlocked)
		if stands && views[i].Action.Writes() && last.At.After(d.ChangedAt) {
			views[i].Refused = last
		}
	}
	return nil
}
