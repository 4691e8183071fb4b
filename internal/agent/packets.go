package agent

import (
	"context"

	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// A call carries about this much. One row may be larger, and then goes alone.
const (
	parcelObjects = 10_000
	parcelBytes   = 4 << 20
	maxRowBytes   = protocol.MaxBodyBytes - 2<<20
)

// parcel is the objects of one call.
type parcel struct {
	objects  []protocol.Object
	keys     map[protocol.ObjectKey]struct{}
	bytes    int
	position string
}

func (p *parcel) hasRoom(object *protocol.Object, limit int) bool {
	return len(p.objects) == 0 || len(p.objects) < limit && p.bytes+len(object.Body) <= parcelBytes
}

// add keeps the first of two objects with one name, which the broker would refuse together. A source may have such
// twins when it borrows the target's key; the audit reports them as duplicates.
func (p *parcel) add(object protocol.Object) {
	if p.keys == nil {
		p.keys = map[protocol.ObjectKey]struct{}{}
	}
	if p.keys[object.Key()] = struct{}{}; len(p.keys) > len(p.objects) {
		p.objects, p.bytes = append(p.objects, object), p.bytes+len(object.Body)+len(object.UID)
	}
}

// take empties the parcel. What it answers is valid until the next add.
func (p *parcel) take() []protocol.Object {
	objects := p.objects
	p.objects, p.bytes = p.objects[:0], 0
	clear(p.keys)
	return objects
}

// packets cuts a stream of roots into packets: one a call or, for roots that must be ordered or grouped together,
// one packet over many calls.
type packets struct {
	*sender

	phase    protocol.Phase
	together bool

	parcel parcel
	open   string // the packet that takes more roots
	roots  int    // how many it has
}

func (s *sender) packets(phase protocol.Phase, together bool) *packets {
	return &packets{sender: s, phase: phase, together: together}
}

// reading reads roots from a fresh snapshot.
func (p *packets) reading(ctx context.Context, read func(connector.Snapshot) error) error {
	return p.readInto(ctx, &p.parcel, read)
}

func (p *packets) add(ctx context.Context, object protocol.Object) error {
	if err := p.start(ctx); err != nil || !p.fits(&object) {
		return err
	}
	// Half of the closure's limit is left for what the roots refer to.
	room := max(p.settings.MaxClosureSize/2, 1) - p.roots
	if !p.parcel.hasRoom(&object, min(parcelObjects, room)) {
		if err := p.post(ctx, p.together && len(p.parcel.objects) < room); err != nil {
			return err
		}
	}
	p.parcel.add(object)
	return nil
}

// close sends what is left. More roots may follow, in a new packet.
func (p *packets) close(ctx context.Context) error {
	if len(p.parcel.objects) == 0 {
		return nil
	}
	return p.post(ctx, false)
}

func (p *packets) post(ctx context.Context, more bool) error {
	call := protocol.PacketCall{PacketID: p.open, Position: mark(p.session, p.parcel.position), More: &more}
	p.roots += len(p.parcel.objects)
	if p.open != "" {
		call.Roots = p.parcel.take()
	} else {
		// The audit has just shown what the target lacks. If that is wrong, the target refuses the row and the broker asks.
		call.Phase, call.Objects, call.AssumePresent, call.Policy = p.phase, p.parcel.take(), p.parents, p.Policy
	}
	packet, err := p.link.PostPacket(ctx, call)
	if err != nil {
		return err
	}
	if p.open = packet.PacketID; more {
		return nil
	}
	p.open, p.roots = "", 0
	return p.enqueue(ctx, packet.PacketID)
}
