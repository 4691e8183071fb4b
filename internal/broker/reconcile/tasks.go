package reconcile

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"sverka/internal/broker/reconcile/round"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// pageBytes ends a page of tasks early, so that a side never holds the uids of a large partition all at once.
const pageBytes = 2 << 20

// Tasks lists what is asked of one side, waiting for something if the query says so. It changes nothing,
// and an unknown link has no tasks.
func (s *Service) Tasks(ctx context.Context, query protocol.TaskQuery) (protocol.Tasks, error) {
	filter, err := newTaskFilter(query)
	if err != nil {
		return protocol.Tasks{}, err
	}
	var page protocol.Tasks
	err = s.signals.Wait(ctx, topic(query.LinkKey), protocol.WaitTime(query.Wait), func() (done bool, err error) {
		page, err = read(ctx, s, byKey(query.LinkKey), func(tx *store.Tx) (protocol.Tasks, error) { return pageOfTasks(ctx, tx, filter) })
		if protocol.StatusOf(err) == http.StatusNotFound {
			page = protocol.Tasks{Items: []protocol.Task{}}
			return false, nil
		}
		return len(page.Items) > 0 || page.Settled, err
	})
	return page, err
}

type taskFilter struct {
	wanted store.TaskSet
	run    string
	after  taskID
	limit  int
}

func newTaskFilter(query protocol.TaskQuery) (taskFilter, error) {
	filter := taskFilter{run: query.RunID, limit: query.Size()}
	if err := cmp.Or(query.LinkKey.Validate(), query.Side.Validate(), protocol.CheckText("run_id", query.RunID)); err != nil {
		return filter, err
	}
	if query.Cursor != "" {
		after, err := parseTaskID(query.Cursor)
		if err != nil {
			return filter, protocol.ErrCursor
		}
		filter.after = after
	}
	kinds := query.Kinds
	if len(kinds) == 0 {
		kinds = store.TaskKinds
	}
	for _, kind := range kinds {
		if !slices.Contains(store.TaskKinds, kind) {
			return filter, protocol.Invalid("kind must be one of %v", store.TaskKinds)
		}
		filter.wanted = filter.wanted.With(kind, query.Side)
	}
	return filter, nil
}

// pick returns a partition's tasks that pass the filter, in the order of their steps.
func (f taskFilter) pick(p *store.Partition, clock round.Clock) []round.Task {
	tasks := slices.DeleteFunc(p.State.OpenTasks(clock), func(task round.Task) bool {
		otherRun := f.run != "" && task.Run != f.run
		beforeCursor := p.ID == f.after.partition && task.Step <= f.after.step
		return !f.wanted.Has(task.Kind, task.Side) || otherRun || beforeCursor
	})
	slices.SortFunc(tasks, func(a, b round.Task) int { return cmp.Compare(a.Step, b.Step) })
	return tasks
}

type foundTask struct {
	partition *store.Partition
	task      round.Task
}

func pageOfTasks(ctx context.Context, tx *store.Tx, filter taskFilter) (protocol.Tasks, error) {
	found, more, err := findTasks(ctx, tx, filter)
	if err != nil {
		return protocol.Tasks{}, err
	}
	var questions []int64
	for _, f := range found {
		questions = append(questions, f.task.Question, f.task.Handover)
	}
	if err := tx.Parts.Load(ctx, questions); err != nil {
		return protocol.Tasks{}, err
	}
	page := protocol.Tasks{Items: make([]protocol.Task, len(found))}
	for i, f := range found {
		page.Items[i] = taskView(tx, f.partition, f.task)
	}
	if more {
		page.NextCursor = &page.Items[len(page.Items)-1].ID
	}
	if filter.run != "" {
		page.Settled, err = tx.Partitions.RunSettled(ctx, filter.run)
	}
	return page, err
}

// findTasks goes through the partitions that may have a task until a page is full.
func findTasks(ctx context.Context, tx *store.Tx, filter taskFilter) (found []foundTask, more bool, err error) {
	batch := max(filter.limit+1, 200)
	firstID := filter.after.partition
	size := 0
	for {
		partitions, err := tx.Partitions.ListAsked(ctx, filter.wanted, filter.run, firstID, int32(batch))
		if err != nil {
			return nil, false, err
		}
		for _, p := range partitions {
			for _, task := range filter.pick(p, tx.Clock) {
				if len(found) == filter.limit || size >= pageBytes {
					return found, true, nil
				}
				found = append(found, foundTask{partition: p, task: task})
				size += task.Size + task.HandoverSize
			}
			firstID = p.ID + 1
		}
		if len(partitions) < batch {
			return found, false, nil
		}
	}
}

func taskRef(tx *store.Tx, p *store.Partition, task round.Task) protocol.TaskRef {
	id := taskID{link: tx.Link.ID, partition: p.ID, step: task.Step, side: task.Side}
	return protocol.TaskRef{ID: id.String(), Kind: task.Kind, Side: task.Side}
}

// taskView needs the task's question loaded.
func taskView(tx *store.Tx, p *store.Partition, task round.Task) protocol.Task {
	view := protocol.Task{
		TaskRef:     taskRef(tx, p, task),
		PartitionID: p.Name,
		Entity:      p.Entity,
		RunID:       optional(task.Run),
		Bare:        task.Bare,
		Position:    task.Position,
		Foreign:     task.Foreign,
	}
	if task.Handover != 0 {
		view.Handover = task.HandedOver(tx.Parts)
	}
	if task.Kind == protocol.TaskReport {
		view.Requested = p.State.Position.Requested
		view.Scope = p.State.Exchange.Scope
	}
	if task.NamesUIDs() {
		view.UIDs = task.AskedUIDs(tx.Parts)
	} else if task.Question != 0 {
		view.Buckets = new(task.AskedBuckets(tx.Parts))
	}
	return view
}
