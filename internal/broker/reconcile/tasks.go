package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// pageBytes ends a page of tasks early, so that a side never holds the uids of a large partition all at once.
const pageBytes = 2 << 20

// Tasks lists what is asked of one side, waiting for something if the query says so. It changes nothing,
// and an unknown link has no tasks.
func (s *Service) Tasks(ctx context.Context, query protocol.TaskQuery) (protocol.Tasks, error) {
	var found protocol.Tasks
	filter, err := newTaskFilter(query)
	if err != nil {
		return found, err
	}
	err = s.signals.Wait(ctx, topic(query.LinkKey), protocol.WaitTime(query.Wait), func() (done bool, err error) {
		found, err = read(ctx, s, byKey(query.LinkKey), func(v *linkView) (protocol.Tasks, error) { return v.tasks(ctx, filter) })
		if protocol.StatusOf(err) == http.StatusNotFound {
			found, err = protocol.Tasks{Items: []protocol.Task{}}, nil
		}
		return len(found.Items) > 0 || found.Settled, err
	})
	return found, err
}

type taskFilter struct {
	wanted int16 // askBit of each kind
	side   protocol.Side
	run    string
	after  address
	size   int
}

func newTaskFilter(query protocol.TaskQuery) (taskFilter, error) {
	f := taskFilter{side: query.Side, run: query.RunID, size: query.Size()}
	if err := cmp.Or(query.LinkKey.Validate(), query.Side.Validate(), protocol.CheckText("run_id", query.RunID)); err != nil {
		return f, err
	}
	if query.Cursor != "" {
		last, err := parseTaskID(query.Cursor)
		if err != nil {
			return f, protocol.ErrCursor
		}
		f.after = last.address
	}
	kinds := query.Kinds
	if len(kinds) == 0 {
		kinds = taskKinds
	}
	for _, kind := range kinds {
		if !slices.Contains(taskKinds, kind) {
			return f, protocol.Invalid("kind must be one of %v", taskKinds)
		}
		f.wanted |= askBit(kind, query.Side)
	}
	return f, nil
}

func (f taskFilter) wantsReports() bool { return f.wanted&askBit(protocol.TaskReport, f.side) != 0 }

// pick gives a partition's tasks that pass the filter, in the order of their steps.
func (f taskFilter) pick(p *partition, c clock) []task {
	tasks := slices.DeleteFunc(p.tasks(c), func(t task) bool {
		return f.wanted&askBit(t.Kind, t.Side) == 0 || f.run != "" && t.run != f.run || p.id == f.after.partition && t.Step <= f.after.n
	})
	slices.SortFunc(tasks, func(a, b task) int { return cmp.Compare(a.Step, b.Step) })
	return tasks
}

type partitionTask struct {
	task
	partition *partition
}

func (v *linkView) tasks(ctx context.Context, f taskFilter) (protocol.Tasks, error) {
	page := protocol.Tasks{Items: []protocol.Task{}}
	found, more, err := v.findTasks(ctx, f)
	if err != nil {
		return page, err
	}
	questions := make([]int64, len(found))
	for i, t := range found {
		questions[i] = t.Question
	}
	d := newDesk(v.clock, math.MaxInt64-1) // which takes every step for a stored one
	if err := d.load(ctx, v, questions); err != nil {
		return page, err
	}
	for _, t := range found {
		view := protocol.Task{
			TaskRef: t.ref(v.link.ID, t.partition.id), PartitionID: t.partition.name, Entity: t.partition.entity,
			RunID: optional(t.run), Position: t.Position, Foreign: t.Foreign,
		}
		if t.namesUIDs() {
			view.UIDs = unpackUIDs(d.read(t.Question))
		} else if t.Question != 0 {
			view.Buckets = new(t.buckets(d))
		}
		page.Items = append(page.Items, view)
	}
	if more {
		page.NextCursor = &page.Items[len(page.Items)-1].ID
	}
	if f.run != "" {
		page.Settled, err = v.q.IsRunSettled(ctx, db.IsRunSettledParams{LinkID: v.link.ID, RunID: f.run, Overdue: v.clock.overdue})
		if err != nil {
			return page, fmt.Errorf("read the state of a run: %w", err)
		}
	}
	return page, nil
}

// findTasks goes through the partitions that may have a task until a page is full. The queries only spare it
// the others: what a partition asks is for partition.tasks alone to say.
func (v *linkView) findTasks(ctx context.Context, f taskFilter) (found []partitionTask, more bool, err error) {
	candidates, err := v.taskCandidates(ctx, f)
	if err != nil {
		return nil, false, err
	}
	batch, size := int32(max(f.size+1, 200)), 0
	for first := f.after.partition; ; {
		rows, err := candidates(first, batch)
		if err != nil {
			return nil, false, fmt.Errorf("read partitions with tasks: %w", err)
		}
		for _, row := range rows {
			p, err := v.decodePartition(row)
			if err != nil {
				return nil, false, err
			}
			for _, t := range f.pick(p, v.clock) {
				if len(found) == f.size || size >= pageBytes {
					return found, true, nil
				}
				found, size = append(found, partitionTask{t, p}), size+t.Size
			}
			first = p.id + 1
		}
		if len(rows) < int(batch) {
			return found, false, nil
		}
	}
}

func (v *linkView) taskCandidates(ctx context.Context, f taskFilter) (func(first, batch int32) ([]db.Partition, error), error) {
	var overdue time.Time
	if f.wantsReports() {
		overdue = v.clock.overdue
		due, err := v.partitionsByAge(ctx, time.Time{}, v.clock.due, 1, protocol.StateMatch, protocol.StateMismatch, protocol.StateError)
		if err != nil {
			return nil, err
		}
		if len(due) > 0 {
			return func(first, batch int32) ([]db.Partition, error) {
				return v.q.ListAskedOrDuePartitions(ctx, db.ListAskedOrDuePartitionsParams{
					LinkID: v.link.ID, FirstID: first, Wanted: f.wanted, RunID: f.run, Overdue: overdue, Due: v.clock.due, PageSize: batch,
				})
			}, nil
		}
	}
	return func(first, batch int32) ([]db.Partition, error) {
		return v.q.ListAskedPartitions(ctx, db.ListAskedPartitionsParams{
			LinkID: v.link.ID, FirstID: first, Wanted: f.wanted, RunID: f.run, Overdue: overdue, PageSize: batch,
		})
	}, nil
}
