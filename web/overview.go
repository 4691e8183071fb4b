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
	// mostLinkCards is how many links the overview draws as cards. More are a table.
	mostLinkCards = 4
)

func (h console) overview(c echo.Context) error {
	search := c.QueryParam("search")
	all, err := h.linkOverviews(contextOf(c), who(c), search)
	if err != nil {
		return err
	}
	links, err := pageOfSlice(c, all)
	if err != nil {
		return err
	}
	var datasets protocol.Page[protocol.DatasetOverview]
	if only, ok := who(c).DatasetScope(); ok {
		paging := protocol.Paging{Cursor: c.QueryParam("datasets"), Limit: overviewSize}
		datasets, err = h.Completeness.Overview(contextOf(c), only, stripDays, paging)
		if err != nil {
			return err
		}
	}
	if len(all) > mostLinkCards || search != "" {
		return render(c, overviewTablePage(links, datasets))
	}
	return render(c, overviewPage(links.Items, datasets))
}

func (h console) linkOverviews(ctx context.Context, who auth.Principal, search string) ([]protocol.LinkOverview, error) {
	within, ok := who.LinkScope()
	if !ok || !who.May(auth.LinkReaders()...) {
		return nil, nil
	}
	return h.Overviews(ctx, within, search)
}

// standing picks the sign between a link's ends. Passing the threshold is only "near": "equal" needs
// every partition freshly compared, no difference at all, accepted ones included, and a latest run that came to its end.
func standing(link protocol.LinkOverview) string {
	brokeOff := link.LastRun != nil && link.LastRun.Outcome.BrokeOff()
	switch {
	case !link.Consistent && link.DiscrepanciesOpen > link.ByKind[protocol.KindReportError], link.Caveats[protocol.CaveatSchema] > 0:
		return "unequal"
	case !link.Consistent, brokeOff, link.Caveats[protocol.CaveatFailed]+link.Caveats[protocol.CaveatWritten] > 0:
		return "unknown"
	case link.DiscrepanciesOpen+link.DiscrepanciesAccepted > 0:
		return "near"
	case link.Caveats[protocol.CaveatQualified] > 0:
		return "qualified"
	}
	return "equal"
}

// matchingShare shows an unknown share as a dash.
func matchingShare(ctx context.Context, rows *protocol.MatchingRows) string {
	if rows == nil {
		return "—"
	}
	return percent(ctx, rows.Ratio)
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
