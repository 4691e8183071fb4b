package agent

import (
	"context"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// repair sends what the last audit found, and returns once the target has answered for all of it.
// It orders only tables: parents first for writes, children first for deletes. The broker orders the rows.
func (s *source) repair(ctx context.Context) error {
	tables := s.scope.tables(s.plan)
	s.troubles.reset()
	audited, rows := map[*pairing.Table]bool{}, int64(0)
	for _, t := range tables {
		summary := s.summary[t.Entity]
		audited[t], rows = true, rows+protocol.Total(summary.Open)-protocol.Total(summary.Unread)
		if slices.Contains(s.toFill, t.Entity) {
			rows += t.Source.Table.Rows
		}
	}
	var stages []pairing.Stage
	for _, stage := range s.plan.Stages() {
		if stage = slices.DeleteFunc(stage, func(t *pairing.Table) bool { return !audited[t] }); len(stage) > 0 {
			stages = append(stages, stage)
		}
	}

	out := s.newSender("repairing", rows)
	for _, stage := range stages {
		if err := s.sendWrites(ctx, out, stage); err != nil {
			return err
		}
	}
	if err := s.sendReferred(ctx, out, tables); err != nil {
		return err
	}
	for _, stage := range slices.Backward(stages) {
		if err := s.sendKinds(ctx, out.packets(protocol.PhaseRepair, stage.Cyclic()), stage, extraKinds); err != nil {
			return err
		}
	}
	if err := out.drain(ctx); err != nil {
		return err
	}
	return s.regroup(ctx, out)
}

// sendWrites sends a stage's changed rows, which may free unique values, and then its missing ones.
func (s *source) sendWrites(ctx context.Context, out *sender, stage pairing.Stage) error {
	// Where a changed row may refer to a missing one of the same stage, the two travel together.
	kinds := slices.Concat(changedKinds, missingKinds)
	if !stage.Cyclic() {
		kinds = missingKinds
		if err := s.sendKinds(ctx, out.packets(protocol.PhaseRepair, false), stage, changedKinds); err != nil {
			return err
		}
	}
	packets := out.packets(protocol.PhaseActualization, stage.Cyclic())
	for _, t := range stage {
		if slices.Contains(s.toFill, t.Entity) {
			if err := s.fill(ctx, packets, t); err != nil {
				return err
			}
		}
	}
	if err := s.sendKinds(ctx, packets, stage, kinds); err != nil {
		return err
	}
	// A packet that the target bounces falls behind later ones, so the children wait until the parents are in.
	return out.drain(ctx)
}

// sendKinds sends the stage's discrepancies of these kinds, and closes the packets.
func (s *source) sendKinds(ctx context.Context, packets *packets, stage pairing.Stage, kinds []protocol.Kind) error {
	for _, t := range stage {
		err := s.wanted(ctx, t, kinds, func(page []protocol.Discrepancy) error {
			return packets.reading(ctx, func(snapshot connector.Snapshot) error {
				return s.confirmed(ctx, snapshot, t, page, func(d *protocol.Discrepancy, r *connector.Row) error {
					return packets.add(ctx, packets.mend(t, d, r))
				})
			})
		})
		if err != nil {
			return err
		}
	}
	return packets.close(ctx)
}

// sendReferred sends the rows that the target's broken references lead to, where the audit did not find them missing itself.
func (s *source) sendReferred(ctx context.Context, out *sender, tables []*pairing.Table) error {
	var referred []protocol.ObjectKey
	for _, t := range tables {
		err := s.wanted(ctx, t, []protocol.Kind{protocol.KindRefBroken}, func(page []protocol.Discrepancy) error {
			for _, d := range page {
				if parent := s.paired(d.Details.Ref.Entity); parent != nil && !s.auditedWhole(parent) {
					referred = append(referred, *d.Details.Ref)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(referred) == 0 {
		return nil
	}
	packets := out.packets(protocol.PhaseActualization, true)
	err := packets.reading(ctx, func(snapshot connector.Snapshot) error {
		return s.lookupKeys(ctx, snapshot, referred, func(t *pairing.Table, uid string, r connector.Row) error {
			object := packets.object(t, uid, &r)
			object.IfMatch = absent
			return packets.add(ctx, object)
		})
	})
	if err != nil {
		return err
	}
	return packets.close(ctx)
}

func (s *source) auditedWhole(t *pairing.Table) bool {
	partitions, named := s.scope[t.Entity]
	return t.Selected && t.Source.Where == "" && (len(s.scope) == 0 || named && partitions == nil)
}
