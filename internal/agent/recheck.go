package agent

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/agent/connector"
	"sverka/internal/agent/row"
	"sverka/internal/agent/spool"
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
		if v.otherFed {
			if position, err = snapshot.Position(ctx); err != nil {
				return fmt.Errorf("read the source's position: %w", err)
			}
		}
		for scan, tasks := range byTable {
			if err := v.answerRechecksOf(ctx, snapshot, position, scan, tasks, out); err != nil {
				return err
			}
		}
		return nil
	})
}

func (v *survey) answerRechecksOf(ctx context.Context, snapshot connector.Snapshot, position string, scan *tableScan, tasks []task, out *outbox) error {
	limit := protocol.MaxRecheckUIDs
	if len(scan.table.Source.Key) == 0 {
		limit = math.MaxInt // each pass reads such a table whole, and a page of tasks holds few of its long uids
	}
	for _, pass := range passes(tasks, func(t task) int { return len(t.UIDs) }, limit) {
		items, err := v.recheck(ctx, snapshot, scan, pass)
		if err != nil {
			return err
		}
		for _, t := range pass {
			if err := out.add(ctx, protocol.Answer{TaskID: t.ID, Position: position, Items: items[t.ID]}); err != nil {
				return err
			}
		}
	}
	return nil
}

// recheck answers, by task, the asked rows as they are now. A row that lies in another partition is marked as such only
// if the scan counted it there. One that has moved since, or is outside the row filter or the scope, has nobody else to
// answer for it, and would otherwise pass for absent.
func (v *survey) recheck(ctx context.Context, snapshot connector.Snapshot, scan *tableScan, tasks []task) (map[string][]protocol.Item, error) {
	var uids []string
	askers, items := map[string][]*task{}, map[string][]protocol.Item{}
	for i := range tasks {
		asker := &tasks[i]
		uids, items[asker.ID] = append(uids, asker.UIDs...), make([]protocol.Item, 0, len(asker.UIDs))
		for _, uid := range asker.UIDs {
			askers[uid] = append(askers[uid], asker)
		}
	}

	t, view := scan.table, scan.table.View(v.name)
	var (
		b      row.Builder
		id     []byte
		strays []stray
	)
	err := v.lookup(ctx, snapshot, t, uids, func(uid string, r connector.Row) error {
		view.Build(&b, r.Values)
		id = t.AppendPartition(id[:0], &b)
		item := protocol.Item{UID: protocol.Text(uid), BodyHash: b.Hash().String(), Version: protocol.Text(t.VersionOf(&b)), Label: t.LabelOf(&b), Stamp: r.Stamp}
		for _, asker := range askers[uid] {
			if now := scan.partitions[string(id)]; now != nil && now != asker.partition {
				strays = append(strays, stray{place{now.number, string(appendKey(nil, &b, view.Key))}, asker.ID, len(items[asker.ID])})
			}
			items[asker.ID] = append(items[asker.ID], item)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	counted, err := scan.counted(strays)
	for _, s := range strays {
		items[s.task][s.item].Elsewhere = counted[s.place]
	}
	return items, err
}

// place is a row's canonical key in a partition.
type place struct {
	partition uint32
	key       string
}

// stray is an item of a task whose row lies in another partition.
type stray struct {
	place

	task string
	item int
}

// counted tells which of the strays' places the scan saw.
func (s *tableScan) counted(strays []stray) (map[place]bool, error) {
	buckets := map[uint32][]uint32{}
	for _, stray := range strays {
		buckets[stray.partition] = append(buckets[stray.partition], bucketOf(xxhash.Sum64String(stray.key)))
	}
	var selections []spool.Selection
	for partition, prefixes := range buckets {
		slices.Sort(prefixes)
		selections = append(selections, spool.Selection{Partition: partition, Bits: 32, Prefixes: slices.Compact(prefixes)})
	}
	counted := map[place]bool{}
	return counted, s.spool.Visit(selections, func(_, _ int, r *spool.Record) error {
		counted[place{r.Partition, string(r.Key)}] = true
		return nil
	})
}
