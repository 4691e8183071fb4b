package reconcile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// DecisionPrefix begins the id of every decision.
const DecisionPrefix = "decision"

// Decide records an operator's decision on every discrepancy that the request names, or on none. Once it has returned,
// no batch is made that the decision forbids; where the target has the write already, it is refused as too late.
// A decision on either half of a moved object is on both.
//
// The same request by the same actor with the same non-empty idempotencyKey gets the first one's answer, and changes nothing.
func (s *Service) Decide(ctx context.Context, request protocol.DecisionRequest, by protocol.Actor, idempotencyKey string) (protocol.Decided, error) {
	selections, err := selectionsOf(request)
	if err != nil || len(selections) == 0 {
		return protocol.Decided{}, err
	}
	expectsNothing := request.ExpectedCount == nil && request.ExpectedVersion == ""
	if request.Filter != nil && expectsNothing || request.ExpectedCount != nil && *request.ExpectedCount < 0 {
		return protocol.Decided{}, protocol.Invalid("expected_count is required with a filter, and cannot be negative")
	}
	call := decisionCall{request: request, by: by, pageSize: s.SliceItems}
	if idempotencyKey != "" {
		digest := sha256.New()
		if err := json.MarshalWrite(digest, []any{[]byte(idempotencyKey), by, request}); err != nil {
			return protocol.Decided{}, protocol.Invalid("the request holds text that is not UTF-8")
		}
		call.digest = digest.Sum(nil)
	}
	return inTurn(ctx, s, selections[0].link, func(dbTx pgx.Tx) (protocol.Decided, error) { return call.run(ctx, dbTx, selections) })
}

// decisionCall is one call of Decide.
type decisionCall struct {
	request  protocol.DecisionRequest
	by       protocol.Actor
	digest   []byte
	pageSize int
}

// run previews the decision under its links' locks, and records it if that is what the caller expects.
func (c decisionCall) run(ctx context.Context, dbTx pgx.Tx, selections []selection) (protocol.Decided, error) {
	var none protocol.Decided
	sum := previewSum{value: c.request.Decision, pageSize: c.pageSize}
	deciders := make([]*decider, len(selections))
	for i, selected := range selections {
		tx, err := lock(ctx, dbTx, selected.link)
		if err != nil {
			return none, err
		}
		earlier, err := tx.FindAnswer(ctx, c.digest)
		if err != nil {
			return none, err
		}
		if earlier != nil {
			return *earlier, nil
		}
		if err := ledger.LockBatches(ctx, dbTx, tx.Link.ID); err != nil {
			return none, err
		}
		check, err := sum.add(ctx, tx, selected)
		if err != nil {
			return none, err
		}
		deciders[i] = &decider{call: c, tx: tx, check: check}
	}

	preview := sum.result()
	if err := checkExpected(c.request, preview); err != nil {
		return none, err
	}
	answer := protocol.Decided{Decided: preview.Count - preview.TooLate.Count, TooLate: preview.TooLate}
	for i, d := range deciders {
		if err := d.decideAll(ctx, selections[i], answer); err != nil {
			return none, err
		}
	}
	return answer, nil
}

func checkExpected(request protocol.DecisionRequest, preview protocol.DecisionPreview) error {
	switch {
	case request.ExpectedCount != nil && *request.ExpectedCount != preview.Count:
		return protocol.Conflict("expected_count is %d, but %d discrepancies match; nothing was decided", *request.ExpectedCount, preview.Count)
	case request.ExpectedVersion != "" && request.ExpectedVersion != preview.Version:
		return protocol.Conflict("the discrepancies are not as expected_version had them; nothing was decided")
	case preview.TooLate.Count > 0 && !request.SkipTooLate:
		return tooLateProblem(preview.TooLate)
	}
	return nil
}

// decider records a decision on one link, a page of discrepancies at a time.
type decider struct {
	call  decisionCall
	tx    *store.Tx
	check *lateCheck

	record   *store.Decision // nil until something is decided
	examples []string        // for the link's log
}

// loggedExamples is how many of a decision's discrepancies the link's log names.
const loggedExamples = 3

func (d *decider) decideAll(ctx context.Context, selected selection, answer protocol.Decided) error {
	// A long comment makes for smaller pages, since each discrepancy carries it twice.
	const recordBytes = 400
	pageSize := max(1, d.call.pageSize/2*recordBytes/(recordBytes+2*len(d.call.request.Comment)))

	err := selected.each(ctx, d.tx, pageSize, func(page []store.Match) (err error) {
		keys := store.Keys(page)
		if answer.TooLate.Count > 0 {
			keys, _, err = d.check.split(ctx, page)
		}
		if err != nil || len(keys) == 0 {
			return err
		}
		if d.record == nil {
			d.record, err = d.tx.NewDecision(ctx, d.call.digest, answer)
			if err != nil {
				return err
			}
		}
		return d.decide(ctx, keys)
	})
	if err != nil || d.record == nil {
		return err
	}
	if err := d.log(ctx); err != nil {
		return err
	}
	return save(ctx, d.tx)
}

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
	tx.Discrepancies.Set.Decide(named, d.call.request.Decision, d.call.by.Name, d.call.request.Comment, tx.Clock.Now)

	for _, example := range named[:min(len(named), loggedExamples-len(d.examples))] {
		p := tx.Partitions.Get(example.PartitionID)
		name := example.Object.UID
		if discrepancy.IsOfPartition(example.Kind()) {
			name = p.Name
		}
		d.examples = append(d.examples, fmt.Sprintf("%s %s %s", example.Kind(), p.Entity, name))
	}
	if err := d.record.Add(ctx, keys); err != nil {
		return err
	}
	return tx.Flush(ctx)
}

// log writes a line such as "approve: extra Order 17, extra Order 18 and 40 more. Test data".
func (d *decider) log(ctx context.Context) error {
	request := d.call.request
	line := fmt.Sprintf("%s: %s", request.Decision, strings.Join(d.examples, ", "))
	if more := d.record.Count - int64(len(d.examples)); more > 0 {
		line += fmt.Sprintf(" and %d more", more)
	}
	if request.Comment != "" {
		line += ". " + request.Comment
	}
	linkID := d.tx.Link.ID
	return links.LogDecision(ctx, d.tx.DB, linkID, d.call.by, links.FormatID(DecisionPrefix, linkID, d.record.ID), line)
}

// DecidedBy lists the discrepancies that a decision named, as they stand now.
func (s *Service) DecidedBy(ctx context.Context, decisionID string, paging protocol.Paging) (discrepancyPage, error) {
	var page discrepancyPage
	noDecision := protocol.NotFound("nothing has the id %q", decisionID)
	linkID, id, ok := links.ParseID(DecisionPrefix, decisionID)
	if !ok {
		return page, noDecision
	}
	first, err := paging.Position(0)
	if err != nil {
		return page, err
	}
	return read(ctx, s, byID(linkID), func(tx *store.Tx) (discrepancyPage, error) {
		keys, err := tx.DecidedKeys(ctx, id, first, int64(paging.Fetch()))
		switch {
		case err != nil:
			return page, err
		case len(keys) == 0 && first == 0:
			return page, noDecision
		case len(keys) > paging.Size():
			keys = keys[:paging.Size()]
			page.NextCursor = new(strconv.FormatInt(first+int64(len(keys)), 10))
		}
		found, err := tx.Discrepancies.Find(ctx, keys)
		if err != nil {
			return page, err
		}
		found = slices.DeleteFunc(found, func(d *discrepancy.Discrepancy) bool { return d == nil }) // retention has taken it
		page.Items, err = discrepancyViews(ctx, tx, found)
		if err != nil {
			return page, err
		}
		return page, addRefusals(ctx, tx, found, page.Items)
	})
}
