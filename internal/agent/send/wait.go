package send

import (
	"context"
	"time"

	"sverka/internal/agent/side"
	"sverka/internal/protocol"
)

const (
	// maxUnfinished is how many packets may wait on the broker, so that the target is never idle and the queue stays short.
	maxUnfinished = 3

	// maxYield is about the longest that a target takes to fetch a batch and begin to write it.
	maxYield = 100 * time.Millisecond
)

// waitForRoom follows a full call, and returns once the queue has room for another packet. Room comes just when the target
// fetches its next batch, and its database idles until it has that. So a sender that is ahead then sleeps for half of its
// spare time, and leaves the link's lock, and any cores that they share, to the target.
func (s *Sender) waitForRoom(ctx context.Context) error {
	if len(s.unfinished) <= maxUnfinished {
		return nil
	}
	started := time.Now()
	if err := s.waitUntilAtMost(ctx, maxUnfinished); err != nil {
		return err
	}
	spare := s.yielded + time.Since(started)
	s.yielded = min(spare/2, maxYield)
	return side.Sleep(ctx, s.yielded)
}

// Wait returns once every packet that was sent has ended: the target has acknowledged it, or the broker has failed it.
func (s *Sender) Wait(ctx context.Context) error { return s.waitUntilAtMost(ctx, 0) }

func (s *Sender) waitUntilAtMost(ctx context.Context, unfinished int) error {
	for len(s.unfinished) > unfinished {
		packet, err := s.Source.Link.Packet(ctx, s.unfinished[0], side.LongPoll)
		if err != nil {
			return err
		}
		switch {
		case packet.Status.Ended():
			s.unfinished = s.unfinished[1:]
			err = s.recordOutcomes(ctx, packet)
		case packet.Missing > 0:
			err = s.sendMissingParents(ctx, packet.PacketID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recordOutcomes counts an ended packet's applied rows, and notes what became of the others.
func (s *Sender) recordOutcomes(ctx context.Context, packet protocol.Packet) error {
	applied := packet.Counts[protocol.ObjectApplied]
	s.Applied += int64(applied)
	if packet.Error != nil {
		s.Outcomes.Fail(protocol.ObjectKey{}, "packet "+packet.PacketID+" failed: "+*packet.Error)
	}
	allArrived := protocol.Total(packet.Counts) == applied+packet.Counts[protocol.ObjectPresent]
	if allArrived && packet.Warnings == 0 {
		return nil
	}
	for page, err := range s.Source.Link.Outcomes(ctx, packet.PacketID) {
		if err != nil {
			return err
		}
		for _, outcome := range page {
			s.Outcomes.Add(outcome)
		}
	}
	return nil
}
