package broker

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"sverka/internal/protocol"
)

// Overviews returns the links within a scope whose names hold search, worst first.
func (s *Services) Overviews(ctx context.Context, within protocol.LinkKey, search string) ([]protocol.LinkOverview, error) {
	var all []protocol.LinkOverview
	paging := protocol.Paging{Limit: protocol.MaxLimit}
	for {
		page, err := s.Links.List(ctx, within, paging)
		if err != nil {
			return nil, err
		}
		for _, link := range page.Items {
			if !holds(link.SourceID, search) && !holds(link.TargetID, search) {
				continue
			}
			overview, err := s.overviewOf(ctx, link)
			if protocol.StatusOf(err) == http.StatusNotFound { // it has just been deleted
				continue
			}
			if err != nil {
				return nil, err
			}
			all = append(all, overview)
		}
		if page.NextCursor == nil {
			slices.SortStableFunc(all, worseLinkFirst)
			return all, nil
		}
		paging.Cursor = *page.NextCursor
	}
}

// Overview returns one line of Overviews.
func (s *Services) Overview(ctx context.Context, key protocol.LinkKey) (protocol.LinkOverview, error) {
	link, err := s.Links.Get(ctx, key)
	if err != nil {
		return protocol.LinkOverview{}, err
	}
	return s.overviewOf(ctx, link)
}

func (s *Services) overviewOf(ctx context.Context, link protocol.LinkInfo) (line protocol.LinkOverview, err error) {
	line.LinkKey = link.LinkKey
	line.AuditPeriodSeconds = link.AuditPeriodSeconds
	line.Overview, err = s.Reconcile.Overview(ctx, link.LinkKey)
	if err != nil {
		return line, err
	}
	line.Activity, err = s.Runs.Activity(ctx, link.LinkKey)
	return line, err
}

func holds(name, search string) bool {
	return strings.Contains(strings.ToLower(name), strings.ToLower(strings.TrimSpace(search)))
}

// worseLinkFirst puts first the links that cannot be checked, then those that differ, then those that were not checked lately.
func worseLinkFirst(a, b protocol.LinkOverview) int {
	return cmp.Or(
		trueFirst(a.Troubled(), b.Troubled()),
		trueFirst(a.Caveats[protocol.CaveatFailed] > 0, b.Caveats[protocol.CaveatFailed] > 0),
		trueFirst(a.DiscrepanciesOpen > 0, b.DiscrepanciesOpen > 0),
		cmp.Compare(matchingRatio(a), matchingRatio(b)),
		cmp.Compare(b.DiscrepanciesOpen, a.DiscrepanciesOpen),
		cmp.Compare(b.Caveats[protocol.CaveatSchema], a.Caveats[protocol.CaveatSchema]),
		cmp.Compare(a.Coverage, b.Coverage),
	)
}

// matchingRatio takes an unknown share for the worst.
func matchingRatio(link protocol.LinkOverview) float64 {
	if link.Rows == nil {
		return 0
	}
	return link.Rows.Ratio
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// DeleteLink removes a link with all that the broker keeps of it. It refuses one that is in use, which would come back at once.
func (s *Services) DeleteLink(ctx context.Context, key protocol.LinkKey) error {
	activity, err := s.Runs.Activity(ctx, key)
	if err != nil {
		return err
	}
	for _, agent := range []*protocol.Agent{activity.Agents.Source, activity.Agents.Target} {
		if agent != nil && agent.Connected && agent.Heartbeat != nil {
			return protocol.Conflict("an agent of this link is connected; stop it first")
		}
	}
	if activity.Running > 0 {
		return protocol.Conflict("a run of this link is under way; let it end first")
	}
	return s.Links.Delete(ctx, key)
}
