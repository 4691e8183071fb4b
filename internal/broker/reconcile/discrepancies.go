package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// fewPartitions is how many partitions a filter may match for their discrepancies to be read one partition at a time.
// Of more, enough discrepancies match for a walk in the list's own order to fill a page soon.
const fewPartitions = 200

// Discrepancies lists a link's discrepancies, oldest first.
func (s *Service) Discrepancies(ctx context.Context, query protocol.DiscrepancyQuery) (protocol.Page[protocol.Discrepancy], error) {
	var page protocol.Page[protocol.Discrepancy]
	after, err := query.Position(0)
	if err = cmp.Or(err, oneOf("include", query.Include, []string{"diff"})); err != nil {
		return page, err
	}
	return read(ctx, s, byKey(query.LinkKey), func(v *linkView) (protocol.Page[protocol.Discrepancy], error) {
		matches, err := v.match(ctx, query.DiscrepancyFilter, after, int64(query.Fetch()))
		if err != nil {
			return page, err
		}
		addresses := protocol.PageOf(query.Paging, matches, func(m db.MatchDiscrepanciesRow) (address, int64) {
			return address{v.link.ID, m.PartitionID, m.ID}, m.ID
		})
		found, err := v.findDiscrepancies(ctx, addresses.Items)
		if err != nil {
			return page, err
		}
		page.NextCursor = addresses.NextCursor
		if page.Items, err = v.show(ctx, found); err != nil || query.Include == "" {
			return page, err
		}
		return page, v.addDiffs(ctx, found, page.Items)
	})
}

// Discrepancy gives one discrepancy with its history, its last delivery and, once both bodies have come, its diff.
func (s *Service) Discrepancy(ctx context.Context, id string) (protocol.DiscrepancyDetail, error) {
	a, err := parseDiscrepancyID(id)
	if err != nil {
		return protocol.DiscrepancyDetail{}, err
	}
	return read(ctx, s, byID(a.link), func(v *linkView) (detail protocol.DiscrepancyDetail, err error) {
		found, err := v.findDiscrepancies(ctx, []address{a})
		if err != nil {
			return detail, err
		}
		views, err := v.show(ctx, found)
		if err != nil {
			return detail, err
		}
		if err := v.addDiffs(ctx, found, views); err != nil {
			return detail, err
		}
		d := found[0]
		detail = protocol.DiscrepancyDetail{Discrepancy: views[0], LinkKey: v.link.Key, History: d.history()}
		if !isWhole(d.kind()) {
			detail.LastDelivery, err = ledger.LastDelivery(ctx, v.tx, v.link.ID, v.toSend(d))
		}
		return detail, err
	})
}

// Changes lists discrepancies in the order in which their latest changes committed. It always gives a cursor.
func (s *Service) Changes(ctx context.Context, query protocol.ChangeQuery) (protocol.Page[protocol.Discrepancy], error) {
	cursor := cmp.Or(query.Cursor, "0.0")
	page := protocol.Page[protocol.Discrepancy]{NextCursor: &cursor}
	first, second, _ := strings.Cut(cursor, ".")
	change, errChange := strconv.ParseUint(first, 10, 63)
	id, errID := strconv.ParseUint(second, 10, 63)
	if errChange != nil || errID != nil {
		return page, protocol.ErrCursor
	}
	return read(ctx, s, byKey(query.LinkKey), func(v *linkView) (protocol.Page[protocol.Discrepancy], error) {
		rows, err := v.q.ListChanges(ctx, db.ListChangesParams{
			LinkID: v.link.ID, AfterChange: int64(change), AfterID: int64(id), PageSize: int32(query.Size()),
		})
		found, err := decodeDiscrepancies(rows, err)
		if err != nil {
			return page, err
		}
		if len(rows) > 0 {
			cursor = fmt.Sprintf("%d.%d", rows[len(rows)-1].Change, rows[len(rows)-1].ID)
		}
		page.Items, err = v.show(ctx, found)
		return page, err
	})
}

// toSend is the object whose delivery would mend the fault.
func (v *linkView) toSend(d *discrepancy) protocol.ObjectKey {
	if d.kind() == protocol.KindRefBroken {
		return d.Ref
	}
	return protocol.ObjectKey{Entity: v.entities[d.entityID], UID: protocol.Text(d.uid)}
}

func (v *linkView) show(ctx context.Context, found []*discrepancy) ([]protocol.Discrepancy, error) {
	partitions, ids := map[int32]*partition{}, make([]int32, len(found))
	for i, d := range found {
		ids[i] = d.partitionID
	}
	if err := v.findPartitions(ctx, partitions, ids); err != nil {
		return nil, err
	}
	views := make([]protocol.Discrepancy, len(found))
	var missing []*protocol.Details
	var keys []protocol.ObjectKey
	for i, d := range found {
		views[i] = d.view(v.link.ID, partitions[d.partitionID], v.totals[group{d.entityID, d.standing}].Ruling)
		if d.kind() == protocol.KindMissing {
			missing, keys = append(missing, &views[i].Details), append(keys, v.toSend(d))
		}
	}
	requests, err := ledger.Requests(ctx, v.tx, v.link.ID, keys)
	for i, request := range requests {
		missing[i].Depth, missing[i].RequestedBy = request.Depth, request.RequestedBy
	}
	return views, err
}

var statusFilters = []protocol.DiscrepancyStatus{
	protocol.DiscrepancyOpen, protocol.DiscrepancyAccepted, protocol.DiscrepancyResolved, protocol.DiscrepancyUnresolved, protocol.DiscrepancyAny,
}

// match finds the first few discrepancies after an id that pass the filter.
func (v *linkView) match(ctx context.Context, f protocol.DiscrepancyFilter, after, few int64) ([]db.MatchDiscrepanciesRow, error) {
	span, err := newNameSpan(f.PartitionID, f.Prefix, f.Path)
	err = cmp.Or(err, oneOf("status", f.Status, statusFilters), oneOf("kind", f.Kind, protocol.Kinds()),
		oneOf("action", f.Action, protocol.Actions()), protocol.CheckOptionalName("entity", f.Entity),
		protocol.CheckOptionalName("source_uid", f.SourceUID), protocol.CheckOptionalName("run_id", f.RunID),
		protocol.CheckOptionalName("search", f.Search))
	if err != nil {
		return nil, err
	}
	params := db.MatchDiscrepanciesParams{
		LinkID: v.link.ID, After: after, PageSize: few, RunID: f.RunID, Search: searchPattern(f.Search), Uid: string(f.SourceUID),
		ByName: !span.isAll(), FirstName: span.first, LastName: span.last, Pattern: span.pattern,
	}
	entityID, entities := v.entityID(f.Entity), map[int32]bool{}
	for g, t := range v.totals {
		if (entityID == 0 || entityID == g.entityID) && passes(f, g.standing.Kind(), t.Ruling) {
			params.InGroups, entities[g.entityID] = append(params.InGroups, g.packed()), true
		}
	}
	switch {
	case len(params.InGroups) == 0:
		return nil, nil
	case f.SourceUID != "":
		for id := range entities {
			params.ByObjects = append(params.ByObjects, object{id, params.Uid}.key())
		}
	case params.ByName:
		ids, err := v.partitionIDs(ctx, span, entityID, fewPartitions+1)
		if err != nil {
			return nil, err
		}
		if len(ids) <= fewPartitions {
			params.ByPartitions, params.ByName = ids, false
			break
		}
		fallthrough
	default:
		params.ByGroups = params.InGroups
	}
	rows, err := v.q.MatchDiscrepancies(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find discrepancies: %w", err)
	}
	return rows, nil
}

func passes(f protocol.DiscrepancyFilter, kind protocol.Kind, ruling ledger.Ruling) bool {
	status := cmp.Or(f.Status, protocol.DiscrepancyOpen)
	return (f.Kind == "" || f.Kind == kind) && (f.Action == "" || f.Action == ruling.Action) &&
		(status == ruling.Status || status == protocol.DiscrepancyAny ||
			status == protocol.DiscrepancyUnresolved && ruling.Status != protocol.DiscrepancyResolved)
}
