package web

import (
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
	"sverka/internal/spreadsheet"
)

// exportDiscrepancies streams all that match the filter, a page at a time. Headings and values are the API's own names.
func (h console) exportDiscrepancies(c echo.Context, key protocol.LinkKey) error {
	ctx := contextOf(c)
	query := protocol.DiscrepancyQuery{LinkKey: key, Paging: protocol.Paging{Limit: protocol.MaxLimit}, DiscrepancyFilter: filterIn(c.QueryParams())}
	page, err := h.Reconcile.Discrepancies(ctx, query)
	if err != nil {
		return err
	}

	header := c.Response().Header()
	header.Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	header.Set(echo.HeaderContentDisposition, `attachment; filename="discrepancies.csv"`)
	c.Response().WriteHeader(http.StatusOK)
	sheet := spreadsheet.NewWriter(c.Response(), t(ctx, "csv.separator"))
	sheet.Row("id", "kind", "status", "action", "entity", "uid", "label", "partition_id", "created_at_utc", "times_seen",
		"source_version", "target_version", "moved_from", "moved_to", "reason", "message", "decision", "decided_by", "comment", "columns")
	for {
		for _, d := range page.Items {
			sheet.Row(exportRow(d)...)
		}
		if err := sheet.Flush(); err != nil || page.NextCursor == nil {
			return err
		}
		query.Cursor = *page.NextCursor
		if page, err = h.Reconcile.Discrepancies(ctx, query); err != nil {
			return err
		}
	}
}

func exportRow(d protocol.Discrepancy) []string {
	text, details, decision := spreadsheet.Text, d.Details, valueOf(d.Decision)
	return []string{
		d.ID, string(d.Kind), string(d.Status), string(d.Action),
		text(d.Entity), text(valueOf(d.SourceUID)), text(valueOf(d.Label)), text(d.PartitionID),
		d.CreatedAt.UTC().Format(time.DateTime), digits(d.TimesSeen),
		text(valueOf(valueOf(details.Source).Version)), text(valueOf(valueOf(details.Target).Version)),
		text(details.MovedFrom), text(details.MovedTo), details.Reason, text(details.Message),
		string(decision.Value), text(decision.By), text(valueOf(decision.Comment)), text(strings.Join(d.Columns, ", ")),
	}
}
