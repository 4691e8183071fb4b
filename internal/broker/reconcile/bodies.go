package reconcile

import (
	"context"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// RequestBodies asks both sides for their copies of the discrepancies' objects, so that each can show a diff.
func (s *Service) RequestBodies(ctx context.Context, request protocol.BodyRequest) (protocol.Requested, error) {
	if request.IDs == nil {
		return protocol.Requested{}, protocol.Invalid("ids is required")
	}
	byLink, err := keysByLink(request.IDs)
	if err != nil {
		return protocol.Requested{}, err
	}
	return inTurn(ctx, s, anyLink(byLink), func(dbTx pgx.Tx) (protocol.Requested, error) {
		var requested protocol.Requested
		err := eachLink(ctx, dbTx, byLink, func(tx *store.Tx, keys []store.DiscrepancyKey) error {
			requested.Requested += int64(len(keys))
			if err := s.requestBodies(ctx, tx, keys); err != nil {
				return err
			}
			return save(ctx, tx)
		})
		return requested, err
	})
}

func (s *Service) requestBodies(ctx context.Context, tx *store.Tx, keys []store.DiscrepancyKey) error {
	found, err := findDiscrepancies(ctx, tx, keys)
	if err != nil {
		return err
	}
	uids := map[int32][]string{}
	for i, d := range found {
		if discrepancy.IsOfPartition(d.Kind()) {
			return protocol.Invalid("ids: %s is a %s, which has no bodies", discrepancyID(tx.Link.ID, keys[i]), d.Kind())
		}
		uids[d.PartitionID] = append(uids[d.PartitionID], d.Object.UID)
	}
	partitionIDs := partitionIDsOf(found)
	if err := tx.Partitions.Load(ctx, partitionIDs); err != nil {
		return err
	}
	var questions []int64
	for _, id := range partitionIDs {
		p := tx.Partitions.Get(id)
		if p.State.Position.Phase == round.Forgotten {
			return protocol.Conflict("partition %q has been forgotten", p.Name)
		}
		for _, task := range p.State.Exchange.BodyTasks {
			questions = append(questions, task.Question)
		}
	}
	if err := tx.Parts.Load(ctx, questions); err != nil {
		return err
	}
	for _, id := range partitionIDs {
		p := tx.Partitions.Get(id)
		result := round.AskBodies(p.State, uids[id], tx.Parts.Input(s.SliceItems))
		tx.Partitions.Apply(p, &result)
	}
	return nil
}

// addDiffs fills in the diff of each discrepancy whose two bodies came after it last showed other copies.
func addDiffs(ctx context.Context, tx *store.Tx, found []*discrepancy.Discrepancy, views []protocol.Discrepancy) error {
	bodies, err := tx.Bodies.Find(ctx, found)
	if err != nil {
		return err
	}
	var size int64
	for i, d := range found {
		source := bodies[i].Source
		target := bodies[i].Target
		if since := d.ShownSince(); source.ReceivedAt.Before(since) || target.ReceivedAt.Before(since) {
			continue
		}
		views[i].Diff, err = compare.Bodies(source.JSON, target.JSON)
		if err != nil {
			return err
		}
		views[i].Diff = withinColumns(views[i].Diff, views[i].Columns)
		size += sizeOfDiff(views[i].Diff)
		if size > maxDiffBytes {
			return protocol.AnswerTooLarge(maxDiffBytes)
		}
		if err := admission.Answer(ctx).GrowTo(ctx, size); err != nil {
			return err
		}
	}
	return nil
}

// maxDiffBytes bounds the diffs of one answer. A diff repeats names in its paths, so it may be far larger than its bodies.
const maxDiffBytes = 2 * protocol.MaxBodyBytes

func sizeOfDiff(diff []protocol.FieldDiff) (size int64) {
	const entryBytes = 64
	for _, entry := range diff {
		size += int64(entryBytes + len(entry.Path) + len(entry.Source) + len(entry.Target))
	}
	return size
}
