package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

type discrepancyPage = protocol.Page[protocol.Discrepancy]

// Discrepancies lists a link's discrepancies, oldest first.
func (s *Service) Discrepancies(ctx context.Context, query protocol.DiscrepancyQuery) (discrepancyPage, error) {
	after, err := query.Position(0)
	err = cmp.Or(err, checkOneOf("include", query.Include, []string{"diff", "refused"}))
	if err != nil {
		return discrepancyPage{}, err
	}
	return read(ctx, s, byKey(query.LinkKey), func(tx *store.Tx) (discrepancyPage, error) {
		search, err := newSearch(ctx, tx, query.DiscrepancyFilter)
		if err != nil {
			return discrepancyPage{}, err
		}
		matches, err := search.Page(ctx, after, int(query.Fetch()))
		if err != nil {
			return discrepancyPage{}, err
		}
		keys := protocol.PageOf(query.Paging, matches, func(m store.Match) (store.DiscrepancyKey, int64) { return m.Key, m.Key.ID })
		found, err := findDiscrepancies(ctx, tx, keys.Items)
		if err != nil {
			return discrepancyPage{}, err
		}
		views, err := discrepancyViews(ctx, tx, found)
		if err == nil && query.Include == "diff" {
			err = addDiffs(ctx, tx, found, views)
		}
		if err == nil && query.Include == "refused" {
			err = addRefusals(ctx, tx, found, views)
		}
		return discrepancyPage{Items: views, NextCursor: keys.NextCursor}, err
	})
}

// Discrepancy returns one discrepancy with its history, its last delivery and, once both bodies have come, its diff.
func (s *Service) Discrepancy(ctx context.Context, id string) (protocol.DiscrepancyDetail, error) {
	linkID, key, err := parseDiscrepancyID(id)
	if err != nil {
		return protocol.DiscrepancyDetail{}, err
	}
	return read(ctx, s, byID(linkID), func(tx *store.Tx) (protocol.DiscrepancyDetail, error) {
		found, err := findDiscrepancies(ctx, tx, []store.DiscrepancyKey{key})
		if err != nil {
			return protocol.DiscrepancyDetail{}, err
		}
		views, err := discrepancyViews(ctx, tx, found)
		if err != nil {
			return protocol.DiscrepancyDetail{}, err
		}
		if err := addDiffs(ctx, tx, found, views); err != nil {
			return protocol.DiscrepancyDetail{}, err
		}
		if err := addRefusals(ctx, tx, found, views); err != nil {
			return protocol.DiscrepancyDetail{}, err
		}
		d := found[0]
		detail := protocol.DiscrepancyDetail{Discrepancy: views[0], LinkKey: tx.Link.Key, History: d.History()}
		if !discrepancy.IsOfPartition(d.Kind()) {
			detail.LastDelivery, err = ledger.LastDelivery(ctx, tx.DB, tx.Link.ID, objectToSend(tx, d))
		}
		return detail, err
	})
}

// Changes lists discrepancies in the order in which their latest changes committed. It always returns a cursor.
func (s *Service) Changes(ctx context.Context, query protocol.ChangeQuery) (discrepancyPage, error) {
	first, second, _ := strings.Cut(cmp.Or(query.Cursor, "0.0"), ".")
	change, errChange := strconv.ParseUint(first, 10, 63)
	id, errID := strconv.ParseUint(second, 10, 63)
	if errChange != nil || errID != nil {
		return discrepancyPage{}, protocol.ErrCursor
	}
	return read(ctx, s, byKey(query.LinkKey), func(tx *store.Tx) (discrepancyPage, error) {
		found, next, err := tx.Discrepancies.Changes(ctx, store.ChangePosition{Change: int64(change), ID: int64(id)}, int32(query.Size()))
		if err != nil {
			return discrepancyPage{}, err
		}
		views, err := discrepancyViews(ctx, tx, found)
		return discrepancyPage{Items: views, NextCursor: new(fmt.Sprintf("%d.%d", next.Change, next.ID))}, err
	})
}

var statusFilters = []protocol.DiscrepancyStatus{
	protocol.DiscrepancyOpen, protocol.DiscrepancyAccepted, protocol.DiscrepancyResolved, protocol.DiscrepancyUnresolved, protocol.DiscrepancyAny,
}

// newSearch checks a client's filter.
func newSearch(ctx context.Context, tx *store.Tx, filter protocol.DiscrepancyFilter) (*store.Search, error) {
	err := cmp.Or(
		checkOneOf("status", filter.Status, statusFilters),
		checkOneOf("kind", filter.Kind, protocol.Kinds()),
		checkOneOf("action", filter.Action, protocol.Actions()),
		protocol.CheckOptionalName("entity", filter.Entity),
		protocol.CheckOptionalName("column", filter.Column),
		protocol.CheckOptionalName("source_uid", filter.SourceUID),
		protocol.CheckOptionalName("run_id", filter.RunID),
		protocol.CheckOptionalName("search", filter.Search),
	)
	if err != nil {
		return nil, err
	}
	return tx.Discrepancies.Search(ctx, filter)
}

// findDiscrepancies returns them in the order asked, to be read. One that does not exist is a 404 problem.
func findDiscrepancies(ctx context.Context, tx *store.Tx, keys []store.DiscrepancyKey) ([]*discrepancy.Discrepancy, error) {
	found, err := tx.Discrepancies.Find(ctx, keys)
	if err != nil {
		return nil, err
	}
	if i := slices.Index(found, nil); i >= 0 {
		return nil, noDiscrepancy(discrepancyID(tx.Link.ID, keys[i]))
	}
	return found, nil
}

// loadDiscrepancies is findDiscrepancies for those that are to be changed.
func loadDiscrepancies(ctx context.Context, tx *store.Tx, keys []store.DiscrepancyKey) ([]*discrepancy.Discrepancy, error) {
	found, err := findDiscrepancies(ctx, tx, keys)
	if err != nil {
		return nil, err
	}
	return tx.Discrepancies.Keep(ctx, found)
}

// partitionIDsOf returns the partitions of discrepancies, each once.
func partitionIDsOf(found []*discrepancy.Discrepancy) []int32 {
	ids := make([]int32, len(found))
	for i, d := range found {
		ids[i] = d.PartitionID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// objectToSend returns the object whose delivery would mend the fault. The discrepancy's partition must be loaded.
func objectToSend(tx *store.Tx, d *discrepancy.Discrepancy) protocol.ObjectKey {
	if d.Kind() == protocol.KindRefBroken {
		return d.Record.Ref
	}
	return protocol.ObjectKey{Entity: tx.Entities.Name(d.Object.EntityID), UID: protocol.Text(d.Object.UID)}
}

func discrepancyViews(ctx context.Context, tx *store.Tx, found []*discrepancy.Discrepancy) ([]protocol.Discrepancy, error) {
	if err := tx.Partitions.Load(ctx, partitionIDsOf(found)); err != nil {
		return nil, err
	}
	entityIDs := make([]int32, len(found))
	for i, d := range found {
		entityIDs[i] = d.Object.EntityID
	}
	if err := tx.Totals.Load(ctx, entityIDs); err != nil {
		return nil, err
	}
	views := make([]protocol.Discrepancy, len(found))
	var missing []*protocol.Details
	var missingKeys []protocol.ObjectKey
	for i, d := range found {
		p := tx.Partitions.Get(d.PartitionID)
		view := &views[i]
		*view = d.View(tx.Totals.Ruling(d.Group()))
		view.ID = discrepancyID(tx.Link.ID, store.DiscrepancyKey{PartitionID: p.ID, ID: d.ID})
		view.PartitionID = p.Name
		view.Entity = p.Entity
		if d.Kind() == protocol.KindMissing {
			missing = append(missing, &view.Details)
			missingKeys = append(missingKeys, objectToSend(tx, d))
		}
	}
	requests, err := ledger.Requests(ctx, tx.DB, tx.Link.ID, missingKeys)
	for i, request := range requests {
		missing[i].Depth = request.Depth
		missing[i].RequestedBy = request.RequestedBy
	}
	return views, err
}
