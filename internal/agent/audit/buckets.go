package audit

import (
	"context"
	"slices"

	"sverka/internal/agent/digest"
	"sverka/internal/protocol"
)

const (
	// One call of a digester gathers about this many items, or digests, at most.
	itemsAtOnce   = 50_000
	digestsAtOnce = protocol.MaxDigests

	// listChunk items of the longest uids still fit one call to the broker.
	listChunk = 25_000
)

// The broker narrows a difference down by asking about ever fewer buckets. This file answers it: first with their
// digests, and at last with their items.

// bucketsOf returns each task's buckets. A task that names none asks about its whole partition.
func bucketsOf(tasks ...protocol.Task) []digest.Buckets {
	asked := make([]digest.Buckets, len(tasks))
	for i, task := range tasks {
		if task.Buckets == nil {
			asked[i] = digest.Buckets{Partition: task.PartitionID, Prefixes: []uint32{0}}
			continue
		}
		prefixes := make([]uint32, task.Buckets.Len())
		for j := range prefixes {
			prefixes[j] = task.Buckets.Prefix(j)
		}
		asked[i] = digest.Buckets{Partition: task.PartitionID, Bits: task.Buckets.Bits, Prefixes: prefixes, Split: task.Buckets.Split, Bare: task.Bare}
	}
	return asked
}

func (t *tableScan) answerDigests(ctx context.Context, tasks []protocol.Task, out *outbox) error {
	digestsOf := func(task protocol.Task) int { return task.Buckets.Len() << task.Buckets.Split } // 2^Split children a bucket
	for _, some := range splitBySize(tasks, digestsOf, digestsAtOnce) {
		sums, err := t.digester.Digests(ctx, bucketsOf(some...))
		if err != nil {
			return err
		}
		for i, task := range some {
			digests := make([]byte, 0, len(sums[i])*protocol.DigestBytes)
			for _, sum := range sums[i] {
				hash := sum.Hash()
				digests = append(digests, hash[:]...)
			}
			if err := out.add(ctx, protocol.Answer{TaskID: task.ID, Digests: digests}); err != nil {
				return err
			}
		}
	}
	return nil
}

// expectedItems is how many rows the task's buckets hold on average: each is one of 2^Bits in its partition.
func (t *tableScan) expectedItems(task protocol.Task) int {
	rows := t.partitions[task.PartitionID].fingerprint.Count
	if task.Buckets == nil {
		return int(rows)
	}
	return int(rows * int64(task.Buckets.Len()) >> task.Buckets.Bits)
}

func (t *tableScan) answerItems(ctx context.Context, tasks []protocol.Task, out *outbox) error {
	for _, some := range splitBySize(tasks, t.expectedItems, itemsAtOnce) {
		var err error
		if t.expectedItems(some[0]) > itemsAtOnce {
			err = t.streamList(ctx, some[0], out) // it is alone in its group
		} else {
			err = t.gatherLists(ctx, some, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gatherLists answers tasks whose lists fit in memory together.
func (t *tableScan) gatherLists(ctx context.Context, tasks []protocol.Task, out *outbox) error {
	lists := make([][]protocol.Item, len(tasks))
	err := t.digester.Items(ctx, bucketsOf(tasks...), func(i int, item protocol.Item) error {
		lists[i] = append(lists[i], item)
		return nil
	})
	if err != nil {
		return err
	}
	for i, task := range tasks {
		list := listWriter{out: out, taskID: task.ID, total: int64(len(lists[i]))}
		if list.total == 0 {
			if err := list.send(ctx, []protocol.Item{}); err != nil {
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

// streamList answers a task whose list is long. It counts the items first, since every chunk must give the total.
func (t *tableScan) streamList(ctx context.Context, task protocol.Task, out *outbox) error {
	asked := bucketsOf(task)
	total, err := t.digester.Count(ctx, asked[0])
	if err != nil {
		return err
	}
	list := listWriter{out: out, taskID: task.ID, total: total}
	if total == 0 {
		return list.send(ctx, []protocol.Item{})
	}
	chunk := make([]protocol.Item, 0, listChunk)
	return t.digester.Items(ctx, asked, func(_ int, item protocol.Item) error {
		chunk = append(chunk, item)
		isLast := list.offset+int64(len(chunk)) == total
		if len(chunk) < listChunk && !isLast {
			return nil
		}
		full := chunk
		chunk = chunk[:0] // send flushes each chunk but the last
		return list.send(ctx, full)
	})
}

// listWriter sends one task's list in chunks.
type listWriter struct {
	out    *outbox
	taskID string
	total  int64
	offset int64
}

func (l *listWriter) send(ctx context.Context, items []protocol.Item) error {
	answer := protocol.Answer{TaskID: l.taskID, Total: &l.total, Offset: l.offset, Items: items}
	if err := l.out.add(ctx, answer); err != nil {
		return err
	}
	l.offset += int64(len(items))
	if l.offset < l.total {
		return l.out.flush(ctx) // a call takes one answer a task
	}
	return nil
}
