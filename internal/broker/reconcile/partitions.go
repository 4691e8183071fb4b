package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// Partitions lists a link's partitions in the order of their ids.
func (s *Service) Partitions(ctx context.Context, query protocol.PartitionQuery) (protocol.Page[protocol.Partition], error) {
	var page protocol.Page[protocol.Partition]
	filter, err := newPartitionFilter(query)
	if err != nil {
		return page, err
	}
	return read(ctx, s, byKey(query.LinkKey), func(tx *store.Tx) (protocol.Page[protocol.Partition], error) {
		partitions, err := tx.Partitions.List(ctx, filter)
		if err != nil {
			return page, err
		}
		if len(partitions) > query.Size() {
			partitions = partitions[:query.Size()]
			last := partitions[len(partitions)-1]
			page.NextCursor = protocol.CursorAfter(fmt.Sprintf("%d %s", last.EntityID, last.Name))
		}
		page.Items, err = partitionViews(ctx, tx, partitions)
		return page, err
	})
}

func newPartitionFilter(query protocol.PartitionQuery) (store.PartitionFilter, error) {
	names, err := store.NewNameFilter(query.PartitionFilter)
	filter := store.PartitionFilter{Names: names, Entity: query.Entity, State: query.State, Run: query.RunID, Limit: query.Fetch()}
	err = cmp.Or(err, protocol.CheckOptionalName("entity", query.Entity), protocol.CheckOptionalName("run_id", query.RunID),
		checkOneOf("state", query.State, protocol.PartitionStates()))
	if err != nil || query.Cursor == "" {
		return filter, err
	}
	cursor, err := query.After()
	if err != nil {
		return filter, err
	}
	entity, name, _ := strings.Cut(cursor, " ")
	entityID, err := strconv.ParseUint(entity, 10, 31)
	if err != nil {
		return filter, protocol.ErrCursor
	}
	filter.AfterName = name
	filter.AfterEntityID = int32(entityID)
	return filter, nil
}

func partitionViews(ctx context.Context, tx *store.Tx, partitions []*store.Partition) ([]protocol.Partition, error) {
	if err := tx.Totals.LoadFor(ctx, partitions); err != nil {
		return nil, err
	}
	views := make([]protocol.Partition, len(partitions))
	for i, p := range partitions {
		views[i] = partitionView(tx, p)
	}
	return views, nil
}

func partitionView(tx *store.Tx, p *store.Partition) protocol.Partition {
	outcome := p.State.Outcome
	view := protocol.Partition{
		PartitionID:       p.Name,
		Entity:            p.Entity,
		State:             p.State.Position.StateAt(tx.Clock),
		WaitingFor:        p.State.WaitingFor(),
		RunID:             optional(p.State.Run),
		Compared:          outcome.Compared.Names(),
		SourceCount:       outcome.Counts.Source,
		TargetCount:       outcome.Counts.Target,
		DiscrepanciesOpen: totalsOf(tx, p).Open(),
		ComparedAt:        outcome.ComparedAt,
		Tasks:             []protocol.TaskRef{},
		InFlight:          outcome.InFlight,
	}
	if view.State == protocol.StateError {
		view.Error = outcome.Error
	}
	for _, task := range p.State.OpenTasks(tx.Clock) {
		view.Tasks = append(view.Tasks, taskRef(tx, p, task))
	}
	return view
}

// totalsOf returns the unresolved discrepancies of the partitions by group. The totals of their entities must be loaded.
func totalsOf(tx *store.Tx, partitions ...*store.Partition) discrepancy.Totals {
	totals := discrepancy.Totals{}
	for _, p := range partitions {
		for standing, n := range p.Unresolved {
			group := discrepancy.Group{EntityID: p.EntityID, Standing: standing}
			totals[group] = discrepancy.Total{Count: totals[group].Count + n, Ruling: tx.Totals.Ruling(group)}
		}
	}
	return totals
}

// RequestAudit asks both sides for fresh reports. The partitions count as not covered until a round that began
// after the request has ended.
func (s *Service) RequestAudit(ctx context.Context, request protocol.AuditRequest, by protocol.Actor) (protocol.Requested, error) {
	if err := protocol.CheckOptionalName("entity", request.Entity); err != nil {
		return protocol.Requested{}, err
	}
	filter := protocol.PartitionFilter{PartitionID: request.PartitionID, Prefix: request.Prefix, Entity: request.Entity}
	return write(ctx, s, byKeyOrNew(request.LinkKey), func(tx *store.Tx) (protocol.Requested, error) {
		partitions, err := tx.Partitions.LoadMatching(ctx, filter)
		if err != nil || len(partitions) == 0 {
			return protocol.Requested{}, err
		}
		for _, p := range partitions {
			result := round.RequestAudit(p.State, scopeOf(request, p.Name), tx.Parts.Input(s.SliceItems))
			tx.Partitions.Apply(p, &result)
		}
		err = links.Log(ctx, tx.DB, tx.Link.ID, by, links.ActionAudit, describeScope(len(partitions), filter))
		return protocol.Requested{Requested: int64(len(partitions))}, err
	})
}

// scopeOf returns nil for a request that spells out the partition's whole id.
func scopeOf(request protocol.AuditRequest, partition string) *protocol.AuditScope {
	if request.PartitionID == partition || request.Prefix == partition {
		return nil
	}
	return &protocol.AuditScope{Prefix: request.Prefix, Entity: request.Entity}
}

// describeScope returns the line for the link's log, such as "partitions: 12; prefix: documents/".
func describeScope(partitions int, filter protocol.PartitionFilter) string {
	line := "partitions: " + strconv.Itoa(partitions)
	if filter.PartitionID != "" {
		line += "; partition: " + filter.PartitionID
	}
	if filter.Prefix != "" {
		line += "; prefix: " + filter.Prefix
	}
	if filter.Entity != "" {
		line += "; entity: " + filter.Entity
	}
	return line
}
