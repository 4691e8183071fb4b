package plan

import (
	"context"
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Plan is the changes that would mend what one audit found.
type Plan struct {
	Audit *audit.Audit

	// Policy stands in for the link's settings.
	Policy protocol.Policy

	// Outcomes gets the rows that the source cannot send. A row that it knows a trigger to rewrite is left out of the plan.
	Outcomes *Outcomes

	// Offered, if set, hears of each discrepancy that the plan takes up, whether or not a change comes of it.
	Offered func([]protocol.Discrepancy)

	// newerSamples replaces those of Audit.SampleRows that the source has deleted since.
	newerSamples map[partitionKey]string

	// heldParents has the rows that others may refer to, that the target lacks, and that this plan will not bring.
	heldParents rowSet
}

// Walk gives every change to the sink, step by step.
func (p *Plan) Walk(ctx context.Context, sink Sink) error {
	if err := p.findHeldParents(ctx); err != nil {
		return err
	}
	for _, step := range steps(p.Audit.Source.Pairing.Stages(), p.Audit.Tables()) {
		sink.BeginStep(step)
		if err := p.walkStep(ctx, step, sink); err != nil {
			return err
		}
		if err := sink.EndStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

// EstimatedRows is about how many changes the plan has, for a progress bar.
func (p *Plan) EstimatedRows() int64 {
	var rows int64
	for _, table := range p.Audit.Tables() {
		totals := p.Audit.Totals[table.Entity]
		rows += protocol.Total(totals.Open) - protocol.Total(totals.Unread)
		if p.Audit.ToFill[table.Entity] {
			rows += table.Source.Table.Rows
		}
	}
	return rows
}

func (p *Plan) walkStep(ctx context.Context, step Step, sink Sink) error {
	if err := p.spreadHolds(ctx, step); err != nil {
		return err
	}
	add := func(change Change) error {
		if p.holdForParent(&change) {
			return nil
		}
		return sink.Add(ctx, change)
	}
	switch step.Kind {
	case Updates:
		return p.mend(ctx, step.Tables, changedKinds, add)
	case Inserts:
		return p.insert(ctx, step, add)
	case Objects:
		return p.walkObjects(ctx, step, sink)
	case Parents:
		return p.insertParents(ctx, step.Tables, add)
	default:
		return p.mend(ctx, step.Tables, extraKinds, add)
	}
}

func (p *Plan) insert(ctx context.Context, step Step, add func(Change) error) error {
	for _, table := range step.Tables {
		if !p.Audit.ToFill[table.Entity] {
			continue
		}
		if err := p.fill(ctx, table, step.Linked, add); err != nil {
			return err
		}
	}
	kinds := missingKinds
	if step.Linked {
		kinds = slices.Concat(changedKinds, missingKinds)
	}
	return p.mend(ctx, step.Tables, kinds, add)
}

// mend gives the changes for the tables' discrepancies of these kinds. Each page of them is read from a fresh snapshot.
func (p *Plan) mend(ctx context.Context, tables []*pairing.Table, kinds []protocol.Kind, add func(Change) error) error {
	for _, table := range tables {
		err := p.wanted(ctx, table, kinds, func(page []protocol.Discrepancy) error {
			if !table.Target.Table.Writable() {
				return nil
			}
			return Read(ctx, p.Audit.Source, add, func(snapshot connector.Snapshot, add func(Change) error) error {
				return p.confirm(ctx, snapshot, table, page, add)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// insertParents gives the rows that the target's broken references lead to, where the audit did not find them missing itself.
func (p *Plan) insertParents(ctx context.Context, tables []*pairing.Table, add func(Change) error) error {
	var parents []protocol.ObjectKey
	for _, table := range tables {
		err := p.wanted(ctx, table, []protocol.Kind{protocol.KindRefBroken}, func(page []protocol.Discrepancy) error {
			for _, d := range page {
				parent := p.Audit.Source.Table(d.Details.Ref.Entity)
				if parent != nil && !p.Audit.ReadWhole(parent) {
					parents = append(parents, *d.Details.Ref)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(parents) == 0 {
		return nil
	}
	return Read(ctx, p.Audit.Source, add, func(snapshot connector.Snapshot, add func(Change) error) error {
		return p.Audit.Source.LookupKeys(ctx, snapshot, parents, func(table *pairing.Table, uid string, r connector.Row) error {
			return add(Change{Table: table, UID: uid, Row: table.Unposted(r), IfMatch: connector.Absent})
		})
	})
}

// Read calls read with a fresh snapshot of the source. The changes that read makes reach add with that snapshot's Position.
func Read(ctx context.Context, source *side.Side, add func(Change) error, read func(snapshot connector.Snapshot, add func(Change) error) error) error {
	return source.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		position, err := source.Position(ctx, snapshot)
		if err != nil {
			return err
		}
		return read(snapshot, func(change Change) error {
			change.Position = position
			return add(change)
		})
	})
}
