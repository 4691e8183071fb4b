package replication_test

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// copies reads objects as the source has them now: those that it has, and a delete for each of the others.
// Each carries the time of the reading in if_match, which is how the target tells an older copy from a newer one.
func (s *simulation) copies(uids []string) (objects, deletes []protocol.Object) {
	readAt := jsontext.Value(fmt.Sprint(s.tick()))
	for _, uid := range slices.Compact(slices.Sorted(slices.Values(uids))) {
		r, ok := s.source[uid]
		if !ok {
			deletes = append(deletes, protocol.Object{Entity: "E", UID: protocol.Text(uid), Deleted: true, IfMatch: readAt})
			continue
		}
		body, err := json.Marshal(r)
		require.NoError(s.t, err)
		objects = append(objects, protocol.Object{Entity: "E", UID: protocol.Text(uid), Body: body, Refs: keys(r.Refs...), IfMatch: readAt})
	}
	s.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	return objects, deletes
}

func (s *simulation) send(phase protocol.Phase, uids []string) {
	objects, deletes := s.copies(uids)
	if phase == protocol.PhaseRepair {
		objects = append(objects, deletes...)
	}
	if len(objects) == 0 {
		return
	}
	key := fmt.Sprint(s.tick())
	call := func() {
		post[protocol.Packet](s.link, "/packet", protocol.PacketCall{LinkKey: s.key(), Phase: phase, Objects: objects}, "Idempotency-Key", key)
	}
	if s.network(call) { // one that was lost stays lost, since a source posts copies in the order it read them
		s.delayed = append(s.delayed, call)
	}
}

// sendAtRandom is a source that heeds no policy.
func (s *simulation) sendAtRandom() {
	s.send(pick(s, []protocol.Phase{protocol.PhaseRepair, protocol.PhaseActualization}), []string{s.anyUID(), s.anyUID(), s.anyUID()})
}

// sendDiscrepancies is a source that follows the script.
func (s *simulation) sendDiscrepancies() {
	uids := map[protocol.Action][]string{}
	for _, d := range s.standing {
		if d.SourceUID != nil {
			uids[d.Action] = append(uids[d.Action], *d.SourceUID)
		}
	}
	s.send(protocol.PhaseRepair, uids[protocol.ActionRepair])
	s.send(protocol.PhaseActualization, uids[protocol.ActionActualize])
	s.send(protocol.PhaseRepair, uids[protocol.ActionDelete])
}

// answerMissing answers one packet, not always the oldest, and sometimes sends an object ahead.
func (s *simulation) answerMissing() {
	missing := list[protocol.MissingObject](s.link, s.path("/missing"))
	if len(missing) == 0 {
		return
	}
	call := protocol.PacketCall{PacketID: pick(s, missing).PacketID}
	var uids []string
	if s.oneIn(3) {
		uids = append(uids, s.anyUID())
	}
	for _, m := range missing {
		if m.PacketID == call.PacketID {
			uids = append(uids, string(m.UID))
		}
	}
	objects, lacking := s.copies(uids)
	call.Objects = objects
	for _, o := range lacking {
		call.Unavailable = append(call.Unavailable, o.Key())
	}
	s.network(func() { s.call(call) })
}

// cancelAtRandom may withdraw a batch that the target has applied. Its late acknowledgement then comes before
// the next batch is made: the broker cannot know of a newer copy until it is told.
func (s *simulation) cancelAtRandom() {
	if unfinished := list[protocol.Packet](s.link, s.path("/packets?status=unfinished")); len(unfinished) > 0 && s.oneIn(3) {
		s.cancel(pick(s, unfinished))
		if s.delivery.acknowledge != nil {
			s.delivery.acknowledge()
		}
	}
}
