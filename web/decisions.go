package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

// queue is one tab of the decisions page: a filter with a name.
type queue struct{ name, parameter string }

var queues = []queue{{"decide", "action"}, {"actualize", "action"}, {"repair", "action"}, {"delete", "action"}, {"accepted", "status"}}

var decidableKinds = []protocol.Kind{protocol.KindExtra, protocol.KindBodyMismatch, protocol.KindVersionMismatch, protocol.KindMissing}

func (q queue) size(counts protocol.DiscrepancyCounts) int64 {
	if q.parameter == "status" {
		return counts.ByStatus[protocol.DiscrepancyAccepted]
	}
	return counts.ByAction[protocol.Action(q.name)]
}

// firstQueue finds the first queue that has any of the discrepancies on a list's page.
func firstQueue(list discrepancyList) (queue, bool) {
	for _, q := range queues {
		if slices.ContainsFunc(list.page.Items, q.holds) {
			return q, true
		}
	}
	return queue{}, false
}

func (q queue) holds(d protocol.Discrepancy) bool {
	return decidable(d) && (q.name == string(d.Action) || q.name == string(d.Status))
}

// decisionsOn is a queue under the list's filter.
func decisionsOn(list discrepancyList, q queue) address {
	return address{query: list.query}.on("/decisions").narrowed("queue", q.name).with("status", "").with("action", "")
}

func (h console) decisions(c echo.Context, key protocol.LinkKey) error {
	shown := queues[max(0, slices.IndexFunc(queues, func(q queue) bool { return q.name == c.QueryParam("queue") }))]
	query := here(contextOf(c)).with(shown.parameter, shown.name).query
	counted := filterIn(query)
	counted.Status = protocol.DiscrepancyUnresolved
	counted.Action = ""
	list, err := h.listDiscrepancies(c, key, query, counted)
	if err != nil {
		return err
	}
	return render(c, decisionsPage(list, shown))
}

// confirmation is a decision about to be made. All of it is in the URL, so Back and reload keep it.
type confirmation struct {
	key     protocol.LinkKey
	request protocol.DecisionRequest
	preview protocol.DecisionPreview
	back    address
	// examples are the first few of the discrepancies.
	examples []protocol.Discrepancy
}

func (h console) confirmDecision(c echo.Context, key protocol.LinkKey) error {
	pending, err := h.preview(c, key)
	if err != nil {
		return err
	}
	if pending.examples, err = h.firstOf(contextOf(c), pending.request); err != nil {
		return err
	}
	return render(c, confirmationPage(pending))
}

func (h console) firstOf(ctx context.Context, request protocol.DecisionRequest) ([]protocol.Discrepancy, error) {
	const most = 10
	if request.Filter != nil {
		page, err := h.Reconcile.Discrepancies(ctx, protocol.DiscrepancyQuery{
			LinkKey: request.LinkKey, Paging: protocol.Paging{Limit: most}, DiscrepancyFilter: *request.Filter,
		})
		return page.Items, err
	}
	var first []protocol.Discrepancy
	for _, id := range request.IDs[:min(len(request.IDs), most)] {
		detail, err := h.Reconcile.Discrepancy(ctx, id)
		if err != nil {
			return nil, err
		}
		first = append(first, detail.Discrepancy)
	}
	return first, nil
}

// decide goes ahead only on the very discrepancies that the operator was shown. A second click changes nothing more.
func (h console) decide(c echo.Context, key protocol.LinkKey) error {
	pending, err := h.preview(c, key)
	if err != nil {
		return err
	}
	decided, err := h.decideAsShown(c, pending)
	switch {
	case err != nil:
		return sendBack(c, err, here(contextOf(c)), func() error { return h.confirmDecision(c, key) })
	case decided.TooLate.Count == 0:
		return doneMany(c, pending.back, "done.decided", decided.Decided)
	case decided.Decided == 0:
		visitOf(contextOf(c)).refusal = &refusal{status: http.StatusConflict, message: "refused.too_late"}
	}
	return render(c, tooLatePage(pending, decided))
}

func (h console) decideAsShown(c echo.Context, pending confirmation) (protocol.Decided, error) {
	request := pending.request
	request.Comment = c.FormValue("comment")
	request.ExpectedVersion = cmp.Or(c.FormValue("shown"), "nothing")
	request.SkipTooLate = true
	asShown := request.ExpectedVersion == pending.preview.Version
	if asShown {
		if err := checkTypedCount(c, pending.preview.Writes); err != nil {
			return protocol.Decided{}, err
		}
	}
	decided, err := h.Reconcile.Decide(contextOf(c), request, who(c).Actor(), c.FormValue("once"))
	if protocol.StatusOf(err) == http.StatusConflict && !asShown {
		err = refuse(http.StatusConflict, "refused.moved_on")
	}
	return decided, err
}

// checkTypedCount wants the number of rows to be deleted typed into the form.
func checkTypedCount(c echo.Context, writes protocol.Writes) error {
	if writes.Deleted > 0 && c.FormValue("deleting") != digits(writes.Deleted) {
		return refuse(http.StatusUnprocessableEntity, "refused.type_count")
	}
	return nil
}

func (h console) preview(c echo.Context, key protocol.LinkKey) (pending confirmation, err error) {
	ctx, query := contextOf(c), c.QueryParams()
	pending = confirmation{
		key:     key,
		request: protocol.DecisionRequest{Decision: protocol.DecisionValue(query.Get("decision"))},
		back:    localAddress(cmp.Or(query.Get("back"), linkAt("/decisions", key).String())),
	}
	switch ids := query["id"]; {
	case query.Get("which") == "matching":
		pending.request.LinkKey, pending.request.Filter = key, new(filterIn(query))
	case len(ids) == 0:
		return pending, nil
	default:
		// An id's own link need not be the one in the URL.
		if _, err := h.linksOfDiscrepancies(c, ids...); err != nil {
			return pending, err
		}
		pending.request.IDs = ids
	}
	pending.preview, err = h.Reconcile.Preview(ctx, pending.request)
	return pending, err
}

// label names the decision by its effect.
func (p confirmation) label(ctx context.Context) string {
	if p.request.Decision == protocol.Approve {
		return approvalLabel(ctx, p.preview.Writes)
	}
	return word(ctx, "decision", p.request.Decision)
}

// approvalLabel names what an approval would do, such as "Overwrite / Delete".
func approvalLabel(ctx context.Context, writes protocol.Writes) string {
	var verbs []string
	if writes.Inserted > 0 {
		verbs = append(verbs, t(ctx, "action.actualize"))
	}
	if writes.Overwritten > 0 {
		verbs = append(verbs, t(ctx, "action.repair"))
	}
	if writes.Deleted > 0 {
		verbs = append(verbs, t(ctx, "action.delete"))
	}
	return cmp.Or(strings.Join(verbs, " / "), t(ctx, "decision.approve"))
}

// approvedWrites counts what approving these discrepancies would do.
func approvedWrites(discrepancies ...protocol.Discrepancy) protocol.Writes {
	var writes protocol.Writes
	for _, d := range discrepancies {
		switch {
		case d.Details.MovedFrom != "" || d.Details.MovedTo != "":
			writes.Overwritten++
		case d.Kind == protocol.KindMissing:
			writes.Inserted++
		case d.Kind == protocol.KindExtra:
			writes.Deleted++
		case decidable(d):
			writes.Overwritten++
		}
	}
	return writes
}
