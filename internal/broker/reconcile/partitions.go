package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// Partitions lists a link's partitions in the order of their ids.
func (s *Service) Partitions(ctx context.Context, query protocol.PartitionQuery) (protocol.Page[protocol.Partition], error) {
	page := protocol.Page[protocol.Partition]{Items: []protocol.Partition{}}
	params, err := partitionParams(query)
	if err != nil {
		return page, err
	}
	return read(ctx, s, byKey(query.LinkKey), func(v *linkView) (protocol.Page[protocol.Partition], error) {
		params.LinkID, params.EntityID, params.Overdue = v.link.ID, v.entityID(query.Entity), v.clock.overdue
		rows, err := v.q.ListPartitions(ctx, params)
		if err != nil {
			return page, fmt.Errorf("list partitions: %w", err)
		}
		if len(rows) > query.Size() {
			rows = rows[:query.Size()]
			last := rows[len(rows)-1]
			page.NextCursor = protocol.CursorAfter(fmt.Sprintf("%d %s", last.EntityID, last.Name))
		}
		for _, row := range rows {
			p, err := v.decodePartition(row)
			if err != nil {
				return page, err
			}
			page.Items = append(page.Items, p.view(v.link.ID, v.clock, v.totals))
		}
		return page, nil
	})
}

func partitionParams(query protocol.PartitionQuery) (db.ListPartitionsParams, error) {
	span, err := newNameSpan("", query.Prefix, query.Path)
	params := db.ListPartitionsParams{AfterName: span.first, LastName: span.last, Pattern: span.pattern, RunID: query.RunID, PageSize: query.Fetch()}
	err = cmp.Or(err, protocol.CheckOptionalName("entity", query.Entity), protocol.CheckOptionalName("run_id", query.RunID),
		oneOf("state", query.State, protocol.PartitionStates()))
	if err != nil {
		return params, err
	}
	phases := []protocol.PartitionState{query.State}
	switch query.State {
	case "":
		phases = protocol.PartitionStates()
	case protocol.StateOverdue:
		phases, params.OverdueOnly = []protocol.PartitionState{protocol.StateWaiting, protocol.StateNeedsItems}, true
	}
	params.Phases, params.ByAge = phaseNames(phases), params.OverdueOnly || isActive(query.State)
	if query.Cursor == "" {
		return params, nil
	}
	cursor, err := query.After()
	entity, name, _ := strings.Cut(cursor, " ")
	entityID, errEntity := strconv.ParseUint(entity, 10, 31)
	if err != nil || errEntity != nil {
		return params, protocol.ErrCursor
	}
	if name >= span.first {
		params.AfterName, params.AfterEntityID = name, int32(entityID)
	}
	return params, nil
}

// RequestAudit asks both sides for fresh reports. The partitions count as not covered until a round that began
// after the request has ended.
func (s *Service) RequestAudit(ctx context.Context, request protocol.AuditRequest, by string) (protocol.Requested, error) {
	if err := protocol.CheckOptionalName("entity", request.Entity); err != nil {
		return protocol.Requested{}, err
	}
	return write(ctx, s, creating(request.LinkKey), func(b *book) (protocol.Requested, error) {
		partitions, err := b.partitionsIn(ctx, request.Prefix, request.Entity)
		if err != nil || len(partitions) == 0 {
			return protocol.Requested{}, err
		}
		for _, p := range partitions {
			if !p.requested {
				p.requested, p.Turn, p.dirty = true, b.desk.turn, true
			}
		}
		detail := describeScope(len(partitions), request.Prefix, request.Entity)
		return protocol.Requested{Requested: int64(len(partitions))}, links.Log(ctx, b.tx, b.link.ID, by, links.ActionAudit, detail)
	})
}

// Forget drops retired partitions from every list and total. Their discrepancies end as resolved, so that
// a client of the changes feed learns of it.
func (s *Service) Forget(ctx context.Context, scope protocol.Scope, by string) (protocol.Forgotten, error) {
	if err := cmp.Or(scope.LinkKey.Validate(), protocol.CheckName("prefix", scope.Prefix)); err != nil {
		return protocol.Forgotten{}, err
	}
	return write(ctx, s, byKey(scope.LinkKey), func(b *book) (none protocol.Forgotten, err error) {
		partitions, err := b.partitionsIn(ctx, scope.Prefix, "")
		if err != nil || len(partitions) == 0 {
			return none, err
		}
		if err := b.forget(ctx, partitions); err != nil {
			return none, err
		}
		detail := describeScope(len(partitions), scope.Prefix, "")
		return protocol.Forgotten{Forgotten: int64(len(partitions))}, links.Log(ctx, b.tx, b.link.ID, by, links.ActionForget, detail)
	})
}

// describeScope is the line for the link's log, such as "partitions: 12; prefix: documents/".
func describeScope(partitions int, prefix, entity string) string {
	line := "partitions: " + strconv.Itoa(partitions)
	if prefix != "" {
		line += "; prefix: " + prefix
	}
	if entity != "" {
		line += "; entity: " + entity
	}
	return line
}

func (b *book) forget(ctx context.Context, partitions []*partition) error {
	if err := b.loadUnresolved(ctx, partitions); err != nil {
		return err
	}
	var moved []object
	for _, p := range partitions {
		moved = append(moved, b.register.moved(p)...)
		for _, d := range b.register.byPartition[p.id] {
			d.resolve(protocol.Event{At: b.clock.now, Event: "forgotten"})
		}
		p.endRound(b.desk)
		for _, a := range p.Bodies {
			b.desk.drop(a.Question)
		}
		p.round, p.outcome, p.run, p.requested, p.dirty = round{}, outcome{Tally: p.Tally}, "", false, true
		p.moveTo(b.desk, forgotten)
	}
	if err := b.loadRelatives(ctx, lookups{}.moved(moved...)); err != nil {
		return err
	}
	for _, o := range moved {
		b.register.relate(o, b.partitions, b.clock)
	}
	b.trendMoved = true
	return nil
}

// partitionsIn loads the partitions under a prefix, of one entity or of any.
func (b *book) partitionsIn(ctx context.Context, prefix, entity string) ([]*partition, error) {
	span, err := newNameSpan("", prefix, "")
	if err != nil {
		return nil, err
	}
	ids, err := b.partitionIDs(ctx, span, b.entityID(entity), math.MaxInt32)
	if err != nil {
		return nil, err
	}
	if err := b.findPartitions(ctx, b.partitions, slices.Clone(ids)); err != nil {
		return nil, err
	}
	var found []*partition
	for _, id := range ids {
		if p := b.partitions[id]; p.phase != forgotten {
			found = append(found, p)
		}
	}
	return found, nil
}

func (v *linkView) partitionIDs(ctx context.Context, span nameSpan, entityID, most int32) ([]int32, error) {
	ids, err := v.q.ListPartitionIDs(ctx, db.ListPartitionIDsParams{
		LinkID: v.link.ID, FirstName: span.first, LastName: span.last, Pattern: span.pattern, EntityID: entityID, PageSize: most,
	})
	if err != nil {
		return nil, fmt.Errorf("find partitions: %w", err)
	}
	return ids, nil
}
