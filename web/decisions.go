package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

// queue is one tab of the decisions page: a filter with a name.
type queue struct{ name, parameter string }

var queues = []queue{{"decide", "action"}, {"repair", "action"}, {"delete", "action"}, {"accepted", "status"}}

// decidableKinds has missing for the objects that have moved.
var decidableKinds = []protocol.Kind{protocol.KindExtra, protocol.KindBodyMismatch, protocol.KindVersionMismatch, protocol.KindMissing}

func (q queue) size(counts protocol.DiscrepancyCounts) int64 {
	if q.parameter == "status" {
		return counts.ByStatus[protocol.DiscrepancyAccepted]
	}
	return counts.ByAction[protocol.Action(q.name)]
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

// decide goes ahead only if the decision still does what the operator was shown.
func (h console) decide(c echo.Context, key protocol.LinkKey) error {
	pending, err := h.preview(c, key)
	if err != nil {
		return err
	}
	var decided protocol.Decided
	switch {
	case c.FormValue("shown") != pending.fingerprint():
		err = refuse(http.StatusConflict, "refused.moved_on")
	case pending.preview.Deleted > 0 && c.FormValue("deleting") != digits(pending.preview.Deleted):
		err = refuse(http.StatusUnprocessableEntity, "refused.type_count")
	default:
		pending.request.Comment = c.FormValue("comment")
		if pending.request.Filter != nil {
			pending.request.ExpectedCount = &pending.preview.Count
		}
		decided, err = h.Reconcile.Decide(contextOf(c), pending.request, who(c).Name)
	}
	if err != nil {
		return sendBack(c, err, here(contextOf(c)), func() error { return h.confirmDecision(c, key) })
	}
	return doneMany(c, pending.back, "done.decided", decided.Decided)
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

func (p confirmation) fingerprint() string {
	return digits(p.preview.Count) + "/" + digits(p.preview.Overwritten) + "/" + digits(p.preview.Deleted)
}
