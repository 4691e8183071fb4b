package agent

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/agent/spool"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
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
// if the scan counted it there. One that has moved since, or lies in a partition that is not audited, has nobody else
// to answer for it, and would otherwise pass for absent.
func (v *survey) recheck(ctx context.Context, snapshot connector.Snapshot, scan *tableScan, tasks []task) (map[string][]protocol.Item, error) {
	var uids []string
	var questions []*question
	byUID, items := map[string][]*question{}, map[string][]protocol.Item{}
	for i, t := range tasks {
		uids, items[t.ID] = append(uids, t.UIDs...), make([]protocol.Item, 0, len(t.UIDs))
		for _, uid := range t.UIDs {
			q := &question{task: &tasks[i]}
			questions, byUID[uid] = append(questions, q), append(byUID[uid], q)
		}
	}

	t, view := scan.table, scan.table.View(v.name)
	var (
		b  row.Builder
		id []byte
	)
	err := v.lookup(ctx, snapshot, t, uids, func(uid string, r connector.Row) error {
		view.Build(&b, r.Values)
		id = t.AppendPartition(id[:0], &b)
		hash := b.Hash()
		item := protocol.Item{UID: protocol.Text(uid), BodyHash: hash.String(), Version: protocol.Text(t.VersionOf(&b)), Label: t.LabelOf(&b), Stamp: r.Stamp}
		item.Outside = r.Outside
		for _, q := range byUID[uid] {
			var stray *place
			if now := scan.partitions[string(id)]; now != nil && now != q.task.partition {
				stray = &place{now.number, string(appendKey(nil, &b, view.Key))}
			}
			q.offer(item, hash, stray)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := v.findForeign(ctx, snapshot, t, byUID); err != nil {
		return nil, err
	}
	counted, err := scan.counted(questions)
	for _, q := range questions {
		if q.item.UID != "" {
			items[q.task.ID] = append(items[q.task.ID], q.answer(counted))
		}
	}
	return items, err
}

// findForeign answers, where the broker asks for that, the questions whose uid only rows outside the filter have.
// Such a row proves nothing about the copy, but it tells a difference that the filter hides from one that is gone.
func (v *survey) findForeign(ctx context.Context, snapshot connector.Snapshot, t *pairing.Table, byUID map[string][]*question) error {
	unfiltered := *t.View(v.name)
	if unfiltered.OwnWhere() == "" {
		return nil
	}
	unfiltered.Where = ""
	var uids []string
	for uid, questions := range byUID {
		if slices.ContainsFunc(questions, func(q *question) bool { return q.task.Foreign && q.item.UID == "" }) {
			uids = append(uids, uid)
		}
	}
	slices.Sort(uids)
	err := connector.Lookup(ctx, snapshot, &unfiltered, uids, func(uid string, r connector.Row) error {
		hash := unfiltered.Hash(r.Values)
		for _, q := range byUID[uid] {
			q.offer(protocol.Item{UID: protocol.Text(uid), BodyHash: hash.String(), Foreign: true}, hash, nil)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("look up rows of %s outside the filter on the %s: %w", t.Entity, v.name, err)
	}
	return nil
}

// place is a row's canonical key in a partition.
type place struct {
	partition uint32
	key       string
}

// question is one uid of a task, with the rows that answer for it. A table that does not enforce the key may have several.
type question struct {
	task  *task
	item  protocol.Item
	stray *place // of a row that lies in another partition

	rows   row.Sum
	unlike bool
}

// offer prefers the rows of the task's own partition, and gives the same answer in whatever order they come.
func (q *question) offer(item protocol.Item, hash row.Hash, stray *place) {
	switch {
	case q.item.UID == "" || stray == nil && q.stray != nil:
		*q = question{task: q.task, item: item, stray: stray}
	case stray != nil && q.stray == nil:
		return
	default:
		q.unlike = q.unlike || item.BodyHash != q.item.BodyHash
		if cmp.Or(cmp.Compare(item.BodyHash, q.item.BodyHash), cmp.Compare(item.Stamp, q.item.Stamp)) < 0 {
			q.item, q.stray = item, stray
		}
	}
	q.rows.Add(hash)
}

// answer stands for all the rows if they are unlike, since one of them alone might equal the other side's.
func (q *question) answer(counted map[place]bool) protocol.Item {
	item := q.item
	if item.Elsewhere = q.stray != nil && counted[*q.stray]; q.unlike {
		item.BodyHash = q.rows.Hash().String()
	}
	return item
}

// counted tells which of the strays' places the scan saw.
func (s *tableScan) counted(questions []*question) (map[place]bool, error) {
	buckets := map[uint32][]uint32{}
	for _, q := range questions {
		if stray := q.stray; stray != nil {
			buckets[stray.partition] = append(buckets[stray.partition], bucketOf(xxhash.Sum64String(stray.key)))
		}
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
