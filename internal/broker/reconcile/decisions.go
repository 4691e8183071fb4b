package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/internal/db"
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
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (decided protocol.Decided, err error) {
		err = eachLink(ctx, tx, byLink, func(b *book, named []address) error {
			decided.Decided += int64(len(named))
			if err := b.decide(ctx, named, request, by); err != nil {
				return err
			}
			return b.save(ctx)
		})
		return decided, err
	})
}

func (s *Service) decideByFilter(ctx context.Context, request protocol.DecisionRequest, by string) (protocol.Decided, error) {
	if request.ExpectedCount == nil || *request.ExpectedCount < 0 {
		return protocol.Decided{}, protocol.Invalid("expected_count is required with a filter, and cannot be negative")
	}
	return write(ctx, s, byKey(request.LinkKey), func(b *book) (none protocol.Decided, err error) {
		matches, err := b.match(ctx, *request.Filter, 0, math.MaxInt64)
		if err != nil {
			return none, err
		}
		if int64(len(matches)) != *request.ExpectedCount {
			return none, protocol.Conflict("expected_count is %d, but %d discrepancies match; nothing was decided", *request.ExpectedCount, len(matches))
		}
		named := make([]address, len(matches))
		for i, m := range matches {
			named[i] = address{b.link.ID, m.PartitionID, m.ID}
		}
		return protocol.Decided{Decided: int64(len(named))}, b.decide(ctx, named, request, by)
	})
}

// checkDecision gives the request's ids by link.
func checkDecision(request protocol.DecisionRequest) (map[int64][]address, error) {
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
	if err := cmp.Or(oneOf("decision", request.Decision, values), protocol.CheckText("comment", request.Comment)); err != nil {
		return nil, err
	}
	return groupIDs(request.IDs)
}

func (b *book) decide(ctx context.Context, named []address, request protocol.DecisionRequest, by string) error {
	found, err := b.findDiscrepancies(ctx, named)
	if err != nil || len(found) == 0 {
		return err
	}
	var moved []object
	for i, d := range found {
		if d.resolved() {
			return protocol.Conflict("discrepancy %s is resolved; nothing was decided", named[i].format(discrepancyPrefix))
		}
		if d.standing.Has(ledger.Moved) {
			moved = append(moved, d.object)
		}
	}
	if err := b.admit(ctx, found); err != nil {
		return err
	}
	if err := b.loadRelatives(ctx, lookups{}.moved(moved...)); err != nil {
		return err
	}
	decided := map[*discrepancy]bool{}
	for _, d := range found {
		decided[d] = true
	}
	for _, o := range moved {
		for _, d := range b.register.byObject[o] {
			if d.standing.Has(ledger.Moved) {
				decided[d] = true
			}
		}
	}
	for d := range decided {
		d.decide(request.Decision, by, request.Comment, b.clock.now)
	}
	return links.Log(ctx, b.tx, b.link.ID, by, links.ActionDecision, b.describeDecision(found, request))
}

// describeDecision is the line for the link's log, such as "approve: extra Order 17, extra Order 18 and 40 more. Test data".
func (b *book) describeDecision(found []*discrepancy, request protocol.DecisionRequest) string {
	const shown = 3
	var names []string
	for _, d := range found[:min(len(found), shown)] {
		name := d.uid
		if isWhole(d.kind()) {
			name = b.partitions[d.partitionID].name
		}
		names = append(names, fmt.Sprintf("%s %s %s", d.kind(), b.entities[d.entityID], name))
	}
	line := fmt.Sprintf("%s: %s", request.Decision, strings.Join(names, ", "))
	if len(found) > shown {
		line += fmt.Sprintf(" and %d more", len(found)-shown)
	}
	if request.Comment != "" {
		line += ". " + request.Comment
	}
	return line
}

// Preview says how many discrepancies a decision names, and how many of the target's objects would then be due to be
// overwritten or deleted. It changes nothing, and needs no expected_count.
func (s *Service) Preview(ctx context.Context, request protocol.DecisionRequest) (preview protocol.DecisionPreview, err error) {
	byLink, err := checkDecision(request)
	if err != nil {
		return preview, err
	}
	if request.Filter != nil {
		return read(ctx, s, byKey(request.LinkKey), func(v *linkView) (protocol.DecisionPreview, error) {
			matches, err := v.match(ctx, *request.Filter, 0, math.MaxInt64)
			return v.preview(preview, matches, request.Decision), err
		})
	}
	for id, named := range byLink {
		preview, err = read(ctx, s, byID(id), func(v *linkView) (protocol.DecisionPreview, error) {
			found, err := v.findDiscrepancies(ctx, named)
			matches := make([]db.MatchDiscrepanciesRow, len(found))
			for i, d := range found {
				matches[i] = db.MatchDiscrepanciesRow{EntityID: d.entityID, Standing: int16(d.standing), ObjectKey: d.key()}
			}
			return v.preview(preview, matches, request.Decision), err
		})
		if err != nil {
			break
		}
	}
	return preview, err
}

// preview adds one link's share to sum.
func (v *linkView) preview(sum protocol.DecisionPreview, matches []db.MatchDiscrepanciesRow, value protocol.DecisionValue) protocol.DecisionPreview {
	added, decided, moved := map[group]int64{}, map[group]int64{}, map[int64]bool{}
	for _, m := range matches {
		before := group{m.EntityID, ledger.Standing(m.Standing)}
		after := group{m.EntityID, afterDecision(before.standing, value)}
		if before.standing.Has(ledger.Moved) {
			// Either half stands for the one object, whose missing carries the action.
			if moved[m.ObjectKey] {
				continue
			}
			moved[m.ObjectKey], after.standing = true, after.standing.As(protocol.KindMissing)
		}
		added[before]--
		added[after]++
		decided[after]++
	}
	totals := v.totalsAfter(added)
	sum.Count += int64(len(matches))
	for g, n := range decided {
		switch totals[g].Action {
		case protocol.ActionRepair:
			sum.Overwritten += n
		case protocol.ActionDelete:
			sum.Deleted += n
		}
	}
	return sum
}
