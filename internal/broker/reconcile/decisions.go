package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// maxCommentBytes bounds a text that is copied into each discrepancy that a decision names.
const maxCommentBytes = 4096

// Decide records an operator's decision on every discrepancy that the request names, or on none.
// A decision on either half of a moved object is on both.
func (s *Service) Decide(ctx context.Context, request protocol.DecisionRequest, by string) (protocol.Decided, error) {
	byLink, err := checkDecision(request)
	if err != nil {
		return protocol.Decided{}, err
	}
	if request.Filter != nil {
		return s.decideByFilter(ctx, request, by)
	}
	return inTurn(ctx, s, anyLink(byLink), func(dbTx pgx.Tx) (protocol.Decided, error) {
		var decided protocol.Decided
		err := eachLink(ctx, dbTx, byLink, func(tx *store.Tx, keys []store.DiscrepancyKey) error {
			decided.Decided += int64(len(keys))
			decision := &decider{tx: tx, request: request, by: by}
			if err := decision.decide(ctx, keys); err != nil {
				return err
			}
			if err := decision.log(ctx); err != nil {
				return err
			}
			return save(ctx, tx)
		})
		return decided, err
	})
}

func (s *Service) decideByFilter(ctx context.Context, request protocol.DecisionRequest, by string) (protocol.Decided, error) {
	if request.ExpectedCount == nil || *request.ExpectedCount < 0 {
		return protocol.Decided{}, protocol.Invalid("expected_count is required with a filter, and cannot be negative")
	}
	return write(ctx, s, byKey(request.LinkKey), func(tx *store.Tx) (protocol.Decided, error) {
		search, err := newSearch(ctx, tx, *request.Filter)
		if err != nil {
			return protocol.Decided{}, err
		}
		var count int64
		err = search.Each(ctx, s.SliceItems, func(page []store.Match) error {
			count += int64(len(page))
			return nil
		})
		if err != nil {
			return protocol.Decided{}, err
		}
		if count != *request.ExpectedCount {
			return protocol.Decided{}, protocol.Conflict("expected_count is %d, but %d discrepancies match; nothing was decided", *request.ExpectedCount, count)
		}
		decision := &decider{tx: tx, request: request, by: by}
		err = search.Each(ctx, s.decisionsAtOnce(request), func(page []store.Match) error { return decision.decide(ctx, store.Keys(page)) })
		if err != nil {
			return protocol.Decided{}, err
		}
		decision.count = count // a half that was decided through the other may have left the filter, or joined it
		return protocol.Decided{Decided: count}, decision.log(ctx)
	})
}

// decisionsAtOnce is smaller for a long comment, since each discrepancy carries it twice.
func (s *Service) decisionsAtOnce(request protocol.DecisionRequest) int {
	const recordBytes = 400
	return max(1, s.SliceItems/2*recordBytes/(recordBytes+2*len(request.Comment)))
}

// checkDecision returns the request's ids by link.
func checkDecision(request protocol.DecisionRequest) (map[int64][]store.DiscrepancyKey, error) {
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
	return keysByLink(request.IDs)
}

// decider records one decision on one link, a page of discrepancies at a time.
type decider struct {
	tx      *store.Tx
	request protocol.DecisionRequest
	by      string

	// For the link's log.
	count    int64
	examples []string
}

// loggedExamples is how many of a decision's discrepancies the link's log names.
const loggedExamples = 3

func (d *decider) decide(ctx context.Context, keys []store.DiscrepancyKey) error {
	tx := d.tx
	named, err := loadDiscrepancies(ctx, tx, keys)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(named, (*discrepancy.Discrepancy).Resolved); i >= 0 {
		return protocol.Conflict("discrepancy %s is resolved; nothing was decided", discrepancyID(tx.Link.ID, keys[i]))
	}
	if err := tx.Discrepancies.LoadOtherHalves(ctx, partitionIDsOf(named)); err != nil {
		return err
	}
	tx.Discrepancies.Set.Decide(named, d.request.Decision, d.by, d.request.Comment, tx.Clock.Now)

	d.count += int64(len(named))
	for _, example := range named[:min(len(named), loggedExamples-len(d.examples))] {
		p := tx.Partitions.Get(example.PartitionID)
		name := example.Object.UID
		if discrepancy.IsOfPartition(example.Kind()) {
			name = p.Name
		}
		d.examples = append(d.examples, fmt.Sprintf("%s %s %s", example.Kind(), p.Entity, name))
	}
	return tx.Flush(ctx)
}

// log writes a line such as "approve: extra Order 17, extra Order 18 and 40 more. Test data".
func (d *decider) log(ctx context.Context) error {
	if d.count == 0 {
		return nil
	}
	line := fmt.Sprintf("%s: %s", d.request.Decision, strings.Join(d.examples, ", "))
	if more := d.count - int64(len(d.examples)); more > 0 {
		line += fmt.Sprintf(" and %d more", more)
	}
	if d.request.Comment != "" {
		line += ". " + d.request.Comment
	}
	return links.Log(ctx, d.tx.DB, d.tx.Link.ID, d.by, links.ActionDecision, line)
}

// Preview says how many discrepancies a decision names, and how many of the target's objects would then be due to be
// overwritten or deleted. It changes nothing, and needs no expected_count.
func (s *Service) Preview(ctx context.Context, request protocol.DecisionRequest) (protocol.DecisionPreview, error) {
	var sum protocol.DecisionPreview
	byLink, err := checkDecision(request)
	if err != nil {
		return sum, err
	}
	if request.Filter != nil {
		return read(ctx, s, byKey(request.LinkKey), func(tx *store.Tx) (protocol.DecisionPreview, error) {
			return s.previewByFilter(ctx, tx, request)
		})
	}
	for _, id := range slices.Sorted(maps.Keys(byLink)) {
		share, err := read(ctx, s, byID(id), func(tx *store.Tx) (protocol.DecisionPreview, error) {
			return previewByKeys(ctx, tx, byLink[id], request.Decision)
		})
		if err != nil {
			return sum, err
		}
		sum.Count += share.Count
		sum.Overwritten += share.Overwritten
		sum.Deleted += share.Deleted
	}
	return sum, nil
}

func (s *Service) previewByFilter(ctx context.Context, tx *store.Tx, request protocol.DecisionRequest) (protocol.DecisionPreview, error) {
	search, err := newSearch(ctx, tx, *request.Filter)
	if err != nil {
		return protocol.DecisionPreview{}, err
	}
	preview := discrepancy.NewPreview(request.Decision)
	err = search.Each(ctx, s.SliceItems, func(page []store.Match) error {
		for _, match := range page {
			preview.Add(match.Group, match.UID)
		}
		return nil
	})
	if err != nil {
		return protocol.DecisionPreview{}, err
	}
	return previewResult(ctx, tx, preview)
}

func previewByKeys(ctx context.Context, tx *store.Tx, keys []store.DiscrepancyKey, value protocol.DecisionValue) (protocol.DecisionPreview, error) {
	found, err := findDiscrepancies(ctx, tx, keys)
	if err != nil {
		return protocol.DecisionPreview{}, err
	}
	preview := discrepancy.NewPreview(value)
	for _, d := range found {
		preview.Add(d.Group(), d.Object.UID)
	}
	return previewResult(ctx, tx, preview)
}

func previewResult(ctx context.Context, tx *store.Tx, preview *discrepancy.Preview) (protocol.DecisionPreview, error) {
	totals, err := tx.Totals.All(ctx)
	if err != nil {
		return protocol.DecisionPreview{}, err
	}
	policy, err := tx.Totals.Policy(ctx)
	return preview.Result(totals, policy), err
}
