package client

import (
	"context"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"time"

	"sverka/internal/protocol"
)

// Report posts reports, as many a call as the broker takes. Each must have a run_id, which makes a retry harmless.
func (l *Link) Report(ctx context.Context, reports []protocol.Report) error {
	for chunk := range slices.Chunk(reports, protocol.MaxReports) {
		for i := range chunk {
			chunk[i].LinkKey = l.Key
		}
		if err := l.tell(ctx, http.MethodPost, "/reconcile/reports", protocol.Reports{Reports: chunk}); err != nil {
			return err
		}
	}
	return nil
}

// TaskQuery picks a side's tasks.
type TaskQuery struct {
	Side   protocol.Side
	RunID  string
	Kinds  []protocol.TaskKind
	Cursor string
	Wait   time.Duration
}

// Tasks lists as many tasks as one call of Answer takes.
func (l *Link) Tasks(ctx context.Context, q TaskQuery) (protocol.Tasks, error) {
	query := l.query("side", string(q.Side), "run_id", q.RunID, "cursor", q.Cursor, "wait", seconds(q.Wait), "limit", strconv.Itoa(protocol.MaxReports))
	for _, kind := range q.Kinds {
		query.Add("kind", string(kind))
	}
	return get[protocol.Tasks](ctx, l, "/reconcile/tasks", query)
}

// Answer answers tasks, all or none.
func (l *Link) Answer(ctx context.Context, side protocol.Side, answers []protocol.Answer) error {
	return l.tell(ctx, http.MethodPost, "/reconcile/answers", protocol.Answers{LinkKey: l.Key, Side: side, Answers: answers})
}

// Partitions lists all that the broker knows on the link.
func (l *Link) Partitions(ctx context.Context) iter.Seq2[[]protocol.Partition, error] {
	return pages[protocol.Partition](ctx, l.client, "/reconcile/partitions", l.query())
}

// Discrepancies lists those that match, oldest first.
func (l *Link) Discrepancies(ctx context.Context, q protocol.DiscrepancyQuery) iter.Seq2[[]protocol.Discrepancy, error] {
	return pages[protocol.Discrepancy](ctx, l.client, "/reconcile/discrepancies", l.query(
		"status", string(q.Status), "kind", string(q.Kind), "action", string(q.Action), "entity", q.Entity, "run_id", q.RunID,
		"include", q.Include, "limit", strconv.Itoa(q.Size())))
}

// Sample reads some of an entity's discrepancies for each column that differs.
func (l *Link) Sample(ctx context.Context, q protocol.SampleQuery) ([]protocol.Discrepancy, error) {
	sample, err := get[protocol.Sample](ctx, l, "/reconcile/sample", l.query(
		"status", string(q.Status), "entity", q.Entity, "run_id", q.RunID, "per_column", strconv.Itoa(q.PerColumn)))
	return sample.Items, err
}

// Changes reads one page of the feed.
func (l *Link) Changes(ctx context.Context, cursor string) (protocol.Page[protocol.Discrepancy], error) {
	return get[protocol.Page[protocol.Discrepancy]](ctx, l, "/reconcile/changes", l.query("cursor", cursor, "limit", strconv.Itoa(protocol.MaxLimit)))
}

// RequestBodies asks both sides for the bodies of these discrepancies.
func (l *Link) RequestBodies(ctx context.Context, ids []string) error {
	return l.tell(ctx, http.MethodPost, "/reconcile/bodies", protocol.BodyRequest{IDs: ids})
}

// Status reads the link's totals.
func (l *Link) Status(ctx context.Context) (protocol.Status, error) {
	return get[protocol.Status](ctx, l, "/reconcile/status", l.query())
}

// Summary reads each entity's totals.
func (l *Link) Summary(ctx context.Context) (map[string]protocol.EntitySummary, error) {
	summary, err := get[protocol.Summary](ctx, l, "/reconcile/summary", l.query())
	byEntity := make(map[string]protocol.EntitySummary, len(summary.Items))
	for _, item := range summary.Items {
		byEntity[item.Entity] = item
	}
	return byEntity, err
}
