package audit

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"sverka/internal/protocol"
)

// The broker takes one call of a link at a time, and to store what a recheck found is the slowest step of an audit with
// many differences. So a side does not wait for it: it reads the rows of the next tasks meanwhile.

const (
	// callsAtOnce lets the broker decode one call while it stores another.
	callsAtOnce = 2
	// manyUIDs is the size of a task after which more of its partition are likely.
	manyUIDs = protocol.MaxRecheckUIDs / 4
)

// backgroundCalls are calls that may arrive in any order.
type backgroundCalls struct {
	group  errgroup.Group
	failed atomic.Bool
}

func (c *backgroundCalls) start(call func() error) {
	c.group.Go(func() error {
		err := call()
		if err != nil {
			c.failed.Store(true)
		}
		return err
	})
}

// answerRechecksAhead answers rechecks, and those that follow them in a large partition. It returns once all answers are in.
func (s *sideScan) answerRechecksAhead(ctx context.Context, tasks tasksByTable) error {
	calls := &backgroundCalls{}
	calls.group.SetLimit(callsAtOnce)
	out := &outbox{side: s.side, background: calls}
	var err error
	for len(tasks) > 0 && err == nil && !calls.failed.Load() {
		tasks, err = s.answerAndListNext(ctx, tasks, out)
	}
	if failure := calls.group.Wait(); failure != nil {
		return failure
	}
	return err
}

// answerAndListNext returns the later rechecks of the last task's partition, if that is all there is to work on.
func (s *sideScan) answerAndListNext(ctx context.Context, tasks tasksByTable, out *outbox) (tasksByTable, error) {
	if err := s.answerRechecks(ctx, tasks, out); err != nil {
		return nil, err
	}
	if err := out.flush(ctx); err != nil || len(tasks) > 1 {
		return nil, err
	}
	next := tasksByTable{}
	for table, answered := range tasks {
		last := answered[len(answered)-1]
		if len(last.UIDs) < manyUIDs || table.err != nil || table.losses > 0 {
			break
		}
		query := s.taskQuery()
		query.Kinds = []protocol.TaskKind{protocol.TaskRecheck}
		query.Cursor = last.ID
		page, err := s.side.Link.Tasks(ctx, query)
		if err != nil {
			return nil, err
		}
		later := slices.DeleteFunc(page.Items, func(task protocol.Task) bool { return task.PartitionID != last.PartitionID })
		if len(later) > 0 {
			next[table] = later
		}
	}
	return next, nil
}
