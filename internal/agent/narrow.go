package agent

import (
	"context"
	"slices"

	"sverka/internal/agent/spool"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// One pass over a table's spool gathers about this many items, or digests, at most.
const (
	passItems   = 50_000
	passDigests = protocol.MaxDigests
)

// selection is the task's buckets, or its whole partition.
func (t task) selection() spool.Selection {
	if t.Buckets == nil {
		return spool.Selection{Partition: t.partition.number, Prefixes: []uint32{0}}
	}
	prefixes := make([]uint32, t.Buckets.Len())
	for i := range prefixes {
		prefixes[i] = t.Buckets.Prefix(i)
	}
	return spool.Selection{Partition: t.partition.number, Bits: t.Buckets.Bits, Prefixes: prefixes}
}

// expectedItems is how many rows the task's buckets hold on average.
func (t task) expectedItems() int {
	if t.Buckets == nil {
		return int(t.partition.count)
	}
	return int(t.partition.count * int64(t.Buckets.Len()) >> t.Buckets.Bits)
}

func (t task) digests() int { return t.Buckets.Len() << t.Buckets.Split }

func selections(tasks []task) []spool.Selection {
	list := make([]spool.Selection, len(tasks))
	for i, t := range tasks {
		list[i] = t.selection()
	}
	return list
}

// passes cuts work into runs whose sizes stay within a limit. A piece over the limit runs alone.
func passes[T any](work []T, size func(T) int, limit int) [][]T {
	var runs [][]T
	total := 0
	for _, t := range work {
		if total += size(t); len(runs) == 0 || total > limit {
			runs, total = append(runs, nil), size(t)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], t)
	}
	return runs
}

func (s *tableScan) answerDigests(ctx context.Context, tasks []task, out *outbox) error {
	for _, pass := range passes(tasks, task.digests, passDigests) {
		sums, err := s.sumChildren(pass)
		if err != nil {
			return err
		}
		for i, t := range pass {
			digests := make([]byte, 0, len(sums[i])*protocol.DigestBytes)
			for _, sum := range sums[i] {
				hash := sum.Hash()
				digests = append(digests, hash[:]...)
			}
			if err := out.add(ctx, protocol.Answer{TaskID: t.ID, Digests: digests}); err != nil {
				return err
			}
		}
	}
	return nil
}

// sumChildren sums, for each task, the children of its buckets.
func (s *tableScan) sumChildren(tasks []task) ([][]row.Sum, error) {
	selected, sums := selections(tasks), make([][]row.Sum, len(tasks))
	if sums[0] = tasks[0].partition.coarse.Children(selected[0], tasks[0].Buckets.Split); sums[0] != nil && len(tasks) == 1 {
		return sums, nil
	}
	for i, t := range tasks {
		sums[i] = make([]row.Sum, t.digests())
	}
	return sums, s.spool.Visit(selected, func(i, bucket int, r *spool.Record) error {
		buckets := tasks[i].Buckets
		child := r.KeyHash << buckets.Bits >> (32 - buckets.Split)
		sums[i][bucket<<buckets.Split|int(child)].Add(r.Hash)
		return nil
	})
}

func (s *tableScan) answerItems(ctx context.Context, tasks []task, out *outbox) error {
	for _, pass := range passes(tasks, task.expectedItems, passItems) {
		answer := s.gatherItems
		if pass[0].expectedItems() > passItems {
			answer = s.streamItems
		}
		if err := answer(ctx, pass, out); err != nil {
			return err
		}
	}
	return nil
}

// gatherItems answers lists that fit in memory together.
func (s *tableScan) gatherItems(ctx context.Context, tasks []task, out *outbox) error {
	lists := make([][]protocol.Item, len(tasks))
	var namer itemNamer
	err := s.spool.Visit(selections(tasks), func(i, _ int, r *spool.Record) error {
		lists[i] = append(lists[i], namer.item(r))
		return nil
	})
	if err != nil {
		return err
	}
	for i, t := range tasks {
		list := listWriter{out: out, taskID: t.ID, total: int64(len(lists[i]))}
		if len(lists[i]) == 0 {
			if err := out.add(ctx, protocol.Answer{TaskID: t.ID, Total: &list.total, Items: []protocol.Item{}}); err != nil {
				return err
			}
		}
		for chunk := range slices.Chunk(lists[i], listChunk) {
			if err := list.send(ctx, chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// streamItems answers one long list, in a second pass once the first has counted it.
func (s *tableScan) streamItems(ctx context.Context, tasks []task, out *outbox) error {
	list, selected := listWriter{out: out, taskID: tasks[0].ID}, selections(tasks[:1])
	if err := s.spool.Visit(selected, func(int, int, *spool.Record) error { list.total++; return nil }); err != nil {
		return err
	}
	if list.total == 0 {
		return s.gatherItems(ctx, tasks, out)
	}
	var namer itemNamer
	var chunk []protocol.Item
	err := s.spool.Visit(selected, func(_, _ int, r *spool.Record) error {
		if chunk = append(chunk, namer.item(r)); len(chunk) < listChunk && list.offset+int64(len(chunk)) < list.total {
			return nil
		}
		full := chunk
		chunk = nil
		return list.send(ctx, full)
	})
	if err != nil {
		return err
	}
	return s.gatherItems(ctx, tasks[1:], out)
}

// listChunk items of the longest uids still fit one call.
const listChunk = 25_000

// listWriter sends one task's list in chunks.
type listWriter struct {
	out           *outbox
	taskID        string
	offset, total int64
}

func (l *listWriter) send(ctx context.Context, items []protocol.Item) error {
	answer := protocol.Answer{TaskID: l.taskID, Total: &l.total, Offset: l.offset, Items: items}
	if err := l.out.add(ctx, answer); err != nil {
		return err
	}
	if l.offset += int64(len(items)); l.offset < l.total {
		return l.out.flush(ctx) // a call takes one answer a task
	}
	return nil
}

// itemNamer turns records into items. It numbers the copies of a row with no key, which all lie on one shelf.
type itemNamer struct {
	shelf  int
	copies map[row.Hash]int
}

func (n *itemNamer) item(r *spool.Record) protocol.Item {
	if len(r.Key) > 0 {
		return protocol.Item{UID: protocol.Text(row.UID(r.Key)), BodyHash: r.Hash.String()}
	}
	if n.copies == nil || n.shelf != r.Shelf() {
		n.shelf, n.copies = r.Shelf(), map[row.Hash]int{}
	}
	n.copies[r.Hash]++
	return protocol.Item{UID: protocol.Text(row.CopyUID(r.Hash, n.copies[r.Hash])), BodyHash: r.Hash.String()}
}
