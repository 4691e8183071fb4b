// Package send carries a plan's changes to the broker as packets, and sees each packet through to its end.
package send

import (
	"context"
	"fmt"
	"math"
	"time"

	"sverka/internal/agent/body"
	"sverka/internal/agent/plan"
	"sverka/internal/agent/side"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// Sender is the plan.Sink of a repair or an incremental load.
//
// It cuts a step into packets, one a call. A linked step is one packet over many calls, since the broker orders rows
// only within a packet.
type Sender struct {
	Source *side.Side

	// Session marks the packets, so that the target takes no other session's.
	Session string

	// Policy stands in for the link's settings.
	Policy protocol.Policy

	// AssumePresent names the entities whose rows the target is taken to have when a row refers to them. If that is
	// wrong, the target refuses the row, and the broker asks for its parent.
	AssumePresent []string

	// OnFirstChange, if set, is called before anything is sent, to have the target begin to apply.
	OnFirstChange func(context.Context) error

	// Outcomes gets the rows that were not plainly applied.
	Outcomes *plan.Outcomes

	// Applied counts the rows that the target has acknowledged.
	Applied int64

	started  bool
	maxRoots int // of one packet
	codecs   body.Codecs
	builder  row.Builder

	step       plan.Step
	lastGroup  string   // that of the latest change
	next       call     // what the next call will carry
	open       string   // the packet that takes more roots, if any
	openRoots  int      // how many it has
	unfinished []string // the packets that have all their roots and have not ended, oldest first

	yielded time.Duration // what waitForRoom last slept
}

// BeginStep says how the changes that follow are sent.
func (s *Sender) BeginStep(step plan.Step) { s.step = step }

// Add queues a change, and makes a call when enough are queued.
func (s *Sender) Add(ctx context.Context, change plan.Change) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	object, fits := s.object(change)
	if !fits {
		return nil
	}
	room := s.maxRoots - s.openRoots
	if change.Joins(s.lastGroup) { // a group holds only within one packet
		room = math.MaxInt
	}
	s.lastGroup = change.Group
	if !s.next.hasRoom(&object, min(callObjects, room)) {
		keepOpen := s.step.Linked && len(s.next.objects) < room
		if err := s.post(ctx, keepOpen); err != nil {
			return err
		}
		if err := s.waitForRoom(ctx); err != nil {
			return err
		}
	}
	s.next.add(object, change.Position)
	return nil
}

// EndStep sends what is queued. Unless the step only updates or deletes, it returns once the target has answered for all of it.
func (s *Sender) EndStep(ctx context.Context) error {
	if len(s.next.objects) > 0 {
		if err := s.post(ctx, false); err != nil {
			return err
		}
	}
	if s.step.Kind == plan.Updates || s.step.Kind == plan.Deletes {
		return s.waitUntilAtMost(ctx, maxUnfinished)
	}
	// A packet that the target sends back for want of a parent falls behind later ones, so the children wait here.
	return s.Wait(ctx)
}

func (s *Sender) start(ctx context.Context) error {
	if s.started {
		return nil
	}
	s.started = true
	settings, err := s.Source.Link.Settings(ctx)
	if err != nil {
		return err
	}
	// Half of the closure's limit is left for what the roots refer to.
	s.maxRoots = max(settings.MaxClosureSize/2, 1)
	if s.OnFirstChange == nil {
		return nil
	}
	return s.OnFirstChange(ctx)
}

// object is a change as it crosses the broker. A row that no call could carry fails here, by name and alone.
func (s *Sender) object(change plan.Change) (object protocol.Object, fits bool) {
	table := change.Table
	object = protocol.Object{
		Entity:  table.Entity,
		UID:     protocol.Text(change.UID),
		Deleted: change.Delete,
		IfMatch: body.EncodeIfMatch(change.IfMatch),
		Group:   protocol.Text(change.Group),
	}
	if change.Delete {
		return object, true
	}
	object.Label = s.label(change)
	object.Body = s.codecs.Of(table).EncodeRow(change.Row)
	if len(object.Body) > maxRowBytes {
		s.Outcomes.Fail(object.Key(), fmt.Sprintf("the row is too large to send: %d MiB as text, and the limit is %d", len(object.Body)>>20, maxRowBytes>>20))
		return object, false
	}
	for _, parent := range change.Parents() {
		object.Refs = append(object.Refs, parent)
	}
	return object, true
}

// label is empty for the rows that an audit has labelled already, and for those of a fill, which are too many to look at.
func (s *Sender) label(change plan.Change) string {
	if len(change.Table.Label) == 0 || change.IfMatch != "" {
		return ""
	}
	change.Table.Source.Build(&s.builder, change.Row.Values)
	return change.Table.LabelOf(&s.builder)
}

// post sends the queued objects as roots: of the open packet, or else of a new one.
func (s *Sender) post(ctx context.Context, keepOpen bool) error {
	s.openRoots += len(s.next.objects)
	request := protocol.PacketCall{PacketID: s.open, Position: s.next.position, More: &keepOpen}
	if s.open != "" {
		request.Roots = s.next.take()
	} else {
		request.Objects = s.next.take()
		request.Phase = phaseOf(s.step.Kind)
		request.Sender = s.Session
		request.AssumePresent = s.AssumePresent
		request.Policy = s.Policy
	}
	packet, err := s.Source.Link.PostPacket(ctx, request)
	if err != nil {
		return err
	}
	if keepOpen {
		s.open = packet.PacketID
		return nil
	}
	s.open = ""
	s.openRoots = 0
	s.unfinished = append(s.unfinished, packet.PacketID)
	return nil
}

// phaseOf chooses how the broker treats a packet. Its two phases are names of the HTTP contract, and a sync uses both.
// "Actualization" is for new rows: the broker follows their references, asks for parents, and orders them. "Repair" is
// for rows that the target has: the broker passes them on as they come, and takes deletes and groups.
func phaseOf(kind plan.StepKind) protocol.Phase {
	if kind == plan.Inserts || kind == plan.Parents {
		return protocol.PhaseActualization
	}
	return protocol.PhaseRepair
}
