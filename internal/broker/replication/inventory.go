package replication

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/protocol"
)

// Inventory records what the target says that it has and lacks. Open packets stop asking for what is present.
func (s *Service) Inventory(ctx context.Context, inventory protocol.Inventory) error {
	if err := checkInventory(inventory); err != nil {
		return err
	}
	link, err := links.Ensure(ctx, s.pool, inventory.LinkKey)
	if err != nil {
		return err
	}
	_, err = inLinkTx(ctx, s, link, func(l *linkTx) (none struct{}, err error) {
		if err := ledger.SayPresence(ctx, l.tx, link.ID, inventory.Present, inventory.Absent); err != nil {
			return none, err
		}
		return none, l.updateOthers(ctx, 0, 0, func(graph *closure.Graph) (changed bool) {
			for _, key := range inventory.Present {
				changed = graph.Found(key) || changed
			}
			return changed
		})
	})
	return err
}

func checkInventory(inventory protocol.Inventory) error {
	if err := cmp.Or(checkKeys("present", inventory.Present), checkKeys("absent", inventory.Absent)); err != nil {
		return err
	}
	absent := make(map[protocol.ObjectKey]bool, len(inventory.Absent))
	for _, key := range inventory.Absent {
		absent[key] = true
	}
	for i, key := range inventory.Present {
		if absent[key] {
			return protocol.Invalid("present[%d]: %s %q is in absent too", i, key.Entity, key.UID)
		}
	}
	return nil
}

// Holds tells which of the objects a packet would hold back if it were posted now. It changes nothing.
func (s *Service) Holds(ctx context.Context, query protocol.HoldsQuery) (protocol.Holds, error) {
	if err := query.Policy.Validate(); err != nil {
		return protocol.Holds{}, err
	}
	roots := make([]ledger.Root, len(query.Objects))
	for i, o := range query.Objects {
		roots[i] = ledger.Root{Key: protocol.ObjectKey{Entity: o.Entity, UID: o.UID}, Deleted: o.Deleted}
		if err := checkKey(roots[i].Key); err != nil {
			return protocol.Holds{}, within("objects", i, err)
		}
	}
	return read(ctx, s, query.LinkKey, func(tx pgx.Tx) (protocol.Holds, error) {
		holds := protocol.Holds{Held: []protocol.HeldObject{}}
		link, err := links.Find(ctx, tx, query.LinkKey)
		if err != nil {
			return holds, err
		}
		verdicts, err := ledger.Holds(ctx, tx, link, query.Policy, roots)
		for i, verdict := range verdicts {
			if verdict.Held {
				holds.Held = append(holds.Held, protocol.HeldObject{Entity: roots[i].Key.Entity, UID: roots[i].Key.UID, Reason: verdict.Reason})
			}
		}
		return holds, err
	})
}
