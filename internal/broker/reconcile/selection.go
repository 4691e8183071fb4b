package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// maxCommentBytes bounds a text that is copied into each discrepancy that a decision names.
const maxCommentBytes = 4096

// selection is the discrepancies of one link that a decision names, by a filter or by their keys.
type selection struct {
	link   linkRef
	filter *protocol.DiscrepancyFilter
	keys   []store.DiscrepancyKey
}

// selectionsOf checks a request, and returns its selections in the order in which their links must be locked.
func selectionsOf(request protocol.DecisionRequest) ([]selection, error) {
	values := []protocol.DecisionValue{protocol.Approve, protocol.Accept, protocol.Reset}
	switch {
	case request.Decision == "":
		return nil, protocol.Invalid("decision is required: one of %v", values)
	case (request.IDs == nil) == (request.Filter == nil):
		return nil, protocol.Invalid("give either ids, or a filter with source_id and expected_count")
	case request.IDs != nil && request.ExpectedCount != nil:
		return nil, protocol.Invalid("expected_count goes with a filter, not with ids")
	case len(request.Comment) > maxCommentBytes:
		return nil, protocol.Invalid("comment is %d bytes long; the limit is %d", len(request.Comment), maxCommentBytes)
	}
	if err := cmp.Or(checkOneOf("decision", request.Decision, values), protocol.CheckText("comment", request.Comment)); err != nil {
		return nil, err
	}
	if request.Filter != nil {
		return []selection{{link: byKey(request.LinkKey), filter: request.Filter}}, nil
	}
	byLink, err := keysByLink(request.IDs)
	var selections []selection
	for _, id := range slices.Sorted(maps.Keys(byLink)) {
		selections = append(selections, selection{link: byID(id), keys: byLink[id]})
	}
	return selections, err
}

// each visits the discrepancies a page at a time. visit may change them, and flush.
func (s selection) each(ctx context.Context, tx *store.Tx, pageSize int, visit func([]store.Match) error) error {
	if s.filter != nil {
		search, err := newSearch(ctx, tx, *s.filter)
		if err != nil {
			return err
		}
		return search.Each(ctx, pageSize, visit)
	}
	for keys := range slices.Chunk(s.keys, pageSize) {
		found, err := findDiscrepancies(ctx, tx, keys)
		if err != nil {
			return err
		}
		page := make([]store.Match, len(found))
		for i, d := range found {
			page[i] = store.Match{Key: keys[i], Group: d.Group(), UID: d.Object.UID, ChangedAt: d.ChangedAt}
		}
		if err := visit(page); err != nil {
			return err
		}
	}
	return nil
}
