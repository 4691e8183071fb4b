package api

import (
	"cmp"

	"sverka/internal/broker"
	"sverka/internal/protocol"
)

func reportRoutes(s *broker.Services) []route {
	return []route{
		newRoute("POST /reconcile/report", "Report one side of a partition; the second report compares", sides,
			func(c call, _ none, r protocol.Report) (protocol.Partition, error) {
				if err := c.RequireSide(r.Side); err != nil {
					return protocol.Partition{}, err
				}
				return s.Reconcile.Report(c, r)
			}).withExample(exampleReport),

		newRoute("POST /reconcile/reports", "Report up to 1,000 partitions, all or none", sides,
			func(c call, outer protocol.LinkKey, in protocol.Reports) (protocol.Partitions, error) {
				for i := range in.Reports {
					if err := c.admitReport(&in.Reports[i], outer); err != nil {
						return protocol.Partitions{}, err
					}
				}
				return s.Reconcile.Reports(c, in)
			}).withExample(`{"reports": [` + exampleReport + `]}`),

		newRoute("GET /reconcile/partitions", "List partitions", linkReaders,
			func(c call, q protocol.PartitionQuery, _ none) (protocol.Page[protocol.Partition], error) {
				return s.Reconcile.Partitions(c, q)
			}),

		newRoute("DELETE /reconcile/partitions", "Forget the retired partitions under a prefix", operators,
			func(c call, scope protocol.Scope, _ none) (protocol.Forgotten, error) {
				return s.Reconcile.Forget(c, scope, c.Actor())
			}),

		newRoute("GET /reconcile/tree", "List the next level of partition ids, with their states", linkReaders,
			func(c call, q protocol.TreeQuery, _ none) (protocol.Page[protocol.Branch], error) {
				return s.Reconcile.Tree(c, q)
			}),

		newRoute("GET /reconcile/days", "List the dates in partition ids, with their states", linkReaders,
			func(c call, scope protocol.Scope, _ none) (protocol.PartitionDays, error) {
				return s.Reconcile.Days(c, scope)
			}),

		newRoute("GET /reconcile/counts/partitions", "Count the partitions that pass a filter", linkReaders,
			func(c call, q protocol.PartitionCountQuery, _ none) (protocol.PartitionCounts, error) {
				return s.Reconcile.CountPartitions(c, q)
			}),

		newRoute("GET /reconcile/counts/discrepancies", "Count the discrepancies that pass a filter", linkReaders,
			func(c call, q protocol.DiscrepancyCountQuery, _ none) (protocol.DiscrepancyCounts, error) {
				return s.Reconcile.CountDiscrepancies(c, q)
			}),

		newRoute("GET /reconcile/status", "Say how well the two sides agree", linkReaders,
			func(c call, scope protocol.Scope, _ none) (protocol.Status, error) {
				return s.Reconcile.Status(c, scope)
			}),

		newRoute("GET /reconcile/overview", "Read the status with its trend, and when each side was last heard from", linkReaders,
			func(c call, key protocol.LinkKey, _ none) (protocol.Overview, error) {
				return s.Reconcile.Overview(c, key)
			}),

		newRoute("GET /reconcile/summary", "Read the totals of each entity", linkReaders,
			func(c call, key protocol.LinkKey, _ none) (protocol.Summary, error) {
				return s.Reconcile.Summary(c, key)
			}),
	}
}

const exampleReport = `{"source_id": "src-1c-prod", "side": "source", "run_id": "nightly-2026-09-16",
	"partition_id": "documents/company_1/store_001/2026-09-15", "entity": "Document_Order",
	"count": 1240, "uid_hash": "sha256:abc123", "body_hash": "sha256:def456"}`

// admitReport checks a report of a bulk call. One that is not valid passes, for the layer to name by its index.
func (c call) admitReport(r *protocol.Report, outer protocol.LinkKey) error {
	if err := cmp.Or(mergeName("source_id", &r.SourceID, outer.SourceID), mergeName("target_id", &r.TargetID, outer.TargetID)); err != nil {
		return err
	}
	if r.SourceID == "" || r.Side.Validate() != nil {
		return nil
	}
	return cmp.Or(c.RequireLink(r.LinkKey), c.RequireSide(r.Side))
}

type idParam struct {
	ID string `path:"id"`
}

func taskRoutes(s *broker.Services) []route {
	answer := func(c call, a protocol.Answer) (protocol.Partition, error) {
		key, side, err := s.Reconcile.TaskOwner(c, a.TaskID)
		if err := cmp.Or(err, c.RequireLink(key), c.RequireSide(side)); err != nil {
			return protocol.Partition{}, err
		}
		return s.Reconcile.Answer(c, a)
	}
	return []route{
		newRoute("GET /reconcile/tasks", "List what is asked of one side", linkReaders,
			func(c call, q protocol.TaskQuery, _ none) (protocol.Tasks, error) {
				if c.RequireSide(q.Side) == nil {
					if err := s.Runs.NotePoll(c, q); err != nil {
						return protocol.Tasks{}, err
					}
				}
				return s.Reconcile.Tasks(c, q)
			}),

		newRoute("POST /reconcile/tasks", "Request a fresh audit", operators,
			func(c call, _ none, r protocol.AuditRequest) (protocol.Requested, error) {
				return s.Reconcile.RequestAudit(c, r, c.Actor())
			}),

		newRoute("POST /reconcile/tasks/{id}/items", "Give a list, or the next chunk of it", sides,
			func(c call, p idParam, in protocol.ItemsAnswer) (protocol.Partition, error) {
				return answer(c, protocol.Answer{TaskID: p.ID, Total: in.Total, Offset: in.Offset, Items: in.Items})
			}).withExample(`{"total": 2, "offset": 0, "items": [{"uid": "a1", "version": "172345"}, {"uid": "a2", "version": "172346"}]}`),

		newRoute("POST /reconcile/tasks/{id}/digests", "Give the digests of the asked buckets' children", sides,
			func(c call, p idParam, in protocol.DigestsAnswer) (protocol.Partition, error) {
				return answer(c, protocol.Answer{TaskID: p.ID, Digests: in.Digests})
			}).withExample(`{"digests": "AAAAAAAAAAAAAAAAAAAAAJ3k0cbW1i8V0bXq8i7pQ2s="}`),

		newRoute("POST /reconcile/tasks/{id}/recheck", "Give the asked objects as they are now", sides,
			func(c call, p idParam, in protocol.RecheckAnswer) (protocol.Partition, error) {
				return answer(c, protocol.Answer{TaskID: p.ID, Position: in.Position, Handover: in.Handover, Items: in.Items})
			}).withExample(`{"position": "0/16B3748", "items": [{"uid": "a1", "body_hash": "sha256:def456", "label": "Order 17"}]}`),

		newRoute("POST /reconcile/tasks/{id}/bodies", "Give the asked objects' bodies", sides,
			func(c call, p idParam, in protocol.BodiesAnswer) (protocol.Partition, error) {
				return answer(c, protocol.Answer{TaskID: p.ID, Objects: in.Objects})
			}).withExample(`{"objects": [{"uid": "a1", "body": {"total": "10.50"}}]}`),

		newRoute("POST /reconcile/answers", "Answer up to 1,000 of one side's tasks, all or none", sides,
			func(c call, _ none, in protocol.Answers) (protocol.Partitions, error) {
				if err := c.RequireSide(in.Side); err != nil {
					return protocol.Partitions{}, err
				}
				return s.Reconcile.Answers(c, in)
			}).withExample(`{"source_id": "src-1c-prod", "side": "source",
				"answers": [{"task_id": "source-1-7-42", "total": 1, "items": [{"uid": "a1", "version": "172345"}]}]}`),
	}
}
