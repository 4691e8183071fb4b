package agent

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

const (
	// answerBytes is about how much one call of answers carries.
	answerBytes = 4 << 20
	// itemBytes is what an item takes in memory beside its text.
	itemBytes = 128
	// idlePause spaces out questions to a broker that answers at once with nothing to do.
	idlePause = 25 * time.Millisecond
	// maxStale is how many times in a row answers may come too late before the audit gives up.
	maxStale = 5
)

// answerTasks answers the run's tasks. The source returns once the run has settled. The target goes on until it is
// stopped, since the source may not have reported everything yet.
func (v *survey) answerTasks(ctx context.Context) error {
	query := client.TaskQuery{
		Side: v.name, RunID: v.RunID, Wait: longPoll,
		Kinds: []protocol.TaskKind{protocol.TaskReport, protocol.TaskDigests, protocol.TaskItems, protocol.TaskRecheck},
	}
	for stale := 0; ; {
		tasks, err := v.link.Tasks(ctx, query)
		if err != nil || tasks.Settled && v.name == protocol.Source {
			return err
		}
		answered, err := v.answer(ctx, tasks.Items)
		switch {
		case protocol.StatusOf(err) == http.StatusConflict && stale < maxStale:
			stale++ // the round has moved on, and the next list says where to
		case err != nil:
			return err
		case answered:
			stale = 0
		default:
			if err := sleep(ctx, idlePause); err != nil {
				return err
			}
		}
	}
}

// task is a task with what this side read of its partition.
type task struct {
	protocol.Task

	partition *partition
}

// answer does a page of tasks table by table, so that each table's spool is read once for all its partitions.
func (v *survey) answer(ctx context.Context, listed []protocol.Task) (answered bool, err error) {
	var reports []protocol.Report
	byKind := map[protocol.TaskKind]map[*tableScan][]task{protocol.TaskDigests: {}, protocol.TaskItems: {}, protocol.TaskRecheck: {}}
	for _, t := range listed {
		scan := v.tables[t.Entity]
		if scan == nil || !scan.covers(t.PartitionID) {
			return false, fmt.Errorf("the broker asks about partition %q of %s, which is not in this audit", t.PartitionID, t.Entity)
		}
		switch p := scan.partition(t.PartitionID); {
		case t.Kind != protocol.TaskReport:
			byKind[t.Kind][scan], answered = append(byKind[t.Kind][scan], task{t, p}), true
		case !p.reported: // only the other side has it
			reports, answered = append(reports, v.reportOf(scan, t.PartitionID, v.RunID)), true
		}
	}
	if err := v.link.Report(ctx, reports); err != nil {
		return false, err
	}

	out := &outbox{side: v.side}
	for scan, tasks := range byKind[protocol.TaskDigests] {
		if err := scan.answerDigests(ctx, tasks, out); err != nil {
			return false, err
		}
	}
	for scan, tasks := range byKind[protocol.TaskItems] {
		v.warnOfLongLists(scan, tasks)
		if err := scan.answerItems(ctx, tasks, out); err != nil {
			return false, err
		}
	}
	if err := v.answerRechecks(ctx, byKind[protocol.TaskRecheck], out); err != nil {
		return false, err
	}
	return answered, out.flush(ctx)
}

// longList is the number of a partition's rows from which the broker's memory may be worth a thought.
const longList = 1_000_000

func (v *survey) warnOfLongLists(scan *tableScan, tasks []task) {
	if v.name == protocol.Source && slices.ContainsFunc(tasks, func(t task) bool { return t.expectedItems() >= longList }) {
		v.Progress.Warn("very many rows of " + scan.table.Entity + " differ. The broker needs up to 2 GB for each million differences " +
			"in one partition; --config can partition the table, or ignore a column that always differs")
	}
}

// outbox gathers answers into few calls of bounded size.
type outbox struct {
	side    *side
	answers []protocol.Answer
	bytes   int
}

func (o *outbox) add(ctx context.Context, answer protocol.Answer) error {
	o.answers, o.bytes = append(o.answers, answer), o.bytes+len(answer.Digests)
	for _, item := range answer.Items {
		o.bytes += itemBytes + len(item.UID) + len(item.BodyHash) + len(item.Label) + len(item.Version)
	}
	for _, object := range answer.Objects {
		o.bytes += len(object.Body)
	}
	if o.bytes < answerBytes && len(o.answers) < protocol.MaxReports {
		return nil
	}
	return o.flush(ctx)
}

func (o *outbox) flush(ctx context.Context) error {
	answers := o.answers
	if o.answers, o.bytes = nil, 0; len(answers) == 0 {
		return nil
	}
	return o.side.link.Answer(ctx, o.side.name, answers)
}
