package replication_test

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// delivery is what the simulated target remembers of what it was sent.
type delivery struct {
	sequence    int64
	acknowledge func() // the latest batch

	known    map[string]bool // what it has ever had or been told to delete: the broker may take those for present
	readAt   map[string]int  // when the source read the copy that was last applied
	sent     map[inPacket]bool
	passed   map[inPacket]bool // referred to by something that has gone out
	reported map[inPacket]bool // as a broken reference
}

type inPacket struct{ packet, uid string }

func newDelivery() delivery {
	return delivery{
		known: map[string]bool{}, readAt: map[string]int{},
		sent: map[inPacket]bool{}, passed: map[inPacket]bool{}, reported: map[inPacket]bool{},
	}
}

func (s *simulation) tellInventory() {
	uid := s.anyUID()
	if _, ok := s.target[uid]; ok {
		s.network(func() { s.inventory(keys(uid), nil) })
	} else {
		s.network(func() { s.inventory(nil, keys(uid)) })
	}
}

// takeBatch fences on the sequence: a batch whose acknowledgement was lost comes again, and is only acknowledged.
func (s *simulation) takeBatch() {
	batch := s.next(fmt.Sprint("max_objects=", 1+s.IntN(4)))
	if batch == nil {
		return
	}
	require.GreaterOrEqual(s.t, batch.Sequence, s.delivery.sequence)
	if batch.Sequence > s.delivery.sequence {
		s.checkHolds(batch)
		var failures []protocol.AckFailure
		for rest := batch.Objects; len(rest) > 0; {
			size := 1
			for rest[0].Group != "" && size < len(rest) && rest[size].Group == rest[0].Group {
				size++
			}
			s.checkOrder(batch, rest[:size])
			failures = append(failures, s.apply(rest[:size])...)
			rest = rest[size:]
		}
		for _, f := range failures {
			if f.Ref != nil {
				s.delivery.reported[inPacket{batch.PacketID, string(f.Ref.UID)}] = true
			}
		}
		s.delivery.sequence, s.delivery.acknowledge = batch.Sequence, func() { s.ack(batch, failures...) }
		s.delayed = append(s.delayed, s.delivery.acknowledge)
	}
	s.network(s.delivery.acknowledge)
}

// checkHolds compares a batch that has just been made with the discrepancies as the API shows them.
func (s *simulation) checkHolds(batch *protocol.Batch) {
	for _, d := range s.standing {
		contested := d.Kind == protocol.KindExtra || d.Kind == protocol.KindVersionMismatch || d.Details.MovedFrom != ""
		waits := d.Status == protocol.DiscrepancyAccepted || d.Action == protocol.ActionDecide
		for _, o := range batch.Objects {
			if !contested || string(o.UID) != *d.SourceUID || o.Mode == protocol.ModeInsert {
				continue
			}
			if waits || d.Details.MovedTo != "" && o.Mode == protocol.ModeDelete {
				s.t.Fatalf("%s is held by its %s (%s, %s), yet goes out as %s", o.UID, d.Kind, d.Status, d.Action, o.Mode)
			}
		}
	}
}

// checkOrder takes the next group, or lone object, of a batch.
func (s *simulation) checkOrder(batch *protocol.Batch, group []protocol.BatchObject) {
	d := &s.delivery
	if len(group) > 1 {
		s.seen["cycle"]++
	}
	for _, o := range group {
		at := inPacket{batch.PacketID, string(o.UID)}
		if d.passed[at] && !d.sent[at] && !d.reported[at] {
			s.t.Fatalf("%s goes out after an object of %s that refers to it", o.UID, batch.PacketID)
		}
		d.sent[at] = true
	}
	if batch.Phase == protocol.PhaseRepair {
		return
	}
	for _, o := range group {
		for _, ref := range o.Refs {
			at := inPacket{batch.PacketID, string(ref.UID)}
			if !d.sent[at] && !d.known[at.uid] {
				s.t.Fatalf("%s goes out before %s, which it refers to and the target has never had", o.UID, ref.UID)
			}
			d.passed[at] = true
		}
	}
}

// apply writes a group, or refuses all of it.
func (s *simulation) apply(group []protocol.BatchObject) (failures []protocol.AckFailure) {
	for _, o := range group {
		for _, ref := range o.Refs {
			_, has := s.target[string(ref.UID)]
			if !has && !slices.ContainsFunc(group, func(mate protocol.BatchObject) bool { return mate.UID == ref.UID }) {
				s.seen["ref_broken"]++
				failures = append(failures, refBroken(string(o.UID), string(ref.UID)))
			}
		}
		if !s.calm && s.oneIn(20) {
			failures = append(failures, refused(string(o.UID), "the disk is full"))
		}
	}
	if failures == nil {
		for _, o := range group {
			s.write(o)
		}
	}
	return failures
}

func (s *simulation) write(o protocol.BatchObject) {
	uid := string(o.UID)
	var readAt int
	require.NoError(s.t, json.Unmarshal(o.IfMatch, &readAt))
	if newer := s.delivery.readAt[uid]; readAt < newer {
		s.t.Fatalf("an older copy of %s, read at %d, lands on one read at %d", uid, readAt, newer)
	}
	s.delivery.readAt[uid], s.delivery.known[uid] = readAt, true

	switch _, has := s.target[uid]; {
	case o.Mode == protocol.ModeDelete:
		delete(s.target, uid)
	case o.Mode == protocol.ModeUpsert || !has:
		var r record
		require.NoError(s.t, json.Unmarshal(o.Body, &r))
		s.target[uid] = r
	}
}
