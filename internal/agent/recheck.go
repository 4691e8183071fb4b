package agent

import (
	"context"
	"fmt"

	"sverka/internal/agent/connector"
	"sverka/internal/agent/pairing"
	"sverka/internal/agent/row"
	"sverka/internal/protocol"
)

// answerRechecks reads the differing rows again, in a fresh snapshot. The target first lets the rows in flight arrive.
func (v *survey) answerRechecks(ctx context.Context, byTable map[*tableScan][]task, out *outbox) error {
	if len(byTable) == 0 {
		return nil
	}
	if v.live() {
		if err := v.catchUp(ctx, byTable); err != nil {
			return err
		}
	}
	return v.inSnapshot(ctx, func(snapshot connector.Snapshot) (err error) {
		var position string
		if v.name == protocol.Source {
			if position, err = snapshot.Position(ctx); err != nil {
				return fmt.Errorf("read the source's position: %w", err)
			}
		}
		for scan, tasks := range byTable {
			items, err := v.recheck(ctx, snapshot, scan.table, tasks)
			if err != nil {
				return err
			}
			for _, t := range tasks {
				if err := out.add(ctx, protocol.Answer{TaskID: t.ID, Position: position, Items: items[t.ID]}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// recheck answers, by task, the asked rows that are in the task's partition now.
func (v *survey) recheck(ctx context.Context, snapshot connector.Snapshot, t *pairing.Table, tasks []task) (map[string][]protocol.Item, error) {
	type place struct{ partition, uid string }
	var uids []string
	askedBy, items := map[place]string{}, map[string][]protocol.Item{}
	for _, task := range tasks {
		uids, items[task.ID] = append(uids, task.UIDs...), make([]protocol.Item, 0, len(task.UIDs))
		for _, uid := range task.UIDs {
			askedBy[place{task.PartitionID, uid}] = task.ID
		}
	}
	var b row.Builder
	var partition []byte
	return items, v.lookup(ctx, snapshot, t, uids, func(uid string, r connector.Row) error {
		t.View(v.name).Build(&b, r.Values)
		partition = t.AppendPartition(partition[:0], &b)
		if id, asked := askedBy[place{string(partition), uid}]; asked {
			items[id] = append(items[id], protocol.Item{
				UID: protocol.Text(uid), BodyHash: b.Hash().String(), Version: protocol.Text(t.VersionOf(&b)), Label: t.LabelOf(&b), Stamp: r.Stamp,
			})
		}
		return nil
	})
}

// catchUp waits until the target has passed each position that the tasks carry, or else for Settle.
func (v *survey) catchUp(ctx context.Context, byTable map[*tableScan][]task) error {
	caughtUp, seen := true, map[string]bool{}
	for _, tasks := range byTable {
		for _, t := range tasks {
			if seen[t.Position] {
				continue
			}
			seen[t.Position] = true
			passed, err := v.await(ctx, t.Position)
			if err != nil {
				return err
			}
			caughtUp = caughtUp && passed
		}
	}
	if caughtUp {
		return nil
	}
	return sleep(ctx, v.Settle)
}

// await answers whether the target is known to have passed the source's position. With --settle, the user has chosen
// to go on without knowing.
func (s *side) await(ctx context.Context, position string) (bool, error) {
	if position == "" || !s.offer.Catalog.Fed || s.stalled {
		return false, nil
	}
	passed, err := s.db.Await(ctx, position)
	switch {
	case err == nil || ctx.Err() != nil:
		return passed, err
	case s.Settle == 0:
		return false, fmt.Errorf("rows may be in flight to the target: %w. To judge them after a fixed wait instead, add --settle", err)
	}
	s.stalled = true
	s.Progress.Warn(fmt.Sprintf("%v; going by --settle instead", err))
	return false, nil
}
