package audit

import (
	"context"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/protocol"
)

// An audit with Request.Resumable has the tables that are read compared while the others still are being read, so that
// it leaves results behind if it is broken off. That goes in passes, each over all that is ready, and the first only after
// passPause. So a quick audit makes none, and many small tables still share their calls.
//
// As at the end of a scan, the target reports a table first. The source follows when the broker asks it to.

const (
	passPause = time.Second

	// listingShare keeps the listing of tasks to about a tenth of the time, however many partitions wait.
	listingShare = 10
)

// comparingMeanwhile runs work, and makes passes until that has returned. A pass is not cut short by it.
func (s *sideScan) comparingMeanwhile(ctx context.Context, work func(context.Context) error) error {
	if !s.request.Resumable {
		return work(ctx)
	}
	done := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(done)
		return work(ctx)
	})
	group.Go(func() error {
		pause := passPause
		for {
			select {
			case <-done:
				return nil
			case <-time.After(pause):
			}
			listing, err := s.pass(ctx)
			if err != nil {
				return err
			}
			pause = max(passPause, listingShare*listing)
		}
	})
	return group.Wait()
}

// pass reports the tables that are ready, and answers the tasks for them. It returns how long the listing of those took.
func (s *sideScan) pass(ctx context.Context) (listing time.Duration, err error) {
	known, err := s.known()
	if err != nil {
		return 0, err
	}
	ready := map[string]*tableScan{}
	for entity, table := range s.tables {
		if table.ready.Load() {
			table.addEmptyPartitions(known[entity])
			ready[entity] = table
		}
	}
	if len(ready) == 0 {
		return 0, nil
	}
	if s.side.Name == protocol.Target {
		if err := s.reportEarly(ctx, ready); err != nil {
			return 0, err
		}
	}

	query := s.taskQuery()
	for {
		began := time.Now()
		page, err := s.side.Link.Tasks(ctx, query)
		if err != nil {
			return 0, err
		}
		listing += time.Since(began)
		tasks := slices.DeleteFunc(page.Items, func(task protocol.Task) bool { return ready[task.Entity] == nil })
		if err := s.answerEarly(ctx, tasks); err != nil || page.NextCursor == nil {
			return listing, err
		}
		query.Cursor = *page.NextCursor
	}
}

// reportEarly reports those of some tables that have not been.
func (s *sideScan) reportEarly(ctx context.Context, tables map[string]*tableScan) error {
	var due []*tableScan
	for _, table := range tables {
		if !table.reportedEarly {
			due = append(due, table)
		}
	}
	if err := s.reportTables(ctx, due, nil); err != nil {
		return err
	}
	for _, table := range due {
		table.reportedEarly = true
	}
	return nil
}

// answerEarly leaves to a later pass the answers that come too late, and the rechecks that get no snapshot or lose it.
func (s *sideScan) answerEarly(ctx context.Context, tasks []protocol.Task) error {
	asked := map[string]*tableScan{}
	var rechecks, others []protocol.Task
	for _, task := range tasks {
		asked[task.Entity] = s.tables[task.Entity]
		if task.Kind == protocol.TaskRecheck {
			rechecks = append(rechecks, task)
		} else {
			others = append(others, task)
		}
	}
	if err := s.reportEarly(ctx, asked); err != nil {
		return err
	}
	if _, err := s.answer(ctx, others); err != nil && protocol.StatusOf(err) != http.StatusConflict {
		return err
	}
	// The scan's own snapshot may be in the way: it can take the last connection, or hold up a standby's replay.
	// A cause that outlasts the scan is reported by answerTasks.
	_, _ = s.answer(ctx, rechecks)
	return context.Cause(ctx)
}
