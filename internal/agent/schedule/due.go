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
	query := client.TaskQuery{Side: protocol.Source, Kinds: []protocol.TaskKind{protocol.TaskReport}}
	for {
		tasks, err := d.last.Source.Link.Tasks(ctx, query)
		if err != nil {
			return err
		}
		for _, task := range tasks.Items {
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
			if changed.Status == protocol.DiscrepancyOpen && plan.Wants(&changed, protocol.Policy{}) && !tried.has(&changed) {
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
