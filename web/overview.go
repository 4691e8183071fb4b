package web

import (
	"context"
	"fmt"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker/auth"
	"sverka/internal/protocol"
)

const (
	overviewSize = 20
	stripDays    = 14
)

type linkOverview struct {
	key protocol.LinkKey
	protocol.Overview
}

func (h console) overview(c echo.Context) error {
	links, err := h.linkOverviews(contextOf(c), who(c), c.QueryParam("links"))
	if err != nil {
		return err
	}
	var datasets protocol.Page[protocol.DatasetOverview]
	if only, ok := who(c).DatasetScope(); ok {
		paging := protocol.Paging{Cursor: c.QueryParam("datasets"), Limit: overviewSize}
		if datasets, err = h.Completeness.Overview(contextOf(c), only, stripDays, paging); err != nil {
			return err
		}
	}
	return render(c, overviewPage(links, datasets))
}

func (h console) linkOverviews(ctx context.Context, who auth.Principal, cursor string) (page protocol.Page[linkOverview], err error) {
	within, ok := who.LinkScope()
	if !ok || !who.May(auth.LinkReaders()...) {
		return page, nil
	}
	links, err := h.Links.List(ctx, within, protocol.Paging{Cursor: cursor, Limit: overviewSize})
	if err != nil {
		return page, err
	}
	for _, link := range links.Items {
		overview, err := h.Reconcile.Overview(ctx, link.LinkKey)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, linkOverview{link.LinkKey, overview})
	}
	page.NextCursor = links.NextCursor
	return page, nil
}

// standing picks the sign between a link's ends. Passing the threshold is only "near": "equal" needs
// every partition freshly compared and no difference at all, accepted ones included.
func standing(s protocol.Status) string {
	switch {
	case s.Consistent && s.DiscrepanciesOpen+s.DiscrepanciesAccepted == 0:
		return "equal"
	case s.Consistent:
		return "near"
	case s.DiscrepanciesOpen > s.ByKind[protocol.KindReportError]:
		return "unequal"
	}
	return "unknown"
}

// The box of a trend line.
const trendWidth, trendHeight = 240, 40

// trendLine is the path of open discrepancies over time, as steps: a count holds until the next point.
func trendLine(trend []protocol.TrendPoint) string {
	most := max(1, peakOf(trend))
	var path strings.Builder
	for i, point := range trend {
		y := trendHeight - 2 - point.DiscrepanciesOpen*(trendHeight-8)/most
		if i == 0 {
			fmt.Fprintf(&path, "M0 %d", y)
		}
		fmt.Fprintf(&path, "V%dH%d", y, (i+1)*trendWidth/len(trend))
	}
	return path.String()
}

func peakOf(trend []protocol.TrendPoint) (peak int64) {
	for _, point := range trend {
		peak = max(peak, point.DiscrepanciesOpen)
	}
	return peak
}
