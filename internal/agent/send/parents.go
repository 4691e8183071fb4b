package send

import (
	"context"
	"net/http"
	"slices"

	"sverka/internal/agent/plan"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// sendMissingParents gives a packet the rows that its roots refer to and the broker asks for, and says which of them
// the source does not have.
func (s *Sender) sendMissingParents(ctx context.Context, packetID string) error {
	missing, err := s.Source.Link.Missing(ctx, packetID)
	if err != nil {
		return err
	}
	asked := make([]protocol.ObjectKey, len(missing))
	for i, m := range missing {
		asked[i] = protocol.ObjectKey{Entity: m.Entity, UID: m.UID}
	}

	err = s.sendRows(ctx, packetID, asked)
	if protocol.StatusOf(err) == http.StatusUnprocessableEntity {
		// Past a limit of the closure the packet has failed, and says why. The other packets go on.
		packet, readErr := s.Source.Link.Packet(ctx, packetID, 0)
		if readErr == nil && packet.Status.Ended() {
			return nil
		}
	}
	return err
}

func (s *Sender) sendRows(ctx context.Context, packetID string, asked []protocol.ObjectKey) error {
	var next call
	post := func(unavailable []protocol.ObjectKey) error {
		request := protocol.PacketCall{PacketID: packetID, Position: next.position, Objects: next.take(), Unavailable: unavailable}
		_, err := s.Source.Link.PostPacket(ctx, request)
		return err
	}

	found := map[protocol.ObjectKey]bool{}
	add := func(change plan.Change) error {
		if found[change.Key()] {
			return nil
		}
		object, fits := s.object(change)
		if !fits {
			return nil
		}
		found[change.Key()] = true
		if !next.hasRoom(&object, callObjects) {
			if err := post(nil); err != nil {
				return err
			}
		}
		next.add(object, change.Position)
		return nil
	}
	err := plan.Read(ctx, s.Source, add, func(snapshot connector.Snapshot, add func(plan.Change) error) error {
		return s.Source.LookupKeys(ctx, snapshot, asked, func(table *pairing.Table, uid string, r connector.Row) error {
			return add(plan.Change{Table: table, UID: uid, Row: r})
		})
	})
	if err != nil {
		return err
	}
	return post(slices.DeleteFunc(asked, func(key protocol.ObjectKey) bool { return found[key] }))
}

// ParentEntities lists the entities that rows of the paired tables refer to, and that keep accepts.
func ParentEntities(tables *pairing.Pairing, keep func(parent *pairing.Table) bool) []string {
	var entities []string
	for _, table := range tables.Paired() {
		for _, ref := range table.Refs {
			if keep(ref.Parent) {
				entities = append(entities, ref.Parent.Entity)
			}
		}
	}
	slices.Sort(entities)
	return slices.Compact(entities)
}
