package agent

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// window is how many packets may wait on the broker, so that the target is never idle and the queue stays short.
const window = 3

// sender sees one repair's packets through to their end.
type sender struct {
	*source

	step string
	rows int64

	started  bool
	settings protocol.Settings
	parents  []string // the entities that rows refer to, and that the target is assumed to have
	codecs   bodyCodecs

	pending []string // packet ids, oldest first
}

func (s *source) newSender(step string, rows int64) *sender {
	return &sender{source: s, step: step, rows: rows, codecs: bodyCodecs{}}
}

// start tells the target to apply, once there is something to send.
func (s *sender) start(ctx context.Context) (err error) {
	if s.started {
		return nil
	}
	s.started = true
	s.Progress.Step(s.step, s.rows)
	for _, t := range s.plan.Paired() {
		for _, ref := range t.Refs {
			if !s.wary || s.auditedWhole(ref.Parent) {
				s.parents = append(s.parents, ref.Parent.Entity)
			}
		}
	}
	slices.Sort(s.parents)
	s.parents = slices.Compact(s.parents)
	if s.settings, err = s.link.Settings(ctx); err != nil {
		return err
	}
	return s.order(ctx, stepApply, audit{})
}

// object is a row as it crosses the broker.
func (s *sender) object(t *pairing.Table, uid string, r *connector.Row) protocol.Object {
	object := protocol.Object{Entity: t.Entity, UID: protocol.Text(uid), Body: s.codecs.of(t).encodeRow(r)}
	for i, parent := range r.Parents {
		if parent != nil {
			object.Refs = append(object.Refs, key(t.Refs[i].Parent, t.Source.Refs[i].Parent.KeyUID(parent)))
		}
	}
	return object
}

// mend is the object that mends a discrepancy: its row or, with none, a delete.
func (s *sender) mend(t *pairing.Table, d *protocol.Discrepancy, r *connector.Row) protocol.Object {
	object := protocol.Object{Entity: t.Entity, UID: protocol.Text(*d.SourceUID), Deleted: true}
	if r != nil {
		object = s.object(t, *d.SourceUID, r)
	}
	object.IfMatch = auditedCopy(d)
	return object
}

// enqueue takes a packet that has all its roots.
func (s *sender) enqueue(ctx context.Context, packetID string) error {
	s.pending = append(s.pending, packetID)
	return s.finishDownTo(ctx, window)
}

// drain waits until every packet has ended.
func (s *sender) drain(ctx context.Context) error { return s.finishDownTo(ctx, 0) }

func (s *sender) finishDownTo(ctx context.Context, keep int) error {
	for len(s.pending) > keep {
		packet, err := s.link.Packet(ctx, s.pending[0], longPoll)
		switch {
		case err != nil:
		case packet.Status.Ended():
			s.pending = s.pending[1:]
			err = s.account(ctx, packet)
		case packet.Missing > 0:
			err = s.supply(ctx, packet.PacketID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sender) account(ctx context.Context, packet protocol.Packet) error {
	applied := packet.Counts[protocol.ObjectApplied]
	s.applied += int64(applied)
	if packet.Error != nil {
		s.troubles.add(protocol.Outcome{State: protocol.ObjectFailed, Message: "packet " + packet.PacketID + " failed: " + *packet.Error})
	}
	if protocol.Total(packet.Counts) == applied+packet.Counts[protocol.ObjectPresent] && packet.Warnings == 0 {
		return nil
	}
	for page, err := range s.link.Outcomes(ctx, packet.PacketID) {
		if err != nil {
			return err
		}
		for _, outcome := range page {
			s.troubles.add(outcome)
		}
	}
	return nil
}

// supply answers a packet's closure with the rows that it asks for, and says which the source does not have.
func (s *sender) supply(ctx context.Context, packetID string) error {
	missing, err := s.link.Missing(ctx, packetID)
	if err != nil {
		return err
	}
	asked, found := make([]protocol.ObjectKey, len(missing)), map[protocol.ObjectKey]bool{}
	for i, m := range missing {
		asked[i] = protocol.ObjectKey{Entity: m.Entity, UID: m.UID}
	}

	var parcel parcel
	post := func(unavailable []protocol.ObjectKey) error {
		_, err := s.link.PostPacket(ctx, protocol.PacketCall{
			PacketID: packetID, Objects: parcel.take(), Unavailable: unavailable, Position: mark(s.session, parcel.position),
		})
		return err
	}
	err = s.readInto(ctx, &parcel, func(snapshot connector.Snapshot) error {
		return s.lookupKeys(ctx, snapshot, asked, func(t *pairing.Table, uid string, r connector.Row) error {
			object := s.object(t, uid, &r)
			if found[object.Key()] || !s.fits(&object) {
				return nil
			}
			found[object.Key()] = true
			if !parcel.hasRoom(&object, parcelObjects) {
				if err := post(nil); err != nil {
					return err
				}
			}
			parcel.add(object)
			return nil
		})
	})
	if err == nil {
		err = post(slices.DeleteFunc(asked, func(k protocol.ObjectKey) bool { return found[k] }))
	}
	if protocol.StatusOf(err) == http.StatusUnprocessableEntity {
		// Past a limit of the closure the packet has failed, and says why. The other packets go on.
		if packet, readErr := s.link.Packet(ctx, packetID, 0); readErr == nil && packet.Status.Ended() {
			return nil
		}
	}
	return err
}

// readInto reads rows for a parcel from a fresh snapshot, and notes how far a fed target must get before it writes them.
func (s *sender) readInto(ctx context.Context, p *parcel, read func(connector.Snapshot) error) error {
	return s.inSnapshot(ctx, func(snapshot connector.Snapshot) (err error) {
		if s.otherFed {
			if p.position, err = snapshot.Position(ctx); err != nil {
				return fmt.Errorf("read the source's position: %w", err)
			}
		}
		return read(snapshot)
	})
}

// fits fails, by name and alone, a row that no call could carry.
func (s *sender) fits(object *protocol.Object) bool {
	if len(object.Body) <= maxRowBytes {
		return true
	}
	s.troubles.fail(object.Key(), fmt.Sprintf("the row is too large to send: %d MiB as text, and the limit is %d", len(object.Body)>>20, maxRowBytes>>20))
	return false
}
