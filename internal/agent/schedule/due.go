// Package schedule finds out what a long-running source agent should audit next.
package schedule

import (
	"context"
	"maps"
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/plan"
	"sverka/internal/client"
	"sverka/internal/protocol"
)

// Due gathers the partitions that have fallen due since an audit.
type Due struct {
	last       *audit.Audit
	partitions map[string]map[string]bool   // ids by entity
	scopes     map[protocol.AuditScope]bool // what operators have asked for
}

// Since begins with nothing due.
func Since(last *audit.Audit) *Due {
	return &Due{last: last, partitions: map[string]map[string]bool{}, scopes: map[protocol.AuditScope]bool{}}
}

// Any reports whether something is due.
func (d *Due) Any() bool { return len(d.partitions) > 0 }

func (d *Due) add(entity string, ids ...string) {
	table := d.last.Source.Pairing.Table(entity)
	if table == nil || !table.Selected {
		return
	}
	if d.partitions[entity] == nil {
		d.partitions[entity] = map[string]bool{}
	}
	for _, id := range ids {
		if id != "" {
			d.partitions[entity][id] = true
		}
	}
}

// AddRequested adds the partitions that the broker wants a report of: those that are due, overdue or requested.
func (d *Due) AddRequested(ctx context.Context) error {
	return d.addTasks(ctx, func(protocol.Task) bool { return true })
}

// AddAskedFor adds only the partitions that someone has asked to audit again, but for the requests that were put off.
func (d *Due) AddAskedFor(ctx context.Context, putOff Requests) error {
	return d.addTasks(ctx, func(task protocol.Task) bool { return task.Requested && !putOff[task.ID] })
}

// Requests is a set of the broker's requests for reports, by their ids.
type Requests map[string]bool

// OpenRequests returns those that are open now.
func (d *Due) OpenRequests(ctx context.Context) (Requests, error) {
	open := Requests{}
	err := d.addTasks(ctx, func(task protocol.Task) bool {
		open[task.ID] = true
		return false
	})
	return open, err
}

func (d *Due) addTasks(ctx context.Context, counts func(protocol.Task) bool) error {
	query := client.TaskQuery{Side: protocol.Source, Kinds: []protocol.TaskKind{protocol.TaskReport}}
	for {
		tasks, err := d.last.Source.Link.Tasks(ctx, query)
		if err != nil {
			return err
		}
		for _, task := range tasks.Items {
			if !counts(task) {
				continue
			}
			d.add(task.Entity, task.PartitionID)
			if task.Scope != nil && d.partitions[task.Entity] != nil {
				d.scopes[*task.Scope] = true
			}
		}
		if tasks.NextCursor == nil {
			return nil
		}
		query.Cursor = *tasks.NextCursor
	}
}

// AddDecided reads the broker's feed of changes from a cursor, and returns the next cursor. It adds the partitions of
// the discrepancies that may now be repaired, but for those that were tried as they stand. They are audited first, so
// that an approval is carried out only on what the operator saw.
func (d *Due) AddDecided(ctx context.Context, cursor string, tried Tried) (string, error) {
	for {
		page, err := d.last.Source.Link.Changes(ctx, cursor)
		if err != nil {
			return cursor, err
		}
		for _, changed := range page.Items {
			if mayBeRepaired(&changed) && !tried.has(&changed) {
				d.add(changed.Entity, changed.PartitionID, changed.Details.MovedFrom)
			}
		}
		if page.NextCursor != nil {
			cursor = *page.NextCursor
		}
		if len(page.Items) == 0 {
			return cursor, nil
		}
	}
}

func mayBeRepaired(d *protocol.Discrepancy) bool {
	return d.Status == protocol.DiscrepancyOpen && plan.Wants(d, protocol.Policy{})
}

// Subset is the audit of all that is due. It reads a table whole when all or many of its partitions are,
// and when a request may cover a partition of it that nobody has heard of.
func (d *Due) Subset() audit.Subset {
	subset := audit.Subset{}
	if d.scopes[protocol.AuditScope{}] {
		return subset // every table, new ones too
	}
	for entity, ids := range d.partitions {
		subset[entity] = nil
		known := protocol.Total(d.last.Totals[entity].Partitions)
		if len(ids) <= audit.MaxFilteredPartitions && int64(len(ids)) < known {
			subset[entity] = slices.Sorted(maps.Keys(ids))
		}
	}
	for scope := range d.scopes {
		for _, table := range d.last.Source.Pairing.Paired() {
			if table.Selected && (scope.Entity == "" || scope.Entity == table.Entity) && table.MayHavePrefix(scope.Prefix) {
				subset[table.Entity] = nil
			}
		}
	}
	return subset
}
