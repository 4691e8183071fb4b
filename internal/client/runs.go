package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"sverka/internal/protocol"
)

func runPath(id string) string { return "/runs/" + url.PathEscape(id) }

// PutRun records a run of the link, or what has become of it.
func (l *Link) PutRun(ctx context.Context, run protocol.Run) (protocol.RunReceipt, error) {
	run.LinkKey = l.Key
	return call[protocol.RunReceipt](ctx, l.client, request{method: http.MethodPut, path: runPath(run.ID), body: run})
}

// Run reads one run.
func (c *Client) Run(ctx context.Context, id string) (protocol.Run, error) {
	return call[protocol.Run](ctx, c, request{method: http.MethodGet, path: runPath(id)})
}

// Runs reads the newest runs, at most limit of them.
func (c *Client) Runs(ctx context.Context, filter protocol.RunFilter, limit int) ([]protocol.Run, error) {
	query := values(
		"source_id", filter.SourceID,
		"target_id", filter.TargetID,
		"outcome", string(filter.Outcome),
		"brief", strconv.FormatBool(filter.Brief),
		"limit", strconv.Itoa(min(limit, protocol.MaxLimit)),
	)
	runs := []protocol.Run{}
	for page, err := range pages[protocol.Run](ctx, c, "/runs", query) {
		if err != nil {
			return nil, err
		}
		runs = append(runs, page...)
		if len(runs) >= limit {
			return runs[:limit], nil
		}
	}
	return runs, nil
}

// StricterLinks lists the other links that have the repair's target, and stricter policies.
func (l *Link) StricterLinks(ctx context.Context, repair protocol.PlannedRepair) ([]protocol.StricterLink, error) {
	answer, err := post[protocol.StricterLinks](ctx, l, l.path()+"/stricter", repair)
	return answer.Links, err
}

// Heartbeat says that the side's agent is alive, or has stopped.
func (l *Link) Heartbeat(ctx context.Context, side protocol.Side, beat protocol.Heartbeat) error {
	return l.tell(ctx, http.MethodPut, l.path()+"/agents/"+string(side), beat)
}
