package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

const (
	bodiesPerTask = 1000
	// bodyTasksKept bounds what a partition goes on asking of sides that never answer; the oldest tasks give way.
	bodyTasksKept = 100
)

type bodyKey struct {
	partitionID int32
	uid         string
	side        protocol.Side
}

// RequestBodies asks both sides for their copies of the discrepancies' objects, so that each can show a diff.
func (s *Service) RequestBodies(ctx context.Context, request protocol.BodyRequest) (protocol.Requested, error) {
	if request.IDs == nil {
		return protocol.Requested{}, protocol.Invalid("ids is required")
	}
	byLink, err := groupIDs(request.IDs)
	if err != nil {
		return protocol.Requested{}, err
	}
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (requested protocol.Requested, err error) {
		err = eachLink(ctx, tx, byLink, func(b *book, named []address) error {
			requested.Requested += int64(len(named))
			if err := b.requestBodies(ctx, named); err != nil {
				return err
			}
			return b.save(ctx)
		})
		return requested, err
	})
}

func (b *book) requestBodies(ctx context.Context, named []address) error {
	found, err := b.findDiscrepancies(ctx, named)
	if err != nil {
		return err
	}
	uids := map[int32][]string{}
	for i, d := range found {
		if isWhole(d.kind()) {
			return protocol.Invalid("ids: %s is a %s, which has no bodies", named[i].format(discrepancyPrefix), d.kind())
		}
		uids[d.partitionID] = append(uids[d.partitionID], d.uid)
	}
	if err := b.findPartitions(ctx, b.partitions, slices.Collect(maps.Keys(uids))); err != nil {
		return err
	}
	var questions []int64
	for _, id := range slices.Sorted(maps.Keys(b.partitions)) {
		p := b.partitions[id]
		if p.phase == forgotten {
			return protocol.Conflict("partition %q has been forgotten", p.name)
		}
		for _, a := range p.Bodies {
			questions = append(questions, a.Question)
		}
	}
	if err := b.desk.load(ctx, &b.linkView, questions); err != nil {
		return err
	}
	for id, p := range b.partitions {
		p.askBodies(b.desk, uids[id])
	}
	return nil
}

// askBodies asks each side for those of the uids that it has not been asked for already.
func (p *partition) askBodies(d *desk, uids []string) {
	for _, side := range bothSides {
		wanted := newRollCall(uids)
		for _, a := range p.Bodies {
			if a.Side == side {
				for _, uid := range unpackUIDs(d.read(a.Question)) {
					delete(wanted, uid)
				}
			}
		}
		for some := range slices.Chunk(slices.Sorted(maps.Keys(wanted)), bodiesPerTask) {
			question := packUIDs(some)
			p.Bodies = append(p.Bodies, ask{Question: d.keep(question), Size: len(question), Step: d.step(), Kind: protocol.TaskBodies, Side: side})
			p.dirty = true
		}
	}
	for ; len(p.Bodies) > bodyTasksKept; p.Bodies = p.Bodies[1:] {
		d.drop(p.Bodies[0].Question)
	}
}

// takeBodies ends a bodies task. A uid that the answer leaves out is one that the side lacks.
func (b *book) takeBodies(p *partition, open ask, objects []protocol.ObjectBody) error {
	asked := newRollCall(unpackUIDs(b.desk.read(open.Question)))
	for i, o := range objects {
		if err := asked.tick("objects", i, o.UID); err != nil {
			return err
		}
		b.bodies[bodyKey{p.id, string(o.UID), open.Side}] = o.Body
	}
	for uid := range asked {
		b.bodies[bodyKey{p.id, uid, open.Side}] = []byte{}
	}
	b.desk.drop(open.Question)
	p.Bodies = slices.DeleteFunc(p.Bodies, func(a ask) bool { return a.Step == open.Step })
	return nil
}

func (b *book) saveBodies(ctx context.Context) error {
	if len(b.bodies) == 0 {
		return nil
	}
	params := db.SaveBodiesParams{LinkID: b.link.ID, ReceivedAt: b.clock.now}
	for key, body := range b.bodies {
		params.PartitionIds, params.Uids = append(params.PartitionIds, key.partitionID), append(params.Uids, key.uid)
		params.Sides, params.Bodies = append(params.Sides, string(key.side)), append(params.Bodies, body)
	}
	if err := b.q.SaveBodies(ctx, params); err != nil {
		return fmt.Errorf("save bodies: %w", err)
	}
	return nil
}

// addDiffs fills in the diff of each discrepancy whose two bodies came after it last showed other copies.
func (v *linkView) addDiffs(ctx context.Context, found []*discrepancy, views []protocol.Discrepancy) error {
	params := db.FindBodiesParams{LinkID: v.link.ID}
	for _, d := range found {
		if !isWhole(d.kind()) {
			params.PartitionIds, params.Uids = append(params.PartitionIds, d.partitionID), append(params.Uids, d.uid)
		}
	}
	rows, err := v.q.FindBodies(ctx, params)
	if err != nil {
		return fmt.Errorf("read bodies: %w", err)
	}
	bodies := make(map[bodyKey]db.FindBodiesRow, len(rows))
	for _, row := range rows {
		bodies[bodyKey{row.PartitionID, row.Uid, protocol.Side(row.Side)}] = row
	}
	for i, d := range found {
		source, target := bodies[bodyKey{d.partitionID, d.uid, protocol.Source}], bodies[bodyKey{d.partitionID, d.uid, protocol.Target}]
		if since := d.shownSince(); source.ReceivedAt.Before(since) || target.ReceivedAt.Before(since) {
			continue
		}
		if views[i].Diff, err = diffBodies(source.Body, target.Body); err != nil {
			return err
		}
	}
	return nil
}

// shownSince is when the copies that the discrepancy shows were first seen. A resolved one keeps showing its last.
func (d *discrepancy) shownSince() time.Time {
	if !d.resolved() {
		return d.changedAt
	}
	for _, event := range slices.Backward(d.History) {
		if event.Event == "changed" || event.Event == "reopened" {
			return event.At
		}
	}
	return d.createdAt
}
