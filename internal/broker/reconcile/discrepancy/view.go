package discrepancy

import (
	"cmp"
	"slices"
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/protocol"
)

// View returns the discrepancy as clients see it. The caller fills in the id, the partition and the entity.
func (d *Discrepancy) View(ruling ledger.Ruling) protocol.Discrepancy {
	record := &d.Record
	view := protocol.Discrepancy{
		RunID:     d.Run,
		Kind:      d.Kind(),
		Status:    ruling.Status,
		Action:    ruling.Action,
		CreatedAt: d.CreatedAt,
		TimesSeen: record.TimesSeen,
		Label:     optional(d.Label),
		Decision:  record.Decision,
		Columns:   d.Columns.Names(),
		Details: protocol.Details{
			Side: record.Side, Reason: ruling.Reason, Message: record.Message,
			Unread: d.Standing.Has(ledger.Unread), Replaced: d.Standing.IsReplaced(),
		},
	}
	if !IsOfPartition(view.Kind) {
		view.SourceUID = &d.Object.UID
	}
	details := &view.Details
	switch view.Kind {
	case protocol.KindMissing:
		details.Source = record.Source.view()
		details.MovedFrom = record.Partner
		if record.Partner != "" {
			details.Target = record.Target.view()
		}
	case protocol.KindExtra:
		details.Target = record.Target.view()
		details.MovedTo = record.Partner
	case protocol.KindVersionMismatch, protocol.KindBodyMismatch:
		details.Source = record.Source.view()
		details.Target = record.Target.view()
	case protocol.KindRefBroken:
		details.Ref = &record.Ref
	}
	return view
}

func (c Copy) view() *protocol.Copy {
	return &protocol.Copy{Version: optional(c.Version), BodyHash: optional(c.Hash)}
}

// History returns the opening, and the latest events after it.
func (d *Discrepancy) History() []protocol.Event {
	opened := protocol.Event{At: d.CreatedAt, Event: "opened", RunID: cmp.Or(d.Record.FirstRun, d.Run)}
	return append([]protocol.Event{opened}, d.Record.History...)
}

// ShownSince returns when the copies that the discrepancy shows were first seen. A resolved one keeps showing its last.
func (d *Discrepancy) ShownSince() time.Time {
	if !d.Resolved() {
		return d.ChangedAt
	}
	for _, event := range slices.Backward(d.Record.History) {
		if event.Event == "changed" || event.Event == "reopened" {
			return event.At
		}
	}
	return d.CreatedAt
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
