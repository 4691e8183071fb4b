package audit

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/protocol"
)

const (
	// idlePause spaces out questions to a broker that answers at once with nothing to do.
	idlePause = 25 * time.Millisecond
	// maxLateAnswers is how many times in a row answers may come too late before the audit gives up.
	maxLateAnswers = 5
)

// answerTasks answers the run's tasks. The source returns once the run has settled. The target goes on until it is
// stopped, since the source may not have reported everything yet.
func (s *sideScan) answerTasks(ctx context.Context) error {
	query := s.taskQuery()
	query.Wait = side.LongPoll
	lateAnswers := 0
	for {
		tasks, err := s.side.Link.Tasks(ctx, query)
		if err != nil {
			return err
		}
		if tasks.Settled && s.side.Name == protocol.Source {
			return nil
		}
		answered, err := s.answer(ctx, tasks.Items)
		switch {
		case protocol.StatusOf(err) == http.StatusConflict && lateAnswers < maxLateAnswers:
			lateAnswers++ // the round has moved on, and the next list says where to
		case err != nil:
			return err
		case answered:
			lateAnswers = 0
		default:
			if err := side.Sleep(ctx, idlePause); err != nil {
				return err
			}
		}
	}
}

func (s *sideScan) taskQuery() client.TaskQuery {
	kinds := []protocol.TaskKind{protocol.TaskReport, protocol.TaskDigests, protocol.TaskItems, protocol.TaskRecheck}
	return client.TaskQuery{Side: s.side.Name, RunID: s.request.RunID, Kinds: kinds}
}

// tasksByTable lets each table's digester be read once for all its partitions.
type tasksByTable map[*tableScan][]protocol.Task

// answer does a page of tasks, and reports whether any needed an answer.
func (s *sideScan) answer(ctx context.Context, tasks []protocol.Task) (answered bool, err error) {
	var reports []protocol.Report
	failed := tasksByTable{}
	byKind := map[protocol.TaskKind]tasksByTable{protocol.TaskDigests: {}, protocol.TaskItems: {}, protocol.TaskRecheck: {}}
	for _, task := range tasks {
		table := s.tables[task.Entity]
		if table == nil || !table.covers(task.PartitionID) {
			return false, fmt.Errorf("the broker asks about partition %q of %s, which is not in this audit", task.PartitionID, task.Entity)
		}
		p := table.partition(task.PartitionID)
		switch {
		case task.Kind != protocol.TaskReport && table.err != nil:
			failed[table] = append(failed[table], task)
			answered = true
		case task.Kind != protocol.TaskReport:
			byKind[task.Kind][table] = append(byKind[task.Kind][table], task)
			answered = true
		case !p.reported: // only the other side has it
			p.reported = true
			reports = append(reports, s.reportOf(table, task.PartitionID, s.request.RunID))
			answered = true
		}
	}
	if err := s.side.Link.Report(ctx, reports); err != nil {
		return false, err
	}
	for table, tasks := range failed {
		if err := s.giveUp(ctx, table, tasks); err != nil {
			return false, err
		}
	}

	out := &outbox{side: s.side}
	for table, tasks := range byKind[protocol.TaskDigests] {
		if err := table.answerDigests(ctx, tasks, out); err != nil {
			return false, err
		}
	}
	for table, tasks := range byKind[protocol.TaskItems] {
		if err := table.answerItems(ctx, tasks, out); err != nil {
			return false, err
		}
	}
	if err := out.flush(ctx); err != nil {
		return false, err
	}
	return answered, s.answerRechecksAhead(ctx, byKind[protocol.TaskRecheck])
}

// splitBySize cuts work into groups whose sizes stay within a limit. A piece over the limit is a group of its own.
func splitBySize[T any](work []T, size func(T) int, limit int) [][]T {
	var groups [][]T
	total := 0
	for _, piece := range work {
		if len(groups) == 0 || total+size(piece) > limit {
			groups = append(groups, nil)
			total = 0
		}
		total += size(piece)
		groups[len(groups)-1] = append(groups[len(groups)-1], piece)
	}
	return groups
}
